import assert from "node:assert/strict";
import fs from "node:fs";
import type { openVault } from "../../support/vault.ts";

export const NOTES = { "plan.md": "pear\n", "日記/day.md": "pear [[plan]]\n" };

/** Searches, edits, moves and renames in a vault of NOTES, and undoes it all. */
export async function assertEverydayWork(v: Awaited<ReturnType<typeof openVault>>) {
  assert.equal((await v.call("search_notes", { query: "pear" })).total, 2);
  await v.call("append_to_note", { note: "plan", content: "plum" });
  await v.call("write_note", { path: "日記/new.md", content: "fig\n" });
  await v.call("move_note", { from: "plan", to: "日記/aim" });
  await v.call("move_note", { from: "日記/aim.md", to: "日記/Aim.md" });
  await v.call("move_note", { from: "日記/", to: "log" });
  await v.call("move_note", { from: "log/", to: "Log/" });
  const { "Log/Aim.md": edited, "Log/day.md": linking, ...others } = v.files();
  assert.match(String(edited), /^pear\n+plum\n$/);
  assert.match(String(linking), /^pear \[\[aim\]\]\n$/i);
  assert.deepEqual(others, { "Log/new.md": "fig\n" });
  assert.equal((await v.call("search_notes", { query: "plum" })).results[0].path, "Log/Aim.md");
  for (let count = 0; count < 6; count++) await v.call("undo");
  assert.deepEqual(v.files(), NOTES);
  assert.deepEqual(fs.readdirSync(v.root).sort(), ["plan.md", "日記"]);
}
