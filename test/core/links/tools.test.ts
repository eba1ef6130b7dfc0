import assert from "node:assert/strict";
import { test } from "node:test";
import { openVault } from "../../support/vault.ts";

const places = (links: { path: string; line: number }[]) => links.map(({ path, line }) => `${path}:${line}`);

test("resolve_link takes any way of writing a link", async (t) => {
  const v = await openVault(t, {
    "a/S.md": "",
    "a/N.md": "x\n\n# Top & tail\n",
    "b/N.md": "---\naliases: [Nick]\n---\n",
    "R.md": "",
    "a/R.md": "",
  });
  const resolve = (link: string) => v.call("resolve_link", { link, from: "a/S.md" });
  assert.deepEqual(await resolve("[[n#top tail|x]]"), {
    resolved: true,
    path: "a/N.md",
    ambiguous: ["b/N.md"],
    subpath: "#top tail",
    line: 3,
  });
  assert.equal((await resolve("R")).path, "R.md");
  assert.equal((await resolve("[x](../b/N.md)")).path, "b/N.md");
  assert.equal((await resolve("N#Gone")).subpathMissing, true);
  assert.equal((await resolve("[[#Here]]")).path, "a/S.md");
  assert.deepEqual(await resolve("Nick"), { resolved: false });
  for (const link of ["", "[x](https://example.com)", "#Here"]) {
    assert.equal((await v.fail("resolve_link", { link })).code, "INVALID_ARGUMENT");
  }
});

test("backlinks come from tables, properties and canvases, and not from code or comments", async (t) => {
  const v = await openVault(t, {
    "Cat.md": "[[Cat]] [[#Self]]",
    "i.md": "\uFEFF| a |\r\n|---|\r\n| [[Cat\\|c]] |\r\n",
    "p.md": '---\nup: "[[cat]]"\n---\n',
    "no.md": "`[[Cat]]` <!-- [[Cat]] --> %% [[Cat]] %%\n",
    "long.md": `${"😀".repeat(500)}x[[Cat]]${"😀".repeat(500)}`,
    "b.canvas": '{"nodes":[\n{"type":"file","file":"Cat.md"},\n{"type":"text","text":"a\\nsee [[Cat]]"}]}',
  });
  const { total, backlinks } = await v.call("get_backlinks", { note: "Cat" });
  assert.equal(total, 5);
  assert.deepEqual(places(backlinks), ["b.canvas:2", "b.canvas:3", "i.md:3", "long.md:1", "p.md:2"]);
  assert.equal(backlinks[1].text, "see [[Cat]]");
  assert.equal(backlinks[2].text, "| [[Cat\\|c]] |");
  assert.match(backlinks[3].text, /^…(😀){30,40}x\[\[Cat\]\](😀){60,70}…$/u);
});

test("unlinked mentions are found by title and alias, in plain text only", async (t) => {
  const v = await openVault(t, {
    "Cat.md": "---\naliases: [ねこが, C++]\n---\nCat",
    "yes.md": `a CAT and a cat\nうちのCatは\n白い${"ねこが".normalize("NFD")}いる\nI use C++.\n[[Cat]]`,
    "no.md":
      "---\nx: Cat\n---\nCatalog bobcat `Cat` #Cat [[Dog|Cat]] [Cat](https://x.test) https://x.test/Cat %%Cat%%",
  });
  const args = { note: "Cat", unlinkedMentions: true };
  const reply = await v.call("get_backlinks", args);
  assert.deepEqual(places(reply.unlinkedMentions.items), ["yes.md:1", "yes.md:2", "yes.md:3", "yes.md:4"]);
  const first = await v.call("get_backlinks", { ...args, limit: 2 });
  const rest = await v.call("get_backlinks", { ...args, ...first.next });
  assert.deepEqual(places(first.backlinks), ["yes.md:5"]);
  assert.deepEqual(rest.backlinks, []);
  assert.deepEqual(
    [...first.unlinkedMentions.items, ...rest.unlinkedMentions.items],
    reply.unlinkedMentions.items,
  );
});

test("outgoing links say how they are written and where they lead", async (t) => {
  const v = await openVault(t, {
    "n.md": '---\nup: "[[A]]"\n---\n![x](p.png) [[Gone#H|g]]',
    "A.md": "",
    "i/p.png": "",
  });
  assert.deepEqual((await v.call("get_outgoing_links", { note: "n" })).links, [
    { target: "A", type: "wiki", property: "up", line: 2, path: "A.md" },
    { target: "p.png", label: "x", type: "markdown", embed: true, line: 4, path: "i/p.png" },
    { target: "Gone", subpath: "#H", label: "g", type: "wiki", line: 4, unresolved: true },
  ]);
});

