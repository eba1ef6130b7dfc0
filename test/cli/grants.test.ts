// OAuth from end to end, against the built program.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:net";
import path from "node:path";
import { test } from "node:test";
import * as sdk2 from "@modelcontextprotocol/client";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { answerIn, app, bearer, CALLBACK, openPage, PASSPHRASE, statusWith } from "../support/oauth.ts";
import {
  CLIENT_INFO,
  connect,
  connectOver,
  exchange,
  MODERN,
  openSession,
  openSocket,
  run,
  serve,
  site,
  valueOf,
} from "../support/process.ts";
import { eventually, readFiles, scratch } from "../support/scratch.ts";

/** The config must name the port before the server has it. */
async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

async function oauthSite(t, settings = {}) {
  const port = await freePort();
  const stateDir = path.join(scratch(), "state");
  const clients = { phone: { writePaths: ["Inbox"] } };
  const config = JSON.stringify({
    oauth: { url: `http://127.0.0.1:${port}/mcp` },
    stateDir,
    clients,
    ...settings,
  });
  const place = site({ "予算.md": "三万円" }, { config, env: { MYNOTE_PORT: `${port}` } });
  const set = await run(t, place, ["grants", "passphrase"], { input: `${PASSPHRASE}\n` });
  assert.equal(set.status, 0, set.stderr);
  return { place, stateDir, file: path.join(stateDir, "oauth.json") };
}

