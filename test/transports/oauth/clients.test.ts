import assert from "node:assert/strict";
import { test } from "node:test";
import { configSchema } from "../../../core/config/schema.ts";
import { createMynote } from "../../../transports/embedded.ts";
import { Clients, MAX_UNAPPROVED_CLIENTS } from "../../../transports/oauth/clients.ts";
import { isSafeRedirect } from "../../../transports/oauth/redirects.ts";
import { REGISTRATIONS } from "../../../transports/oauth/router.ts";
import { addressOf } from "../../../transports/oauth/throttle.ts";
import { app, CALLBACK, register } from "../../support/oauth.ts";
import { exchange } from "../../support/process.ts";
import { scratch } from "../../support/scratch.ts";
import { oauthServer, PUBLIC } from "./_server.ts";

test("a 401 leads to metadata that names the public address, whatever Host the proxy sends", async (t) => {
  const { url, origin } = await oauthServer(t);
  const challenge = await exchange(url, { body: { id: 1, method: "ping" } });
  assert.equal(challenge.status, 401);
  const path = "/.well-known/oauth-protected-resource";
  assert.ok(challenge.headers["www-authenticate"].includes(`resource_metadata="${PUBLIC}${path}/mcp"`));
  for (const address of [path, `${path}/mcp`]) {
    const { json } = await exchange(origin + address, { headers: { host: "notes.example" } });
    assert.deepEqual([json.resource, json.authorization_servers], [`${PUBLIC}/mcp`, [`${PUBLIC}/`]]);
  }
  const { json } = await exchange(`${origin}/.well-known/oauth-authorization-server`);
  assert.equal(json.issuer, `${PUBLIC}/`);
  assert.equal(json.registration_endpoint, `${PUBLIC}/register`);
  assert.deepEqual(json.code_challenge_methods_supported, ["S256"]);
  assert.equal(json.authorization_response_iss_parameter_supported, true);
  assert.equal((await exchange(origin + path, { headers: { host: "other.example" } })).status, 403);
});

test("oauth.url must be https or loopback, and name /mcp or no path", () => {
  const isTaken = (url) => configSchema.safeParse({ oauth: { url } }).success;
  const good = [PUBLIC, `${PUBLIC}:8443/mcp`, "http://127.0.0.1:7391/mcp", "http://localhost/"];
  const bad = [
    "http://notes.example",
    "notes.example",
    `${PUBLIC}/a/mcp`,
    `${PUBLIC}/?a`,
    "https://a@b.example",
    "",
  ];
  assert.deepEqual([...good, ...bad].filter(isTaken), good);
});

test("an embedding app is told that it gets no OAuth", async () => {
  const config = { vault: scratch(), stateDir: scratch(), oauth: { url: PUBLIC } };
  await assert.rejects(createMynote(config), /serves OAuth/);
});

test("redirect URIs: https, loopback and apps' own schemes only", () => {
  const good = [
    "https://claude.ai/api/mcp/auth_callback",
    "https://chatgpt.com/connector_platform_oauth_redirect",
    "http://localhost:3118/callback",
    "http://[::1]/callback",
    "com.example.app:/callback",
    "cursor://anysphere.cursor-mcp/oauth/callback",
  ];
  const bad = [
    "javascript:alert(1)",
    " JaVa\tScript://localhost/%0aalert(1)",
    "data:text/html,x",
    "file:///a",
    "blob:https://app.example/1",
    "intent://x",
    "http://app.example/",
    "http://localhost.app.example/",
    "https://claude.ai@app.example/",
    `${CALLBACK}#`,
    "/callback",
  ];
  assert.deepEqual([...good, ...bad].filter(isSafeRedirect), good);
});

test("a bad registration is refused and stores nothing", async (t) => {
  const { url, origin, store } = await oauthServer(t);
  for (const metadata of [
    { redirect_uris: [CALLBACK, "javascript:alert(1)"] },
    { redirect_uris: [CALLBACK, "http://app.example/"] },
    { redirect_uris: [] },
    { redirect_uris: [`${CALLBACK}/${"a".repeat(3000)}`] },
    { token_endpoint_auth_method: "private_key_jwt" },
  ]) {
    assert.equal((await register(url, metadata)).status, 400, JSON.stringify(metadata));
  }
  assert.equal((await register(url, { client_name: "a".repeat(200_000) })).status, 413);
  const broken = await exchange(`${origin}/register`, { body: "{" });
  assert.deepEqual([broken.status, broken.json.error], [400, "invalid_request"]);
  assert.deepEqual(store.read().clients, []);
});

test("a flood of registrations is slowed and bounded, and leaves an allowed client alone", async (t) => {
  const { url, store } = await oauthServer(t);
  const client = await app(url);
  const tokens = await client.grant();
  const first = await app(url);
  const flood = Array.from({ length: REGISTRATIONS.perAddress }, () => register(url));
  assert.equal((await Promise.all(flood)).filter(({ status }) => status === 429).length, 2);

  const clients = new Clients(store);
  for (let n = 0; n < MAX_UNAPPROVED_CLIENTS; n++)
    await clients.registerClient({ redirect_uris: [CALLBACK] });
  assert.equal(store.read().clients.length, MAX_UNAPPROVED_CLIENTS + 1);
  assert.equal(clients.getClient(first.client_id), undefined);
  assert.equal((await client.refresh(tokens.refresh_token)).status, 200);
});

test("a client's secret is needed, works in the body or as Basic, and never expires", async (t) => {
  const { url, store, wait } = await oauthServer(t);
  const client = await app(url, { token_endpoint_auth_method: undefined });
  assert.equal(client.client_secret_expires_at, 0);
  const { refresh_token } = await client.grant();
  for (const client_secret of [undefined, "wrong", store.read().clients[0].secretHash]) {
    assert.equal((await client.refresh(refresh_token, { client_secret })).json.error, "invalid_client");
  }
  wait(60 * 24 * 3600_000);
  const basic = { authorization: `Basic ${btoa(`${client.client_id}:${client.client_secret}`)}` };
  const reply = await client.refresh(
    refresh_token,
    { client_id: undefined, client_secret: undefined },
    basic,
  );
  assert.equal(reply.status, 200);
});

test("only the entry that a nearby proxy added counts as the caller's address", () => {
  const of = (remoteAddress, forwarded?) =>
    addressOf({ socket: { remoteAddress }, headers: { "x-forwarded-for": forwarded } });
  assert.equal(of("::ffff:127.0.0.1", "192.0.2.1, 203.0.113.9"), "203.0.113.9");
  assert.equal(of("172.17.0.2", "203.0.113.9"), "203.0.113.9");
  assert.equal(of("127.0.0.1", "nonsense"), "127.0.0.1");
  assert.equal(of("127.0.0.1"), "127.0.0.1");
  assert.equal(of("11.0.0.1", "203.0.113.9"), "11.0.0.1");
  assert.equal(of("::1", "2001:db8::1"), of("::1", "2001:db8::2"));
  assert.notEqual(of("::1", "2001:db8::1"), of("::1", "2001:db8:1::1"));
});
