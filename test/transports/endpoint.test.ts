import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { defineTool } from "../../core/api.ts";
import { Endpoint } from "../../transports/endpoint.ts";
import { HEARTBEAT_MS, MAX_SESSIONS, MAX_WEBSOCKETS, SESSION_IDLE_MS } from "../../transports/limits.ts";
import { exchange, INITIALIZE, openSession, openSocket, ownTokens } from "../support/process.ts";
import { eventually, isWindows } from "../support/scratch.ts";
import { openVault } from "../support/vault.ts";

async function listen(t, plugins = []) {
  const { runtime } = await openVault(t, { "a.md": "#tag\n" }, { plugins });
  const endpoint = new Endpoint(runtime, { transports: ["http", "websocket"], ownToken: "own" });
  const server = http.createServer((request, response) => endpoint.handleRequest(request, response));
  server.on("upgrade", (request, socket, head) => endpoint.handleUpgrade(request, socket, head));
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => (server.close().closeAllConnections(), endpoint.close()));
  if (isWindows) ownTokens.set(String(server.address().port), "own");
  return `http://127.0.0.1:${server.address().port}/`;
}

const ping = (url: string, headers: object) => exchange(url, { headers, body: { id: 1, method: "ping" } });

async function openStream(url: string, headers: object) {
  const [response] = await once(
    http.get(url, { headers: { ...headers, accept: "text/event-stream" } }),
    "response",
  );
  assert.equal(response.headers["content-type"], "text/event-stream");
  return response.on("error", () => {}).resume();
}

test("a session answers in JSON unless progress is wanted, takes batches, and ends on DELETE", async (t) => {
  const url = await listen(t);
  const headers = await openSession(url);
  const call = (_meta?: object) =>
    exchange(url, {
      headers,
      body: { id: 1, method: "tools/call", params: { name: "list_tags", arguments: null, _meta } },
    });
  assert.match((await call()).json.result.content[0].text, /"tag"/);
  assert.equal((await call({ progressToken: 1 })).headers["content-type"], "text/event-stream");
  const batch = JSON.stringify([1, 2].map((id) => ({ jsonrpc: "2.0", id, method: "ping" })));
  assert.deepEqual(
    (await exchange(url, { headers, body: batch })).json.map(({ id }) => id),
    [1, 2],
  );
  assert.equal((await exchange(url, { headers, body: { method: "notifications/initialized" } })).status, 202);

  const replaced = once(await openStream(url, headers), "end");
  const ended = once(await openStream(url, headers), "end");
  await replaced;
  assert.equal((await exchange(url, { method: "DELETE", headers })).status, 200);
  await ended;
  assert.equal((await ping(url, headers)).status, 404);
});

test("bad requests get the status that names their fault", async (t) => {
  const url = await listen(t);
  const headers = await openSession(url);
  const body = { id: 1, method: "ping" };
  const cases: [object, number][] = [
    [{ body }, 400],
    [{}, 400],
    [{ method: "PUT", headers, body }, 405],
    [{ headers, body: "{" }, 400],
    [{ headers, body: "null" }, 400],
    [{ headers, body: "[null]" }, 400],
    [{ headers, body: Buffer.from([0x22, 0xff, 0x22]) }, 400],
    [{ headers, body: { id: 1, method: 5 } }, 400],
    [{ headers: { ...headers, "content-type": "text/plain" }, body }, 415],
    [{ headers: { ...headers, "mcp-protocol-version": "1999-01-01" }, body }, 400],
    [{ headers: { accept: "text/html" }, body: { id: 1, method: "initialize", params: INITIALIZE } }, 406],
  ];
  for (const [request, status] of cases) {
    const reply = await exchange(url, request);
    assert.equal(reply.status, status, JSON.stringify(request));
    assert.ok(reply.json.error.message);
  }
});

test("cancelling a call, or ending its session, ends its HTTP request", async (t) => {
  const signals = [];
  const run = (_, { signal }) => (signals.push(signal), once(signal, "abort"));
  const url = await listen(t, [
    defineTool({ name: "wait", description: "Waits.", effect: "read", input: {}, run }),
  ]);
  const headers = await openSession(url);
  const cancel = { headers, body: { method: "notifications/cancelled", params: { requestId: 1 } } };
  for (const [index, request] of [cancel, { headers, method: "DELETE" }].entries()) {
    const waiting = exchange(url, {
      headers,
      body: { id: 1, method: "tools/call", params: { name: "wait" } },
    });
    await eventually(() => assert.ok(signals[index]));
    assert.equal((await ping(url, headers)).status, 409);
    await exchange(url, request);
    assert.match((await waiting).json.error.message, /cancelled|ended/);
    await eventually(() => assert.ok(signals[index].aborted));
  }
});

test("an idle session expires, but not one that is used or has a stream open", async (t) => {
  const url = await listen(t);
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const [idle, used, streaming] = [await openSession(url), await openSession(url), await openSession(url)];
  await openStream(url, streaming);
  t.mock.timers.tick(SESSION_IDLE_MS - 1);
  await ping(url, used);
  await setImmediate();
  t.mock.timers.tick(2);
  const statuses = [];
  for (const headers of [idle, used, streaming]) statuses.push((await ping(url, headers)).status);
  assert.deepEqual(statuses, [404, 200, 200]);
  t.mock.timers.reset();
});

test("at the limit, the session idle longest makes way", async (t) => {
  const url = await listen(t);
  const [first, second] = [await openSession(url), await openSession(url)];
  await ping(url, first);
  for (let count = 2; count <= MAX_SESSIONS; count++) await openSession(url);
  assert.deepEqual([(await ping(url, first)).status, (await ping(url, second)).status], [200, 404]);
});

test("a WebSocket that answers no ping is dropped", async (t) => {
  const url = await listen(t);
  t.mock.timers.enable({ apis: ["setInterval"] });
  const [alive, silent] = [await openSocket(t, url), await openSocket(t, url, { autoPong: false })];
  const roundTrip = () => (alive.send('{"jsonrpc":"2.0","id":1,"method":"ping"}'), once(alive, "message"));
  t.mock.timers.tick(HEARTBEAT_MS);
  await Promise.all([once(alive, "ping"), once(silent, "ping")]);
  await roundTrip();
  t.mock.timers.tick(HEARTBEAT_MS);
  await once(silent, "close");
  await roundTrip();
});

test("WebSockets past the limit are refused until one closes", async (t) => {
  const url = await listen(t);
  const sockets = await Promise.all(Array.from({ length: MAX_WEBSOCKETS }, () => openSocket(t, url)));
  assert.equal(await openSocket(t, url), 503);
  sockets[0].close();
  await eventually(async () => assert.equal((await openSocket(t, url)).protocol, "mcp"));
});

test("a WebSocket client that reads nothing is not served further until it does", async (t) => {
  let calls = 0;
  const run = () => (calls++, "x".repeat(20_000));
  const url = await listen(t, [
    defineTool({ name: "big", description: "Big.", effect: "read", input: {}, run }),
  ]);
  const socket = await openSocket(t, url);
  let [sent, replies] = [0, 0];
  socket.on("message", () => replies++).pause();
  while (sent - calls < 300) {
    assert.ok(sent < 5000, "the server went on reading");
    for (let count = 0; count < 20; count++) {
      socket.send(
        JSON.stringify({ jsonrpc: "2.0", id: sent++, method: "tools/call", params: { name: "big" } }),
      );
    }
    await new Promise((resolve) => setTimeout(resolve, calls ? 1 : 100));
  }
  socket.resume();
  await eventually(() => assert.equal(replies, sent));
});
