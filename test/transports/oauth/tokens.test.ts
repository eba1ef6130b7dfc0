import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { test } from "node:test";
import { defineTool } from "../../../core/runtime/tool.ts";
import { CODE_MS } from "../../../transports/oauth/codes.ts";
import { ACCESS_TOKEN_MS, PARALLEL_REFRESH_MS, REFRESH_TOKEN_MS } from "../../../transports/oauth/grants.ts";
import { app, bearer, statusWith } from "../../support/oauth.ts";
import { connect, exchange, INITIALIZE, openSession, openSocket } from "../../support/process.ts";
import { eventually } from "../../support/scratch.ts";
import { oauthServer, PUBLIC } from "./_server.ts";

async function granted(t, settings = {}, fields = {}) {
  const server = await oauthServer(t, settings);
  const client = await app(server.url);
  return { ...server, client, tokens: await client.grant(fields) };
}

test("a code needs its client, verifier, redirect URI and audience, and works once", async (t) => {
  const { url } = await oauthServer(t);
  const [client, other] = [await app(url), await app(url)];
  const code = await client.code();
  for (const [fields, error] of [
    [{ client_id: other.client_id }, "invalid_grant"],
    [{ code_verifier: "x".repeat(43) }, "invalid_grant"],
    [{ code_verifier: undefined }, "invalid_request"],
    [{ redirect_uri: "https://app.example/other" }, "invalid_grant"],
    [{ resource: "https://other.example/mcp" }, "invalid_target"],
  ]) {
    assert.equal((await client.redeem(code, fields)).json.error, error);
  }
  const { access_token } = (await client.redeem(code, { resource: `${PUBLIC}/mcp` })).json;
  assert.equal(await statusWith(url, access_token), 200);
  assert.equal((await client.redeem(code)).json.error, "invalid_grant");
  assert.equal(await statusWith(url, access_token), 401);
});

test("codes, access tokens and idle grants expire; a session outlives a refresh", async (t) => {
  const { url, client, tokens, wait } = await granted(t);
  const session = await openSession(url, bearer(tokens.access_token));
  const socket = await openSocket(t, url, { headers: bearer(tokens.access_token) });
  const code = await client.code();
  wait(CODE_MS);
  assert.equal((await client.redeem(code)).json.error, "invalid_grant");
  assert.equal(await statusWith(url, tokens.access_token), 200);

  wait(ACCESS_TOKEN_MS);
  const ping = { jsonrpc: "2.0", id: 1, method: "ping" };
  const expired = await exchange(url, { headers: session, body: ping });
  assert.match(expired.headers["www-authenticate"], /error="invalid_token", resource_metadata=/);
  socket.send(JSON.stringify(ping));
  assert.equal((await once(socket, "close"))[0], 1008);

  const next = (await client.refresh(tokens.refresh_token)).json;
  const headers = { ...session, ...bearer(next.access_token) };
  assert.equal((await exchange(url, { headers, body: ping })).status, 200);
  wait(REFRESH_TOKEN_MS);
  assert.equal((await client.refresh(next.refresh_token)).json.error, "invalid_grant");
});

test("a client that lost a reply may try again, however late", async (t) => {
  const { url, client, tokens, wait } = await granted(t);
  await client.refresh(tokens.refresh_token);
  assert.equal(await statusWith(url, tokens.access_token), 200);
  wait(7 * 24 * 3600_000);
  const retried = (await client.refresh(tokens.refresh_token)).json;
  assert.equal(await statusWith(url, retried.access_token), 200);
  assert.equal((await client.refresh(retried.refresh_token)).status, 200);
});

test("refreshes made together all work, whichever reply is kept", async (t) => {
  const { url, client, tokens, wait } = await granted(t);
  wait(0);
  const replies = await Promise.all([1, 2, 3].map(() => client.refresh(tokens.refresh_token)));
  for (const { json } of replies) assert.equal(await statusWith(url, json.access_token), 200);
  assert.equal((await client.refresh(tokens.refresh_token)).status, 200);
  assert.equal((await client.refresh(replies[1].json.refresh_token)).status, 200);
});

test("a spent refresh token ends the grant once its reply has been used", async (t) => {
  const { url, client, tokens, wait, logged } = await granted(t);
  const next = (await client.refresh(tokens.refresh_token)).json;
  assert.notEqual(next.refresh_token, tokens.refresh_token);
  assert.equal(await statusWith(url, next.access_token), 200);
  wait(PARALLEL_REFRESH_MS);
  assert.equal((await client.refresh(tokens.refresh_token)).json.error, "invalid_grant");
  assert.equal(await statusWith(url, next.access_token), 401);
  assert.equal((await client.refresh(next.refresh_token)).json.error, "invalid_grant");
  assert.match(logged.join("\n"), /may have been stolen/);
});

