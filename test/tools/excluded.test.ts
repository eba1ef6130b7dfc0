import assert from "node:assert/strict";
import { test } from "node:test";
import { openVault } from "../support/vault.ts";

const FILES = {
  ".obsidian/app.json": '{"userIgnoreFilters":["Old/"]}',
  "Now.md": '---\nowner: "[[Kept]]"\n---\nquince jam\n',
  "Old/Kept.md":
    "---\ncity: Sendai\n---\n#shelved quince harvest, as of Now [[Gone]] [[pic.png]]\n- [ ] sort\n",
  "Old/Lone.md": "",
  "pic.png": "",
};

test("a listing counts what lies in excluded files, and gives it when asked", async (t) => {
  const v = await openVault(t, FILES);
  for (const [tool, args, total] of [
    ["search_notes", { query: "harvest" }, 0],
    ["search_notes", { query: "quince" }, 1],
    ["search_notes", { tags: ["shelved"] }, 0],
    ["search_fragments", { query: "harvest" }, 0],
    ["query_base", { source: "filters: city" }, 0],
    ["list_notes", { glob: "**/K*" }, 0],
    ["list_tasks", {}, 0],
    ["list_tags", {}, 0],
    ["list_tags", { folder: "Old" }, 0],
    ["find_orphans", { folder: "Old" }, 0],
    ["find_unresolved_links", {}, 0],
    ["graph_neighbors", { note: "Now" }, 0],
  ]) {
    const label = JSON.stringify([tool, args]);
    const plain = await v.call(tool, args);
    assert.deepEqual([plain.total, plain.excluded], [total, 1], label);
    assert.match(plain.notice, /includeExcluded/, label);
    const whole = await v.call(tool, { ...args, includeExcluded: true });
    assert.deepEqual([whole.total, whole.excluded], [total + 1, undefined], label);
  }
  assert.equal((await v.call("search_notes", { query: "jam" })).excluded, undefined);
  assert.equal((await v.call("vault_overview")).excluded, 2);
  const { unlinkedMentions } = await v.call("get_backlinks", { note: "Now", unlinkedMentions: true });
  assert.deepEqual([unlinkedMentions.total, unlinkedMentions.excluded], [0, 1]);
});

test("near misses do not hide that an excluded file has every word", async (t) => {
  const v = await openVault(t, FILES);
  const { results, excluded } = await v.call("search_notes", { query: "quince harvest" });
  assert.deepEqual([results.map(({ path }) => path), excluded], [["Now.md"], 1]);
});

test("Grep and the semantic tools offer excluded files too", async (t) => {
  const v = await openVault(t, FILES);
  assert.match(await v.text("Grep", { pattern: "harvest" }), /^No files found\n.*1 file .*includeExcluded/);
  for (const more of [{ includeExcluded: true }, { path: "Old/Kept.md" }]) {
    assert.equal(await v.text("Grep", { pattern: "harvest", ...more }), "Found 1 file\nOld/Kept.md");
  }
  for (const action of ["search", "fragments"]) {
    assert.equal((await v.call("vault", { action, query: "harvest" })).result.excluded, 1);
    assert.equal(
      (await v.call("vault", { action, query: "harvest", includeExcluded: true })).result.total,
      1,
    );
  }
});

test("a hidden file is not counted among the excluded ones", async (t) => {
  const v = await openVault(t, FILES, { hiddenPaths: ["Old/Kept"] });
  assert.equal((await v.call("search_notes", { query: "harvest" })).excluded, undefined);
  assert.equal((await v.call("query_base", { source: "filters: city", includeExcluded: true })).total, 0);
});

test("a base follows links into and out of excluded files", async (t) => {
  const v = await openVault(t, FILES);
  const paths = async (filter) =>
    (await v.call("query_base", { source: `filters: '${filter}'` })).rows.map(({ path }) => path);
  assert.deepEqual(await paths('owner.asFile().properties.city == "Sendai"'), ["Now.md"]);
  assert.deepEqual(await paths("file.backlinks.length > 0"), ["pic.png"]);
});
