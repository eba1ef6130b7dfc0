import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { defineTool, z } from "mynote-mcp";
import { toolReference } from "../../scripts/tool-reference.ts";
import { builtins } from "../../tools/_index.ts";
import { scratch } from "../support/scratch.ts";
import { openVault } from "../support/vault.ts";

const bytes = (tools) => Buffer.byteLength(JSON.stringify({ tools }));

test("the default tools are these, within 24 KB", async (t) => {
  const tools = (await openVault(t, {}, { toolsets: undefined })).session.listTools();
  const expected = `create_note append_to_note append_to_daily update_tags save_attachment read_note search_notes list_tags
    write_note edit_section replace_in_note update_frontmatter update_notes batch edit_canvas
    resolve_link get_backlinks get_outgoing_links graph_neighbors find_unresolved_links find_orphans related_notes
    move_note delete_note rename_tag rename_heading merge_notes extract_note undo
    history check_vault
    vault_overview get_note_info list_notes search_fragments list_tasks update_task query_base query_dataview`;
  assert.deepEqual(tools.map(({ name }) => name).sort(), expected.split(/\s+/).sort());
  assert.ok(bytes(tools) <= 24_000, `${bytes(tools)} bytes`);
});

test("the five semantic tools take under 6 KB", async (t) => {
  const listed = (await openVault(t, {}, { toolsets: ["semantic", "web"] })).session.listTools();
  const tools = listed.filter(({ name }) => name !== "fetch_web");
  assert.deepEqual(
    tools.map(({ name }) => name),
    ["edit", "system", "vault", "view", "workflow"],
  );
  assert.ok(bytes(tools) < 6000, `${bytes(tools)} bytes`);
});

test("no served schema has a form that clients reject, whatever a plugin declares", async (t) => {
  const input = {
    nullable: z.string().nullable(),
    either: z.union([z.string(), z.array(z.string())]),
    literals: z.union([z.literal("a"), z.literal("b")]),
    pair: z.tuple([z.number(), z.number()]),
    map: z.record(z.string(), z.number()),
    nested: z.object({ list: z.array(z.int().nullable()) }),
    tree: z.object({ data: z.json() }),
  };
  const awkward = defineTool({
    name: "awkward",
    description: "x",
    effect: "read",
    input,
    run: (args) => args,
  });
  const v = await openVault(
    t,
    {},
    { plugins: [awkward], vaults: { a: scratch(), b: scratch() }, defaultVault: "a" },
  );
  const check = (schema, where, mustBeTyped) => {
    assert.equal(typeof schema, "object", where);
    for (const keyword of [
      "anyOf",
      "oneOf",
      "allOf",
      "$ref",
      "$defs",
      "$schema",
      "prefixItems",
      "propertyNames",
    ]) {
      assert.ok(!(keyword in schema), `${where} has ${keyword}`);
    }
    if (mustBeTyped || "type" in schema) assert.equal(typeof schema.type, "string", where);
    if (schema.type === "array") check(schema.items, `${where}[]`, mustBeTyped);
    if (schema.type === "object") assert.ok(schema.properties ?? schema.additionalProperties, where);
    if (schema.additionalProperties !== true && "additionalProperties" in schema)
      check(schema.additionalProperties, `${where}.*`, mustBeTyped);
    for (const [name, child] of Object.entries(schema.properties ?? {}))
      check(child, `${where}.${name}`, mustBeTyped);
  };
  for (const { name, description, inputSchema } of v.session.listTools()) {
    assert.match(name, /^\w{1,30}$/);
    assert.ok(description.length <= 2000, name);
    check(inputSchema, name, name !== "awkward");
  }
  const args = {
    nullable: null,
    either: ["x"],
    literals: "b",
    pair: [1, 2],
    map: { a: 1 },
    nested: { list: [null] },
    tree: { data: 1 },
  };
  assert.deepEqual(await v.call("awkward", args), args);
});

test("each file is named after its tool, and no two differ only in case", () => {
  const files = Object.keys(builtins);
  assert.deepEqual(
    files.map((file) => file.split(".")[0]),
    Object.values(builtins).map(({ tool }) => tool.name),
  );
  assert.equal(new Set(files.map((file) => file.toLowerCase())).size, files.length);
});

test("docs/tools.md is what `npm run docs` writes", () => {
  assert.equal(
    readFileSync("docs/tools.md", "utf8"),
    toolReference(Object.values(builtins).map(({ tool }) => tool)),
  );
});
