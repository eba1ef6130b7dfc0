import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { editCanvas } from "../../core/obsidian/canvas/edit.ts";
import { holds, overlaps } from "../../core/obsidian/canvas/geometry.ts";
import { refuseUnopenable } from "../../core/vault/data-files.ts";
import { seeded } from "../support/random.ts";
import { openVault } from "../support/vault.ts";

const card = (id, x = 0, y = 0, more = {}) => ({
  id,
  type: "text",
  text: id,
  x,
  y,
  width: 200,
  height: 60,
  ...more,
});
const group = (id, x, y, width, height) => ({
  id,
  type: "group",
  label: id.toUpperCase(),
  x,
  y,
  width,
  height,
});
const lines = (items) =>
  items.length > 0 ? `[\n${items.map((item) => `\t\t${JSON.stringify(item)}`).join(",\n")}\n\t]` : "[]";
const asObsidian = (nodes, edges: object[] = []) =>
  `{\n\t"nodes":${lines(nodes)},\n\t"edges":${lines(edges)}\n}`;
const parse = (text) => JSON.parse(text.trim());
const byId = (text) => Object.fromEntries(parse(text).nodes.map((node) => [node.id, node]));
const onDisk = (v, path) => readFileSync(join(v.root, path), "utf8");

test("a new canvas is laid out along its arrows, with full paths and groups, and can be undone", async (t) => {
  const v = await openVault(t, { "Work/Plan.md": "# Goals\n" });
  const reply = await v.call("edit_canvas", {
    canvas: "Map",
    nodes: [
      { id: "a", text: "調査", group: "First" },
      { id: "b", text: "Draft", group: "First" },
      { id: "c", file: "[[Plan#Goals]]" },
      { url: "https://example.com/" },
    ],
    edges: [
      { from: "a", to: "b" },
      { from: "b", to: "c", label: "feeds" },
    ],
  });
  assert.deepEqual([reply.path, reply.created, reply.nodes.length], ["Map.canvas", true, 4]);
  const { nodes, edges } = parse(onDisk(v, "Map.canvas"));
  const [first, a, b, c] = nodes;
  assert.deepEqual([first.label, c.file, c.subpath], ["First", "Work/Plan.md", "#Goals"]);
  assert.ok(holds(first, a) && holds(first, b) && !overlaps(first, c) && a.x < b.x && b.x < c.x);
  assert.deepEqual([edges[1].fromSide, edges[1].toSide, edges[1].label], ["right", "left", "feeds"]);
  assert.equal((await v.call("read_note", { note: "Map.canvas" })).hash, reply.hash);
  await v.call("undo");
  assert.equal(await v.vault.file("Map.canvas"), undefined);
});

test("an update changes one value, and a removal takes the card's edges", () => {
  const text = `\uFEFF{ "x-app": 1.50,\r\n "nodes": [ {"id": "a", "type": "text", "text": "\\u0061", "x": 1e2, "y": 0, "width": 9, "height": 9, "color": "1"} ] }\r\n`;
  assert.equal(editCanvas(text, { nodes: [{ id: "a", color: "2" }] }).text, text.replace('"1"', '"2"'));
  assert.equal(
    editCanvas(text, { nodes: [{ id: "a", color: "" }] }).text,
    text.replace(', "color": "1"', ""),
  );
  const linked = asObsidian([card("a"), card("b", 300)], [{ id: "e", fromNode: "a", toNode: "b" }]);
  const { text: left, removed } = editCanvas(linked, { remove: ["a"] });
  assert.deepEqual([left, removed], [asObsidian([card("b", 300)]), 2]);
  assert.equal(editCanvas(linked, { edges: [{ from: "a", to: "b" }] }).text, linked);
});

test("canvases join a batch, whose dry run writes nothing, and a known id is reported", async (t) => {
  const text = asObsidian([card("a")]);
  const v = await openVault(t, { "M.canvas": text });
  const nodes = [
    { id: "a", text: "new" },
    { id: "b", file: "Fresh" },
  ];
  const calls = [
    { tool: "write_note", arguments: { path: "Fresh", content: "x" } },
    { tool: "edit_canvas", arguments: { canvas: "M", nodes } },
  ];
  assert.match(await v.text("batch", { calls, dryRun: true }), /"updated":\["a"\]/);
  assert.equal(onDisk(v, "M.canvas"), text);
  await v.call("batch", { calls });
  assert.equal(byId(onDisk(v, "M.canvas")).b.file, "Fresh.md");
});

