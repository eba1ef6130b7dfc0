import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Rescans } from "../../../core/vault/rescans.ts";
import { asFileSystem, FILE_SYSTEM, withSilentWatchers } from "../../support/drives.ts";
import { eventually } from "../../support/scratch.ts";
import { openVault } from "../../support/vault.ts";

/** Rescans on a clock of the test's own. */
function rescanning(t, { isWatched, costMs }: { isWatched: boolean; costMs: number }) {
  t.mock.timers.enable({ apis: ["setTimeout", "Date"] });
  let spentMs = 0;
  t.mock.method(performance, "now", () => spentMs);
  const state = { rounds: 0, changed: [] as string[] };
  const look = async () => (state.rounds++, (spentMs += costMs), state.changed.splice(0));
  const rescans = new Rescans(look, () => isWatched);
  rescans.start();
  const pass = async (seconds: number) => {
    for (let second = 0; second < seconds; second++) await (t.mock.timers.tick(1000), nextTurn());
  };
  return { rescans, state, pass };
}

test("a silent drive costs a small share of idle time, and no query rests on an old look", async (t) => {
  const { rescans, state, pass } = rescanning(t, { isWatched: false, costMs: 1000 });
  await pass(600);
  assert.equal(state.rounds, 20);
  const waiting = rescans.beforeQuery();
  assert.ok(waiting);
  await waiting;
  assert.deepEqual([rescans.beforeQuery(), state.rounds], [undefined, 21]);
});

test("a watched vault is left alone when nobody asks, and looked at when someone does", async (t) => {
  const { rescans, state, pass } = rescanning(t, { isWatched: true, costMs: 100 });
  await pass(200);
  const { rounds } = state;
  assert.ok(rounds >= 10 && rounds <= 14, String(rounds));
  await pass(600);
  assert.equal(state.rounds, rounds);
  await rescans.beforeQuery();
  assert.equal(state.rounds, rounds + 1);
});

test("a watcher is distrusted once it has missed a change, and not for being late", async (t) => {
  const { rescans, state, pass } = rescanning(t, { isWatched: true, costMs: 1 });
  state.changed.push("d/a.md");
  await pass(4);
  rescans.notice(["d"]);
  await pass(2);
  assert.equal(rescans.missesChanges, false);
  state.changed.push("d/a.md");
  await pass(4);
  assert.equal(rescans.missesChanges, true);
});

const paths = async (v, query: string) =>
  (await v.call("search_notes", { query })).results.map(({ path }) => path);

for (const [name, arrange] of Object.entries({
  "a network drive": (t) => (asFileSystem(t, FILE_SYSTEM.nfs), withSilentWatchers(t)),
  "a system that has run out of watchers": (t) =>
    t.mock.method(fs, "watch", () => {
      throw Object.assign(new Error("full"), { code: "ENOSPC" });
    }),
})) {
  test(`on ${name}, the first query after ten seconds shows an outside change`, async (t) => {
    if (process.platform !== "linux" && name === "a network drive") return t.skip("Linux names its drives");
    arrange(t);
    const v = await openVault(t, { "a.md": "pear", "b.md": "pear" });
    assert.equal((await paths(v, "pear")).length, 2);
    v.write({ "a.md": "plum", "d/c.md": "pear" });
    fs.unlinkSync(join(v.root, "b.md"));
    t.mock.timers.enable({ apis: ["Date"], now: Date.now() + 10_000 });
    assert.deepEqual(await paths(v, "pear"), ["d/c.md"]);
  });
}

test("dropped events on a drive that looks local are made up for", async (t) => {
  asFileSystem(t, FILE_SYSTEM.ext4);
  withSilentWatchers(t);
  const v = await openVault(t, { "a.md": "pear" });
  assert.deepEqual(await paths(v, "pear"), ["a.md"]);
  v.write({ "a.md": "plum", "b.md": "pear" });
  await eventually(async () => assert.deepEqual(await paths(v, "pear"), ["b.md"]));
});
