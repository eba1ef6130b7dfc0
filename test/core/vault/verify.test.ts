import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Store } from "../../../core/store/store.ts";
import { Catalogue } from "../../../core/vault/catalogue.ts";
import { Scanner } from "../../../core/vault/scanner.ts";
import { scratch, writeFiles } from "../../support/scratch.ts";

async function unwatched(t, root: string) {
  const store = new Store({ root, stateDir: scratch(), warn: assert.fail });
  t.after(() => store.close());
  t.mock.method(store, "watch", () => {});
  const catalogue = new Catalogue(store, false);
  const scanner = new Scanner(store, catalogue, assert.fail);
  await scanner.ready();
  const state = () => ({
    texts: new Map([...catalogue.files].map(([path, file]) => [path, "text" in file && file.text])),
    folders: catalogue.folders,
    problems: catalogue.problems,
  });
  return { scanner, state };
}

test("verifying finds every change that no watcher reported", async (t) => {
  const root = scratch({ "a.md": "old", "b.md": "b", "d/c.md": "c", "e/f/g.md": "g", "x.png": "x" });
  const at = (path: string) => join(root, path);
  for (const path of ["a.md", "b.md", "d/c.md", "e/f/g.md"]) fs.utimesSync(at(path), 1000, 1000);
  const { scanner, state } = await unwatched(t, root);
  for (const change of [
    () => (writeFiles(root, { "a.md": "new" }), fs.utimesSync(at("a.md"), 1000, 1000)),
    () => writeFiles(root, { "n/e/w.md": "w" }),
    () => fs.rmSync(at("b.md")),
    () => fs.renameSync(at("e"), at("d/e")),
    () => fs.mkdirSync(at("empty")),
    () => fs.rmdirSync(at("empty")),
    () => fs.renameSync(at("d/c.md"), at("d/.c.md.icloud")),
    () => fs.renameSync(at("d/.c.md.icloud"), at("d/c.md")),
    () => (fs.rmSync(at("x.png")), writeFiles(root, { "x.png/y.md": "y" })),
  ]) {
    change();
    await scanner.verify();
    assert.deepEqual(state(), (await unwatched(t, root)).state(), String(change));
  }
});
