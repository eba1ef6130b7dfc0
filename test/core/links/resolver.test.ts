import assert from "node:assert/strict";
import { test } from "node:test";
import { formatLink, linkStyleOf, linkTarget } from "../../../core/links/generate.ts";
import { LinkResolver } from "../../../core/links/resolver.ts";
import { parseNote } from "../../../core/markdown/parse.ts";
import { seeded } from "../../support/random.ts";
import { randomPaths } from "./random-vault.ts";

const CASES: [files: string[], from: string, target: string, expected: string | undefined][] = [
  [["N.md", "a/N.md"], "a/S.md", "N", "N.md"],
  [["a/x/N.md", "b/N.md"], "a/S.md", "n", "a/x/N.md"],
  [["a/b/N.md", "zzzz/N.md"], "S.md", "N", "a/b/N.md"],
  [["b/N.md", "a/N.md"], "S.md", "N", "a/N.md"],
  [["v1.2.md"], "S.md", "v1.2", "v1.2.md"],
  [["p.png", "p.png.md"], "S.md", "p.png", "p.png"],
  [["d.excalidraw.md"], "S.md", "d.excalidraw", "d.excalidraw.md"],
  [["c.canvas"], "S.md", "c", undefined],
  [["LICENSE"], "S.md", "LICENSE", undefined],
  [["ab/N.md"], "S.md", "b/N", "ab/N.md"],
  [["a/N.md"], "S.md", "/N", undefined],
  [["a/N.md", "x/a/N.md"], "x/S.md", "/a/N.md", "a/N.md"],
  [["a/N.md", "N.md"], "a/S.md", "./N", "a/N.md"],
  [["a/N.md", "b/N.md"], "a/x/S.md", "../../b/N.md", "b/N.md"],
  [["a/N.md"], "S.md", "b/N", undefined],
  [["ガイド.md"], "S.md", "ガイド".normalize("NFD"), "ガイド.md"],
  [["ΟΔΟΣ.md"], "S.md", "ΟΔΟΣ", "ΟΔΟΣ.md"],
  [["N.md", "n.md"], "S.md", "n", "n.md"],
  [[], "a/S.md", "", "a/S.md"],
];

for (const [files, from, target, expected] of CASES) {
  test(`[[${target}]] in ${from} among ${files.join(", ")}`, () => {
    assert.equal(new LinkResolver(files).resolve(target, from)?.path, expected);
    assert.equal(new LinkResolver(files.toReversed()).pathOf(target, from), expected);
  });
}

test("namesakes are listed unless the link gives a full path", () => {
  const resolver = new LinkResolver(["x/a/N.md", "a/N.md", "b/N.md"]);
  assert.deepEqual(resolver.resolve("N", "b/S.md"), { path: "b/N.md", ambiguous: ["a/N.md", "x/a/N.md"] });
  assert.deepEqual(resolver.resolve("a/N", "x/S.md"), { path: "a/N.md" });
  resolver.add("b/N.md");
  resolver.delete("b/N.md");
  resolver.delete("c/N.md");
  assert.deepEqual(resolver.resolve("N", "b/S.md"), { path: "a/N.md", ambiguous: ["x/a/N.md"] });
});

test("new links follow the vault's settings", () => {
  const resolver = new LinkResolver(["a/My 図 (1).png", "a/N.md", "b/N.md", "b/Only.md"]);
  const link = (path: string, settings: unknown, embed = false) =>
    formatLink(resolver, path, "b/S.md", linkStyleOf(settings), { embed });
  assert.equal(link("b/Only.md", undefined), "[[Only]]");
  assert.equal(link("b/N.md", null), "[[b/N]]");
  assert.equal(link("b/Only.md", { newLinkFormat: "absolute" }), "[[b/Only]]");
  assert.equal(link("a/N.md", { newLinkFormat: "relative", useMarkdownLinks: true }), "[N](../a/N.md)");
  assert.equal(link("a/My 図 (1).png", { useMarkdownLinks: true }, true), "![](My%20図%20%281%29.png)");
});

test("every generated link leads to its file", () => {
  for (let seed = 0; seed < 100; seed++) {
    const random = seeded(seed);
    const paths = randomPaths(random, 15);
    const resolver = new LinkResolver(paths);
    for (const path of paths) {
      const from = random.pick(paths);
      const format = random.pick(["shortest", "relative", "absolute"] as const);
      const style = { format, syntax: random.pick(["wiki", "markdown"] as const) };
      const [link] = parseNote(formatLink(resolver, path, from, style)).links;
      assert.equal(link.target, linkTarget(resolver, path, from, style));
      assert.equal(resolver.pathOf(link.target, from), path, `seed ${seed}`);
    }
  }
});
