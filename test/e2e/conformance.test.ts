import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { after, describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { serve, shared, site } from "../support/process.ts";

const RUNNER = fileURLToPath(
  new URL("../../node_modules/@modelcontextprotocol/conformance/dist/index.js", import.meta.url),
);

/** The others call tools, prompts and resources that only the suite's own fixture server has. */
const SCENARIOS = [
  "server-initialize",
  "ping",
  "tools-list",
  "resources-list",
  "prompts-list",
  "completion-complete",
  "logging-set-level",
  "server-sse-multiple-streams",
  "dns-rebinding-protection",
];

const place = site({ "a.md": "text\n" });
const suite = shared();
after(suite.end);
const { url } = await serve(suite, place);

describe("MCP conformance", { concurrency: 2 }, () => {
  for (const scenario of SCENARIOS) {
    test(scenario, async () => {
      const args = [RUNNER, "server", "--url", url, "--scenario", scenario];
      const { stdout } = await promisify(execFile)(process.execPath, args, {
        cwd: place.home,
        env: place.env,
      });
      assert.match(stdout, /Passed: ([1-9]\d*)\/\1, 0 failed/);
    });
  }
});
