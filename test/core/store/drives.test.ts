import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import glob from "fast-glob";
import { contentHash } from "../../../core/base/hash.ts";
import { driveOf } from "../../../core/store/disk/drive.ts";
import { isSameFile } from "../../../core/store/disk/write.ts";
import * as drives from "../../support/drives.ts";
import { eventually, scratch } from "../../support/scratch.ts";
import { openVault } from "../../support/vault.ts";
import { attach, isLinux, isWindows, setUp } from "./_support.ts";
import { assertEverydayWork, NOTES } from "./_everyday.ts";
import { interceptWrites, move, replace, systemError } from "./_writes.ts";

for (const [name, arrange] of Object.entries({
  "OneDrive, which lists everything as a link": drives.withReparsePoints,
  "a virtual drive of Windows": drives.asVirtualDrive,
  "a drive that gives each name of a file an id of its own": (t) =>
    drives.withFileIds(t, (_, place) => BigInt(`0x${contentHash(place).slice(0, 10)}`)),
  "a drive without file ids": (t) => drives.withFileIds(t, () => 0n),
  "NTFS, whose ids pass 2^53": (t) => drives.withFileIds(t, (real) => 2n ** 62n + real),
  "a drive that ignores a rename of letter case": drives.withIdleRespelling,
})) {
  test(`notes are found, edited, moved and restored on ${name}`, async (t) => {
    const vault = scratch(NOTES);
    drives.withPlainRenames(t);
    arrange(t);
    await assertEverydayWork(await openVault(t, {}, { vault }));
  });
}

test("a real link among OneDrive's entries is still left out", { skip: isWindows }, async (t) => {
  const { store, at } = setUp(t, { "d/a.md": "" });
  fs.symlinkSync(scratch({ "b.md": "" }), at("out"));
  fs.symlinkSync(at("d/a.md"), at("alias.md"));
  drives.withReparsePoints(t);
  const { files, folders, skipped } = await store.walk("");
  assert.deepEqual([files, folders, skipped.map(({ path }) => path)], [["d/a.md"], ["d"], ["out"]]);
});

test("files whose ids differ only beyond a number's precision are two files", (t) => {
  const root = scratch({ a: "", b: "" });
  drives.withFileIds(t, (_, place) => 2n ** 60n + (place.endsWith("a") ? 1n : 2n));
  assert.equal(isSameFile(join(root, "a"), join(root, "b")), false);
  assert.equal(isSameFile(join(root, "a"), join(root, "a")), true);
});

test("a read is whole though the drive gives an old size", (t) => {
  const { store } = setUp(t, { "a.md": "one\ntwo\n" });
  const { fstatSync } = fs;
  t.mock.method(fs, "fstatSync", (descriptor) => Object.assign(fstatSync(descriptor), { size: 4 }), {
    times: 1,
  });
  assert.equal(String(store.read("a.md", 100).bytes), "one\ntwo\n");
});

test("a rename of letter case that dies at any call leaves the note under one of its two names", async (t) => {
  drives.withIdleRespelling(t);
  drives.withPlainRenames(t);
  for (let point = 1, isCut = true; isCut; point++) {
    const vault = setUp(t, { "plan.md": "text" });
    isCut = false;
    const stop = interceptWrites((count) => {
      if ((isCut ||= count >= point)) throw systemError("EIO");
    });
    await vault.commit([move("plan.md", "Plan.md")]).catch(() => {});
    await vault.store.close().finally(stop);
    const next = attach(t, vault.root, vault.stateDir);
    await next.store.recover();
    const name = [...next.store.changes()].length > 0 ? "Plan.md" : "plan.md";
    assert.deepEqual(next.files(), { [name]: "text" }, `call ${point}`);
  }
});

test("a rename of letter case that fails halfway gives the note its name back", async (t) => {
  drives.withIdleRespelling(t);
  drives.withPlainRenames(t);
  for (let point = 1, isCut = true; isCut; point++) {
    const vault = setUp(t, { "plan.md": "text" });
    isCut = false;
    const stop = interceptWrites((count) => {
      if (count !== point) return;
      isCut = true;
      throw systemError("EIO");
    });
    const moved = vault.commit([move("plan.md", "Plan.md")]).finally(stop);
    const name = (await moved.catch(() => false)) ? "Plan.md" : "plan.md";
    await vault.store.recover();
    assert.deepEqual(vault.files(), { [name]: "text" }, `call ${point}`);
  }
});

test("on Windows, the folder that is reported along with a file is not walked again", async (t) => {
  const { store } = setUp(t, { "d/a.md": "", "e/b.md": "" });
  drives.asPlatform(t, "win32");
  const emit = drives.withSilentWatchers(t);
  const seen: string[] = [];
  store.watch((paths) => seen.push(...paths));
  await store.walk("");
  emit("change", "d");
  emit("change", "d\\a.md");
  emit("rename", "e");
  await eventually(() => assert.deepEqual(seen, ["d/a.md", "e"]));
});

test("on macOS an edit keeps the note's own file, and so its Finder tags", { skip: isWindows }, async (t) => {
  const { commit, at, files } = setUp(t, { "a.md": "one" });
  // Held open, so that its number cannot pass to another file.
  const descriptor = fs.openSync(at("a.md"), "r");
  t.after(() => fs.closeSync(descriptor));
  await commit([replace("a.md", "one", "two")]);
  drives.withPlainRenames(t);
  drives.asPlatform(t, "darwin");
  await commit([replace("a.md", "two", "three")]);
  assert.deepEqual(
    [fs.statSync(at("a.md")).ino, files()],
    [fs.fstatSync(descriptor).ino, { "a.md": "three" }],
  );
});

test("a short name of Windows does not lead into a dot-folder", { skip: !isLinux }, (t) => {
  const { store } = setUp(t, { ".obsidian/app.json": "{}" });
  const { lstatSync } = fs;
  t.mock.method(fs, "lstatSync", (place, options) =>
    lstatSync(place.replace("OBSIDI~1", ".obsidian"), options),
  );
  assert.throws(() => store.locate("OBSIDI~1/new.md"), { code: "INVALID_PATH" });
  assert.equal(store.locate("draft~1.md").kind, "missing");
});

test("Windows' shares and virtual drives are told from its disks", (t) => {
  const root = scratch();
  drives.asPlatform(t, "win32");
  assert.deepEqual([driveOf(root).kind, driveOf("\\\\nas\\notes").kind], ["local", "network"]);
  drives.asVirtualDrive(t);
  assert.equal(driveOf(root).kind, "virtual");
});

test("the program does without rmSync and cpSync, which fail on Windows for paths that are not ASCII", () => {
  const sources = glob.sync("{cli,core,tools,transports}/**/*.ts");
  assert.ok(sources.length > 100);
  assert.deepEqual(
    sources.filter((file) => /\b(?:rm|cp)Sync\(/.test(fs.readFileSync(file, "utf8"))),
    [],
  );
});
