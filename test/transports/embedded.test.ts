import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { createAdaptorServer } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { McpServer as McpServer1 } from "@modelcontextprotocol/sdk/server/mcp.js";
import { McpServer as McpServer2 } from "@modelcontextprotocol/server";
import express from "express";
import { Hono } from "hono";
import { createMynote, defineTool, MynoteError, z } from "../../dist/mod.js";
import { CLIENT_INFO, connect, exchange, ownTokens, valueOf } from "../support/process.ts";
import { isWindows, needsFetch, needsLinks, scratch } from "../support/scratch.ts";

const execute = (args: string[], options = {}) => promisify(execFile)(process.execPath, args, options);

const wordCount = defineTool({
  name: "word_count",
  description: "Count the words in a note.",
  effect: "read",
  input: { note: z.string() },
  async run({ note }, { vault, progress }) {
    progress(1, 1);
    return { words: (await vault.read(note)).body.split(/\s+/).filter(Boolean).length };
  },
});

async function open(t, config = {}) {
  const vault = scratch({ "a.md": "one two\n", "Private/b.md": "three\n" });
  const mynote = await createMynote({
    vault,
    stateDir: scratch(),
    cacheDir: scratch(),
    plugins: [wordCount],
    ...config,
  });
  t.after(mynote.close);
  return mynote;
}

test("call gives values and throws coded errors, and two instances share nothing", async (t) => {
  const [one, other] = [await open(t), await open(t, { plugins: [] })];
  await one.call("append_to_note", { note: "a", content: "more" });
  assert.deepEqual(await one.call("word_count", { note: "a" }), { words: 3 });
  assert.equal((await other.call("read_note", { note: "a" })).body, "one two\n");
  await assert.rejects(other.call("word_count", { note: "a" }), { code: "UNKNOWN_TOOL" });
  await assert.rejects(one.call("read_note", { note: "z" }), MynoteError);
  await one.close();
  await assert.rejects(one.call("list_tags"), { code: "CANCELLED" });
  assert.equal((await other.call("list_tags")).total, 0);
});

test("a client's handle has its own policy and its own latest change", async (t) => {
  const mynote = await open(t, { clients: { guest: { hiddenPaths: ["Private"] } } });
  await assert.rejects(mynote.client("guest").call("read_note", { note: "b" }), { code: "FILE_NOT_FOUND" });
  assert.ok(
    mynote
      .client({ readOnly: true })
      .listTools()
      .every((tool) => tool.annotations.readOnlyHint),
  );
  assert.throws(() => mynote.client("nobody"), /Unknown client/);
  const writer = mynote.client();
  await writer.call("append_to_note", { note: "a", content: "more" });
  await assert.rejects(mynote.client().call("undo"));
  await writer.call("undo");
  assert.equal((await mynote.vault().read("a")).text, "one two\n");
});

const HOSTS = {
  "node:http": (mynote) => http.createServer(mynote.handleRequest),
  Express: (mynote) => http.createServer(express().use("/notes", mynote.handleRequest)),
  "Express with a JSON parser": (mynote) =>
    http.createServer(express().use(express.json()).all("/notes", mynote.handleRequest)),
  "Express with a raw parser": (mynote) =>
    http.createServer(
      express()
        .use(express.raw({ type: "*/*" }))
        .all("/notes", mynote.handleRequest),
    ),
  Hono: (mynote) =>
    createAdaptorServer(
      new Hono().all("/notes", async ({ env }) => {
        await mynote.handleRequest(env.incoming, env.outgoing);
        return RESPONSE_ALREADY_SENT;
      }),
    ),
};

for (const [name, host] of Object.entries(HOSTS)) {
  test(`the handlers mount in ${name}`, async (t) => {
    const mynote = await open(t, isWindows ? { token: "own" } : {});
    const server = host(mynote).on("upgrade", mynote.handleUpgrade);
    await once(server.listen(0, "127.0.0.1"), "listening");
    t.after(() => server.close().closeAllConnections());
    if (isWindows) ownTokens.set(String(server.address().port), "own");
    const address = `127.0.0.1:${server.address().port}/notes`;
    for (const [sdk, scheme] of [
      ["1.x", "http"],
      ["2.x modern", "http"],
      ["1.x", "ws"],
    ] as const) {
      const { call } = await connect(t, sdk, { url: `${scheme}://${address}` });
      assert.deepEqual(await call("word_count", { note: "a" }), { words: 2 });
    }
    assert.equal(
      (await exchange(`http://${address}`, { headers: { origin: "https://evil.example" } })).status,
      403,
    );
    await mynote.close();
    assert.equal((await exchange(`http://${address}`)).status, 503);
  });
}

for (const [sdk, McpServer] of Object.entries({ "1.x": McpServer1, "2.x": McpServer2 })) {
  test(`the tools join a host's own ${sdk} server`, async (t) => {
    const mynote = await open(t);
    const server = new McpServer(CLIENT_INFO);
    server.registerTool("own", { description: "The host's." }, () => ({ content: [] }));
    mynote.client({ readOnly: true }).addTo(server, { prefix: "vault_" });
    const [near, far] = InMemoryTransport.createLinkedPair();
    const client = new Client(CLIENT_INFO);
    await Promise.all([server.connect(far), client.connect(near)]);
    t.after(() => client.close());

    const tools = new Map((await client.listTools()).tools.map((tool) => [tool.name, tool]));
    assert.ok(tools.has("own") && !tools.has("vault_create_note"));
    const own = mynote.listTools().find((tool) => tool.name === "read_note");
    assert.deepEqual(tools.get("vault_read_note").inputSchema.properties, own.inputSchema.properties);
    assert.deepEqual(tools.get("vault_read_note").inputSchema.required, own.inputSchema.required);
    const progress = [];
    const request = { name: "vault_word_count", arguments: { filename: "a" } };
    const result = await client.callTool(request, undefined, {
      onprogress: (step) => progress.push(step.progress),
    });
    assert.deepEqual([valueOf(result), progress], [{ words: 2 }, [1]]);
  });
}