test("an arrow goes around a card that stands in its way", () => {
  const text = asObsidian([card("a"), card("b", 300), card("c", 600)]);
  const { edges } = parse(
    editCanvas(text, {
      edges: [
        { from: "c", to: "a" },
        { from: "c", to: "b" },
      ],
    }).text,
  );
  assert.deepEqual(
    edges.map(({ fromSide, toSide }) => `${fromSide} ${toSide}`),
    ["bottom bottom", "left right"],
  );
});

test("a group grows for a card, carries its cards, and never swallows a neighbour", () => {
  const text = asObsidian([group("g", -20, -20, 240, 100), card("a"), card("b", 0, 120)]);
  const grown = byId(editCanvas(text, { nodes: [{ id: "n", text: "n", group: "G" }] }).text);
  assert.ok(holds(grown.g, grown.n) && holds(grown.g, grown.a) && !overlaps(grown.g, grown.b));
  const moved = byId(editCanvas(text, { nodes: [{ id: "g", x: 980 }] }).text);
  assert.deepEqual([moved.a.x, moved.b.x], [1000, 0]);
  assert.match(editCanvas(text, { nodes: [{ id: "b", y: 10 }] }).warning!, /overlap/);
});

test("a change that makes no sense names its fault and writes nothing", async (t) => {
  const text = asObsidian([card("a")]);
  const v = await openVault(t, { "M.canvas": text, "Bad.canvas": "{", "n.md": "" });
  for (const [args, message] of [
    [{ edges: [{ from: "a", to: "zz" }] }, /No card has the id "zz"/],
    [{ remove: ["zz"] }, /No card or edge/],
    [{ nodes: [{ id: "zz", color: "1" }] }, /needs text/],
    [{ nodes: [{ text: "x", url: "https://example.com" }] }, /only one/],
    [{ nodes: [{ file: "Missing" }] }, /No note has/],
    [{ nodes: [{ text: "x", colour: "1" }] }, /colour/],
    [{ nodes: [{ text: "x", x: 5 }] }, /both x and y/],
    [{ nodes: Array.from({ length: 51 }, () => ({ text: "x" })) }, /at most 50/],
    [{ remove: ["a"], expectedHash: "old" }, /has changed/],
    [{ remove: ["a"], canvas: "Bad" }, /not valid JSON/],
    [{ remove: ["a"], canvas: "n.md" }, /not a .canvas/],
  ] as const)
    assert.match((await v.fail("edit_canvas", { canvas: "M", ...args })).message, message);
  assert.equal(onDisk(v, "M.canvas"), text);
});

test("random edits overlap nothing, keep other items' bytes and stay valid", () => {
  let refused = 0;
  for (let seed = 1; seed <= 60; seed++) {
    const random = seeded(seed);
    const start = random.some(0, 5, (index) =>
      card(`o${index}`, index * 260, random.int(-300, 300), { own: { k: [index] } }),
    );
    const pretty = JSON.stringify({ meta: "kept", nodes: start }, null, random.pick([0, 2, "\t"]));
    let text = random.pick([asObsidian(start), pretty, `\uFEFF${pretty.replaceAll("\n", "\r\n")}\r\n`]);
    for (let round = 0; round < 3; round++) {
      const before = byId(text);
      const old = Object.keys(before).filter((id) => before[id].type !== "group");
      const remove = old.filter(() => random.chance(0.15));
      const fresh = random.some(1, 6, (index) => `n${round}${index}`);
      const ids = [...old.filter((id) => !remove.includes(id)), ...fresh];
      const nodes = fresh.map((id) => ({
        id,
        text: random.pick(['"q"\\', "長い文。", "# h\n"]).repeat(random.int(1, 20)),
        near: random.chance(0.3) ? random.pick(ids) : undefined,
        group: random.chance(0.3) ? random.pick(["G", "H"]) : undefined,
      }));
      const edges = random.some(0, 6, () => ({ from: random.pick(ids), to: random.pick(ids) }));
      let edited: string;
      try {
        edited = editCanvas(text, { nodes, edges, remove }).text;
      } catch (error) {
        assert.match(String(error), /is full/, `seed ${seed}`);
        refused++;
        continue;
      }
      refuseUnopenable("x.canvas", edited, undefined);
      const after = byId(edited);
      const all = Object.values<any>(after);
      for (const a of all)
        for (const b of all)
          assert.ok(
            a === b ||
              !overlaps(a, b) ||
              [
                [a, b],
                [b, a],
              ].some(([g, c]) => g.type === "group" && holds(g, c)),
            `seed ${seed}: ${a.id} and ${b.id}`,
          );
      for (const { id, text, group } of nodes) {
        assert.equal(after[id].text, text);
        if (group)
          assert.ok(
            holds(
              all.find(({ label }) => label === group),
              after[id],
            ),
            `seed ${seed}: ${id}`,
          );
      }
      for (const id of old) assert.deepEqual(after[id], remove.includes(id) ? undefined : before[id]);
      for (const [item, id] of text.matchAll(/\{\s*"id": ?"(o\d)"[^}]*\}\s*\}/g))
        assert.equal(edited.includes(item), !remove.includes(id));
      assert.equal(parse(edited).meta, parse(text).meta);
      if (text.includes("\r")) assert.doesNotMatch(edited, /(?<!\r)\n/);
      text = edited;
    }
  }
  assert.ok(refused < 10, `${refused} refused`);
});

