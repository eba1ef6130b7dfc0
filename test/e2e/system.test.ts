// What depends on the operating system, for a user whose folder has a Japanese name with a space.
// `npm run smoke -- wine` runs this file as Windows.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { checkProgram } from "../smoke/checks.ts";
import { CLI, connect, INITIALIZE, rawStdio, serve, site } from "../support/process.ts";
import { eventually, scratch, writeFiles } from "../support/scratch.ts";

// Every home folder and vault is made in here.
process.env.TMPDIR = process.env.TEMP = path.join(scratch({ "山田 太郎/.keep": "" }), "山田 太郎");

checkProgram(() => [process.execPath, CLI]);

test("sees what another program creates, changes, renames and deletes", async (t) => {
  const place = site({ "日記/a.md": "春\n" });
  assert.match(place.vault, /山田 太郎/);
  const { call } = await connect(t, "1.x", { place });
  const finds = (query: string, ...paths: string[]) =>
    eventually(async () => {
      const { results } = await call("search_notes", { query, match: "all" });
      assert.deepEqual(
        results.map((hit) => hit.path),
        paths,
      );
    });
  await finds("春", "日記/a.md");
  writeFiles(place.vault, { "日記/a.md": "夏\n", "新しい 箱/奥/b.md": "秋\n" });
  await finds("夏", "日記/a.md");
  await finds("秋", "新しい 箱/奥/b.md");
  fs.renameSync(path.join(place.vault, "新しい 箱"), path.join(place.vault, "古い箱"));
  await finds("秋", "古い箱/奥/b.md");
  fs.unlinkSync(path.join(place.vault, "日記/a.md"));
  await finds("夏");
});

test("moves a folder, and a note to another letter case, and undoes both", async (t) => {
  const place = site({ "計画/plan.md": "\uFEFFone\r\n", "index.md": "[[計画/plan]]\r\n" });
  const before = place.files();
  const { call } = await connect(t, "1.x", { place });
  await call("move_note", { from: "計画", to: "済み 2026" });
  await call("move_note", { from: "plan", to: "済み 2026/Plan.md" });
  assert.equal(place.files()["済み 2026/Plan.md"], before["計画/plan.md"]);
  assert.match(String(place.files()["index.md"]), /^\[\[済み 2026\/[Pp]lan\]\]\r\n$/);
  await call("undo");
  await call("undo");
  assert.deepEqual(place.files(), before);
});

test("a process killed among its writes loses none that it confirmed, and leaves no lock", async (t) => {
  const place = site({ "log.md": "start\n" });
  const { request, send, find, messages, stop } = rawStdio(t, place);
  await request("initialize", INITIALIZE);
  for (let line = 0; line < 200; line++) {
    const params = { name: "append_to_note", arguments: { note: "log", content: `line ${line}.` } };
    send({ id: `line ${line}.`, method: "tools/call", params });
  }
  await find(({ id }) => id === "line 3.");
  await stop("SIGKILL");
  const { call } = await connect(t, "1.x", { place });
  await call("append_to_note", { note: "log", content: "end" });
  const text = String(place.files()["log.md"]);
  assert.match(text, /^start\s+(?:line \d+\.\s+)+end\n$/);
  for (const { id } of messages.slice(1)) assert.ok(text.includes(id), id);
});

test("a bridge carries on by itself when the resident is killed", async (t) => {
  const place = site({ "a.md": "" });
  const resident = await serve(t, place);
  const { call, stderr } = await connect(t, "1.x", { place, args: ["stdio", "--port", resident.port] });
  await eventually(() => assert.match(stderr(), /Bridged/));
  await resident.stop("SIGKILL");
  assert.equal((await call("list_notes")).total, 1);
});
