import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import test from "node:test";
import { Store } from "../../../core/store/store.ts";
import { eventually, scratch } from "../../support/scratch.ts";
import { attach, isWindows, keepsTwins, nfd, setUp } from "./_support.ts";
import { create } from "./_writes.ts";

test("takes a path however a caller writes it", (t) => {
  const { store, root } = setUp(t, { "3. Areas/Node.js.md": "" });
  for (const path of [
    "3. Areas\\Node.js.md",
    "./3. Areas//Node.js.md",
    "/3. Areas/Node.js.md/",
    "3. areas/NODE.js.md",
    `${root}/3. Areas/Node.js.md`,
  ]) {
    assert.deepEqual(store.locate(path), { path: "3. Areas/Node.js.md", kind: "file" }, path);
  }
  for (const path of ["", ".", "/", root]) assert.deepEqual(store.locate(path), { path: "", kind: "folder" });
  assert.deepEqual(store.locate("3. areas/New/x.md"), { path: "3. Areas/New/x.md", kind: "missing" });
  assert.equal(store.locate("3. Areas/Node.js.md/x.md").kind, "missing");
  assert.equal(store.locate("x".repeat(300)).kind, "missing");
});

test("refuses paths that leave the vault or hold a dot-name", (t) => {
  const { store, root } = setUp(t, { "a/.git/x.md": "", ".obsidian/x.md": "" });
  const paths = [
    "..",
    "../x.md",
    "a/../a",
    "a\\..\\..\\x",
    ".obsidian/x.md",
    "a/.git/x.md",
    "new/.x/y.md",
    "a\0",
    "Z:\\x.md",
    `${root}-other/x.md`,
    "a/".repeat(3000),
  ];
  for (const path of paths) assert.throws(() => store.locate(path), { code: "INVALID_PATH" }, path);
});

test("follows links only while they stay inside", { skip: isWindows }, (t) => {
  const outside = scratch({ "x.md": "outside" });
  const { store, at } = setUp(t, { "real/a.md": "", ".obsidian/b.md": "" });
  const links = {
    in: "real",
    out: outside,
    "out.md": `${outside}/x.md`,
    dot: ".obsidian",
    gone: `${outside}/none`,
    loop: "loop",
    up: "..",
  };
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, at(name));
  assert.deepEqual(store.locate("in/a.md"), { path: "real/a.md", kind: "file" });
  assert.deepEqual(store.locate("IN/new/b.md"), { path: "real/new/b.md", kind: "missing" });
  for (const path of [
    "out/x.md",
    "out/new/y.md",
    "out.md",
    "OUT.md",
    "dot/b.md",
    "dot/new.md",
    "gone",
    "gone/x.md",
    "loop",
    "loop/x.md",
    "up",
  ]) {
    assert.throws(
      () => store.locate(path),
      (error: any) => error.code === "INVALID_PATH" && !error.message.includes(outside),
      path,
    );
  }
  assert.throws(() => store.read("out.md", 100), { code: "INVALID_PATH" });
  assert.equal(store.stat("out.md"), undefined);
});

test("a vault opened through a link takes both spellings of its root", { skip: isWindows }, (t) => {
  const root = scratch({ "a.md": "" });
  const link = `${scratch()}/vault`;
  fs.symlinkSync(root, link);
  const { store } = attach(t, link, scratch());
  assert.equal(store.root, root);
  assert.equal(store.locate(`${link}/a.md`).path, "a.md");
});

test("a decomposed name on disk is the same file", async (t) => {
  const { store } = setUp(t, { [nfd("ガイド/パン.md")]: "old\n", [`が${nfd("ぎ")}.md`]: "mixed" });
  assert.deepEqual(store.locate("ガイド/パン.md"), { path: "ガイド/パン.md", kind: "file" });
  assert.equal(store.locate(nfd("ガイド/パン.md")).path, "ガイド/パン.md");
  assert.equal(store.read("ガイド/パン.md", 9).bytes.toString(), "old\n");
  assert.equal(store.stat("がぎ.md")?.size, 5);
  assert.deepEqual((await store.walk("ガイド")).files, ["ガイド/パン.md"]);
});

