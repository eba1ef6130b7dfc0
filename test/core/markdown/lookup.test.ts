import assert from "node:assert/strict";
import { test } from "node:test";
import { parseNote } from "../../../core/markdown/parse.ts";
import {
  findBlock,
  findSection,
  headingKey,
  headingLinkText,
  resolveSubpath,
} from "../../../core/markdown/section.ts";

const note = parseNote(
  [
    "# Trip",
    "## Bags",
    "### List",
    "## Food",
    "### List",
    "## List",
    "## food",
    "## A > B",
    "### std::vec",
    "## Q&A",
    "## ガイド",
    "## ???",
    "text ^Id-1",
    "",
    "x ^twice",
    "",
    "y ^twice",
  ].join("\n"),
);

test("a section is found by any form of its name, exact before loose", () => {
  for (const [name, line] of [
    ["Bags", 2],
    [" ## Bags ", 2],
    ["bags", 2],
    ["Food", 4],
    ["food", 7],
    ["## List", 6],
    ["Food > List", 5],
    ["Bags::List", 3],
    ["# Trip > ## Food>List", 5],
    ["Trip > List", 6],
    ["Trip > std::vec", 9],
    ["A > B", 8],
    ["A > B > std::vec", 9],
    ["q a", 10],
    ["カ\u3099イト\u3099", 11],
    ["Ｂａｇｓ", 2],
    ["???", 12],
  ] as const) {
    assert.equal(findSection(note, name, { forWrite: true }).line, line, name);
  }
});

test("a miss lists the headings", () => {
  for (const name of ["Bgas", "# Bags", "Food > Bags", "!!!", ""]) {
    assert.throws(
      () => findSection(note, name, { path: "n.md" }),
      ({ code, details }: any) =>
        code === "HEADING_NOT_FOUND" && details.headings[1] === "## Bags" && details.path === "n.md",
      name,
    );
  }
});

test("several fits give the first for a read, and the candidates for a write", () => {
  assert.equal(findSection(note, "List").line, 3);
  assert.throws(() => findSection(note, "### List", { forWrite: true }), {
    code: "AMBIGUOUS",
    message: /lines 3, 5/,
    details: {
      candidates: [
        { heading: "Trip > Bags > List", line: 3 },
        { heading: "Trip > Food > List", line: 5 },
      ],
    },
  });
});

test("a block is found by its id in any case", () => {
  for (const id of ["id-1", "^ID-1", "#^Id-1"]) assert.equal(findBlock(note, id).line, 13);
  assert.throws(() => findBlock(note, "none"), {
    code: "BLOCK_NOT_FOUND",
    details: { blocks: ["Id-1", "twice", "twice"] },
  });
  assert.throws(() => findBlock(note, "twice", { forWrite: true }), { code: "AMBIGUOUS" });
});

test("a link's subpath resolves as in Obsidian", () => {
  const lineOf = (subpath: string) => resolveSubpath(note, subpath)?.line;
  assert.deepEqual(["#q a", "#food#list", "#Trip##List", "#^id-1"].map(lineOf), [10, 5, 3, 13]);
  assert.deepEqual(["#q-a", "#Bags#Food", "#", "#^none"].map(lineOf), [
    undefined,
    undefined,
    undefined,
    undefined,
  ]);
  assert.equal(headingKey(" It's *my*\n_own_ well-known「話」? "), "it's my _own_ well-known「話」");
  assert.equal(headingLinkText("A: [[B|c]] #d %%e%%?"), "A B c d e ?");
});
