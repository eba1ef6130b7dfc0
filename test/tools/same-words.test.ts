import assert from "node:assert/strict";
import { test } from "node:test";
import { localDate } from "../../core/base/dates.ts";
import { openVault } from "../support/vault.ts";

test("every tool takes the same link text for a note", async (t) => {
  for (const note of ["[[My plan|label]]", "![[My plan]]", "[label](Work/My%20plan.md)"]) {
    const v = await openVault(t, { "Work/My plan.md": "# Aim\n\n- [ ] start\n\n```base\n```\n" });
    for (const [tool, args] of [
      ["read_note", { note }],
      ["get_note_info", { note }],
      ["get_backlinks", { note }],
      ["get_outgoing_links", { note }],
      ["graph_neighbors", { note }],
      ["resolve_link", { link: note }],
      ["search_fragments", { note }],
      ["list_tasks", { note }],
      ["query_base", { base: note }],
      ["update_task", { note, line: 3, status: "done" }],
      ["append_to_note", { note, content: "more" }],
      ["update_tags", { note, addTags: ["new"] }],
      ["rename_heading", { note, from: "Aim", to: "Goal" }],
      ["write_note", { path: note, content: "anew", overwrite: true }],
      ["move_note", { from: note, to: "Done/", dryRun: true }],
      ["delete_note", { note }],
    ]) {
      assert.match(await v.text(tool, args), /Work\/My plan\.md/, JSON.stringify([tool, note]));
    }
  }
});

test("every tool takes the same words for a date", async (t) => {
  const v = await openVault(t, { "a.md": "- [ ] old 📅 2001-01-01\n- [ ] far 📅 2999-01-01\n" });
  for (const date of ["today", "Tomorrow", `${localDate(new Date())}T09:30`]) {
    assert.equal((await v.call("list_tasks", { dueBefore: date })).tasks[0].due, "2001-01-01");
    assert.equal((await v.call("list_tasks", { dueAfter: date })).total, 1);
    await v.call("search_notes", { from: date, to: date, modifiedSince: date });
    await v.call("list_notes", { modifiedSince: date });
    await v.call("create_note", { prefix: "p", content: "x", datetime: date });
    const { path } = await v.call("append_to_daily", { content: "x", date });
    assert.equal((await v.call("read_note", { date })).path, path);
  }
  assert.match((await v.fail("list_tasks", { dueBefore: "2027-02-30" })).message, /not a real date/);
});