test(
  "importing changes nothing and ignores the environment, and after close the process ends",
  needsFetch,
  async () => {
    const script = `
    import assert from "node:assert/strict";
    import http from "node:http";
    const state = () => [process.eventNames(), process.getActiveResourcesInfo().filter((kind) => !/Req/.test(kind)), console.log, Response];
    const before = state();
    const { createMynote } = await import(${JSON.stringify(pathToFileURL("dist/mod.js"))});
    assert.deepEqual(state(), before);
    const mynote = await createMynote(${JSON.stringify({ vault: scratch(), stateDir: scratch() })});
    await mynote.call("write_note", { path: "a.md", content: "text" });
    assert.equal((await mynote.call("search_notes", { query: "text" })).total, 1);
    const server = http.createServer(mynote.handleRequest).listen(0, "127.0.0.1");
    await new Promise((resolve) => server.on("listening", resolve));
    const reply = await fetch("http://127.0.0.1:" + server.address().port, {
      method: "POST",
      headers: { accept: "application/json, text/event-stream", "content-type": "application/json" },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize",
        params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "a", version: "1" } } }),
    });
    assert.equal(reply.status, ${isWindows ? 401 : 200});
    assert.equal(Response, before[3]);
    await mynote.close();
    server.close().closeAllConnections();`;
    const env = { HOME: scratch(), MYNOTE_READONLY: "1", MYNOTE_TOKEN: "t", MYNOTE_VAULT_PATH: "/nowhere" };
    const { stdout, stderr } = await execute(["--input-type=module", "--eval", script], {
      env,
      timeout: 30_000,
    });
    assert.equal(stdout + stderr, "");
  },
);

test("call is typed from the built-ins and from plugins given as values", needsLinks, async () => {
  const consumer = scratch({
    "package.json": '{ "type": "module" }',
    "tsconfig.json": JSON.stringify({
      compilerOptions: {
        strict: true,
        module: "nodenext",
        noEmit: true,
        skipLibCheck: true,
        types: ["node"],
      },
    }),
    "app.ts": `
      import { createServer } from "node:http";
      import { McpServer as McpServer1 } from "@modelcontextprotocol/sdk/server/mcp.js";
      import { McpServer as McpServer2 } from "@modelcontextprotocol/server";
      import { createMynote, defineTool, z } from "mynote-mcp";
      const shout = defineTool({ name: "shout", description: "", effect: "read",
        input: { text: z.string(), times: z.number().default(1) }, run: ({ text }) => ({ loud: text }) });
      const mynote = await createMynote({ vault: "v", plugins: [shout, "./more"] });
      const { results } = await mynote.call("search_notes", { query: "予算" });
      results[0]!.path satisfies string;
      (await mynote.client("guest").call("shout", { text: "a" })).loud satisfies string;
      (await mynote.call("list_tags")).total satisfies number;
      (await mynote.call("read_note", { note: "a" })).path satisfies string;
      (await mynote.call("read_note", { note: "a", raw: true })).content satisfies string | undefined;
      // @ts-expect-error: several notes are not one
      (await mynote.call("read_note", { notes: ["a"] })).path satisfies string;
      await mynote.call("from_a_file", { anything: 1 });
      createServer(mynote.handleRequest).on("upgrade", mynote.handleUpgrade);
      mynote.addTo(new McpServer1({ name: "a", version: "1" }));
      mynote.addTo(new McpServer2({ name: "a", version: "1" }));
      // @ts-expect-error: a required argument is missing
      await mynote.call("shout");
      // @ts-expect-error: an argument has the wrong type
      await mynote.call("search_notes", { query: 1 });
      // @ts-expect-error: the reply has no such field
      results[0]!.nonsense;`,
  });
  fs.mkdirSync(path.join(consumer, "node_modules"));
  const links = {
    "mynote-mcp": ".",
    "@types": "node_modules/@types",
    "@modelcontextprotocol": "node_modules/@modelcontextprotocol",
  };
  for (const [name, target] of Object.entries(links)) {
    fs.symlinkSync(path.resolve(target), path.join(consumer, "node_modules", name), "junction");
  }
  await execute(["node_modules/typescript/bin/tsc", "--project", consumer]).catch((error) =>
    assert.fail(error.stdout),
  );
});

test("a policy given at run time is checked like one in the config", async (t) => {
  const mynote = await open(t);
  assert.throws(() => mynote.client({ readonly: true }), /Unknown setting readonly/);
  assert.throws(() => mynote.client({ hiddenPaths: ["~/Notes/Private"] }), /top of the vault/);
});

test("a token key with no value stops an embedded server, as its client would get the wider policy", async () => {
  for (const config of [{ token: undefined }, { clients: { phone: { token: undefined, readOnly: true } } }])
    await assert.rejects(createMynote({ vault: scratch(), ...config }), /token has no value/);
});
