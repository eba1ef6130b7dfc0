import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { scratch } from "../../support/scratch.ts";
import { isWindows, nfd, setUp } from "./_support.ts";
import { systemError } from "./_writes.ts";

test("lists files and folders, whatever a glob would make of their names", async (t) => {
  const names = ["a.md", "[x] (1)/{a,b}/!c.md", "d/e/f.png", ...(isWindows ? [] : ["two\nlines/*/g.md"])];
  const { store, at } = setUp(
    t,
    Object.fromEntries([...names, ".git/x", "d/.h.md"].map((name) => [name, ""])),
  );
  if (!isWindows) fs.symlinkSync(scratch({ "outside.md": "" }), at("link"));
  assert.deepEqual((await store.walk("")).files.sort(), names.sort());
  assert.deepEqual(await store.walk("[x] (1)"), {
    files: ["[x] (1)/{a,b}/!c.md"],
    folders: ["[x] (1)/{a,b}"],
    skipped: [],
  });
  for (const none of ["link", "a.md", "gone"]) assert.deepEqual((await store.walk(none)).files, []);
});

test("lists folders in NFC, and those with a line break in their path", { skip: isWindows }, async (t) => {
  const folders = ["\na", "\na/b", "c\u2028d", "ガイド", "ガイド/パン"];
  const { store } = setUp(t, Object.fromEntries(folders.map((folder) => [nfd(`${folder}/n.md`), ""])));
  assert.deepEqual((await store.walk("")).folders.sort(), folders);
  assert.deepEqual((await store.walk("ガイド")).folders, ["ガイド/パン"]);
});

test("an unreadable folder is counted and stops nothing", async (t) => {
  const { store } = setUp(t, { "closed/a.md": "", "open/b.md": "" });
  const { readdir } = fs.promises;
  t.mock.method(fs.promises, "readdir", (place: string, options: any) =>
    place.endsWith("closed") ? Promise.reject(systemError("EACCES")) : readdir(place, options),
  );
  const { files, skipped } = await store.walk("");
  assert.deepEqual(files, ["open/b.md"]);
  assert.deepEqual(
    skipped.map(({ path }) => path),
    ["closed"],
  );
  assert.match(skipped[0].reason, /permission/);
});
