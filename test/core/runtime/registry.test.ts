import assert from "node:assert/strict";
import { test } from "node:test";
import { defineTool, MynoteError, z } from "../../../core/api.ts";
import { instructionsFor } from "../../../transports/mcp/instructions.ts";
import { openVault } from "../../support/vault.ts";

const tool = (fields) =>
  defineTool({ name: "mine", description: "Mine.", effect: "read", input: {}, run: () => ({}), ...fields });

for (const naming of [{ name: "delete_note", replaces: true }, { replaces: "delete_note" }]) {
  test(`a built-in that calls another gets its replacement: ${JSON.stringify(naming)}`, async (t) => {
    const refusing = tool({
      ...naming,
      effect: "destructive",
      input: { note: z.string() },
      run({ note }) {
        throw new MynoteError("FORBIDDEN", `${note} stays.`);
      },
    });
    const v = await openVault(
      t,
      { "a.md": "kept" },
      { plugins: [refusing], toolsets: ["semantic", "claude-code"] },
    );
    assert.equal((await v.fail("vault", { action: "delete", path: "a" })).message, "a stays.");
    assert.equal((await v.fail("rm", { path: "a.md" })).message, "a.md stays.");
    assert.equal((await v.vault.read("a")).text, "kept");
  });
}

test("a replacement that answers in its own words is not reported as a change", async (t) => {
  const input = { note: z.string().optional(), from: z.string().optional(), to: z.string().optional() };
  const plugins = ["move_note", "delete_note"].map((name) =>
    tool({ name, replaces: true, input, run: () => "Ask first." }),
  );
  const v = await openVault(t, { "a.md": "kept" }, { plugins });
  assert.equal(await v.text("mv", { source: "a.md", destination: "b.md" }), "Ask first.");
  assert.equal(await v.text("rm", { path: "a.md" }), "Ask first.");
  assert.deepEqual(v.files(), { "a.md": "kept" });
  const { workflow } = await v.call("vault", { action: "delete", path: "a" });
  assert.equal(workflow.message, "Ask first.");
});

test("a plugin's private tool runs even if a built-in has its name", async (t) => {
  const inner = tool({ name: "read_note", run: () => ({ mine: true }) });
  const v = await openVault(t, {}, { plugins: [tool({ run: (_, { call }) => call(inner, {}) })] });
  assert.deepEqual(await v.call("mine"), { mine: true });
});

test("a tool's line is in the instructions of the clients that have it, once", async (t) => {
  const plugins = [
    tool({ effect: "write", instructions: "File receipts with mine." }),
    tool({ name: "twin", effect: "write", instructions: "File receipts with mine." }),
    tool({ name: "aware", instructions: ({ hasTool }) => `twin is ${hasTool("twin") ? "on" : "off"}.` }),
    tool({ name: "broken", instructions: () => assert.fail("no line") }),
  ];
  const v = await openVault(t, {}, { plugins });
  const text = instructionsFor(v.runtime, v.session);
  assert.equal(text.match(/File receipts/g).length, 1);
  assert.match(text, /twin is on/);
  assert.match(v.logged.join(), /instructions of broken failed: no line/);
  const guest = instructionsFor(v.runtime, v.connect({ policy: { readOnly: true } }).session);
  assert.match(guest, /twin is off/);
  assert.doesNotMatch(guest, /receipts/);
});

test("the handle reads an Obsidian plugin's settings by its id, and no other file", async (t) => {
  const { vault } = await openVault(t, {
    ".obsidian/plugins/obsidian-kanban/data.json": '\uFEFF{"lane-width":300}',
    ".obsidian/plugins/torn/data.json": '{"key":sk-12345}',
    ".obsidian/data.json": "{}",
  });
  assert.deepEqual(await vault.pluginSettings("obsidian-kanban"), { "lane-width": 300 });
  assert.equal(await vault.pluginSettings("absent"), undefined);
  for (const id of ["..", "a/../..", "a\\b", ""])
    await assert.rejects(vault.pluginSettings(id), { code: "INVALID_PATH" });
  await assert.rejects(vault.pluginSettings("torn"), { message: /^(?!.*sk-1).*torn.*not JSON/ });
});