test("canvases and bases are written whole only if Obsidian could open them", async (t) => {
  const v = await openVault(t, {
    "Long.canvas": asObsidian([card("a", 0, 0, { text: "x".repeat(40_000) })]),
  });
  for (const [path, content, message] of [
    ["a.canvas", "{nodes:[]}", /not valid JSON/],
    ["a.canvas", "[]", /must be an object/],
    ["a.canvas", `{"a":${"[".repeat(99)}${"]".repeat(99)}}`, /nests/],
    ["a.canvas", asObsidian([card("a"), card("a")]), /used twice/],
    ["a.canvas", asObsidian([card("a", 0, 0, { width: "9" })]), /"a"\.width/],
    ["a.canvas", asObsidian([card("a")], [{ id: "e", fromNode: "a", toNode: "b" }]), /toNode/],
    ["a.base", "filters: [a", /not valid YAML/],
    ["a.base", "filters: !done", /quotes/],
    ["a.base", "filters:\n  folder: Books", /base\.filters/],
    ["a.base", "filters:\n  and: [a]\n  or: [b]", /base\.filters/],
    ["a.base", "views:\n  type: table", /base\.views/],
  ] as const)
    assert.match((await v.fail("write_note", { path, content })).message, message);
  const base = { path: "a.base", content: "filters: rating > 3\nviews:\n  - type: table\n    name: Good\n" };
  assert.equal((await v.call("write_note", base)).created, true);
  assert.equal((await v.fail("write_note", base)).code, "ALREADY_EXISTS");
  await v.call("replace_in_note", { note: "a.base", oldText: "> 3", newText: "> 4" });
  assert.equal(
    (await v.fail("replace_in_note", { note: "a.base", oldText: "Good", newText: "[" })).code,
    "INVALID_YAML",
  );
  assert.equal(onDisk(v, "a.base"), base.content.replace("3", "4"));
  const long = { path: "Long.canvas", content: "{}", overwrite: true };
  assert.equal((await v.fail("write_note", long)).code, "WOULD_TRUNCATE");
  await v.call("write_note", { ...long, force: true });
});

test("replace_in_note takes a card's text as it reads, and an old fault blocks nothing", async (t) => {
  const text = asObsidian(
    [card("a", 0, 0, { text: 'say "hi"\nnow' })],
    [{ id: "e", fromNode: "a", toNode: "gone" }],
  );
  const v = await openVault(t, { "Maps/M.canvas": text });
  await v.call("replace_in_note", { note: "M.canvas", oldText: '"hi"\nnow', newText: '$\\theta$\n"x"' });
  await v.call("replace_in_note", { note: "M.canvas", oldText: '"width":200', newText: '"width":300' });
  const { a } = byId(onDisk(v, "Maps/M.canvas"));
  assert.deepEqual([a.text, a.width], ['say $\\theta$\n"x"', 300]);
});

test("a secret in a canvas survives edits around it", async (t) => {
  const v = await openVault(
    t,
    { "M.canvas": asObsidian([card("a", 0, 0, { text: "pin ==1234== here" })]) },
    { hideSecrets: true },
  );
  await v.call("edit_canvas", {
    canvas: "M",
    nodes: [
      { id: "a", color: "3" },
      { text: "b", near: "a" },
    ],
  });
  assert.doesNotMatch(
    await v.text("replace_in_note", { note: "M.canvas", oldText: "here", newText: "there" }),
    /pin ==1234/,
  );
  assert.equal(byId(onDisk(v, "M.canvas")).a.text, "pin ==1234== there");
});
