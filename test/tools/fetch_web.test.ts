import assert from "node:assert/strict";
import { test } from "node:test";
import { DEFAULT_TOOLSETS } from "../../core/config/schema.ts";
import { serve } from "../core/host/_servers.ts";
import { openVault } from "../support/vault.ts";

test("the tool cannot reach this machine", async (t) => {
  const { port, requests } = await serve(t, (_, response) => response.end("private"));
  const v = await openVault(t);
  for (const host of ["127.0.0.1", "localhost"]) {
    assert.equal((await v.fail("fetch_web", { url: `http://${host}:${port}/` })).code, "FORBIDDEN");
  }
  assert.equal(requests.length, 0);
});

test("the tool is off until it is turned on", async (t) => {
  const v = await openVault(t, {}, { toolsets: DEFAULT_TOOLSETS });
  assert.ok(!v.session.listTools().some(({ name }) => name === "fetch_web"));
});
