import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { LinkGraph } from "../../../core/links/graph.ts";
import { LinkResolver } from "../../../core/links/resolver.ts";
import { Link } from "../../../core/query/dataview/values.ts";
import { decode } from "../../../core/vault/files.ts";
import { seeded } from "../../support/random.ts";
import { openVault } from "../../support/vault.ts";

function noteAt(path: string, text: string) {
  const snapshot = { bytes: Buffer.from(text), size: 0, mtimeMs: 0, birthtimeMs: 0, version: 0 };
  return decode(path, "note", snapshot, { hideSecrets: false, excluded: false }).file;
}

// To compare each of these links with each namesake would take far longer than a test may run.
test("orphans and backlinks are found among 50,000 namesakes", { timeout: 120_000 }, async () => {
  const count = 50_000;
  const graph = new LinkGraph();
  for (let n = 0; n < count; n++) {
    graph.set(noteAt(`site/d${n}/index.md`, ""));
    graph.set(noteAt(`site/d${n}/page.md`, n % 2 ? "[[index]]" : ""));
    graph.set(noteAt(`site/p${n}.md`, n % 2 ? `[[d${n}/index]] [[index]]` : "[[gone/index]]"));
  }
  const orphans = await graph.orphans();
  assert.equal(orphans.filter((path) => path.endsWith("/index.md")).length, count / 2 - 1);
  for (let n = 1; n < count; n += 2) {
    assert.deepEqual(graph.linksTo(`site/d${n}/index.md`), [`site/d${n}/page.md`, `site/p${n}.md`]);
    // The time limit can only end a test between turns.
    await nextTurn();
  }
});

test("Dataview's inlinks look at each link a few times, however many namesakes there are", async (t) => {
  const count = 100;
  const folders = Array.from({ length: count }, (_, n) => `d${n}x`);
  const v = await openVault(
    t,
    Object.fromEntries(
      folders.flatMap((folder) => [
        [`${folder}/index.md`, ""],
        [`${folder}/p.md`, "[[index]]"],
      ]),
    ),
  );
  const looks = t.mock.getter(Link.prototype, "path");
  const query = "LIST WHERE length(file.inlinks) = 1 AND file.inlinks[0].file.folder = file.folder";
  assert.equal((await v.call("query_dataview", { query })).total, count);
  assert.ok(looks.mock.callCount() >= count && looks.mock.callCount() < 20 * count);
});

test("among many namesakes, as they come and go, a link leads where the plain rule says", () => {
  const random = seeded(1);
  const folder = () => random.some(1, 3, () => random.pick(["a", "b", "ab", "c"])).join("/");
  const paths = new Set<string>();
  const resolver = new LinkResolver();
  for (let step = 0; step < 1500; step++) {
    const path = `${folder()}/n.md`;
    if (!paths.delete(path)) paths.add(path);
    resolver[paths.has(path) ? "add" : "delete"](path);
    const [target, source] = [random.chance(0.3) ? "n" : `${folder()}/n`, folder()];
    const fitting = paths.has(`${target}.md`)
      ? [`${target}.md`]
      : [...paths]
          .filter((each) => each.endsWith(`${target}.md`))
          .sort()
          .sort((a, b) => a.length - b.length);
    const best = fitting.find((each) => each.startsWith(source)) ?? fitting[0];
    const found = resolver.resolve(target, `${source}/s.md`);
    assert.equal(found?.path, best);
    assert.deepEqual(
      found?.ambiguous ?? [],
      fitting.filter((each) => each !== best),
    );
    assert.equal(resolver.isAmbiguous(target, `${source}/s.md`), fitting.length > 1);
  }
});

test("a new file redirects only the links that could lead to it", async (t) => {
  const graph = new LinkGraph();
  for (let n = 0; n < 50; n++) graph.set(noteAt(`n${n}.md`, `[[n${n + 1}]]`));
  await graph.orphans();
  const resolved = t.mock.method(LinkResolver.prototype, "pathOf");
  graph.set(noteAt("n50.md", ""));
  assert.deepEqual(await graph.orphans(), ["n0.md"]);
  assert.equal(resolved.mock.callCount(), 1);
});

test("graphs of the same files share their reading", () => {
  const files = [noteAt("a.md", "[[b]]"), noteAt("b.md", "")];
  const [first, second] = [new LinkGraph(), new LinkGraph()].map((graph) => {
    for (const file of files) graph.set(file);
    return graph.backlinks("b.md")[0];
  });
  assert.equal(first.path, "a.md");
  assert.equal(first, second);
});

test("a lost heading and a deleted note are followed up without reading every note's links", async (t) => {
  const v = await openVault(t, {
    "a/Plan.md": "## Aim\n\ntext\n",
    "b/Plan.md": "## Aim\n",
    "a/Near.md": "[[Plan#Aim]]",
    "b/Far.md": "[[Plan#Aim]]",
    "Other.md": "[[Near]]",
  });
  const fed = t.mock.method(LinkGraph.prototype, "set");
  const edit = await v.text("replace_in_note", { note: "a/Plan.md", oldText: "## Aim", newText: "Aim" });
  const removal = await v.text("delete_note", { note: "a/Plan.md" });
  for (const reply of [edit, removal]) assert.deepEqual(reply.match(/\w+\/(?:Near|Far)\.md/g), ["a/Near.md"]);
  assert.ok(!fed.mock.calls.some(({ arguments: [file] }) => file.path === "Other.md"));
});
