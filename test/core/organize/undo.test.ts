import assert from "node:assert/strict";
import { test } from "node:test";
import { scratch } from "../../support/scratch.ts";
import { openVault } from "../../support/vault.ts";

test("repeating undo walks back through this session's changes alone", async (t) => {
  const files = { "a.md": "#x", "i.md": "[[a]]\r\n" };
  const v = await openVault(t, files);
  await v.call("move_note", { from: "a", to: "b" });
  await v.call("rename_tag", { from: "x", to: "y" });
  await v.connect().vault.create("other.md", "theirs");
  assert.equal((await v.call("undo", { dryRun: true })).tool, "rename_tag");
  assert.equal((await v.call("undo", {})).tool, "rename_tag");
  assert.deepEqual((await v.call("undo", {})).paths.items, ["a.md", "b.md", "i.md"]);
  assert.match((await v.fail("undo", {})).message, /no change left/);
  assert.deepEqual(v.files(), { ...files, "other.md": "theirs" });
});

test("changes are listed and undone by id, after a restart, and an undo can be undone", async (t) => {
  const stateDir = scratch();
  const first = await openVault(t, { "a.md": "A" }, { stateDir });
  const { change } = await first.call("move_note", { from: "a", to: "b" });
  await first.runtime.close();
  const v = await openVault(t, {}, { stateDir, vault: first.root });
  const caller = v.connect({ stateless: true });
  assert.match((await caller.fail("undo", {})).message, /`change` id/);
  assert.equal((await caller.fail("undo", { change: "nope" })).code, "INVALID_ARGUMENT");
  const undo = await caller.call("undo", { change });
  assert.deepEqual(v.files(), { "a.md": "A" });
  assert.equal((await caller.fail("undo", { change })).code, "CONFLICT");
  const { changes } = await caller.call("undo", { list: true });
  assert.deepEqual(
    changes.map((c: any) => [c.change, c.tool, c.undone]),
    [
      [undo.change, "undo", undefined],
      [change, "move_note", true],
    ],
  );
  await caller.call("undo", { change: undo.change });
  assert.deepEqual(v.files(), { "b.md": "A" });
});

test("in secret mode, undo cannot unmask what another process hid", async (t) => {
  const stateDir = scratch();
  const owner = await openVault(t, { "n.md": "fee 5000", "a.md": "", "s.md": "==[[a]]==" }, { stateDir });
  const hid = await owner.vault.update("n", () => "fee ==5000==");
  const moved = await owner.call("move_note", { from: "a", to: "b" });
  const v = await openVault(t, {}, { stateDir, vault: owner.root, hideSecrets: true });
  assert.equal((await v.fail("undo", { change: hid.change })).code, "SECRET_CHANGED");
  await v.call("undo", { change: moved.change });
  await v.call("write_note", { path: "own.md", content: "==mine==" });
  await v.call("undo", {});
  assert.deepEqual(v.files(), { "n.md": "fee ==5000==", "a.md": "", "s.md": "==[[a]]==" });
});