test("among twins the exact spelling wins", { skip: !keepsTwins }, async (t) => {
  const { store } = setUp(t, { "Note.md": "", "note.md": "", "é.md": "composed", [nfd("é.md")]: "other" });
  assert.equal(store.locate("Note.md").path, "Note.md");
  assert.throws(() => store.locate("NOTE.md"), {
    code: "AMBIGUOUS",
    details: { candidates: ["Note.md", "note.md"] },
  });
  assert.equal(store.read("é.md", 99).bytes.toString(), "composed");
  const { files, skipped } = await store.walk("");
  assert.deepEqual(files.sort(), ["Note.md", "note.md", "é.md"]);
  assert.deepEqual(
    skipped.map(({ path }) => path),
    [nfd("é.md")],
  );
});

test("an iCloud placeholder is named as such", async (t) => {
  const { store } = setUp(t, { "d/.Plan.md.icloud": "", "d/.here.md.icloud": "", "d/here.md": "" });
  assert.deepEqual(store.locate("d/plan.md"), { path: "d/Plan.md", kind: "placeholder" });
  assert.throws(() => store.read("d/Plan.md", 9), { code: "ICLOUD_PLACEHOLDER", message: /iCloud/ });
  assert.deepEqual(
    (await store.walk("")).skipped.map(({ path }) => path),
    ["d/Plan.md"],
  );
});

test("a pipe never blocks", { skip: isWindows }, async (t) => {
  const { store, at } = setUp(t);
  execFileSync("mkfifo", [at("pipe.md")]);
  assert.throws(() => store.locate("pipe.md"), { code: "INVALID_PATH" });
  assert.throws(() => store.read("pipe.md", 9), { code: "INVALID_PATH" });
  assert.deepEqual((await store.walk("")).files, []);
});

test("reads within a limit, and tells versions apart", async (t) => {
  const { store, at } = setUp(t, { "a.md": "12345" });
  assert.throws(() => store.read("a.md", 4), { code: "TOO_LARGE" });
  assert.throws(() => store.read("b.md", 4), { code: "FILE_NOT_FOUND" });
  const { version } = store.read("a.md", 5);
  fs.writeFileSync(at("a.md"), "54321");
  assert.notEqual(store.stat("a.md")?.version, version);
  await eventually(() => assert.equal(store.stat("a.md")?.version, store.read("a.md", 5).version));
});

test("reads the known settings and nothing else", (t) => {
  const { store, at } = setUp(t, {
    ".obsidian/app.json": "\uFEFF{}",
    ".obsidian/plugins/x/data.json": "key",
  });
  assert.equal(store.readSetting("app.json"), "{}");
  assert.equal(store.readSetting("types.json"), undefined);
  assert.throws(() => store.readSetting("plugins/x/data.json"), { code: "INVALID_PATH" });
  if (isWindows) return;
  fs.symlinkSync(`${scratch({ "types.json": "outside" })}/types.json`, at(".obsidian/types.json"));
  fs.symlinkSync("plugins/x/data.json", at(".obsidian/templates.json"));
  assert.equal(store.readSetting("types.json"), undefined);
  assert.equal(store.readSetting("templates.json"), undefined);
});

test("misses and creates in a large folder do not list it again", async (t) => {
  const names = Array.from({ length: 600 }, (_, index) => [`big/n${index}.md`, ""]);
  const { store, commit, at } = setUp(t, Object.fromEntries(names));
  await commit([create("big/first.md", "")]);
  const listings = t.mock.method(fs, "readdirSync");
  for (let index = 0; index < 5; index++) {
    assert.equal(store.locate(`big/new${index}.md`).kind, "missing");
    await commit([create(`big/new${index}.md`, "")]);
    assert.equal(store.locate(`big/NEW${index}.md`).path, `big/new${index}.md`);
  }
  assert.equal(listings.mock.calls.filter((call) => String(call.arguments[0]).endsWith("big")).length, 0);
  await eventually(() => {
    fs.rmSync(at("big/Outside.md"), { force: true });
    fs.writeFileSync(at("big/Outside.md"), "");
    assert.equal(store.locate("big/outside.md").path, "big/Outside.md");
  });
});

test("a missing vault says so, and is never made again", async (t) => {
  const { store, root, commit, stateDir } = setUp(t, { "a.md": "" });
  fs.rmSync(root, { recursive: true });
  const unavailable = { code: "VAULT_UNAVAILABLE" };
  assert.throws(() => store.locate("a.md"), unavailable);
  assert.throws(() => store.read("a.md", 9), unavailable);
  assert.throws(() => store.stat("a.md"), unavailable);
  await assert.rejects(store.walk(""), unavailable);
  await assert.rejects(commit([create("d/b.md", "")]), unavailable);
  assert.throws(() => new Store({ root, stateDir, warn() {} }), unavailable);
  assert.equal(fs.existsSync(root), false);
});
