import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { createApp } from "../../../core/host/app/app.ts";
import { scratch } from "../../support/scratch.ts";
import { openVault } from "../../support/vault.ts";
import { selfSigned, serve } from "./_servers.ts";

// The real app must never be found.
process.env.PATH = scratch();

const KEY = "key-of-the-test";
const ODD = "日記/a & b; $(c) 100%.md";
const FILES = { [ODD]: "On disk\n", "Private/plan.md": "Hidden\n", "pic.png": "x" };
const posixOnly = { skip: process.platform === "win32" && "the stand-in is a script" };

/** Puts a stand-in for the `obsidian` command on the PATH. Like the real one, it exits with 0 on failure. */
function standInCli(answers: Record<string, string>) {
  const folder = scratch({ "answers.json": JSON.stringify(answers), calls: "" });
  const script = `#!${process.execPath}
    const fs = require("node:fs");
    const args = process.argv.slice(2);
    fs.appendFileSync(__dirname + "/calls", JSON.stringify(args) + "\\n");
    console.log(require("./answers.json")[args[1]] ?? "");`;
  fs.writeFileSync(path.join(folder, "obsidian"), script, { mode: 0o755 });
  process.env.PATH = folder;
  return () =>
    fs
      .readFileSync(path.join(folder, "calls"), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
}

/** A stand-in for the Local REST API, which serves `state.root` and, like the real one, creates what it opens. */
async function withRest(t, { tls = selfSigned(), served = tls?.cert, apiKey = KEY } = {}) {
  const state = { root: scratch(FILES), active: undefined, opened: [] };
  const server = await serve(
    t,
    (request, response) => {
      const url = new URL(request.url, "http://host");
      const [, route, ...rest] = url.pathname.split("/").map(decodeURIComponent);
      const name = route === "active" ? state.active : rest.join("/");
      if (route === "obsidian-local-rest-api.crt") return response.end(served);
      if (request.headers.authorization !== `Bearer ${KEY}`) return response.writeHead(401).end();
      if (route === "commands")
        return response.end('{"commands":[{"id":"app:reload","name":"Reload"},{"id":"a:b","name":"開く"}]}');
      if (route === "open") return (state.opened.push(name + url.search), response.end());
      const stat = name && fs.statSync(path.join(state.root, name), { throwIfNoEntry: false });
      if (!stat) return response.writeHead(404).end();
      response.end(
        JSON.stringify({
          path: name,
          content: "From the app",
          stat: { size: stat.size, mtime: Math.round(stat.mtimeMs) },
        }),
      );
    },
    tls,
  );
  const obsidian = { apiKey, apiUrl: `${tls ? "https" : "http"}://localhost:${server.port}` };
  return {
    ...server,
    state,
    v: await openVault(t, {}, { vault: state.root, hiddenPaths: ["Private"], obsidian }),
  };
}

test("links encode the vault and the path", () => {
  const app = createApp({ vaultName: "My Work", vaultPath: scratch() });
  assert.equal(
    app.uri("a/N #1 (x)+.md"),
    "obsidian://open?vault=My%20Work&file=a%2FN%20%231%20%28x%29%2B.md",
  );
});

test("with no app, the error says what to install and gives the link", async (t) => {
  process.env.PATH = scratch();
  const v = await openVault(t, FILES);
  for (const [tool, args] of [["open_in_obsidian", { note: ODD }], ["get_active_note"], ["list_commands"]]) {
    const { code, message, uri } = await v.fail(tool, args);
    assert.equal(code, "APP_UNAVAILABLE");
    assert.match(message, /Install Obsidian 1\.12\.7.*Local REST API/);
    assert.equal(new URL(uri).searchParams.get("file"), args ? ODD : null);
  }
});

test("the command opens, names the active note and lists commands", posixOnly, async (t) => {
  const v = await openVault(t, FILES);
  const log = "2026-01-01 10:00:00 Loading app package\n";
  const calls = standInCli({
    vault: log + v.root,
    file: `path       ${ODD}\nname       x`,
    commands: `${log}app:reload\neditor:save`,
  });
  assert.equal((await v.call("open_in_obsidian", { note: ODD, newTab: true })).opened, true);
  assert.deepEqual(calls().at(-1), [`vault=${path.basename(v.root)}`, "open", `path=${ODD}`, "newtab"]);
  assert.match(await v.text("get_active_note"), /obsidian:\/\/open.*On disk/);
  assert.deepEqual((await v.call("list_commands")).commands, [{ id: "app:reload" }, { id: "editor:save" }]);
});

test("the command's failures are noticed, and another vault is left alone", posixOnly, async (t) => {
  const v = await openVault(t, FILES);
  for (const [answers, code] of [
    [{ vault: scratch() }, "WRONG_VAULT"],
    [{ vault: "Vault not found." }, "WRONG_VAULT"],
    [{ vault: "Command line interface is not enabled." }, "APP_UNAVAILABLE"],
    [{ vault: v.root, open: "Error: File not found." }, "APP_FAILED"],
  ]) {
    const calls = standInCli(answers);
    assert.equal((await v.fail("open_in_obsidian", { note: ODD })).code, code);
    assert.equal(calls().length, answers.open ? 2 : 1);
  }
  standInCli({ vault: v.root, file: "Error: No active file." });
  assert.equal((await v.fail("get_active_note")).code, "NO_ACTIVE_NOTE");
});

test("the REST API does the same, over https with its own certificate or over http", async (t) => {
  for (const options of [{}, { tls: null }]) {
    const { v, state } = await withRest(t, options);
    await v.call("open_in_obsidian", { note: ODD, newTab: true });
    assert.deepEqual(state.opened, [`${ODD}?newLeaf=true`]);
    state.active = ODD;
    const text = await v.text("get_active_note");
    assert.ok(text.includes("On disk") && !text.includes("From the app"));
    state.active = "pic.png";
    assert.equal((await v.call("get_active_note")).kind, "attachment");
    assert.deepEqual((await v.call("list_commands", { filter: "開" })).commands, [
      { id: "a:b", name: "開く" },
    ]);
  }
});

test("the REST API is never asked to open a file that it would create", async (t) => {
  const { v, state } = await withRest(t);
  assert.equal((await v.fail("open_in_obsidian", { note: "Missing" })).code, "FILE_NOT_FOUND");
  for (const other of [{}, { [ODD]: "A namesake in another vault" }]) {
    Object.assign(state, { root: scratch(other), active: ODD });
    assert.equal((await v.fail("open_in_obsidian", { note: ODD })).code, "WRONG_VAULT");
    assert.equal((await v.fail("get_active_note")).code, "NO_ACTIVE_NOTE");
  }
  assert.deepEqual(state.opened, []);
});

test("a hidden active note looks the same as none", async (t) => {
  const { v, state } = await withRest(t);
  const none = await v.fail("get_active_note");
  state.active = "Private/plan.md";
  assert.deepEqual(await v.fail("get_active_note"), none);
});

test("the key goes only to the holder of the certificate, and never into a reply", async (t) => {
  const impostor = await withRest(t, { served: selfSigned().cert });
  assert.match((await impostor.v.fail("list_commands")).message, /certificate/);
  assert.deepEqual(
    impostor.requests.map(({ headers }) => headers.authorization),
    [undefined],
  );

  const { v, close } = await withRest(t, { apiKey: "wrong-key" });
  const refused = await v.reply("list_commands");
  assert.ok(refused.text.includes("refused the key") && !refused.text.includes("wrong-key"));
  close();
  assert.match((await v.fail("list_commands")).message, /Cannot reach Obsidian.*install/);
});
