import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:net";
import path from "node:path";
import { test } from "node:test";
import { plugin, run, serve, site } from "../support/process.ts";
import { writeFiles } from "../support/scratch.ts";
import { openVault } from "../support/vault.ts";

test("a sound set-up passes, with each setting's source and no token", async (t) => {
  const place = site(
    { "a.md": "", ".obsidian/app.json": "{}" },
    {
      config: '{ tagStyle: "frontmatter", clients: { phone: { token: "s3cret1" } } }',
      tools: { "mine.ts": plugin("mine", "read", "return {};") },
      env: { MYNOTE_TOKEN: "s3cret2", OBSIDIAN_API_KEY: "s3cret3" },
    },
  );
  writeFiles(place.home, { "config/mynote/.env": "MYNOTE_WRITE_PATHS=Inbox\n" });
  const { status, stdout, stderr } = await run(t, place, ["doctor", "--read-only"]);
  assert.equal(status, 0);
  assert.match(stdout, /mynote\.config\.ts \(found in your config folder\)/);
  assert.match(stdout, /tagStyle = "frontmatter", from .*mynote\.config\.ts/);
  assert.match(stdout, /writePaths = \["Inbox"\], from MYNOTE_WRITE_PATHS in .*\.env/);
  assert.match(stdout, /readOnly = true, from --read-only/);
  assert.match(stdout, /Your own: mine[^]*1 note,[^]*0 faults/);
  assert.doesNotMatch(stdout + stderr, /s3cret/);
});

test("troubled notes, stray settings and a stale entry are warnings with remedies", async (t) => {
  const place = site(
    {
      "sjis.md": Buffer.from([0x93, 0xfa, 0x96, 0x7b]),
      "bad.md": "---\ntitle: a: b\n---\n",
      ".cloud.md.icloud": "",
    },
    { env: { MYNOTE_NO_WRITES: "1" } },
  );
  const entry = { command: path.join(place.home, "gone/node") };
  writeFiles(place.home, {
    ".env": "MYNOTE_PORT=1\n",
    ".cursor/mcp.json": JSON.stringify({ mcpServers: { mynote: entry } }),
  });
  const { status, stdout } = await run(t, place, ["doctor"]);
  assert.equal(status, 0);
  assert.match(stdout, /Not UTF-8.*\n +sjis\.md\n +-> /);
  assert.match(stdout, /Invalid YAML.*\n +bad\.md:2: .*\n +-> /);
  assert.match(stdout, /Unreadable.*\n +cloud\.md: .*iCloud/);
  assert.match(stdout, /mean nothing:\n +MYNOTE_NO_WRITES/);
  assert.ok(stdout.includes(path.join(place.home, ".env")));
  assert.match(stdout, /gone.node\n +-> Run `mynote-mcp setup cursor --write`/);
});

test("what stops the server is a fault", async (t) => {
  const cases = [
    [{ env: { MYNOTE_VAULT_PATH: "./absent" } }, /FAULT Vault not found/],
    [{ env: { MYNOTE_VAULT_PATH: "" } }, /FAULT No vault is configured/],
    [{ env: { MYNOTE_ALLOWED_HOSTS: "notes.example" } }, /FAULT .*needs a token/],
    [{ config: "{ readonly: true }" }, /FAULT Unknown setting readonly/],
    [{ config: '{ stateDir: ".env/state" }' }, /FAULT .*undo journal/],
    [{ config: '{ oauth: { url: "https://notes.example/mcp" } }' }, /FAULT .*no passphrase/],
    [{ tools: { "broken.ts": "export default {" } }, /FAULT .*broken\.ts[^]*1 note,/],
    [
      { tools: { "broken.ts": "export default {" }, config: "{ clients: { codex: { readOnly: true } } }" },
      /FAULT .*broken\.ts[^]*1 note,/,
    ],
  ] as const;
  await Promise.all(
    cases.map(async ([options, finding]) => {
      const { status, stdout } = await run(t, site({ "a.md": "" }, options), ["doctor"]);
      assert.match(stdout, finding);
      assert.equal(status, 1);
    }),
  );
});

test("the running server is found, and a difference from it is named", async (t) => {
  const place = site();
  const { port } = await serve(t, place);
  const doctor = (env) => run(t, place, ["doctor", "--port", port], { env });
  const [same, other] = await Promise.all([doctor({}), doctor({ MYNOTE_HIDE_SECRET: "1" })]);
  assert.match(same.stdout, /ok +The running server answers/);
  assert.match(other.stdout, /warn .*differs in hideSecrets/);
});

