import assert from "node:assert/strict";
import { test } from "node:test";
import { progressLine } from "../../cli/_progress.ts";
import { screenshot } from "../core/media/fixtures.ts";
import { run, site } from "../support/process.ts";

test("index makes pictures searchable, names those that fail, and can be taken back", async (t) => {
  const place = site({ "n.md": "![[a.png]]", "a.png": await screenshot("harbour"), "bad.png": "x" });
  const output = async (...args) => (await run(t, place, args)).stdout;
  assert.match(
    await output("search", "harbour"),
    /Nothing was found[^]*2 files with pictures.*mynote-mcp index/,
  );
  assert.match(await output("index"), /1 attachment read[^]*bad\.png: The image is damaged/);
  assert.match(await output("search", "harbour"), /^a\.png {2}in n\.md/);
  await output("index", "--remove");
  assert.match(await output("search", "harbour"), /Nothing was found/);
});

test("the bar gives the time left once something is done", () => {
  assert.equal(progressLine(0, 8, 500), `[${"-".repeat(24)}] 0/8`);
  assert.equal(progressLine(2, 8, 60_000), `[${"#".repeat(6)}${"-".repeat(18)}] 2/8, about 3 min left`);
});
