import assert from "node:assert/strict";
import { test } from "node:test";
import { defineTool } from "../../mod.ts";
import { openVault } from "../support/vault.ts";

test("undo is offered wherever another tool writes", async (t) => {
  const v = await openVault(t);
  const names = (policy) => v.connect({ policy }).session.toolNames();
  for (const toolsets of [["notes"], ["edit", "graph"], ["explore"], ["claude-code"], ["organize"]]) {
    assert.ok(names({ toolsets }).includes("undo"), toolsets.join());
  }
  assert.ok(!names({ toolsets: ["graph"] }).includes("undo"));
  assert.ok(!names({ toolsets: ["notes"], readOnly: true }).includes("undo"));
  assert.equal(names({ toolsets: ["semantic"] }).length, 5);
});

test("a plugin that writes brings undo with it", async (t) => {
  const stamp = defineTool({
    name: "stamp",
    description: "Stamp.",
    effect: "write",
    input: {},
    run: () => ({}),
  });
  const v = await openVault(t, {}, { toolsets: ["graph"], plugins: [stamp] });
  assert.ok(v.session.toolNames().includes("undo"));
});

test("without organize, a client lists and takes back only its own changes", async (t) => {
  const v = await openVault(t, { "a.md": "a\n", "b.md": "b\n" });
  const theirs = await v.call("append_to_note", { note: "a", content: "theirs" });
  const writer = v.connect({ policy: { toolsets: ["notes"] } });
  const mine = await writer.call("append_to_note", { note: "b", content: "mine" });
  const { changes } = await writer.call("undo", { list: true });
  assert.deepEqual(
    changes.map(({ change }) => change),
    [mine.change],
  );
  assert.equal((await writer.fail("undo", { change: theirs.change })).code, "FORBIDDEN");
  const semantic = v.connect({ policy: { toolsets: ["semantic"] } });
  assert.equal((await semantic.fail("vault", { action: "undo", change: theirs.change })).code, "FORBIDDEN");

  await writer.call("undo", { change: mine.change });
  await semantic.call("edit", { action: "append", path: "b", content: "more" });
  await semantic.call("vault", { action: "undo" });
  assert.equal(v.files()["b.md"], "b\n");
  assert.match(v.files()["a.md"], /theirs/);
  await v.connect().call("undo", { change: theirs.change });
});

test("a caller with no session owns the changes made under its client's name", async (t) => {
  const v = await openVault(t, { "a.md": "a\n" }, { clients: { phone: { toolsets: ["notes"] } } });
  const phone = () => v.connect({ client: "phone", stateless: true });
  const { change } = await phone().call("append_to_note", { note: "a", content: "mine" });
  await phone().call("undo", { change });
  const theirs = await v.call("append_to_note", { note: "a", content: "theirs" });
  assert.equal((await phone().fail("undo", { change: theirs.change })).code, "FORBIDDEN");
});

test("a caller with neither a session nor a name owns only what it wrote itself", async (t) => {
  const v = await openVault(t, { "a.md": "a\n", "b.md": "b\n" });
  const unnamed = () => v.connect({ policy: { toolsets: ["notes"] }, stateless: true });
  const [caller, other] = [unnamed(), unnamed()];
  const theirs = [];
  for (const each of [v, other]) theirs.push(await each.call("append_to_note", { note: "a", content: "x" }));
  const { change } = await caller.call("append_to_note", { note: "b", content: "mine" });
  for (const { change } of theirs) assert.equal((await caller.fail("undo", { change })).code, "FORBIDDEN");
  assert.equal((await caller.call("undo", { list: true })).total, 1);
  assert.equal((await caller.call("history")).total, 1);
  assert.equal((await caller.fail("undo")).code, "INVALID_ARGUMENT");
  await caller.call("undo", { change });
  assert.equal(v.files()["b.md"], "b\n");
});