test("neighbours by depth and direction, with each link once", async (t) => {
  const v = await openVault(t, {
    "a.md": "[[b]] [[b]]",
    "b.md": "[[a]] [[c]]",
    "c.md": "[[d]]",
    "d.md": "",
    "z.md": "[[a]]",
  });
  const walk = async (args: object) => {
    const { nodes, edges } = await v.call("graph_neighbors", { note: "a", ...args });
    return [
      nodes.map((n: any) => n.path[0] + n.depth).join(" "),
      edges.map((e: any) => e.from[0] + e.to[0]).join(" "),
    ];
  };
  assert.deepEqual(await walk({}), ["b1 z1", "ab ba za"]);
  assert.deepEqual(await walk({ depth: 2 }), ["b1 z1 c2", "ab ba za bc"]);
  assert.deepEqual(await walk({ depth: 99, direction: "out" }), ["b1 c2 d3", "ab ba bc cd"]);
  assert.deepEqual(await walk({ direction: "in" }), ["b1 z1", "ba za"]);
  assert.deepEqual(await walk({ depth: 2, offset: 2 }), ["c2", "bc"]);
});

test("names stay text in Mermaid", async (t) => {
  const v = await openVault(t, { "end.md": "", "1. a] --; `b` & 図.md": "[[end]]" });
  const { mermaid } = await v.call("graph_neighbors", { note: "end", format: "mermaid" });
  assert.equal(
    mermaid,
    'flowchart LR\n  n0["end"]\n  n1["1#46; a#93; --#59; #96;b#96; #38; 図"]\n  n1 --> n0',
  );
});

test("unresolved links are grouped, and orphans found, by folder", async (t) => {
  const v = await openVault(t, {
    "a/x.md": "[[Gone]] [[y]] [[x]]\n[[gone.md#H]]",
    "b/y.md": "[[Also]]",
    "p.png": "",
  });
  const { unresolved } = await v.call("find_unresolved_links", {});
  assert.deepEqual(
    unresolved.map((u: any) => [u.target, u.count, places(u.sources)]),
    [
      ["Gone", 2, ["a/x.md:1", "a/x.md:2"]],
      ["Also", 1, ["b/y.md:1"]],
    ],
  );
  assert.equal((await v.call("find_unresolved_links", { folder: "B" })).total, 1);
  assert.deepEqual((await v.call("find_orphans", {})).orphans, ["a/x.md"]);
  assert.equal((await v.call("find_orphans", { folder: "b" })).total, 0);
  assert.equal((await v.fail("find_orphans", { folder: "c" })).code, "FILE_NOT_FOUND");
});

test("excluded files resolve and give backlinks but are in no other list, and hidden ones are absent", async (t) => {
  const files = {
    ".obsidian/app.json": '{"userIgnoreFilters":["Old/"]}',
    "n.md": "[[e]] [[h]]",
    "Old/e.md": "[[n]] [[Gone]] n",
    "Private/h.md": "[[n]] [[Lost]] n",
  };
  const v = await openVault(t, files, { hiddenPaths: ["Private"] });
  assert.equal((await v.call("resolve_link", { link: "e" })).path, "Old/e.md");
  const { total, unlinkedMentions } = await v.call("get_backlinks", { note: "n", unlinkedMentions: true });
  assert.deepEqual([total, unlinkedMentions.total], [1, 0]);
  assert.equal((await v.call("graph_neighbors", { note: "n" })).total, 0);
  assert.deepEqual((await v.call("find_orphans", {})).orphans, []);
  assert.deepEqual(
    (await v.call("find_unresolved_links", {})).unresolved.map((u: any) => u.target),
    ["h"],
  );
});

test("a note past the link limit is named wherever its links would count", async (t) => {
  const crowded = "[x](b.md 'title') ".repeat(2000);
  const v = await openVault(t, { "crowded.md": crowded, "a.md": "[x](b.md 'title')", "b.md": "" });
  for (const [tool, args] of [
    ["get_outgoing_links", { note: "crowded" }],
    ["get_note_info", { note: "crowded" }],
    ["get_backlinks", { note: "b" }],
    ["graph_neighbors", { note: "b" }],
    ["find_orphans", {}],
    ["find_unresolved_links", {}],
  ]) {
    assert.match((await v.call(tool, args)).warning, /may be missing.* crowded\.md\./, tool);
  }
  assert.equal((await v.call("get_outgoing_links", { note: "a" })).warning, undefined);
  await v.vault.update("crowded", () => "[[b]]");
  assert.equal((await v.call("get_backlinks", { note: "b" })).warning, undefined);
});

test("many backlinks do not hide the mentions", async (t) => {
  const v = await openVault(t, {
    "Cat.md": "",
    "a.md": `[[Cat]] ${"x".repeat(130)}\n`.repeat(400),
    "b.md": "a cat",
  });
  const { unlinkedMentions, truncated } = await v.call("get_backlinks", {
    note: "Cat",
    unlinkedMentions: true,
  });
  assert.deepEqual([places(unlinkedMentions.items), truncated], [["b.md:1"], true]);
});
