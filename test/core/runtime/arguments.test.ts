import assert from "node:assert/strict";
import { test } from "node:test";
import { defineTool, z } from "mynote-mcp";
import { openVault } from "../../support/vault.ts";

const echo = defineTool({
  name: "echo",
  description: "Returns its arguments.",
  effect: "read",
  input: {
    note: z.string(),
    content: z.string().optional(),
    heading: z.string().optional(),
    addTags: z.array(z.string()).optional(),
    lines: z.array(z.number()).optional(),
    limit: z.int().optional(),
    dryRun: z.boolean().optional(),
    mode: z.enum(["a", "b"]).optional(),
    set: z.record(z.string(), z.unknown()).optional(),
  },
  run: (args) => args,
});

const open = (t) => openVault(t, {}, { plugins: [echo] });

test("other spellings and names reach the declared argument", async (t) => {
  const v = await open(t);
  for (const name of ["note", "filename", "title", "path", "file_path"]) {
    assert.deepEqual(await v.call("echo", { [name]: "n", dry_run: true }), { note: "n", dryRun: true });
  }
  assert.deepEqual(await v.call("echo", { title: "n", filename: "n.md" }), { note: "n.md" });
  assert.match((await v.fail("echo", { title: "a", filename: "b" })).message, /differ/);
});

test("JSON strings and lone values become what the schema wants", async (t) => {
  const v = await open(t);
  const sent = { note: "n", addTags: '["x","y"]', lines: "7", limit: "3", dryRun: "true", set: '{"a":null}' };
  const wanted = { note: "n", addTags: ["x", "y"], lines: [7], limit: 3, dryRun: true, set: { a: null } };
  assert.deepEqual(await v.call("echo", sent), wanted);
  assert.deepEqual(await v.call("echo", JSON.stringify(wanted)), wanted);
  assert.deepEqual((await v.call("echo", { note: "n", addTags: "2027" })).addTags, ["2027"]);
});

test("text is never reinterpreted, and fillers are absent", async (t) => {
  const v = await open(t);
  for (const content of ["", "null", '["a"]', '"quoted"', " 12 "]) {
    assert.deepEqual(await v.call("echo", { note: "n", content }), { note: "n", content });
  }
  const fillers = { note: "n", content: null, heading: "", addTags: "", limit: null, mode: "" };
  assert.deepEqual(await v.call("echo", fillers), { note: "n" });
});

test("a wrong call names its cause", async (t) => {
  const v = await open(t);
  assert.match((await v.fail("echo", { note: "n", colour: 1 })).message, /"colour".*note, content, heading/);
  assert.match((await v.fail("echo", null)).message, /note is required/);
  assert.match((await v.fail("echo", { note: "n", limit: "many" })).message, /limit: .*number/);
  assert.match((await v.fail("echo", [1])).message, /JSON object/);
  assert.equal((await v.fail("echo", JSON.parse('{"note":"n","__proto__":{}}'))).code, "INVALID_ARGUMENT");
  assert.match((await v.fail("echo", { note: "n".repeat(5000) })).message, /note may have at most 4096/);
  assert.match((await v.fail("echo", { note: "n", addTags: Array(1001).fill("a") })).message, /1000 items/);
  await assert.rejects(v.session.callTool("nothing", {}), { code: "UNKNOWN_TOOL" });
});
