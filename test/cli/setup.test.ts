import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { CLIENTS } from "../../cli/_setup/clients.ts";
import { entryIn, withEntry, withoutEntry } from "../../cli/_setup/entry.ts";
import { CLI, openSession, run, serve, site } from "../support/process.ts";
import { readFiles, scratch, writeFiles } from "../support/scratch.ts";

const { vscode, codex, gemini } = CLIENTS;
const ENTRY = { command: "C:\\Program Files\\node.exe", args: ["--vault", '/私の "ノート" $&\x7f'] };
const plain = (value) => structuredClone(value);

/** Whether `after` is `before` with one piece of text put in. */
function isInsertion(before, after) {
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  return after.endsWith(before.slice(same));
}

function user(options = {}) {
  const place = site({}, options);
  delete place.env.MYNOTE_VAULT_PATH;
  delete place.env.MYNOTE_PORT;
  return place;
}

test("a new entry is a pure insertion, in any layout, and adding it again changes nothing", () => {
  const json = [
    "",
    "// only a comment",
    "{}",
    '{"a":1}',
    '{ // why\n\t"servers": { // mine\n\t\t"x": {"command":"y"}, // last\n\t},\n}',
    '\uFEFF{\r\n    "servers": {},\r\n    /* 日本語 */ "inputs": [ 1,2 ]\r\n}\r\n',
  ];
  const toml = [
    "",
    'model = "o3" # no final newline',
    '\uFEFF# 設定\r\n[mcp_servers.other]\r\ncommand = "x"\r\n\r\n[[list]]\r\nwhen = 1979-05-27T07:32:00Z\r\n',
    'note = """\n[mcp_servers.mynote]\n"""\n',
    'mcp_servers = { other = { command = "x" } }\n',
    'mcp_servers.other.command = "x"\n',
  ];
  for (const [client, texts] of [
    [vscode, json],
    [codex, toml],
  ] as const) {
    for (const before of texts) {
      const after = withEntry(client, before, ENTRY);
      assert.deepEqual(plain(entryIn(client, after)), ENTRY);
      assert.ok(isInsertion(before, after), after);
      assert.equal(withEntry(client, after, ENTRY), after);
      if (before.includes("\r")) assert.doesNotMatch(after, /[^\r]\n/);
    }
  }
});

test("an earlier entry keeps the user's additions and comments, and loses its URL", () => {
  const entry = { command: "n", args: [], env: { B: "2" } };
  const expected = { ...entry, timeout: 5, env: { A: "1", B: "2" } };
  const cases = [
    [gemini, '{"mcpServers":{"mynote":{"httpUrl":"u","timeout":5, /* keep */ "env":{"A":"1"}}}}'],
    [codex, '[mcp_servers.mynote]\nurl = "u"\ntimeout = 5 # keep\n[mcp_servers.mynote.env]\nA = "1"\n'],
    [
      codex,
      '[mcp_servers."mynote"]\ncommand = "old" # keep\ntimeout = 5\nenv.A = "1"\n[mcp_servers.mynote.http_headers]\nX = "y"\n',
    ],
    [codex, '[mcp_servers]\nmynote = { timeout = 5, env = { A = "1" }, url = "u" } # keep\n'],
    [codex, '# keep\n[mcp_servers]\nmynote.timeout = 5\nmynote.env.A = "1"\n'],
  ] as const;
  for (const [client, before] of cases) {
    const after = withEntry(client, before, entry);
    assert.deepEqual(plain(entryIn(client, after)), expected);
    assert.match(after, /keep/);
  }
});

test("text that an edit would damage is refused", () => {
  assert.throws(() => withEntry(vscode, '{\n"a": }', ENTRY), /line 2 is not valid JSON/);
  assert.throws(() => withEntry(vscode, "[]", ENTRY), /no JSON object/);
  assert.throws(() => withEntry(vscode, '{"servers": []}', ENTRY), /servers by name/);
  assert.throws(() => withEntry(vscode, '{"servers": {}, "servers": {}}', ENTRY), /something else/);
  assert.throws(() => withEntry(codex, "a = 1\na = 2\n", ENTRY), /line 2 is not valid TOML/);
});

