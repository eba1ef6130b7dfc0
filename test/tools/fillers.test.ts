// Some clients fill in every optional argument that they do not use, with null or with an empty value.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openVault } from "../support/vault.ts";

const card = { id: "a", type: "text", text: "Old", color: "2", x: 0, y: 0, width: 200, height: 80 };
const FILES = {
  "Rye.md":
    "---\ntags: [baking]\nkind: bread\n---\n## Steps\n\n- [ ] Feed the [[Starter]]\n\n## Later\n\nRest.\n",
  "Home/Starter.md": "Flour and water, for Rye.\n",
  "Plan.canvas": JSON.stringify({ nodes: [card, { ...card, id: "b", x: 400 }], edges: [] }),
  "All.base": "views:\n  - type: table\n    name: All\n",
};
const note = "Rye";
const DAY = "2027-03-09";

/** Calls that give only what they need. A tool that is not here is called with nothing. */
const CALLS: Record<string, object[]> = {
  Edit: [{ file_path: "Home/Starter.md", old_string: "Flour", new_string: "" }],
  Glob: [{ pattern: "**/*.md" }],
  Grep: [{ pattern: "Flour" }],
  Read: [{ file_path: "Rye.md" }],
  append_to_daily: [{ content: "Baked.", date: DAY }],
  append_to_note: [{ note, content: "Bake." }],
  batch: [{ calls: [{ tool: "update_tags", arguments: { note, addTags: ["x"] } }] }],
  create_note: [{ prefix: "Memo", content: "x", datetime: `${DAY}T10:00` }],
  delete_note: [{ note }],
  edit: [
    { action: "window", path: note, oldText: "Rest.", newText: "" },
    { action: "append", path: note, content: "Bake." },
  ],
  edit_canvas: [
    { canvas: "Plan", nodes: [{ id: "a", text: "New" }] },
    { canvas: "Plan", nodes: [{ id: "c", file: note }], edges: [{ id: "e", from: "a", to: "c" }] },
  ],
  edit_section: [{ note, heading: "Later", mode: "append", content: "Bake." }],
  extract_note: [{ note, heading: "Later", to: "Later" }],
  get_backlinks: [{ note: "Starter" }],
  get_note_info: [{ note }],
  get_outgoing_links: [{ note }],
  graph_neighbors: [{ note }],
  merge_notes: [{ from: "Starter", into: note }],
  mkdir: [{ path: "New" }],
  move_note: [{ from: note, to: "Spelt" }],
  mv: [{ source: "Rye.md", destination: "Spelt.md" }],
  query_base: [{ base: "All.base" }],
  query_dataview: [{ query: "LIST" }],
  read_note: [{ note }, { notes: [note] }],
  related_notes: [{ note }],
  rename_heading: [{ note, from: "Later", to: "Then" }],
  rename_tag: [{ from: "baking", to: "oven" }],
  replace_in_note: [{ note, oldText: "Rest.", newText: "" }],
  resolve_link: [{ link: "Starter" }],
  save_attachment: [{ filename: "a.txt", base64: "eA==" }],
  search_fragments: [{ query: "Flour" }],
  search_notes: [{ query: "Flour" }, { tags: ["baking"] }],
  undo: [{ list: true }],
  update_directory_description: [{ path: "Home", description: "Kitchen" }],
  update_frontmatter: [
    { note, set: { kind: null } },
    { note, remove: ["kind"] },
  ],
  update_notes: [
    { folder: "/", set: { seen: true } },
    { query: "Flour", oldText: "Flour", newText: "" },
    { notes: [note], addTags: ["x"] },
  ],
  update_tags: [
    { note, addTags: ["bread"] },
    { note, removeTags: ["x"] },
    { note, setTags: ["x"] },
  ],
  update_task: [
    { note, line: 7, status: "in_progress" },
    { note, line: 7, moveTo: "Later" },
  ],
  vault: [{ action: "list" }, { action: "read", path: note }, { action: "create", path: "N", content: "x" }],
  view: [{ action: "file", path: note }],
  workflow: [{ action: "suggest" }],
  write_note: [
    { path: "New", content: "x" },
    { path: "New", content: "" },
  ],
};
/** These reach beyond the vault, so only their arguments are tried. */
const OUTSIDE: Record<string, object> = {
  fetch_web: { url: "https://example.org/" },
  list_commands: {},
  open_in_obsidian: { note },
  system: { action: "info" },
};

function emptyOf(schema) {
  if (schema.type === "object") return filled({}, { ...schema, required: [] }, emptyOf);
  return schema.type === "array" ? [] : "";
}

function filled(value, schema, filler) {
  if (Array.isArray(value)) return value.map((item) => filled(item, schema.items, filler));
  if (typeof value !== "object" || !schema.properties) return value;
  const fields = Object.entries<any>(schema.properties).map(([name, own]) => [
    name,
    name in value ? filled(value[name], own, filler) : filler(own),
  ]);
  return Object.fromEntries(fields);
}

/** Without ids and times, which differ from run to run. */
const steady = (data: unknown) =>
  JSON.stringify(data)
    .replace(/(change\W+)[\w-]+/gi, "$1")
    .replace(/\d\d:\d\d(?::\d\d)?|\d{4}-\d\d-\d\d[ -]\d+/g, "");

test("every tool does the same when its unused arguments are filled in", async (t) => {
  const first = await openVault(t);
  const outcome = async (name: string, args: object) => {
    const v = await openVault(t, FILES);
    const reply = await v.text(name, args);
    await v.runtime.close();
    return steady([reply, v.files()]);
  };
  for (const { name, inputSchema } of first.session.listTools()) {
    if (Object.keys(inputSchema.properties).every((each) => inputSchema.required?.includes(each))) continue;
    for (const args of OUTSIDE[name] ? [OUTSIDE[name]] : (CALLS[name] ?? [{}])) {
      const forms = [() => null, emptyOf].map((filler) => filled(args, inputSchema, filler));
      const plain = OUTSIDE[name] ? undefined : await outcome(name, args);
      for (const form of forms) {
        if (plain) assert.equal(await outcome(name, form), plain, `${name} ${JSON.stringify(form)}`);
        else assert.ok(first.session.accepts(name, form), name);
      }
    }
  }
});

test("an empty value that stands alone is meant", async (t) => {
  const v = await openVault(t, FILES);
  assert.deepEqual((await v.call("update_tags", { note, addTags: ["bread"], setTags: [] })).tags, [
    "baking",
    "bread",
  ]);
  assert.deepEqual((await v.call("update_tags", { note, setTags: [], addTags: null })).tags, []);
  await v.call("edit_canvas", { canvas: "Plan", nodes: [{ id: "a", color: "", text: null }] });
  assert.deepEqual(
    JSON.parse(v.files()["Plan.canvas"]).nodes.map(({ color }) => color),
    [undefined, "2"],
  );
  assert.match(
    (await v.fail("update_notes", { notes: [], folder: "/", set: { a: 1 } })).message,
    /Pick notes/,
  );
});
