import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Patrol } from "../../../core/vault/patrol.ts";
import { asFileSystem, FILE_SYSTEM, withSilentWatchers } from "../../support/drives.ts";
import { eventually } from "../../support/scratch.ts";
import { openVault } from "../../support/vault.ts";

/** A patrol on a clock of the test's own. */
function patrolling(t, { isWatched, costMs }: { isWatched: boolean; costMs: number }) {
  t.mock.timers.enable({ apis: ["setTimeout", "Date"] });
  let spentMs = 0;
  t.mock.method(performance, "now", () => spentMs);
  const state = { rounds: 0, changed: [] as string[] };
  const look = async () => (state.rounds++, (spentMs += costMs), state.changed.splice(0));
  const patrol = new Patrol(look, () => isWatched);
  patrol.start();
  const pass = async (seconds: number) => {
    for (let second = 0; second < seconds; second++) await (t.mock.timers.tick(1000), nextTurn());
  };
  return { patrol, state, pass };
}

test("a silent drive costs a small share of idle time, and no query rests on an old look", async (t) => {
  const { patrol, state, pass } = patrolling(t, { isWatched: false, costMs: 1000 });
  await pass(600);
  assert.equal(state.rounds, 20);
  const waiting = patrol.beforeQuery();
  assert.ok(waiting);
  await waiting;
  assert.deepEqual([patrol.beforeQuery(), state.rounds], [undefined, 21]);
});

test("a watched vault is left alone when nobody asks, and looked at when someone does", async (t) => {
  const { patrol, state, pass } = patrolling(t, { isWatched: true, costMs: 100 });
  await pass(200);
  const { rounds } = state;
  assert.ok(rounds >= 10 && rounds <= 14, String(rounds));
  await pass(600);
  assert.equal(state.rounds, rounds);
  await patrol.beforeQuery();
  assert.equal(state.rounds, rounds + 1);
});

test("a watcher is distrusted once it has missed a change, and not for being late", async (t) => {
  const { patrol, state, pass } = patrolling(t, { isWatched: true, costMs: 1 });
  state.changed.push("d/a.md");
  await pass(4);
  patrol.notice(["d"]);
  await pass(2);
  assert.equal(patrol.isSilent, false);
  state.changed.push("d/a.md");
  await pass(4);
  assert.equal(patrol.isSilent, true);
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
