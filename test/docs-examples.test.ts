import assert from "node:assert/strict";
import { resolve } from "node:path";
import { test } from "node:test";
import { openVault } from "./support/vault.ts";

const files = {
  "a.md": "#done\n\n今日は budget meeting\n",
  "b.md": "#done\n\nbudget\n",
  "c.md": "[b](b.md)\n",
};
const open = (t) => openVault(t, files, { plugins: [resolve("docs/examples")] });

test("word_count", async (t) => {
  assert.deepEqual(await (await open(t)).call("word_count", { note: "a" }), { path: "a.md", words: 4 });
});

test("make_index", async (t) => {
  const v = await open(t);
  await v.call("make_index", { query: "budget", path: "Index" });
  assert.equal(v.files()["Index.md"], "- [[b]]\n- [[a]]\n");
});

test("archive_tagged, taken back by one undo", async (t) => {
  const v = await open(t);
  assert.deepEqual(await v.call("archive_tagged", { tag: "done" }), { archived: 2 });
  assert.deepEqual(Object.keys(v.files()).sort(), ["Archive/a.md", "Archive/b.md", "c.md"]);
  await v.call("undo");
  assert.deepEqual(v.files(), files);
});