test("so does one from any number of refreshes ago", async (t) => {
  const { url, client, tokens } = await granted(t);
  let latest = tokens;
  for (let n = 0; n < 60; n++) latest = (await client.refresh(latest.refresh_token)).json;
  assert.equal(await statusWith(url, latest.access_token), 200);
  assert.equal((await client.refresh(tokens.refresh_token)).json.error, "invalid_grant");
  assert.equal(await statusWith(url, latest.access_token), 401);
});

test("tokens serve one purpose and one client, which can revoke with either", async (t) => {
  const { url, client, tokens, store } = await granted(t);
  const other = await app(url);
  assert.equal(await statusWith(url, tokens.refresh_token), 401);
  assert.equal(await statusWith(url, store.read().grants[0].current[0].accessHash), 401);
  assert.equal((await client.refresh(tokens.access_token)).json.error, "invalid_grant");
  assert.equal((await other.refresh(tokens.refresh_token)).json.error, "invalid_grant");
  assert.equal((await other.post("/revoke", { token: tokens.access_token })).status, 200);
  assert.equal(await statusWith(url, tokens.access_token), 200);

  const second = await client.grant();
  const session = await openSession(url, bearer(tokens.access_token));
  const headers = { ...session, ...bearer(second.access_token) };
  assert.equal((await exchange(url, { headers, body: { id: 1, method: "ping" } })).status, 404);
  await client.post("/revoke", { token: tokens.access_token });
  assert.equal((await client.refresh(tokens.refresh_token)).json.error, "invalid_grant");
  assert.equal(await statusWith(url, second.access_token), 200);
  await client.post("/revoke", { token: second.refresh_token });
  assert.equal(await statusWith(url, second.access_token), 401);
});

test("a request whose body arrives after the revocation is refused", async (t) => {
  const { url, client, tokens } = await granted(t);
  const request = http.request(url, {
    method: "POST",
    headers: {
      ...bearer(tokens.access_token),
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      expect: "100-continue",
    },
  });
  await once(request, "continue");
  await client.post("/revoke", { token: tokens.access_token });
  request.end(JSON.stringify({ jsonrpc: "2.0", id: 0, method: "initialize", params: INITIALIZE }));
  assert.equal((await once(request, "response"))[0].statusCode, 401);
});

test("revocation cancels the calls in flight, in both eras", async (t) => {
  const signals: AbortSignal[] = [];
  const slow = defineTool({
    name: "slow",
    description: "Waits to be cancelled.",
    effect: "read",
    input: {},
    run: (_args, { signal }) => (signals.push(signal), once(signal, "abort")),
  });
  const { url, client, tokens } = await granted(t, { plugins: [slow] });
  const peers = await Promise.all(
    ["1.x", "2.x modern"].map((sdk) => connect(t, sdk, { url, token: tokens.access_token })),
  );
  const calls = peers.map((peer) => assert.rejects(peer.call("slow")));
  await eventually(() => assert.equal(signals.length, 2));
  await client.post("/revoke", { token: tokens.access_token });
  await eventually(() => assert.ok(signals.every((signal) => signal.aborted)));
  await Promise.all(calls);
});

test("a grant is refused once its policy or its address has gone from the config", async (t) => {
  const { input, tokens, client } = await granted(t, { clients: { phone: {} } }, { policy: "phone" });
  for (const change of [{ clients: {} }, { oauth: { url: "https://moved.example" } }]) {
    const { url } = await oauthServer(t, { ...input, ...change });
    assert.equal(await statusWith(url, tokens.access_token), 401);
    const refused = await (await app(url)).refresh(tokens.refresh_token, { client_id: client.client_id });
    assert.equal(refused.json.error, "invalid_grant");
  }
  assert.equal(await statusWith((await oauthServer(t, input)).url, tokens.access_token), 200);
});

test("a read-only grant stays within the policy of --client", async (t) => {
  const { url } = await oauthServer(t, { clients: { narrow: { hiddenPaths: ["a.md"] } } }, "narrow");
  const peer = await connect(t, "1.x", { url, token: (await (await app(url)).grant()).access_token });
  assert.match((await peer.callTool("read_note", { note: "a" })).content[0].text, /FILE_NOT_FOUND/);
  assert.ok(!(await peer.toolNames()).includes("write_note"));
});
