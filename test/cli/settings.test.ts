import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { loadSettings } from "../../cli/_settings.ts";
import { resolveConfig } from "../../core/config/resolve.ts";
import { scratch } from "../support/scratch.ts";

const configFile = (settings) =>
  `import { defineConfig } from "mynote-mcp";\nconst port: number = 1;\nexport default defineConfig({ port, ${settings} });`;

/** Resolves the settings of a user whose home holds `files`. */
async function settingsOf(files, env = {}, flags = {}) {
  const home = scratch({ "My Vault/a.md": "", "Other/b.md": "", ...files });
  process.env.HOME = process.env.USERPROFILE = home;
  const { input, sources } = await loadSettings(flags, { XDG_CONFIG_HOME: join(home, "config"), ...env });
  return { home, sources, config: resolveConfig(input) };
}

test("a flag beats the environment, which beats .env, which beats the config file", async () => {
  const files = {
    "config/mynote/mynote.config.ts": configFile(
      'vault: "../../Other", host: "::1", attachmentsDir: "file", token: "file"',
    ),
    "config/mynote/.env": "MYNOTE_PORT=2\nMYNOTE_ATTACHMENTS_DIR=dotenv\nMYNOTE_TOKEN=dotenv",
  };
  const { config, home, sources } = await settingsOf(
    files,
    { MYNOTE_PORT: "3", OBSIDIAN_MCP_TOKEN: "env" },
    { port: "4" },
  );
  assert.deepEqual(
    [config.port, config.token, config.attachmentsDir, config.host],
    [4, "env", "dotenv", "::1"],
  );
  assert.deepEqual(config.vaults, { Other: join(home, "Other") });
  assert.equal(sources.settings.token, "OBSIDIAN_MCP_TOKEN");
});

test(".env is read as people save it", async () => {
  const lines = [
    "# mine",
    'export MYNOTE_VAULT_PATH = "$HOME/My Vault"',
    "OBSIDIAN_MCP_READONLY=Yes # why",
    "MYNOTE_WRITE_PATHS= a , 日記/",
    "PATH=x",
  ];
  for (const text of [lines.join("\n"), `\uFEFF${lines.slice(1).join("\r\n")}\r\n`]) {
    const { config, home } = await settingsOf({ "config/mynote/.env": text });
    assert.deepEqual(config.vaults, { "My Vault": join(home, "My Vault") });
    assert.deepEqual([config.readOnly, config.writePaths], [true, ["a", "日記/"]]);
  }
  await assert.rejects(
    settingsOf({ "config/mynote/.env": Buffer.from(lines.join("\n"), "utf16le") }),
    /not UTF-8/,
  );
});

test("nothing is read from the working directory", async () => {
  const started = process.cwd();
  process.chdir(scratch({ ".env": "MYNOTE_PORT=9", "mynote.config.ts": 'throw new Error("ran");' }));
  const { config } = await settingsOf({}, { MYNOTE_VAULT_PATH: "~/Other" }).finally(() =>
    process.chdir(started),
  );
  assert.equal(config.port, 7391);
});

test("a vault's name is looked up among the configured ones, else in Obsidian's list", async () => {
  const path = join(scratch({ "仕事/a.md": "" }), "仕事");
  const list = { "config/obsidian/obsidian.json": JSON.stringify({ vaults: { id1: { path, ts: 1 } } }) };
  assert.deepEqual((await settingsOf(list, { OBSIDIAN_VAULT: "仕事" })).config.vaults, { 仕事: path });
  await assert.rejects(settingsOf(list, { OBSIDIAN_VAULT: "遊び" }), /no vault named "遊び".*仕事/);
  const both = await settingsOf(list, { OBSIDIAN_VAULT_NAME: "仕事", OBSIDIAN_VAULT_PATH: "~/Other" });
  assert.equal(both.config.defaultVault, "Other");

  const files = {
    "config/mynote/mynote.config.ts": configFile(
      'vaults: { a: "~/Other", b: "~/My Vault" }, defaultVault: "a"',
    ),
  };
  const { config } = await settingsOf(files, { OBSIDIAN_VAULT: "b" });
  assert.deepEqual([Object.keys(config.vaults), config.defaultVault], [["a", "b"], "b"]);
  assert.deepEqual((await settingsOf(files, {}, { vault: path })).config.vaults, { 仕事: path });
});

