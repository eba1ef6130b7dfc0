import assert from "node:assert/strict";
import { test } from "node:test";
import { MynoteError } from "../../../core/base/errors.ts";
import { scratch, writeFiles } from "../../support/scratch.ts";
import { openVault } from "../../support/vault.ts";
import { pdf } from "../media/fixtures.ts";

const extractor = (extract, more = {}) => ({ id: "own", version: 1, extensions: ["own"], extract, ...more });
const found = async (v, query) => (await v.call("search_notes", { query })).results.map(({ path }) => path);

test("a plugin's extractor serves reading and search, and runs once for each of its versions", async (t) => {
  const place = { vault: scratch(), cacheDir: scratch() };
  let runs = 0;
  const extract = (bytes) => (runs++, `# Title\n\n${String(Buffer.from(bytes).reverse())}`);
  for (const [version, files, expectedRuns] of [
    [1, { "a.own": "ruobrah" }, 1],
    [1, {}, 1],
    [2, {}, 2],
  ]) {
    const v = await openVault(t, files, { ...place, plugins: [extractor(extract, { version })] });
    const { kind, content } = await v.call("read_note", { note: "a.own" });
    assert.deepEqual([kind, content], ["document", "# Title\n\nharbour"]);
    assert.deepEqual(await found(v, "harbour"), ["a.own"]);
    assert.equal(runs, expectedRuns);
    await v.runtime.close();
  }
});

test("a list of texts is read and found by page", async (t) => {
  const v = await openVault(t, { "a.own": "" }, { plugins: [extractor(() => ["one", "two", "three"])] });
  const { pages, totalPages } = await v.call("read_note", { note: "a.own", offset: 2, limit: 1 });
  assert.deepEqual([pages, totalPages], [[{ page: 2, text: "two" }], 3]);
  assert.equal((await v.call("search_notes", { query: "three" })).results[0].page, 3);
});

test("an extractor can give the words of a recording", async (t) => {
  const plugins = [extractor(() => "hello", { extensions: ["mp3"] })];
  const v = await openVault(t, { "talk.mp3": "" }, { plugins });
  assert.equal((await v.call("read_note", { note: "talk.mp3" })).content, "hello");
});

test("a plugin that takes over PDFs leaves nothing behind when it is removed", async (t) => {
  const place = { vault: scratch(), cacheDir: scratch() };
  const plugins = [extractor(() => "estuary", { id: "pdf", extensions: ["pdf"] })];
  const taken = await openVault(t, { "a.pdf": pdf(["harbour"]) }, { ...place, plugins });
  assert.deepEqual(await found(taken, "estuary"), ["a.pdf"]);
  await taken.runtime.close();
  const v = await openVault(t, {}, place);
  assert.deepEqual((await v.vault.attachments.text("a.pdf")).texts, ["harbour"]);
  assert.deepEqual([await found(v, "harbour"), await found(v, "estuary")], [["a.pdf"], []]);
});

test("an extractor that fails or hangs is reported, and only a lasting failure is remembered", async (t) => {
  const runs = [];
  const extract = (_, { path }) => {
    runs.push(path);
    if (path === "hang.own") return new Promise(() => {});
    throw path === "locked.own" ? new MynoteError("UNSUPPORTED", "It is locked.") : new Error("busy");
  };
  const files = { "hang.own": "", "locked.own": "", "busy.own": "" };
  const v = await openVault(t, files, { plugins: [extractor(extract, { timeoutMs: 20 })] });
  assert.deepEqual((await v.call("search_notes", { query: "x" })).notSearched, { unreadable: 3 });
  runs.length = 0;
  for (const [note, cause] of Object.entries({
    "hang.own": /took over/,
    "locked.own": /locked/,
    "busy.own": /busy/,
  }))
    assert.match((await v.call("read_note", { note })).warning, cause);
  assert.deepEqual(runs, ["hang.own", "busy.own"]);
});

test("an extractor that is added while the server runs takes in the files that are there", async (t) => {
  const folder = scratch();
  const v = await openVault(t, { "a.own": "harbour" }, { toolFolders: [folder] });
  assert.deepEqual(await found(v, "harbour"), []);
  v.runtime.watchPlugins();
  const reloaded = new Promise((resolve) => v.runtime.onToolsChanged(resolve));
  const alive = setInterval(() => {}, 100);
  writeFiles(folder, {
    "own.ts": 'export default { id: "own", version: 1, extensions: ["own"], extract: String };',
  });
  await reloaded.finally(() => clearInterval(alive));
  assert.deepEqual(await found(v, "harbour"), ["a.own"]);
});

test("a broken extractor, or two for one kind of file, stop start-up", async (t) => {
  const open = (...plugins) => openVault(t, {}, { plugins });
  await assert.rejects(open(extractor(String, { extensions: [".own"] })), /without the dot/);
  await assert.rejects(open(extractor(String), extractor(String, { id: "other" })), /\.own files are taken/);
});
