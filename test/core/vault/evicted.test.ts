import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { isEvicted } from "../../../core/store/disk/evicted.ts";
import { windows } from "../../../core/store/disk/native.ts";
import { asFileSystem, asPlatform, FILE_SYSTEM, withCloud, withoutBlocks } from "../../support/drives.ts";
import { eventually, type Files, scratch } from "../../support/scratch.ts";
import { openVault } from "../../support/vault.ts";

/** A vault that starts with the `evicted` files in the cloud. */
async function inCloud(t, present: Files, evicted: Files, config = {}) {
  const vault = scratch({ ...present, ...evicted });
  const cloud = withCloud(t, vault);
  cloud.evict(...Object.keys(evicted));
  t.after(() => assert.deepEqual(cloud.blocked, []));
  const v = await openVault(t, {}, { vault, ...config });
  return { ...v, cloud, text: (name: string) => fs.readFileSync(join(vault, name), "utf8") };
}

const many = (count: number, text: string) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`old/${index}.md`, text]));

test("scans and searches download nothing, and count what they leave out", async (t) => {
  const v = await inCloud(t, { "a.md": "pear [[7]]" }, { ...many(70, "pear"), "b.png": "x" });
  const { total, skipped } = await v.call("search_notes", { query: "pear" });
  assert.deepEqual([total, skipped], [1, 70]);
  assert.equal((await v.call("resolve_link", { link: "7" })).path, "old/7.md");
  for (const tool of ["vault_overview", "list_notes", "list_tags", "find_orphans", "list_tasks"])
    assert.equal((await v.call(tool)).skipped, 70, tool);
  assert.equal((await v.call("list_notes")).total, 71);
  assert.deepEqual(v.cloud.downloaded, []);
});

test("a PDF in the cloud is downloaded when it is asked for, and not for the index", async (t) => {
  const v = await inCloud(t, { "a.md": "pear" }, { "paper.pdf": "%PDF-1.4" });
  assert.equal((await v.call("search_notes", { query: "pear" })).notSearched.unreadable, 1);
  await assert.rejects(v.vault.attachments.background.text("paper.pdf"), { code: "ICLOUD_PLACEHOLDER" });
  assert.deepEqual(v.cloud.downloaded, []);
  await v.reply("search_fragments", { note: "paper.pdf", query: "pear" });
  assert.deepEqual(v.cloud.downloaded, ["paper.pdf"]);
});

for (const [tool, args] of Object.entries({
  read_note: { note: "far" },
  get_note_info: { note: "far" },
  get_outgoing_links: { note: "far" },
  search_fragments: { note: "far", query: "pear" },
  append_to_note: { note: "far", content: "more" },
  write_note: { path: "far.md", content: "pear tart", overwrite: true },
  rename_heading: { note: "far", from: "Top", to: "Peak" },
  Read: { path: "far.md" },
})) {
  test(`${tool} downloads the note that it is asked for, which is searched from then on`, async (t) => {
    const v = await inCloud(t, { "a.md": "" }, { "far.md": "# Top\npear [[a]]\n" });
    assert.ok(!(await v.reply(tool, args)).isError);
    assert.deepEqual(v.cloud.downloaded, ["far.md"]);
    const { total, skipped } = await v.call("search_notes", { query: "pear" });
    assert.deepEqual([total, skipped], [1, undefined]);
  });
}

test("daily notes in the cloud still show where the next one goes", async (t) => {
  const days = ["01", "02", "03", "04", "05"].map((day) => [`Journal/2026-03-${day}.md`, "text"]);
  const v = await inCloud(t, {}, Object.fromEntries(days));
  const { path } = await v.call("append_to_daily", { content: "pear", date: "2026-03-06" });
  assert.deepEqual([path, v.cloud.downloaded], ["Journal/2026-03-06.md", []]);
});

test("settings in the cloud are downloaded and obeyed", async (t) => {
  const settings = { ".obsidian/app.json": '{"userIgnoreFilters":["b"]}' };
  const v = await inCloud(t, { "a.md": "", "b.md": "" }, settings);
  assert.equal((await v.vault.list()).length, 1);
});

