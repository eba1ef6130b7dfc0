import assert from "node:assert/strict";
import { test } from "node:test";
import { DEFAULT_TOOLSETS } from "../../core/config/schema.ts";
import { helloOf } from "../../transports/bridge/hello.ts";
import { callerFor } from "../../transports/bridge/match.ts";
import { scratch } from "../support/scratch.ts";

const vault = scratch({ "Private/a.md": "" });
const hello = (settings: object, rest = {}) => helloOf({ input: { vault, ...settings }, ...rest });
const match = (resident: object, bridge: object, client?: string) =>
  callerFor(hello(resident), hello(bridge, { client }));

test("any setting that changes behaviour keeps a bridge from the resident, either way round", () => {
  const differences = [
    { vault: scratch() },
    { hideSecrets: true },
    { scan: "root" },
    { tagStyle: "frontmatter" },
    { attachmentsDir: "files" },
    { daily: { prefix: "Log" } },
    { importDirs: [scratch()] },
    { plugins: ["/plugins/a.js"] },
    { toolFolders: [scratch()] },
  ];
  for (const settings of differences) {
    const named = new RegExp(`differs in (${Object.keys(settings)[0]}|defaultVault)`);
    assert.throws(() => match(settings, {}), named);
    assert.throws(() => match({}, settings), named);
  }
  match({ token: "t", port: 1, stateDir: scratch(), scan: "recursive", toolFolders: [`${vault}/none`] }, {});
});

test("a bridge may narrow the resident's policy, but will not put up with a narrower one", () => {
  for (const policy of [
    { readOnly: true },
    { writePaths: ["Inbox"] },
    { hiddenPaths: ["Private"] },
    { toolsets: ["notes"] },
  ]) {
    const [[key, value]] = Object.entries(policy);
    assert.deepEqual(match({}, policy).policy[key], value);
    assert.deepEqual(match(policy, policy).policy[key], value);
    assert.throws(() => match(policy, {}), new RegExp(key));
  }
  assert.deepEqual(match({ toolsets: "all" }, {}).policy.toolsets, DEFAULT_TOOLSETS);
});

test("a named client must have the same policy on both sides", () => {
  const clients = { codex: { toolsets: ["claude-code"], token: "secret" } };
  assert.deepEqual(match({ clients }, { clients }, "codex").policy.toolsets, ["claude-code"]);
  assert.throws(() => match({}, { clients }, "codex"), /clients.codex/);
  assert.throws(() => match({ clients: { codex: {} } }, { clients }, "codex"), /clients.codex/);
  assert.doesNotMatch(JSON.stringify(hello({ clients, token: "secret" })), /secret/);
});

test("settings that hold code match only when they come from the same text", () => {
  const folder = scratch({ "one.ts": "1", "two.ts": "2" });
  const from = (file: string) => hello({ plugins: [{ run() {} }] }, { configFile: `${folder}/${file}` });
  callerFor(from("one.ts"), from("one.ts"));
  assert.throws(() => callerFor(from("one.ts"), from("two.ts")), /config file/);
  assert.throws(() => callerFor(from("one.ts"), hello({})), /config file/);
});
