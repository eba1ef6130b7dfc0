import assert from "node:assert/strict";
import { test } from "node:test";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { LEAST_FILES_TO_STORE, MAX_STORED_BYTES } from "../../../core/vault/stored-text.ts";
import { seeded } from "../../support/random.ts";
import { openVault } from "../../support/vault.ts";

const FILLER = Object.fromEntries(
  Array.from({ length: LEAST_FILES_TO_STORE }, (_, n) => [`filler/${n}.bin`, ""]),
);

test("each note of a large vault is listed with the text that was saved", async (t) => {
  const random = seeded(3);
  const pieces = ["word ", "予算", "🍣", "é", "\r\n", "\n"];
  const files = {
    "bom.md": "\uFEFF# Title\r\n",
    "empty.md": "",
    "one line.md": "no line end",
    "longest.md": "\n".padEnd(MAX_STORED_BYTES, "a"),
    "too long.md": "\n".padEnd(MAX_STORED_BYTES + 1, "b"),
  };
  for (let n = 0; n < 200; n++)
    files[`n${n}.md`] = `${n}\n${random.some(1, 9, () => random.pick(pieces)).join("")}`.repeat(n * 10);
  const refused = { "old mac.md": "a\rb", "latin.md": Buffer.from("caf\xe9\n", "latin1") };
  const v = await openVault(t, { ...FILLER, ...files, ...refused, "key.md": "> [!secret]\n> hunter2\n" });
  const textsOf = async ({ vault }) => {
    const notes = await vault.notes();
    return Object.fromEntries(notes.map(({ path, text, size }) => [path, { text, size }]));
  };
  const texts = await textsOf(v);
  for (const [path, text] of Object.entries(files))
    assert.deepEqual(texts[path], { text, size: Buffer.byteLength(text) });
  assert.equal(texts["old mac.md"], undefined);
  assert.equal(texts["latin.md"].text, "caf\uFFFD\n");
  assert.equal(await v.vault.skipped(), 2);

  const masked = await textsOf(await openVault(t, {}, { vault: v.root, hideSecrets: true }));
  assert.doesNotMatch(masked["key.md"].text, /hunter2/);
  assert.equal(masked["key.md"].size, Buffer.byteLength(masked["key.md"].text));
  for (const path of Object.keys(files)) assert.deepEqual(masked[path], texts[path]);

  await v.call("append_to_note", { note: "bom", content: "More" });
  assert.equal(v.files()["bom.md"], "\uFEFF# Title\r\n\r\nMore\r\n");
});

test("what the tools keep of each note does not hold on to its text", async (t) => {
  setFlagsFromString("--expose-gc");
  const heapUsed = () => (runInNewContext("gc")(), process.memoryUsage().heapUsed);
  const [count, length] = [400, 50_000];
  // A string with an emoji takes two bytes for each character.
  const halfOfAll = count * length;
  const note = (n: number) => `---
summary: A property of note ${n} with a long value
aliases: [Another name for note ${n}]
---
# A heading of note ${n} that is long

#a-long-tag/of-note-${n} [[A note with the number ${n + 1}#A missing heading|a label that is long ${n}]]
![[a picture with the number ${n}.png]] [a Markdown link ${n}](a-missing-note-${n}.md)

A field with a long name:: and a value that is long ${n}

- [ ] A task of note ${n} that is long 📅 2026-01-01 [another long field:: with a long value] ^a-long-block-id-${n}

\`\`\`a-plugins-own-block
a file that it names ${n}.png
\`\`\`

${"word ".repeat(length / 5)}
`;
  const notes = (size: number) =>
    Object.fromEntries(Array.from({ length: size }, (_, n) => [`A note with the number ${n}.md`, note(n)]));
  const calls = [
    ["search_notes", { query: "heading that is long" }],
    ["search_notes", { query: "section:(heading) task:(long) [summary]" }],
    ["list_tags", {}],
    ["vault_overview", {}],
    ["get_backlinks", { note: "Another name for note 1" }],
    ["list_tasks", {}],
    ["list_tasks", { query: "not done" }],
    ["query_base", { source: 'filters: summary && file.hasTag("a-long-tag")\nviews: [{ type: table }]' }],
    ["query_dataview", { query: "TABLE summary, a-field-with-a-long-name, file.inlinks FROM #a-long-tag" }],
    ["query_dataview", { query: "TASK WHERE another-long-field" }],
    ["check_vault", {}],
  ] as const;
  // The small vault has the code loaded beforehand.
  const [small, large] = [await openVault(t, notes(2)), await openVault(t, { ...FILLER, ...notes(count) })];
  const empty = heapUsed();
  await large.vault.list();
  assert.ok(heapUsed() - empty < halfOfAll);
  for (const [tool, args] of calls) {
    await small.call(tool, args);
    const before = heapUsed();
    await large.call(tool, args);
    const kept = heapUsed() - before;
    assert.ok(kept < halfOfAll, `${tool} ${JSON.stringify(args)} kept ${kept} bytes`);
  }
});