test("a note that is evicted after it was read stays searched, and can be edited and undone", async (t) => {
  const v = await inCloud(t, { "a.md": "pear\n" }, {});
  await v.vault.list();
  v.cloud.evict("a.md");
  assert.equal((await v.vault.read("a")).text, "pear\n");
  assert.deepEqual([await v.vault.skipped(), v.cloud.downloaded], [undefined, []]);
  await v.call("append_to_note", { note: "a", content: "plum" });
  v.cloud.evict("a.md");
  await v.call("undo");
  assert.deepEqual([v.text("a.md"), v.cloud.downloaded], ["pear\n", ["a.md", "a.md"]]);
});

test("a download that never ends holds up nothing else, and fails by name", async (t) => {
  const v = await inCloud(t, { "a.md": "here" }, many(6, "far"));
  await v.vault.list();
  v.cloud.service = "stuck";
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const reads = [0, 0, 1, 2, 3, 4, 5].map((name) => v.fail("read_note", { note: `old/${name}.md` }));
  const append = v.fail("append_to_note", { note: "old/0.md", content: "x" });
  await v.call("append_to_note", { note: "a", content: "too" });
  assert.equal(v.cloud.stuck.length, 2);
  t.mock.timers.tick(20_000);
  for (const error of await Promise.all([...reads, append])) {
    assert.equal(error.code, "ICLOUD_PLACEHOLDER");
    assert.ok(!JSON.stringify(error).includes(v.root));
  }
  assert.equal((await v.fail("read_note", { note: "old/0.md" })).path, "old/0.md");
  v.cloud.service = "offline";
  t.mock.timers.reset();
});

test("a move downloads a few notes to mend their links", async (t) => {
  const v = await inCloud(t, { "a.md": "" }, many(3, "[[a]]"));
  assert.equal((await v.call("move_note", { from: "a", to: "b" })).linksRewritten, 3);
  assert.equal(v.text("old/2.md"), "[[b]]");
});

test("undoing a move downloads the notes that have arrived since, and no older one", async (t) => {
  const v = await inCloud(t, { "a.md": "" }, {});
  await v.call("move_note", { from: "a", to: "b" });
  v.write({ "phone.md": "[[b]]", "old.md": "text" });
  fs.utimesSync(join(v.root, "phone.md"), new Date(), new Date(Date.now() + 60_000));
  fs.utimesSync(join(v.root, "old.md"), 1000, 1000);
  v.cloud.evict("phone.md", "old.md");
  await v.call("undo");
  assert.deepEqual([v.text("phone.md"), v.cloud.downloaded], ["[[a]]", ["phone.md"]]);
});