test("a bad setting stops start-up by name, in one line", async () => {
  const vault = { MYNOTE_VAULT_PATH: "~/Other" };
  const file = (settings) => ({ "config/mynote/mynote.config.ts": configFile(settings) });
  const cases = [
    [{}, {}, /No vault is configured/],
    [{}, { MYNOTE_VAULT_PATH: "~/Gone" }, /Vault not found: .*Gone/],
    [{}, { MYNOTE_VAULT_PATH: "~/Other/b.md" }, /is a file/],
    [{}, { ...vault, MYNOTE_READONLY: "maybe" }, /MYNOTE_READONLY.*"maybe"/],
    [{}, { ...vault, MYNOTE_PORT: "70000" }, /MYNOTE_PORT/],
    [{}, { ...vault, MYNOTE_CONFIG: "~/none.ts" }, /none\.ts does not exist/],
    [{ "config/mynote/.env": "MYNOTE_READ_ONLY=1" }, vault, /Unknown variable MYNOTE_READ_ONLY/],
    [file("readonly: true"), vault, /Unknown setting readonly/],
    [file("clients: { a: { hidden: [] } }"), vault, /Unknown setting clients\.a\.hidden/],
    [file('scan: "deep"'), vault, /Setting scan/],
    [file('hiddenPaths: ["~/Other/x"]'), vault, /hiddenPaths.*top of the vault/],
    [file('token: "t", clients: { a: { token: "t" } }'), vault, /share one token/],
    [file('stateDir: "~/Other/state"'), vault, /inside the vault/],
    [file("oops("), vault, /mynote\.config\.ts could not be loaded/],
  ];
  for (const [files, env, message] of cases) {
    await assert.rejects(settingsOf(files, env), (error: Error) => {
      assert.match(error.message, message);
      return !error.message.includes("\n");
    });
  }
});

test("a near miss of a variable's name is refused, and other names are the user's own", async () => {
  const env = { MYNOTE_VAULT_PATH: "~/Other" };
  for (const name of [
    "MYNOTE_READ_ONLY",
    "MYNOTE_HIDE_SECRETS",
    "MYNOTE_HIDDEN_PATH",
    "mynote_write_paths",
  ]) {
    await assert.rejects(settingsOf({}, { ...env, [name]: "1" }), new RegExp(`${name}. The name is MYNOTE_`));
  }
  await assert.rejects(settingsOf({}, { MYNOTE_VAULT: "~/Other" }), /MYNOTE_VAULT_PATH/);
  const { config } = await settingsOf(
    {},
    { ...env, MYNOTE_PHONE_TOKEN: "x", MYNOTE_HIDDEN_PATHS: "*.a, {B,C}/*" },
  );
  assert.deepEqual(config.hiddenPaths, ["*.a", "{B,C}/*"]);
});

test("a config file gets the whole API when it, or a file that it imports, asks for more", async () => {
  const own = 'defineTool({ name: "own", description: "Own.", effect: "read", input: {}, run: () => 1 })';
  const imports = [
    `import { defineTool } from "mynote-mcp";\nconst own = ${own};`,
    'import own from "./own.ts";',
  ];
  for (const head of imports) {
    const { config } = await settingsOf({
      "config/mynote/own.ts": `import { defineTool } from "mynote-mcp";\nexport default ${own};`,
      "config/mynote/mynote.config.ts": `${head}\n${configFile('vault: "~/Other", plugins: [own]')}`,
    });
    assert.equal(config.plugins[0].name, "own");
  }
});

test("a line of .env that would be lost stops start-up, and its value is not shown", async () => {
  const cases = [
    ["set MYNOTE_TOKEN=s3cret", /line 1: write it as MYNOTE_TOKEN=value/],
    ['$env:OBSIDIAN_MCP_READONLY="1"', /write it as OBSIDIAN_MCP_READONLY=/],
    ["MYNOTE_READONLY＝true", /write it as/],
    ["MYNOTE_READONLY true", /write it as/],
    ["MYNOTE_HIDDEN_PATHS=a\r\n\r\nMYNOTE_HIDDEN_PATHS=b", /line 3: .*already set on line 1/],
    ["MYNOTE_HIDDEN_PATHS=a,\n  b", /line 2: .*one line/],
    ['MYNOTE_TOKEN="s3cret', /quotes/],
    ["A=1 MYNOTE_READONLY=1", /line of its own/],
    ['A="x\nMYNOTE_READONLY=1\nB=y"', /inside a quote/],
  ] as const;
  for (const [text, cause] of cases) {
    await assert.rejects(
      settingsOf({ "config/mynote/.env": text }),
      ({ message }) => cause.test(message) && !message.includes("s3cret"),
      text,
    );
  }
});
