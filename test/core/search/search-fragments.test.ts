import assert from "node:assert/strict";
import { test } from "node:test";
import { parseNote } from "../../../core/markdown/parse.ts";
import { passagesOf } from "../../../core/search/passages.ts";
import { seeded } from "../../support/random.ts";
import { openVault } from "../../support/vault.ts";

const FILLER = "Nothing of interest happened on that day. ".repeat(6).trim();
const PLAN = [
  "---\nkind: roadmap\n---\n# Plan",
  FILLER,
  "## Budget",
  `The timeline is short. ${FILLER} ${FILLER} A roadmap exists.`,
  "## Launch",
  FILLER,
  `${FILLER} The roadmap timeline ends in May. ${FILLER}`,
].join("\n\n");
const 会議 = `# 雑談\n\n${"天気の話をした。".repeat(30)}\n\n# 決定\n\n${"特に問題はない。".repeat(20)}来年度の予算は三月に承認する。${"以上である。".repeat(20)}\n`;

test("each strategy cuts the best passage its own way", async (t) => {
  const v = await openVault(t, { "plan.md": PLAN, "other.md": FILLER });
  const best = async (strategy: string) =>
    (await v.call("search_fragments", { query: "roadmap timeline", strategy })).fragments[0];
  assert.deepEqual(await best("proximity"), {
    id: "file:plan.md:frag0",
    path: "plan.md",
    heading: "Launch",
    content: "The roadmap timeline ends in May.",
    score: 1,
    lineStart: 16,
    lineEnd: 16,
  });
  assert.equal((await best("adaptive")).content, PLAN.split("\n").at(-1));
  const section = await best("semantic");
  assert.deepEqual(
    [section.content, section.lineStart, section.lineEnd],
    [PLAN.slice(PLAN.indexOf("## Launch")), 12, 16],
  );
});

test("all strategies work on Japanese, in one note or the vault", async (t) => {
  const v = await openVault(t, { "会議.md": 会議, "plan.md": PLAN });
  for (const strategy of ["adaptive", "proximity", "semantic"]) {
    for (const note of ["会議", undefined]) {
      const { fragments } = await v.call("search_fragments", {
        query: "予算はいつ承認されますか",
        strategy,
        note,
      });
      assert.equal(fragments.length, 1);
      assert.equal(fragments[0].heading, "決定");
      assert.match(fragments[0].content, /来年度の予算は三月に承認する。/);
    }
  }
});

test("the query's length picks the strategy", async (t) => {
  const v = await openVault(t, { "plan.md": PLAN });
  for (const [query, expected] of Object.entries({
    roadmap: "adaptive",
    予算: "adaptive",
    "project roadmap timeline": "proximity",
    "来年度 予算 承認": "proximity",
    "When does the roadmap end?": "semantic",
  })) {
    assert.equal((await v.call("search_fragments", { query })).strategy, expected, query);
  }
});

test("fragments come in pages, best first", async (t) => {
  const v = await openVault(t, { "plan.md": PLAN });
  const ask = (offset: number) =>
    v.call("search_fragments", { query: "roadmap timeline", note: "plan", maxFragments: 1, offset });
  const [first, second] = [await ask(0), await ask(1)];
  assert.deepEqual([first.total, first.next, first.originalContentLength], [2, { offset: 1 }, PLAN.length]);
  assert.deepEqual([second.fragments[0].id, second.fragments[0].heading], ["file:plan.md:frag1", "Budget"]);
  assert.ok(second.fragments[0].score < 1);
  assert.equal((await v.call("search_fragments", { query: "zebra" })).total, 0);
});

test("with no query, a note gives the passages on its main subjects", async (t) => {
  const asides = Array.from({ length: 12 }, (_, at) => `# Aside\n\nThe filler${at} is here.`);
  const v = await openVault(t, {
    "empty.md": "",
    "bees.md": [
      ...asides,
      "# Hive\n\nBees store honey in wax comb.",
      "# Again\n\nBees store honey in wax comb.",
      "# Queen\n\nA queen lays brood eggs daily.",
      "# More\n\nEggs of the queen become brood.",
    ].join("\n\n"),
  });
  const { fragments } = await v.call("search_fragments", { note: "bees", maxFragments: 2 });
  assert.deepEqual(
    fragments.map(({ content }: any) => /honey|brood/.exec(content)?.[0]),
    ["honey", "brood"],
  );
  assert.deepEqual((await v.call("search_fragments", { note: "empty" })).fragments, []);
  assert.equal((await v.fail("search_fragments", {})).code, "INVALID_QUERY");
  assert.equal((await v.fail("search_fragments", { note: "nope" })).code, "FILE_NOT_FOUND");
});

test("passages hold the whole body once, in order, within their size", () => {
  const random = seeded(5);
  const pieces = [
    "word ",
    "end. ",
    "文。",
    "𠮷".repeat(90),
    "\u0301".repeat(200),
    "\n",
    "\r\n",
    "\n\n",
    "\n# h\n",
    "\n- ",
    "\n```\n",
    "\n===\n",
    "\n> ",
  ];
  const squeezed = (text: string) => text.replace(/\s/g, "");
  for (let round = 0; round < 400; round++) {
    const parsed = parseNote(
      random.pick(["", "\ufeff", "#tag\n\n", "---\na: b\n---\n"]) +
        random.some(0, 60, () => random.pick(pieces)).join(""),
    );
    const texts = passagesOf(parsed, 40, 120).map(({ start, end }) => parsed.text.slice(start, end));
    assert.equal(squeezed(texts.join("")), squeezed(parsed.text.slice(parsed.bodyStart)));
    for (const text of texts) assert.ok(text.length <= 150 && text.isWellFormed(), text);
  }
});

test("a fragment is under its innermost heading, and is never a heading alone", async (t) => {
  const v = await openVault(t, { "a.md": "# Help\n\n## Lost password\n\nAsk for a reset. Then wait.\n" });
  const best = async (strategy: string) =>
    (await v.call("search_fragments", { query: "lost password", strategy })).fragments[0];
  assert.equal((await best("adaptive")).heading, "Lost password");
  assert.equal((await best("proximity")).content, "## Lost password\n\nAsk for a reset.");
});
