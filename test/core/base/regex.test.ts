import assert from "node:assert/strict";
import { test } from "node:test";
import { compileRegex, guardRegex, guardRegexOver } from "../../../core/base/regex.ts";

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
