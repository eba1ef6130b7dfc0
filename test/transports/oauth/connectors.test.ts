import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { syncBuiltinESMExports } from "node:module";
import { test } from "node:test";
import { INTERNET } from "../../../core/host/web/download.ts";
import { DOCUMENT_MS } from "../../../transports/oauth/clients.ts";
import { REGISTRATIONS } from "../../../transports/oauth/router.ts";
import { app, appWith, bearer, CALLBACK, statusWith } from "../../support/oauth.ts";
import { exchange, INITIALIZE, openSocket } from "../../support/process.ts";
import { oauthServer } from "./_server.ts";

const CONNECTORS = ["https://claude.ai", "https://chatgpt.com"];
const HANDSHAKE = { id: 0, method: "initialize", params: INITIALIZE };
const preflight = (url, origin) =>
  exchange(url, {
    method: "OPTIONS",
    headers: {
      origin,
      "access-control-request-method": "POST",
      "access-control-request-headers": "authorization",
    },
  });

test("the two connectors' origins may discover, send a preflight and call, but still need a token", async (t) => {
  const { url, origin: own } = await oauthServer(t);
  const { access_token } = await (await app(url)).grant();
  for (const origin of CONNECTORS) {
    for (const path of ["/mcp", "/token", "/register", "/.well-known/oauth-protected-resource/mcp"]) {
      const { status, headers } = await preflight(own + path, origin);
      assert.deepEqual(
        [status, headers["access-control-allow-origin"], headers["access-control-allow-headers"]],
        [204, origin, "authorization"],
      );
    }
    assert.equal(
      (await exchange(`${own}/.well-known/oauth-authorization-server`, { headers: { origin } })).status,
      200,
    );
    for (const [more, expected] of [
      [{}, 401],
      [bearer(access_token), 200],
    ] as const) {
      const { status, headers } = await exchange(url, { headers: { origin, ...more }, body: HANDSHAKE });
      assert.deepEqual([status, headers["access-control-allow-origin"]], [expected, origin]);
      assert.match(headers["access-control-expose-headers"], /mcp-session-id.*www-authenticate/);
    }
  }
});

test("no other origin is let in, nor those two to the consent form or a WebSocket, or with OAuth off", async (t) => {
  const { url } = await oauthServer(t);
  const client = await app(url);
  const headers = bearer((await client.grant()).access_token);
  const others = [
    "http://claude.ai",
    "https://claude.ai:8443",
    "https://a.claude.ai",
    "https://claude.ai.example",
    "null",
  ];
  for (const origin of others) {
    const replies = [
      await preflight(url, origin),
      await exchange(url, { headers: { origin, ...headers }, body: HANDSHAKE }),
    ];
    for (const reply of replies)
      assert.deepEqual([reply.status, reply.headers["access-control-allow-origin"]], [403, undefined]);
  }
  const plain = await oauthServer(t, { oauth: undefined, token: "a long and private token" });
  for (const origin of CONNECTORS) {
    assert.equal((await (await client.page()).submit({}, { origin })).status, 403);
    assert.equal(await openSocket(t, url, { origin, headers }), 403);
    assert.equal((await preflight(plain.url, origin)).status, 403);
  }
});

const ID = "https://app.example/oauth/client.json";
const DOCUMENT = { client_id: ID, client_name: "Described app", redirect_uris: [CALLBACK] };

