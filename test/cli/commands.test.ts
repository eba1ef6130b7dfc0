import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import manifest from "../../package.json" with { type: "json" };
import { connect, exchange, plugin, run, serve, site } from "../support/process.ts";
import { needsSignals, readFiles } from "../support/scratch.ts";

const NO_VAULT = { MYNOTE_VAULT_PATH: undefined };

test("help and version need no vault", async (t) => {
  const place = site({}, { env: NO_VAULT });
  assert.equal((await run(t, place, ["--version"])).stdout, `${manifest.version}\n`);
  assert.match((await run(t, place, ["call", "-h"])).stdout, /call TOOL \[JSON\][^]*--read-only/);
});

test("a mistake gives one line that names it, and a failing status", async (t) => {
  const place = site(
    {},
    { config: `{ clients: { web: { transport: "http" }, pipe: { transport: "stdio" } } }` },
  );
  const { port } = await serve(t, place);
  const cases: [string[], object, number, RegExp][] = [
    [["frobnicate"], {}, 2, /Unknown command "frobnicate"/],
    [["serve", "--readonly"], {}, 2, /--readonly/],
    [["stdio", "--vault", ""], {}, 2, /--vault is empty/],
    [["call"], {}, 2, /call needs TOOL/],
    [["call", "list_tags", "{oops"], {}, 2, /not JSON/],
    [["call", "nope"], {}, 1, /Unknown tool nope/],
    [["serve"], NO_VAULT, 1, /No vault is configured/],
    [["stdio"], NO_VAULT, 1, /No vault is configured/],
    [["--client", "pipe"], NO_VAULT, 1, /No vault is configured/],
    [["--vault", `${place.vault}/gone`], {}, 1, /Vault not found/],
    [["--client", "nobody"], {}, 1, /Unknown client "nobody"/],
    [["stdio", "--client", "web"], {}, 1, /only over http/],
    [["serve", "--port", port], {}, 1, new RegExp(`127.0.0.1:${port} is in use`)],
    [["serve"], { MYNOTE_ALLOWED_HOSTS: "notes.example" }, 1, /needs a token/],
  ];
  for (const [args, env, status, message] of cases) {
    const result = await run(t, place, args, { env });
    assert.match(result.stderr, /^mynote-mcp: error: .*\n$/, args.join(" "));
    assert.match(result.stderr, message);
    assert.deepEqual([result.status, result.stdout], [status, ""]);
  }
});

test("tools lists what the settings allow, and describes one", async (t) => {
  const place = site({}, { tools: { "mine.js": plugin("mine", "read", "return {};") } });
  const { stdout } = await run(t, place, ["tools", "--read-only"]);
  assert.match(stdout, /^mine +read +For a test\.$/m);
  assert.doesNotMatch(stdout, /create_note/);
  assert.match(
    (await run(t, place, ["tools", "create_note"])).stdout,
    /^ {2}prefix +string[^]*^ {2}tags\? +array/m,
  );
  assert.equal(
    JSON.parse((await run(t, place, ["tools", "mine", "--json"])).stdout).inputSchema.type,
    "object",
  );
});

test("call prints the reply, takes arguments from standard input, and fails with the tool", async (t) => {
  const place = site({ "a.md": "one\n" });
  const input = JSON.stringify({ note: "a", content: "二" });
  const appended = await run(t, place, ["call", "append_to_note", "-"], { input });
  assert.deepEqual([appended.status, JSON.parse(appended.stdout).path], [0, "a.md"]);
  assert.match(place.files()["a.md"] as string, /^one\n+二\n$/);
  const failed = await run(t, place, ["call", "read_note", '{"note":"b"}']);
  assert.deepEqual([failed.status, failed.stdout], [1, ""]);
  assert.equal(JSON.parse(failed.stderr).error.code, "FILE_NOT_FOUND");
});

test(
  "with no command and no vault, a scratch copy of the sample is served, with advice",
  needsSignals,
  async (t) => {
    const sample = readFiles("sample-vault");
    const server = await serve(t, site({}, { env: NO_VAULT }), []);
    await server.logged(/No vault is configured[^]*claude mcp add .*\/mcp\n[^]*--vault/);
    const [, copy] = await server.logged(/all changes: (.*)/);
    const health = await exchange(server.url.replace("/mcp", "/health"));
    assert.deepEqual(health.json, { ok: true, vault: "sample-vault", notes: 10 });
    const { call } = await connect(t, "1.x", server);
    assert.equal((await call("search_notes", { query: "新幹線" })).results[0].path, "Projects/京都旅行.md");
    await call("append_to_note", { note: "Welcome", content: "added" });
    assert.match(readFiles(copy)["Welcome.md"] as string, /added\n$/);
    assert.equal(await server.stop("SIGINT"), 0);
    assert.equal(fs.existsSync(copy), false);
    assert.deepEqual(readFiles("sample-vault"), sample);
  },
);

test("with no vault, a stdio client is refused rather than given the sample", async (t) => {
  const place = site({}, { config: '{ transports: ["stdio"] }', env: { MYNOTE_VAULT_PATH: "" } });
  const { status, stderr } = await run(t, place, []);
  assert.equal(status, 1);
  assert.match(stderr, /No vault is configured\. Set/);
});

test("--demo leaves the configured vault alone", async (t) => {
  const place = site({ "Welcome.md": "mine\n" });
  const result = await run(t, place, [
    "call",
    "append_to_note",
    '{"note":"Welcome","content":"x"}',
    "--demo",
  ]);
  assert.equal(result.status, 0);
  assert.deepEqual(place.files(), { "Welcome.md": "mine\n" });
});
