import assert from "node:assert/strict";
import test, { type TestContext } from "node:test";
import { VaultLock } from "../../../core/store/commit/lock.ts";
import { scratch } from "../../support/scratch.ts";
import { isWindows, setUp, startChild } from "./_support.ts";
import { create } from "./_writes.ts";

/** Lets processes that share nothing but the vault append to one note, and checks that each line is there once. */
async function race(t: TestContext, jobs: Record<string, string>, count: number) {
  const { root, files } = setUp(t, { "log.md": "" });
  const children = Object.entries(jobs).map(([name, job]) => {
    const home = scratch();
    const env = { HOME: home, TMPDIR: home, XDG_RUNTIME_DIR: home, XDG_STATE_HOME: home };
    return startChild(t, { job, root, stateDir: home, name, count }, env);
  });
  await Promise.all(children.map(({ ready }) => ready));
  for (const { child } of children) child.stdin.end("go");
  for (const { ended } of children) assert.deepEqual(await ended, [0, null]);

  const { "log.md": log, ...debris } = files();
  const lines = String(log).trimEnd().split("\n");
  const expected = Object.keys(jobs).flatMap((name) =>
    Array.from({ length: count }, (_, index) => `${name} ${index}`),
  );
  assert.deepEqual([lines.toSorted(), debris], [expected.sort(), {}]);
  return lines;
}

test("unawaited appends from two processes land exactly once, and both get turns", async (t) => {
  const lines = await race(t, { one: "append", two: "append" }, 200);
  const handovers = lines.filter((line, index) => index > 0 && line[0] !== lines[index - 1][0]);
  assert.ok(handovers.length > 10, `${handovers.length} handovers`);
});

test("an outside program that appends all the while loses nothing", { skip: isWindows }, async (t) => {
  await race(t, { one: "append", editor: "editor" }, 200);
});

test("a held lock times out clearly, and a kill frees it", async (t) => {
  const { root, stateDir, commit, files } = setUp(t);
  const { child, ready } = startChild(t, { job: "hold", root, stateDir });
  await ready;
  await assert.rejects(new VaultLock(root).acquire(200), {
    code: "TIMEOUT",
    message: /Another mynote-mcp process/,
  });
  (await new VaultLock(scratch()).acquire())();
  const waiting = commit([create("a.md", "")]);
  child.kill("SIGKILL");
  await waiting;
  assert.deepEqual(files(), { "a.md": "" });
});

test("closing waits for pending writes, and a failure does not hold up the next", async (t) => {
  const { store, commit, files } = setUp(t);
  const failed = assert.rejects(
    store.exclusive(() => Promise.reject(new Error("mine"))),
    /mine/,
  );
  void commit([create("a.md", "")]);
  await store.close();
  await failed;
  assert.deepEqual(files(), { "a.md": "" });
  await assert.rejects(commit([create("b.md", "")]), { code: "CANCELLED" });
});