test("a merge downloads both notes, and a few that link to them", async (t) => {
  const v = await inCloud(t, {}, { "a.md": "pear\n", "b.md": "plum\n", "c.md": "[[a]]" });
  await v.call("merge_notes", { from: "a", into: "b" });
  assert.match(v.text("b.md"), /plum[^]*pear/);
  assert.match(v.text("c.md"), /^\[\[b/);
});

test("a move or rename is refused while notes in the cloud may have to change", async (t) => {
  const v = await inCloud(t, { "a.md": "# Top\n#tag", "c.md": "" }, many(40, "[[a#Top]] #tag"));
  for (const [tool, args] of Object.entries({
    move_note: { from: "a", to: "b" },
    mv: { source: "a.md", destination: "b.md" },
    rename_heading: { note: "a", from: "Top", to: "Peak" },
    merge_notes: { from: "a", into: "c" },
    extract_note: { note: "a", heading: "Top", to: "d" },
    rename_tag: { from: "tag", to: "label" },
  })) {
    const { isError, text } = await v.reply(tool, args);
    assert.ok(isError && text.includes("nothing was changed"), text);
  }
  const { code, total, unread } = await v.fail("move_note", { from: "a", to: "b" });
  assert.deepEqual([code, total, unread.length, v.cloud.downloaded], ["UNREAD_NOTES", 40, 20, []]);
  assert.equal(v.text("a.md"), "# Top\n#tag");
  for (const name of Object.keys(many(40, ""))) v.cloud.download(name);
  assert.equal((await v.call("move_note", { from: "a", to: "b" })).linksRewritten, 40);
});

test("a move that is refused for a hidden note does not name it", async (t) => {
  const v = await inCloud(t, { "a.md": "" }, { "private/diary.md": "[[a]]" }, { hiddenPaths: ["private"] });
  v.cloud.service = "offline";
  const error = await v.fail("move_note", { from: "a", to: "b" });
  assert.equal(error.code, "UNREAD_NOTES");
  assert.doesNotMatch(JSON.stringify(error), /diary|private|total/);
});

test("a note that cannot be parsed stops only the moves that it may concern", async (t) => {
  const v = await openVault(t, { "apple.md": "", "plum.md": "", "classic.md": "one\r[[apple]]\rthree" });
  assert.equal((await v.fail("move_note", { from: "apple", to: "pear" })).unread[0].path, "classic.md");
  await v.call("move_note", { from: "plum", to: "prune" });
  v.write({ ".stub.md.icloud": "" });
  assert.equal((await v.fail("move_note", { from: "prune", to: "plum" })).unread[0].path, "stub.md");
});

test("a folder that cannot be listed stops a move", async (t) => {
  const v = await openVault(t, { "a.md": "", "shut/b.md": "[[a]]", "lost+found/c": "" });
  const { readdir } = fs.promises;
  t.mock.method(fs.promises, "readdir", (place, options) =>
    /shut$|found$/.test(place)
      ? Promise.reject(Object.assign(new Error(), { code: "EACCES" }))
      : readdir(place, options),
  );
  const { unread } = await v.fail("move_note", { from: "a", to: "c" });
  assert.deepEqual(
    unread.map(({ path }) => path),
    ["shut"],
  );
});

test("an attachment moves without a download, and moves back whether or not it has come since", async (t) => {
  const v = await inCloud(t, { "a.md": "![[b.png]]" }, { "b.png": "bytes" });
  await v.call("move_note", { from: "b.png", to: "c.png" });
  assert.deepEqual(v.cloud.downloaded, []);
  v.cloud.download("c.png");
  await v.call("undo");
  await v.call("move_note", { from: "b.png", to: "d.png" });
  v.cloud.evict("d.png");
  await v.call("undo");
  assert.deepEqual([v.text("a.md"), v.text("b.png")], ["![[b.png]]", "bytes"]);
});

test("a compressed file, which never has blocks, can be read", async (t) => {
  const vault = scratch({ "a.md": "pear ".repeat(300) });
  asFileSystem(t, FILE_SYSTEM.ext4);
  withoutBlocks(t);
  const v = await openVault(t, {}, { vault });
  assert.match((await v.vault.read("a")).text, /^pear/);
  await eventually(async () => assert.equal(await v.vault.skipped(), undefined));
});

test("no blocks mean eviction only where nothing else explains them", (t) => {
  const place = join(scratch({ a: "x" }), "a");
  const looksEvicted = (size: number) =>
    isEvicted(place, Object.assign(fs.lstatSync(place), { size, blocks: 0 }));
  asPlatform(t, "linux");
  asFileSystem(t, FILE_SYSTEM.fuse);
  assert.equal(looksEvicted(5000), false);
  Object.defineProperty(process, "platform", { value: "darwin" });
  assert.deepEqual([0, 10].map(looksEvicted), [false, true]);
  Object.defineProperty(process, "platform", { value: "win32" });
  let attributes: number | undefined;
  t.mock.method(windows, "attributesOf", () => attributes);
  assert.deepEqual([300, 5000].map(looksEvicted), [false, true]);
  attributes = 0x20;
  assert.deepEqual([300, 5000].map(looksEvicted), [false, false]);
  attributes = 0x400020;
  assert.deepEqual([300, 5000].map(looksEvicted), [true, true]);
});