test("each client's entry goes to its own file", { skip: process.platform !== "linux" }, async (t) => {
  const place = user();
  const files = {
    "claude-code": ".claude.json",
    "claude-desktop": "config/Claude/claude_desktop_config.json",
    codex: ".codex/config.toml",
    cursor: ".cursor/mcp.json",
    vscode: "config/Code/User/mcp.json",
    gemini: ".gemini/settings.json",
  };
  const register = async ([name, file]) => {
    assert.equal((await run(t, place, ["setup", name, "--write", "--vault", place.vault])).status, 0);
    const { command, args } = entryIn(CLIENTS[name], fs.readFileSync(path.join(place.home, file), "utf8"));
    assert.equal(fs.realpathSync(command), process.execPath);
    assert.deepEqual(args, [CLI, "stdio", "--vault", place.vault]);
  };
  await Promise.all(Object.entries(files).map(register));
});

test("printing carries the flags and variables in absolute form, and no secret", async (t) => {
  const place = user();
  writeFiles(place.home, { "my vault/a.md": "", "c.js": "export default { clients: { web: {} } };" });
  const flags = [
    "--vault",
    "my vault",
    "--config",
    "c.js",
    "--client",
    "web",
    "--toolsets",
    "notes",
    "--read-only",
  ];
  const env = { MYNOTE_WRITE_PATHS: "Inbox", MYNOTE_TOKEN: "s3cret", OBSIDIAN_API_KEY: "s3cret" };
  const { stdout, stderr } = await run(t, place, ["setup", "cursor", ...flags], { env });
  const entry = JSON.parse(stdout).mcpServers.mynote;
  const absolute = flags.with(1, path.join(place.home, "my vault")).with(3, path.join(place.home, "c.js"));
  assert.deepEqual(entry.args.slice(2), absolute);
  assert.deepEqual(entry.env, { MYNOTE_WRITE_PATHS: "Inbox", XDG_CONFIG_HOME: place.env.XDG_CONFIG_HOME });
  assert.doesNotMatch(stdout + stderr, /s3cret/);
  assert.ok(!fs.existsSync(path.join(place.home, ".cursor")));
});

test("Obsidian's only vault is taken, and several are listed", async (t) => {
  const place = user();
  const list = (...paths) =>
    writeFiles(place.home, {
      "config/obsidian/obsidian.json": JSON.stringify({
        vaults: Object.fromEntries(paths.map((path, id) => [id, { path }])),
      }),
    });
  list(place.vault, path.join(place.home, "deleted"));
  const one = await run(t, place, ["setup", "cursor"]);
  assert.equal(JSON.parse(one.stdout).mcpServers.mynote.args.at(-1), place.vault);
  const other = scratch();
  list(place.vault, other);
  const { status, stderr } = await run(t, place, ["setup", "cursor", "--write"]);
  assert.equal(status, 1);
  assert.ok(stderr.includes(place.vault) && stderr.includes(other));
});

test("a config file's vaults are not replaced by one of them", async (t) => {
  const place = user({
    config: JSON.stringify({ vaults: { a: scratch(), b: scratch() }, defaultVault: "a" }),
  });
  const argsOf = async (...flags) =>
    JSON.parse((await run(t, place, ["setup", "cursor", ...flags])).stdout).mcpServers.mynote.args.slice(2);
  assert.deepEqual(await Promise.all([argsOf(), argsOf("--vault", "b")]), [[], ["--vault", "b"]]);
});