/** What the SDKs' OAuth clients keep between steps. */
function keeper(method: string) {
  const kept: any = {};
  return {
    kept,
    redirectUrl: CALLBACK,
    clientMetadata: { client_name: "SDK", redirect_uris: [CALLBACK], token_endpoint_auth_method: method },
    clientInformation: () => kept.client,
    saveClientInformation: (client) => void (kept.client = client),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => void (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: (discovery) => void (kept.discovery = discovery),
    redirectToAuthorization: (url) => void (kept.page = url.href),
  };
}

test("the 1.x client connects read-only, survives a restart and refreshes; no secret is kept or logged", async (t) => {
  const { place, stateDir, file } = await oauthSite(t);
  const first = await serve(t, place);
  const url = `http://127.0.0.1:${first.port}/mcp`;
  const authProvider = keeper("client_secret_basic");
  const { kept } = authProvider;
  const transport = () => new StreamableHTTPClientTransport(new URL(url), { authProvider });
  await assert.rejects(new Client(CLIENT_INFO).connect(transport()), UnauthorizedError);
  const { code } = answerIn(await (await openPage(kept.page)).submit());
  await transport().finishAuth(code);
  const issued = kept.tokens;

  await first.stop();
  const second = await serve(t, place);
  assert.equal(await statusWith(url, issued.access_token), 200);
  kept.tokens = { ...issued, access_token: "stale" };
  const client = new Client(CLIENT_INFO);
  t.after(() => client.close());
  await client.connect(transport());
  assert.notEqual(kept.tokens.refresh_token, issued.refresh_token);
  assert.match(
    JSON.stringify(await client.callTool({ name: "read_note", arguments: { note: "予算" } })),
    /三万円/,
  );
  assert.ok((await client.listTools()).tools.every((tool) => tool.annotations.readOnlyHint));

  const written = JSON.stringify([readFiles(stateDir), first.output, second.output]);
  const tokens = [issued, kept.tokens].flatMap((one) => [one.access_token, ...one.refresh_token.split(".")]);
  for (const secret of [PASSPHRASE, code, kept.client.client_secret, ...tokens])
    assert.ok(!written.includes(secret));
  if (process.platform !== "win32") {
    assert.deepEqual(
      [file, stateDir].map((one) => fs.statSync(one).mode & 0o777),
      [0o600, 0o700],
    );
  }
});

test("the 2.x client checks iss, writes within its policy, and is not local", async (t) => {
  const { place } = await oauthSite(t, { attachmentsDir: "Inbox" });
  const { url } = await serve(t, place);
  const authProvider = keeper("none");
  const transport = () => new sdk2.StreamableHTTPClientTransport(new URL(url), { authProvider });
  const newClient = () => new sdk2.Client(CLIENT_INFO, { versionNegotiation: { mode: { pin: MODERN } } });
  await assert.rejects(newClient().connect(transport()));
  const answer = answerIn(await (await openPage(authProvider.kept.page)).submit({ policy: "phone" }));
  await transport().finishAuth(new URLSearchParams(answer));
  const client = newClient();
  t.after(() => client.close());
  await client.connect(transport());

  const call = async (name, args) => valueOf(await client.callTool({ name, arguments: args }));
  await call("write_note", { path: "Inbox/idea.md", content: "idea" });
  assert.equal((await call("write_note", { path: "idea.md", content: "idea" })).error.code, "FORBIDDEN");
  const sourcePath = path.join(scratch({ "photo.png": "picture" }), "photo.png");
  assert.match(
    (await call("save_attachment", { filename: "photo.png", sourcePath })).error.message,
    /importDirs/,
  );
  assert.deepEqual(Object.keys(place.files()).sort(), ["Inbox/idea.md", "予算.md"]);
});

test("revoking from the command line ends a grant's requests, streams and WebSockets, and no other's", async (t) => {
  const { place } = await oauthSite(t);
  const { url } = await serve(t, place);
  assert.equal((await exchange(url, { body: { id: 1, method: "ping" } })).status, 401);
  assert.equal(await openSocket(t, url), 401);
  const client = await app(url);
  let tokens = await client.grant({ policy: "phone" });
  const spared = await client.grant();
  const session = await openSession(url, bearer(tokens.access_token));
  const stream = await fetch(url, { headers: { ...session, accept: "text/event-stream" } });
  assert.equal(stream.status, 200);
  const closed = once(await openSocket(t, url, { headers: bearer(tokens.access_token) }), "close");
  const modern = await connect(t, "2.x modern", { url, token: tokens.access_token });
  const subscription = await modern.client.listen({ toolsListChanged: true });

  const listed = (await run(t, place, ["grants"])).stdout;
  assert.match(
    listed,
    /^\w{12} {2}app\.example {2}"Test app"\n {2}policy phone, .*\n.*\n {2}read only, .*\n$/,
  );
  // The server writes all the while, and must not bring the grant back.
  const revoking = run(t, place, ["grants", "revoke", listed.slice(0, 12)]);
  for (;;) {
    const reply = await client.refresh(tokens.refresh_token);
    if (reply.status !== 200) break;
    tokens = reply.json;
  }
  assert.equal((await revoking).status, 0);
  assert.equal(await statusWith(url, tokens.access_token), 401);
  assert.equal((await closed)[0], 1008);
  await Promise.all([stream.text(), subscription.closed]);
  assert.equal(await statusWith(url, spared.access_token), 200);
  assert.equal(JSON.parse((await run(t, place, ["grants", "--json"])).stdout).length, 1);

  assert.match((await run(t, place, ["grants", "revoke", "all"])).stdout, /Revoked 1 grant /);
  assert.equal(await statusWith(url, spared.access_token), 401);
});

test("stdio still bridges, with no token", async (t) => {
  const { place } = await oauthSite(t);
  const peer = await connectOver(t, "1.x", "bridge", place, await serve(t, place));
  assert.equal((await peer.call("read_note", { note: "予算" })).path, "予算.md");
});

test("a damaged store shuts out grants but not fixed tokens, and stops a start", async (t) => {
  const { place, file } = await oauthSite(t, { token: "fixed" });
  const { url, output } = await serve(t, place);
  const client = await app(url);
  const tokens = await client.grant();
  const closed = once(await openSocket(t, url, { headers: bearer(tokens.access_token) }), "close");
  const whole = fs.readFileSync(file);
  fs.writeFileSync(file, whole.subarray(0, 100));
  assert.equal(await statusWith(url, tokens.access_token), 503);
  assert.equal((await client.refresh(tokens.refresh_token)).status, 500);
  assert.equal(await statusWith(url, "fixed"), 200);
  await closed;
  await eventually(() => assert.match(output.stderr, /oauth\.json is damaged/));
  const started = await run(t, place, ["serve", "--port", "0"]);
  assert.equal(started.status, 1);
  assert.match(started.stderr, /oauth\.json is damaged/);

  fs.writeFileSync(file, whole);
  assert.equal(await statusWith(url, tokens.access_token), 200);
});

test("the command refuses what it cannot do, and does not repeat a passphrase", async (t) => {
  const place = site();
  for (const [args, status, reason] of [
    [["passphrase"], 1, /12 to 1024 characters/],
    [["passphrase", "hunter2"], 2, /takes no argument/],
    [["revoke"], 2, /needs a grant's id/],
    [["revoke", "abc"], 1, /No such grant/],
  ]) {
    const result = await run(t, place, ["grants", ...args], { input: "hunter2\n" });
    assert.equal(result.status, status);
    assert.match(result.stderr, reason);
    assert.doesNotMatch(result.stderr, /hunter2/);
  }
});
