import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import { Script } from "node:vm";
import { compileRegex, guardRegex, guardRegexOver } from "../../../core/base/regex.ts";
import { Budget } from "../../../core/query/bases/budget.ts";
import { openVault } from "../../support/vault.ts";

test("a pattern gets the u flag only where it allows it", () => {
  assert.ok(compileRegex("^\\p{Script=Han}.$").test("字🍣"));
  assert.ok(compileRegex("a\\-b{").test("a-b{"));
  assert.throws(() => compileRegex("(a"), { code: "INVALID_QUERY" });
  assert.throws(() => compileRegex("a".repeat(2001)), { code: "TOO_LARGE" });
});

test("a pattern that is slow without nested repeats is stopped too", () => {
  const regex = /a*a*a*a*a*b/;
  assert.throws(() => guardRegex(regex, "a".repeat(3000), (text) => regex.test(text)), { code: "TIMEOUT" });
  assert.equal(
    guardRegex(regex, "xaab", (text) => text.replace(regex, "y")),
    "xy",
  );
});

test("results keep their order across batches, and a cancelled run ends", async () => {
  const texts = Array.from({ length: 30 }, (_, index) => `${" ".repeat(50_000)}n${index}`);
  const regex = /n(\d+)/;
  const job = (text: string) => Number(regex.exec(text)![1]);
  assert.deepEqual(await guardRegexOver(regex, texts, job), [...texts.keys()]);
  await assert.rejects(guardRegexOver(regex, texts, job, AbortSignal.abort()), { name: "AbortError" });
});

/** Clocks that move only when told to, and a guard that stops the runs that `stops` picks. */
function rigged(t: TestContext, stops: (run: number) => { wallMs: number; processorMs: number } | undefined) {
  const clock = { wallMs: 0, processorMs: 0, limits: [] as number[] };
  t.mock.method(performance, "now", () => clock.wallMs);
  t.mock.method(process, "cpuUsage", () => ({ user: clock.processorMs * 1000, system: 0 }));
  t.mock.method(Script.prototype, "runInContext", (context: any, { timeout }: any) => {
    const stop = stops(clock.limits.push(timeout));
    if (!stop) return context.job();
    clock.wallMs += stop.wallMs;
    clock.processorMs += stop.processorMs;
    throw Object.assign(new Error("timed out"), { code: "ERR_SCRIPT_EXECUTION_TIMEOUT" });
  });
  return clock;
}

const NESTED = /(a+)+$/;
const fits = (text: string) => NESTED.test(text);

test("a runaway gets two short runs, and other calls go on between them", async (t) => {
  const turns: number[] = [];
  const clock = rigged(t, (run) => {
    setImmediate(() => turns.push(run));
    assert.equal(turns.length, run - 1);
    return { wallMs: 150, processorMs: 150 };
  });
  await assert.rejects(guardRegexOver(NESTED, ["a"], fits), { code: "TIMEOUT" });
  assert.deepEqual(clock.limits, [150, 150]);
});

test("a pattern that was stopped while the process stood still is run again", (t) => {
  rigged(t, (run) => (run < 3 ? { wallMs: 400, processorMs: 1 } : undefined));
  assert.equal(guardRegex(NESTED, "aa", fits), true);
});

test("slow texts take a turn each, and too many of them are a runaway", async (t) => {
  const clock = rigged(t, () => undefined);
  const slowly = (text: string) => {
    clock.wallMs += 100;
    clock.processorMs += 100;
    return fits(text);
  };
  assert.deepEqual(await guardRegexOver(NESTED, ["a", "b", "a"], slowly), [true, false, true]);
  assert.equal(clock.limits.length, 3);
  await assert.rejects(guardRegexOver(NESTED, Array(20).fill("a"), slowly), { code: "TIMEOUT" });
});

test("Dataview rows whose shared guard stopped them are worked out again, and come once", async (t) => {
  const notes = Array.from({ length: 20 }, (_, n) => [`n${n}.md`, `---\nx: ${n % 2 ? "a" : "b"}\n---\n`]);
  const v = await openVault(t, Object.fromEntries(notes));
  let stops = 0;
  t.mock.method(Script.prototype, "runInContext", (context: any) => {
    const result = context.job();
    if (stops++ > 0) return result;
    throw Object.assign(new Error("timed out"), { code: "ERR_SCRIPT_EXECUTION_TIMEOUT" });
  });
  const query = 'LIST WHERE regextest("[ab]", x) WHERE regextest("a", x)';
  assert.equal((await v.call("query_dataview", { query })).total, 10);
  assert.equal(stops, 1);
});

test("a base's matches are limited within one turn, not across turns", async () => {
  const budget = new Budget(0);
  const matchFor = (count: number) => Array.from({ length: count }, () => budget.spendMatching(20));
  for (let turn = 0; turn < 3; turn++) await Promise.resolve(matchFor(7));
  assert.throws(() => matchFor(8), { code: "TOO_LARGE" });
});
