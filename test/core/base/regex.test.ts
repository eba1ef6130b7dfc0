import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import { compileRegex, guardRegex, guardRegexOver } from "../../../core/base/regex.ts";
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

const NESTED = /(a+)+$/;
const fits = (text: string) => NESTED.test(text);

/** As when the system suspends the process: time passes, and no work is done. */
const standStill = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5000);

function workFor(ms: number) {
  const start = process.cpuUsage();
  for (let used = { user: 0, system: 0 }; used.user + used.system < ms * 1000;)
    used = process.cpuUsage(start);
}

/** Gives the number of turns that other calls have had so far. */
function otherCalls(t: TestContext) {
  let turns = 0;
  const take = () => (turns++, (next = setImmediate(take)));
  let next = setImmediate(take);
  t.after(() => clearImmediate(next));
  return () => turns;
}

test("a runaway is stopped, and other calls go on before it is tried again", async (t) => {
  const turns = otherCalls(t);
  const tries: number[] = [];
  const job = (text: string) => (tries.push(turns()), fits(text));
  await assert.rejects(guardRegexOver(NESTED, [`${"a".repeat(60)}!`], job), { code: "TIMEOUT" });
  assert.ok(tries.length > 1);
  assert.equal(new Set(tries).size, tries.length);
});

test("a pattern that was stopped while the process stood still is not taken for a runaway", () => {
  let pauses = 2;
  const job = (text: string) => (pauses-- > 0 && standStill(), fits(text));
  assert.equal(guardRegex(NESTED, "aa", job), true);
});

test("other calls go on between slow texts, and too many of them are a runaway", async (t) => {
  const turns = otherCalls(t);
  const slowly = (text: string) => (workFor(40), { fits: fits(text), turn: turns() });
  const results = await guardRegexOver(NESTED, ["a", "b", "a"], slowly);
  assert.deepEqual(
    results.map((result) => result.fits),
    [true, false, true],
  );
  assert.equal(new Set(results.map(({ turn }) => turn)).size, 3);
  await assert.rejects(guardRegexOver(NESTED, Array(200).fill("a"), slowly), { code: "TIMEOUT" });
});

/** Runs `act` just before each match of a pattern. */
function beforeMatching(t: TestContext, source: string, act: () => void) {
  const { exec } = Object.getOwnPropertyDescriptors(RegExp.prototype);
  RegExp.prototype.exec = function (this: RegExp, text: string) {
    if (this.source === source) act();
    return exec.value!.call(this, text);
  };
  t.after(() => Object.defineProperty(RegExp.prototype, "exec", exec));
}

const notes = (count: number, properties: (n: number) => string) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`n${n}.md`, `---\n${properties(n)}\n---\n`]));

test("a Dataview query during which the process stood still gives each row once", async (t) => {
  const v = await openVault(
    t,
    notes(20, (n) => `x: ${n % 2 ? "a" : "b"}`),
  );
  let matches = 0;
  beforeMatching(t, "a+", () => ++matches === 5 && standStill());
  const query = 'LIST WHERE regextest("[ab]", x) WHERE regextest("a+", x)';
  assert.equal((await v.call("query_dataview", { query })).total, 10);
  assert.ok(matches > 20);
});

test("a base may spend long on patterns over many rows, but not in one row", async (t) => {
  const v = await openVault(
    t,
    notes(
      20,
      (n) =>
        `one: [a]\nmany: [${Array(n === 0 ? 20 : 0)
          .fill("a")
          .join()}]`,
    ),
  );
  beforeMatching(t, "a+", () => workFor(10));
  const source = (list: string) =>
    `filters: ${list}.filter(/a+/.matches(value)).length > 0\nviews: [{ type: table }]`;
  assert.equal((await v.call("query_base", { source: source("one") })).total, 20);
  await assert.rejects(v.call("query_base", { source: source("many") }), /One row spends too long/);
});
