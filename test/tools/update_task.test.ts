import assert from "node:assert/strict";
import { test } from "node:test";
import { openVault } from "../support/vault.ts";

const tick = { note: "n", line: 1, status: "done" };

test("a repeated call, from any client, leaves the next occurrence open", async (t) => {
  const tasks = [
    "rent 🔁 every month 📅 2027-01-01 ^r",
    "rent  [repeat:: every month]  [due:: 2027-01-01]",
    "water #home 🔁 every day",
  ];
  for (const task of tasks) {
    const v = await openVault(t, { "n.md": `- [ ] ${task}\r\n` });
    const { hash } = await v.call("update_task", tick);
    const once = v.files();
    for (const client of [v, v.connect({ stateless: true })]) {
      assert.equal((await client.fail("update_task", tick)).code, "CONFLICT");
      assert.equal((await client.fail("update_task", { ...tick, expectedText: task })).code, "CONFLICT");
    }
    assert.deepEqual(v.files(), once);
    assert.ok((await v.call("update_task", { ...tick, expectedHash: hash })).nextTask);
  }
});

test("the next occurrence can be completed by its own text", async (t) => {
  const v = await openVault(t, { "n.md": "- [ ] rent 🔁 every month 📅 2027-01-01\n" });
  const { nextTask } = await v.call("update_task", tick);
  const again = await v.call("update_task", { ...tick, expectedText: nextTask.text });
  assert.equal(again.nextTask.due, "2027-03-01");
});

test("a repeated call spares the task that moved up when the first was deleted", async (t) => {
  const v = await openVault(t, { "n.md": "- [ ] once 🏁 delete\n- [ ] other\n" });
  await v.call("update_task", tick);
  assert.equal((await v.fail("update_task", tick)).code, "CONFLICT");
  await v.call("update_task", { ...tick, expectedText: "other" });
  assert.equal((await v.call("update_task", tick)).changed, false);
});
