import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { parseNote } from "../../../core/markdown/parse.ts";
import { proseOf } from "../../../core/markdown/prose.ts";
import { seeded } from "../../support/random.ts";
import { openVault } from "../../support/vault.ts";

const hashes = Array.from({ length: 19 }, (_, seed) => createHash("sha384").update(`${seed}`).digest());
const BASE64 = Buffer.concat(hashes).toString("base64");
const prose = (text: string) => proseOf(parseNote(text));

const DRAWING = `---
excalidraw-plugin: parsed
---
==⚠  Switch to EXCALIDRAW VIEW in the MORE OPTIONS menu of this document. ⚠==
My sketch.

%%
# Excalidraw Data
## Text Elements
North gate ^aB3dE5gH

[[Tower]] ^zY9xW7vU

## Embedded Files
0123456789abcdef0123456789abcdef01234567: [[map.png]]

## Drawing
\`\`\`json
{"elements":[{"type":"rectangle","seed":20260311}]}
\`\`\`
%%`;

test("base64 is left out, on one line or wrapped, and other long text stays", () => {
  assert.equal(prose(`a ![](data:image/png;base64,${BASE64}) b`), "a ![](data:image/png;base64,…) b");
  assert.equal(prose(`key\n${BASE64.replace(/.{64}/g, "$&\n")}end`), `key\n…${"\n".repeat(19)}end`);
  for (const kept of [
    hashes.map((hash) => hash.toString("hex")).join("\n"),
    "GATTACA".repeat(100),
    "Word\n".repeat(200),
    "Some/Long-Path_2/".repeat(40),
  ])
    assert.equal(prose(kept), kept);
});

test("whatever is left out, each line that stays keeps its number", () => {
  const random = seeded(7);
  const pieces = [...DRAWING.split("\n").slice(3), BASE64, BASE64.slice(0, 76), "", "```"];
  for (let round = 0; round < 300; round++) {
    const lines = Array.from({ length: 30 }, () => random.pick(pieces));
    const text = ["---", "excalidraw-plugin: raw", "---", ...lines].join(round % 2 ? "\n" : "\r\n");
    const written = text.split(/\r?\n/);
    for (const [index, line] of prose(text).split(/\r?\n/).entries())
      assert.ok(written[index]!.includes(line.replace("…", "")), `${round}: ${line}`);
  }
});

for (const eol of ["\n", "\r\n"]) {
  test(`a drawing is searched, read and embedded as its labels and links (${JSON.stringify(eol)})`, async (t) => {
    const v = await openVault(t, {
      "d.excalidraw.md": DRAWING.replaceAll("\n", eol),
      "n.md": "![[d.excalidraw]] ![[d.excalidraw#^group=aB3dE5gH]] ![[d.excalidraw#^aB3dE5gH]]",
      "Tower.md": "",
    });
    const found = async (query) => (await v.call("search_notes", { query, match: "all" })).results;
    assert.equal((await found("north gate"))[0].line, 10);
    for (const query of ["20260311", "/rectangle/", "Switch", "zY9xW7vU"])
      assert.deepEqual(await found(query), []);

    const wordsIn = (text: string) => text.trim().split(/\s*\n\s*/);
    const words = ["My sketch.", "North gate", "[[Tower]]", "[[map.png]]"];
    const read = await v.call("read_note", { note: "d.excalidraw" });
    const raw = await v.call("read_note", { note: "d.excalidraw", raw: true });
    assert.deepEqual([read.kind, wordsIn(read.body), read.hash], ["drawing", words, raw.hash]);
    assert.match(raw.content, /rectangle/);
    assert.deepEqual(
      wordsIn((await v.call("vault", { action: "read", path: read.path })).result.content),
      words,
    );
    assert.deepEqual(
      wordsIn((await v.call("view", { action: "file", path: read.path })).result.content),
      words,
    );
    const { expansions } = await v.call("read_note", { note: "n", expandEmbeds: true });
    assert.deepEqual(
      expansions.slice(0, 2).map(({ text }) => wordsIn(text)),
      [words, words],
    );
    assert.match(await v.text("get_backlinks", { note: "Tower" }), /d\.excalidraw\.md/);
  });
}

test("what was read of a drawing cannot be written over its scene", async (t) => {
  const files = { "d.md": DRAWING, "old.md": DRAWING.replace("%%\n#", "#").replace(/%%$/, "") };
  const v = await openVault(t, files);
  const { body: content } = await v.call("read_note", { note: "d" });
  for (const [tool, args] of [
    ["write_note", { path: "d", content, overwrite: true }],
    ["write_note", { path: "d", content, overwrite: true, force: true }],
    ["write_note", { path: "d", content, overwrite: true, raw: true }],
    ["edit_section", { note: "d", mode: "replace", content }],
    ["Write", { file_path: "d.md", content }],
    ["vault", { action: "update", path: "d.md", content }],
  ] as const)
    assert.match((await v.reply(tool, args)).text, /lacks its scene/, tool);
  assert.deepEqual(v.files(), files);
  assert.doesNotMatch(await v.text("read_note", { note: "old", section: "Excalidraw Data" }), /rectangle/);
  await v.call("write_note", { path: "d", content: DRAWING.replace("North", "South"), overwrite: true });
});