test(
  "--write backs up once, and keeps a link and a mode",
  { skip: process.platform === "win32" },
  async (t) => {
    const place = site();
    const dotfiles = scratch({ "config.toml": "# mine\n" });
    const [target, folder] = [path.join(dotfiles, "config.toml"), scratch()];
    fs.chmodSync(target, 0o640);
    fs.symlinkSync(target, path.join(folder, "config.toml"));
    const write = () => run(t, place, ["setup", "codex", "--write"], { env: { CODEX_HOME: folder } });
    await write();
    assert.match((await write()).stdout, /already has this entry/);
    assert.deepEqual(readFiles(folder), { "config.toml.mynote-backup": "# mine\n" });
    assert.deepEqual(fs.readdirSync(dotfiles), ["config.toml"]);
    assert.match(fs.readFileSync(target, "utf8"), /^# mine\n\n\[mcp_servers\.mynote\]\n/);
    assert.equal(fs.statSync(target).mode & 0o777, 0o640);
  },
);

test("what cannot work is refused, and nothing is written", async (t) => {
  const place = site();
  writeFiles(place.home, {
    ".cursor/mcp.json": "{ oops",
    ".codex/config.toml": Buffer.from([0x23, 0x93, 0xfa]),
  });
  const refusals = [
    [["cursor"], /mcp\.json was left alone: line 1/],
    [["codex"], /config\.toml is not UTF-8/],
    [["emacs"], /There are: claude-code/],
    [["gemini", "--demo"], /--demo/],
    [["gemini", "--toolsets", "nope"], /Unknown toolset/],
    [["gemini", "--vault", path.join(scratch({ "$USER/a.md": "" }), "$USER")], /as a variable/],
  ] as const;
  const settings = () => Object.entries(readFiles(place.home)).filter(([name]) => !/cache/i.test(name));
  const before = settings();
  await Promise.all(
    refusals.map(async ([args, message]) => {
      const { status, stderr } = await run(t, place, ["setup", ...args, "--write"]);
      assert.notEqual(status, 0);
      assert.match(stderr, message);
    }),
  );
  assert.deepEqual(settings(), before);
});

test("running it again does not lift a limit unless forced", async (t) => {
  const place = user();
  const vault = scratch();
  const setup = (...flags) => run(t, place, ["setup", "cursor", "--vault", vault, "--write", ...flags]);
  assert.match((await setup("--read-only")).stdout, /--read-only/);
  assert.match((await setup()).stderr, /has --read-only.*--force/);
  assert.match((await setup("--read-only")).stdout, /already has this entry/);
  const forced = await setup("--force");
  assert.match(forced.stdout, /Wrote this/);
  assert.doesNotMatch(forced.stdout, /--read-only/);
});

test("--http supplies the server's token only where the user cannot be shown, and keeps it private", async (t) => {
  const elsewhere = { NODE_OPTIONS: "--import=data:text/javascript,delete%20process.geteuid" };
  const place = site({ "a.md": "" });
  const { url } = await serve(t, place, ["serve"], elsewhere);
  const file = path.join(place.home, ".claude.json");
  fs.writeFileSync(file, "{}", { mode: 0o644 });
  const { stdout } = await run(t, place, ["setup", "claude-code", "--http", "--write"], { env: elsewhere });
  const { headers } = entryIn(CLIENTS["claude-code"], fs.readFileSync(file, "utf8"));
  await openSession(url, headers);
  assert.ok(!stdout.includes(headers.Authorization));
  if (process.platform === "win32") return;
  assert.equal(fs.statSync(file).mode & 0o777, 0o600);

  const here = await run(t, place, ["setup", "gemini", "--http", "--port", "7500", "--host", "::1"]);
  assert.deepEqual(plain(entryIn(gemini, here.stdout)), { httpUrl: "http://[::1]:7500/mcp" });
});

test("--http never lifts a limit by oversight", async (t) => {
  const place = user({
    config: '{ token: "wide", clients: { phone: { token: "narrow", readOnly: true } } }',
  });
  const setup = (...words) => run(t, place, ["setup", "codex", "--write", ...words]);
  const written = () =>
    plain(entryIn(codex, fs.readFileSync(path.join(place.home, ".codex/config.toml"), "utf8")));
  await setup("--vault", place.vault, "--read-only");
  assert.match((await setup("--http", "--read-only")).stderr, /give --read-only to `serve`/);
  assert.match((await setup("--http")).stderr, /--force/);
  await setup("--http", "--client", "phone", "--force");
  const narrow = { url: "http://127.0.0.1:7391/mcp", http_headers: { Authorization: "Bearer narrow" } };
  assert.deepEqual(written(), narrow);
  assert.match((await setup("--http")).stderr, /--force/);
  assert.deepEqual(written(), narrow);
});

test("removing the entry leaves every other server and comment", () => {
  const cases = [
    [
      vscode,
      '{"servers": {\r\n  // a\r\n  "mynote": {"b": 1},\r\n  // c\r\n  "x": {}\r\n}}',
      '{"servers": {\r\n  // a\r\n  // c\r\n  "x": {}\r\n}}',
    ],
    [
      vscode,
      '\uFEFF{"servers": {\n  "x": {} /* , */, // a\n  "mynote": {}\n}}',
      '\uFEFF{"servers": {\n  "x": {} /* , */ // a\n}}',
    ],
    [vscode, '{"servers":{"mynote":{},}}', '{"servers":{}}'],
    [
      codex,
      '[mcp_servers.mynote]\na = 1\n[mcp_servers.mynote.env]\nB = "1"\n# x\n[mcp_servers.x]\n',
      "# x\n[mcp_servers.x]\n",
    ],
    [codex, "a = 1\n[mcp_servers.mynote]\nb = 1\n", "a = 1\n"],
  ];
  for (const [client, before, after] of cases) assert.equal(withoutEntry(client, before), after);
  assert.throws(() => withoutEntry(vscode, '{"servers":{"mynote":{},"mynote":{}}}'), /cannot be removed/);
});
