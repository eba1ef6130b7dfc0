import assert from "node:assert/strict";
import fs from "node:fs";
import module from "node:module";
import path from "node:path";
import { test } from "node:test";
import { INITIALIZE, run, site } from "../support/process.ts";
import { scratch } from "../support/scratch.ts";

const needsCache = { skip: !("enableCompileCache" in module) && "this Node keeps no compiled code" };
const input = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params: INITIALIZE })}\n`;

test("compiled code is kept for this build alone", needsCache, async (t) => {
  const cache = scratch({ "mynote/code/older/entry": "" });
  const place = site({}, { env: { XDG_CACHE_HOME: cache } });
  for (const start of ["first", "second"]) {
    assert.match((await run(t, place, ["stdio"], { input })).stdout, /serverInfo/, start);
  }
  const build = fs.readFileSync("dist/build-id.txt", "utf8");
  assert.deepEqual(fs.readdirSync(path.join(cache, "mynote/code")), [build]);
  assert.ok(fs.readdirSync(path.join(cache, "mynote/code", build), { recursive: true }).length > 1);
});

test("a cache folder in the vault, or one that cannot be made, holds no code", needsCache, async (t) => {
  const place = site({ "a.md": "" });
  for (const XDG_CACHE_HOME of [place.vault, path.join(scratch({ file: "" }), "file")]) {
    const { stdout } = await run(t, place, ["stdio"], { input, env: { XDG_CACHE_HOME } });
    assert.match(stdout, /serverInfo/);
  }
  assert.deepEqual(place.files(), { "a.md": "" });
});
