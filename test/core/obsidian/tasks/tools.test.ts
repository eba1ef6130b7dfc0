import assert from "node:assert/strict";
import { test } from "node:test";
import { openVault } from "../../../support/vault.ts";

const FILES = {
  "work/a.md":
    "---\ntags: [work/team]\n---\n- [ ] plan 🔼 🗓\uFE0F 2027-03-09\n- [x] sent ✅ 2027-03-01\n- [/] draft [priority:: High] of [due:: 2027-03-09] it\n",
  "home.md":
    "- [ ] 買い物 📅 2027-03-01 #家\n- [?] on 📅 2027-03-02 maybe\n- [-] dropped\n```\n- [ ] code\n```\n",
};

test("tasks are filtered, and sorted by what is due", async (t) => {
  const v = await openVault(t, FILES);
  const words = async (filter) =>
    (await v.call("list_tasks", filter)).tasks.map(({ text }) => text.split(" ")[0]);
  assert.deepEqual(await words({}), ["買い物", "draft", "plan", "on", "dropped", "sent"]);
  assert.deepEqual(await words({ status: "open" }), ["買い物", "plan", "on"]);
  assert.deepEqual(await words({ dueBefore: "2027-03-09" }), ["買い物"]);
  assert.deepEqual(await words({ dueAfter: "2027-03-01" }), ["draft", "plan"]);
  assert.deepEqual(await words({ priority: "high" }), ["draft"]);
  assert.deepEqual(await words({ tags: ["#家"] }), ["買い物"]);
  assert.deepEqual(await words({ tags: ["Work"], status: "done" }), ["sent"]);
  assert.deepEqual(await words({ folder: "work", priority: "none" }), ["sent"]);
  assert.deepEqual(await words({ note: "home", status: "cancelled" }), ["dropped"]);
  assert.match((await v.fail("list_tasks", { dueBefore: "2027-02-30" })).message, /dueBefore/);
});

test("the list is paged", async (t) => {
  const v = await openVault(t, FILES);
  assert.deepEqual(await v.call("list_tasks", { offset: 3, limit: 1 }), {
    total: 6,
    truncated: true,
    next: { offset: 4 },
    counts: { open: 3, in_progress: 1, cancelled: 1, done: 1 },
    tasks: [{ path: "home.md", line: 2, status: "open", mark: "?", text: "on 📅 2027-03-02 maybe" }],
  });
});

test("the vault's excluded files are left out, unless one is named", async (t) => {
  const v = await openVault(t, { ...FILES, ".obsidian/app.json": '{"userIgnoreFilters":["work/"]}' });
  assert.equal((await v.call("list_tasks", {})).total, 3);
  assert.equal((await v.call("list_tasks", { note: "work/a" })).total, 3);
});

test("a listed task is ticked and reopened", async (t) => {
  const v = await openVault(t, FILES);
  const [{ path, line, text }] = (await v.call("list_tasks", {})).tasks;
  const { task } = await v.call("update_task", { note: path, line, status: "done", expectedText: text });
  assert.match(v.files()["home.md"], /^- \[x\] 買い物 📅 2027-03-01 #家 ✅ \d{4}-\d\d-\d\d\n/);
  await v.call("update_task", { note: path, line, status: "open", expectedText: task.text });
  assert.deepEqual(v.files(), FILES);
});
