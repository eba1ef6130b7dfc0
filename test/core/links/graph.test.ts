import assert from "node:assert/strict";
import { test } from "node:test";
import { LinkGraph } from "../../../core/links/graph.ts";
import { decode, kindOf } from "../../../core/vault/files.ts";
import type { VaultFile } from "../../../core/vault/types.ts";
import { seeded } from "../../support/random.ts";
import { randomPath, randomPaths, randomText } from "./random-vault.ts";

function fileAt(path: string, text: string, excluded = false): VaultFile {
  const kind = kindOf(path);
  const snapshot = { bytes: Buffer.from(text), size: 0, mtimeMs: 0, birthtimeMs: 0, version: 0 };
  if (kind === "attachment") return { ...snapshot, path, name: path, title: path, excluded, kind };
  return decode(path, kind, snapshot, { hideSecrets: false, excluded }).file;
}

async function answers(graph: LinkGraph, paths: string[]) {
  const perFile = paths.map((path) => [graph.backlinks(path), graph.outgoing(path), graph.linksFrom(path)]);
  return JSON.stringify([perFile, await graph.unresolved(), await graph.orphans()], undefined, 1);
}

test("a link follows whichever namesake is nearest now", async () => {
  const graph = new LinkGraph();
  graph.set(fileAt("a/S.md", "[[N]]"));
  assert.equal((await graph.unresolved())[0].target, "N");
  for (const path of ["far/away/N.md", "a/N.md", "N.md"]) {
    graph.set(fileAt(path, ""));
    assert.deepEqual(graph.linksFrom("a/S.md"), [path]);
  }
  assert.deepEqual(await graph.orphans(), ["a/N.md", "a/S.md", "far/away/N.md"]);
  graph.delete("N.md");
  assert.deepEqual(graph.linksTo("a/N.md"), ["a/S.md"]);
  assert.deepEqual(await graph.unresolved(), []);
});

test("after any changes the live graph equals a fresh one, and backlinks mirror outgoing links", async () => {
  let linksSeen = 0;
  for (let seed = 0; seed < 40; seed++) {
    const random = seeded(seed);
    const paths = randomPaths(random, 12);
    const files = new Map<string, VaultFile>();
    const live = new LinkGraph();
    for (let step = 0; step < 40; step++) {
      const path = random.chance(0.8) ? random.pick(paths) : randomPath(random);
      if (random.chance(0.25)) {
        files.delete(path);
        live.delete(path);
      } else {
        files.set(path, fileAt(path, randomText(random, path, paths), random.chance(0.1)));
        live.set(files.get(path)!);
      }
      if (random.chance(0.4)) live.work();
      if (random.chance(0.2)) await live.unresolved();
    }
    const fresh = new LinkGraph();
    const present = [...files.keys()].sort();
    for (const path of present) fresh.set(files.get(path)!);
    assert.equal(await answers(live, present), await answers(fresh, present), `seed ${seed}`);

    for (const path of present) {
      const expected = present
        .filter((from) => from !== path)
        .flatMap((from) =>
          live.outgoing(from).flatMap((link) => (link.path === path ? `${from}:${link.line}` : [])),
        );
      assert.deepEqual(
        live.backlinks(path).map((link) => `${link.path}:${link.line}`),
        expected,
        `seed ${seed}`,
      );
      linksSeen += expected.length;
    }
  }
  assert.ok(linksSeen > 300);
});