/** Stands in for every site, without TLS. Every name resolves to it, and the guard is told that it is public. */
async function publisher(t, { isPublic = true } = {}) {
  const mock = { asked: 0, answer: (response) => response.end(JSON.stringify(DOCUMENT)) };
  const server = http.createServer((_, response) => {
    mock.asked++;
    mock.answer(response.setHeader("content-type", "application/json"));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as any;
  t.mock.method(INTERNET, "resolve", async () => ["127.0.0.1"]);
  if (isPublic) t.mock.method(INTERNET, "isAllowed", () => true);
  const tls = t.mock.method(https, "request", (options, done) =>
    http.request({ ...options, protocol: "http:", host: "127.0.0.1", port }, done),
  );
  syncBuiltinESMExports();
  t.after(() => (tls.mock.restore(), syncBuiltinESMExports(), server.close()));
  return mock;
}

test("a client described by a document connects with no registration, and refreshes while its site is down", async (t) => {
  const [{ url, origin, store, wait }, mock] = [await oauthServer(t), await publisher(t)];
  const { json } = await exchange(`${origin}/.well-known/oauth-authorization-server`);
  assert.equal(json.client_id_metadata_document_supported, true);
  const client = appWith(url, DOCUMENT);
  const { document } = await client.page();
  assert.match(
    document.querySelector("dl").textContent,
    /Described app\s+That name is published byapp\.example/,
  );
  const tokens = await client.grant();
  assert.equal(await statusWith(url, tokens.access_token), 200);
  assert.equal((await client.page({ redirect_uri: "https://other.example/" })).status, 400);
  assert.equal(mock.asked, 1);

  wait(DOCUMENT_MS + 1);
  mock.answer = (response) => response.writeHead(503).end();
  assert.equal((await client.refresh(tokens.refresh_token)).status, 200);
  assert.equal((await client.page()).status, 200, "an approved client signs in by its last document");
  mock.answer = (response) => response.writeHead(410).end();
  assert.equal((await client.page()).status, 400, "unless that was withdrawn");

  const moved = {
    ...DOCUMENT,
    redirect_uris: ["https://app.example/new", "other-app://back"],
    token_endpoint_auth_method: "private_key_jwt",
    token_endpoint_auth_methods_supported: ["none", "private_key_jwt"],
  };
  mock.answer = (response) => response.end(JSON.stringify(moved));
  assert.equal((await client.page()).status, 400);
  assert.equal((await appWith(url, moved).page()).status, 200);
  const kept = store
    .read()
    .clients.map(({ id, redirectUris, approvedAt }) => [id, redirectUris, !!approvedAt]);
  assert.deepEqual(kept, [[ID, ["https://app.example/new"], true]]);
});

test("a document that is wrong, large or elsewhere is refused, and nothing is kept", async (t) => {
  const [{ url, store, logged }, mock] = [await oauthServer(t), await publisher(t)];
  const sending = (changes) => (response) => response.end(JSON.stringify({ ...DOCUMENT, ...changes }));
  for (const [answer, reason] of [
    [sending({ client_id: `${ID}?other` }), /names another client_id/],
    [sending({ client_secret: "shared" }), /bad client_secret/],
    [sending({ redirect_uris: CALLBACK }), /bad redirect_uris/],
    [sending({ redirect_uris: ["http://app.example/"] }), /must be https/],
    [sending({ token_endpoint_auth_method: "private_key_jwt" }), /auth_method none/],
    [sending({ padding: "x".repeat(17_000) }), /larger than 16 KB/],
    [(response) => response.end("<html>"), /not JSON/],
    [(response) => response.writeHead(302, { location: "/next.json" }).end(), /redirects/],
  ] as const) {
    Object.assign(mock, { answer, asked: 0 });
    const { status, text } = await appWith(url, DOCUMENT).page();
    assert.deepEqual([status, mock.asked], [400, 1]);
    assert.match(text + logged.splice(0).join(), reason);
  }
  assert.deepEqual(store.read().clients, []);
});

test("an id that is no plain public address is never fetched, and asking is limited", async (t) => {
  const [{ url, logged }, mock] = [await oauthServer(t), await publisher(t, { isPublic: false })];
  const open = (client_id) => appWith(url, { ...DOCUMENT, client_id }).page();
  const odd = ["https://app.example/", `${ID}#a`, "https://me@app.example/a", "https://app.example/a/../b"];
  for (const id of odd) assert.match((await open(id)).text, /plain https address/);
  assert.match((await open("http://app.example/a")).text, /Invalid client_id/);
  assert.doesNotMatch((await open(ID)).text, /public/);
  assert.match(logged.at(-1), /not a public address/);
  for (let count = odd.length + 1; count < REGISTRATIONS.perAddress; count++)
    assert.equal((await open(ID)).status, 400);
  assert.equal((await open(ID)).status, 429);
  assert.equal(mock.asked, 0);
});

test("the pages speak Japanese to a browser that prefers it, and English to any other", async (t) => {
  const { url } = await oauthServer(t, {
    clients: { 受信箱: { writePaths: ["Inbox"], hiddenPaths: ["a.md"] } },
  });
  const client = await app(url, { client_name: "アプリ" });
  const open = (language, query = {}) => client.page(query, { "accept-language": language });
  for (const [asked, given] of [
    ["ja-JP", "ja"],
    ["fr,ja;q=0.8,en;q=0.5", "ja"],
    ["en-GB,ja;q=0.9", "en"],
    ["de", "en"],
    ["*", "en"],
  ]) {
    assert.equal((await open(asked)).document.documentElement.lang, given, asked);
  }
  const page = await open("ja,en;q=0.9");
  const ownWords = page.document.querySelector("main").textContent.replace(/app\.example|mynote-mcp/g, "");
  assert.doesNotMatch(ownWords, /[a-z]/i);
  assert.match((await page.submit({ passphrase: "違います" })).text, /role="alert">パスフレーズが違います/);
  assert.match((await page.submit({ ticket: "old" })).text, /有効期限/);
  assert.match(
    (await open("ja", { response_type: "token" })).text,
    /受け付けられません.*app\.example に戻る/,
  );
  assert.equal((await page.submit()).status, 303);
});

test("once claude.ai refuses to give a document, new clients are led to register", async (t) => {
  const [{ url, origin }, mock] = [await oauthServer(t), await publisher(t)];
  const offersDocuments = async () =>
    (await exchange(`${origin}/.well-known/oauth-authorization-server`)).json
      .client_id_metadata_document_supported;
  mock.answer = (response) => response.writeHead(403).end();
  assert.equal((await appWith(url, DOCUMENT).page()).status, 400);
  assert.equal(await offersDocuments(), true, "a stranger's site cannot turn them off");
  assert.equal((await appWith(url, { ...DOCUMENT, client_id: "https://claude.ai/app" }).page()).status, 400);
  assert.equal(await offersDocuments(), false);
  assert.equal(await statusWith(url, (await (await app(url)).grant()).access_token), 200);
});