test("another program on the port is reported, and sent nothing", async (t) => {
  let connections = 0;
  const server = createServer(() => connections++).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const { status, stdout } = await run(t, site(), ["doctor", "--port", String(server.address().port)]);
  assert.match(stdout, /held by another program.*\n +-> .*MYNOTE_PORT/);
  assert.deepEqual([status, connections], [0, 0]);
});

test("with no vault of its own, it checks the one that setup registered", async (t) => {
  const place = site({ "a.md": "" }, { env: { MYNOTE_VAULT_PATH: "" } });
  await run(t, place, ["setup", "cursor", "--vault", place.vault, "--write"]);
  assert.match((await run(t, place, ["doctor"])).stdout, /Cursor: registered[^]*1 note,[^]*0 faults/);
});

test("a client's token comes from .env, and without a value it stops serve", async (t) => {
  const place = site(
    { "Diary/a.md": "" },
    {
      config:
        '{ clients: { phone: { token: process.env.PHONE_TOKEN, readOnly: true, hiddenPaths: ["Diary"] } } }',
    },
  );
  const [served, unset] = await Promise.all([
    run(t, place, ["serve", "--port", "0"]),
    run(t, place, ["doctor"]),
  ]);
  assert.match(served.stderr, /clients\.phone\.token has no value/);
  assert.match(unset.stdout, /FAULT Setting clients\.phone\.token has no value/);
  writeFiles(place.home, { "config/mynote/.env": "PHONE_TOKEN=s3cret\n" });
  const { status, stdout } = await run(t, place, ["doctor"]);
  assert.match(stdout, /no client.s name \(over stdio\): writes everywhere; hides nothing/);
  assert.match(stdout, /phone \(by its token or --client phone\): read-only; hides "Diary"/);
  assert.equal(status, 0);
});

test("the drive and the sync services are named, with what follows from them", async (t) => {
  const place = site({});
  writeFiles(place.home, {
    "OneDrive - School/.stfolder/mark": "",
    "OneDrive - School/notes/.obsidian/core-plugins.json": '{ "sync": true }',
    "OneDrive - School/notes/.obsidian/community-plugins.json": '["obsidian-livesync"]',
  });
  const { stdout } = await run(t, place, [
    "doctor",
    "--vault",
    path.join(place.home, "OneDrive - School/notes"),
  ]);
  assert.match(stdout, /The vault is on a .*, so /);
  assert.match(stdout, /in OneDrive.*Always keep[^]*Syncthing[^]*Obsidian Sync[^]*LiveSync plugin/);
  assert.doesNotMatch(stdout, /iCloud|mirror|No sync service/);
});

test("a LiveSync mirror gets a warning while any client can move or delete", async (t) => {
  const doctor = async (config: string) =>
    (await run(t, site({ ".livesync/ignore": "" }, { config }), ["doctor"])).stdout;
  assert.match(await doctor("{}"), /warn +The vault is a LiveSync mirror.*move_note, delete_note/);
  assert.match(await doctor('{ toolsets: ["notes", "edit"] }'), /ok +The vault is a LiveSync mirror/);
  assert.match(await doctor('{ toolsets: ["semantic"] }'), /warn +The vault is a LiveSync mirror.*vault/);
});

test("hidden files that have gone are a fault, and one command lets a running server go on", async (t) => {
  const place = site({ "Private/a.md": "hush", "Private/b.md": "", "open.md": "" });
  const hiding = { ...place, env: { ...place.env, MYNOTE_HIDDEN_PATHS: "Private" } };
  const stateDir = /journal is kept in (.*)/.exec((await run(t, hiding, ["doctor"])).stdout)![1];
  const server = await openVault(t, {}, { vault: place.vault, stateDir, hiddenPaths: ["Private"] });
  fs.renameSync(path.join(place.vault, "Private/a.md"), path.join(place.vault, "a.md"));

  const { status, stdout } = await run(t, hiding, ["doctor"]);
  assert.equal(status, 1);
  assert.match(stdout, /FAULT .*"Private".*\n +Private\/a\.md \(perhaps now a\.md\)\n.*--forget-missing/);
  assert.match((await run(t, place, ["doctor"])).stdout, /warn +These files of hidden "Private" are gone/);
  assert.equal((await server.fail("list_notes")).code, "HIDDEN_FILES_MISSING");
  assert.equal((await run(t, hiding, ["doctor", "--forget-missing"])).status, 0);
  assert.equal((await server.call("list_notes")).total, 2);
});
