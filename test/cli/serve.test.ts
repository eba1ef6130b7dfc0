import assert from "node:assert/strict";
import { once } from "node:events";
import path from "node:path";
import { test } from "node:test";
import { connect, exchange, openSession, openSocket, plugin, serve, site } from "../support/process.ts";
import { eventually, needsSignals, writeFiles } from "../support/scratch.ts";

const files = { "a.md": "open\n", "Private/b.md": "closed\n", "picture.png": "" };
const bearer = (token: string) => ({ authorization: `Bearer ${token}` });

test("health names the vault, behind the same guard as every route", async (t) => {
  const place = site(files);
  const { url } = await serve(t, place);
  for (const route of ["/health", "/healthz"]) {
    const { json } = await exchange(url.replace("/mcp", route));
    assert.deepEqual(json, { ok: true, vault: path.basename(place.vault), notes: 2 });
  }
  assert.equal((await exchange(url.replace("/mcp", "/other"))).status, 404);
  assert.equal(await openSocket(t, url.replace("/mcp", "/other")), 404);
  for (const headers of [
    { host: "evil.example" },
    { origin: "https://evil.example" },
    { forwarded: "for=_x" },
  ]) {
    for (const route of ["/mcp", "/health", "/other"]) {
      assert.equal((await exchange(url.replace("/mcp", route), { headers })).status, 403);
    }
    assert.equal(await openSocket(t, url, { headers }), 403);
  }
});

test("a token chooses its client's policy and transport", async (t) => {
  const config = `{ token: "main", clients: {
    phone: { token: "phone", transport: "http", readOnly: true, hiddenPaths: ["Private"] },
    socket: { token: "socket", transport: "websocket" } } }`;
  const place = site(files, { config });
  const { url } = await serve(t, place);

  for (const headers of [{}, bearer("mai"), bearer("main!"), { authorization: "Basic main" }]) {
    const refused = await exchange(url, { headers, body: { id: 1, method: "ping" } });
    assert.equal(refused.status, 401);
    assert.match(refused.headers["www-authenticate"], /^Bearer /);
    assert.equal(await openSocket(t, url, { headers }), 401);
    assert.deepEqual((await exchange(url.replace("/mcp", "/health"), { headers })).json, { ok: true });
  }
  assert.equal((await exchange(url.replace("/mcp", "/health"), { headers: bearer("phone") })).json.notes, 1);
  assert.equal(await openSocket(t, url, { headers: bearer("phone") }), 403);
  assert.equal(
    (await exchange(url, { headers: bearer("socket"), body: { id: 1, method: "ping" } })).status,
    403,
  );
  assert.equal((await openSocket(t, url, { headers: bearer("socket") })).protocol, "mcp");

  for (const sdk of ["1.x", "2.x modern"] as const) {
    const main = await connect(t, sdk, { url, token: "main" });
    const phone = await connect(t, sdk, { url, token: "phone" });
    assert.equal((await main.call("search_notes", { query: "closed" })).total, 1);
    assert.equal((await phone.call("search_notes", { query: "closed" })).total, 0);
    assert.ok(!(await phone.toolNames()).includes("create_note"));
    assert.doesNotMatch(phone.client.getInstructions(), /create_note/);
    writeFiles(place.home, { "photo.png": "bytes" });
    const sourcePath = path.join(place.home, "photo.png");
    assert.match(
      (await main.callTool("save_attachment", { filename: "p.png", sourcePath })).content[0].text,
      /importDirs/,
    );
  }

  const session = await openSession(url, bearer("main"));
  const ping = (headers) => exchange(url, { headers, body: { id: 1, method: "ping" } });
  assert.equal((await ping({ ...session, ...bearer("phone") })).status, 404);
  assert.equal((await ping({ ...session, "x-forwarded-for": "203.0.113.9" })).status, 200);
});

test("--client serves that client's transport under its policy", async (t) => {
  const place = site(files, { config: `{ clients: { web: { transport: "http", readOnly: true } } }` });
  const { url } = await serve(t, place, ["--client", "web"]);
  assert.ok(!(await (await connect(t, "1.x", { url })).toolNames()).includes("create_note"));
  assert.equal(await openSocket(t, url), 403);
});

test("a signal lets calls in flight finish, then closes everything", needsSignals, async (t) => {
  const slow = `context.log.info("began " + args.text);
    while (!(await context.vault.file("go.md"))) await new Promise((resolve) => setTimeout(resolve, 10));
    return { done: args.text };`;
  const place = site({}, { tools: { "slow.js": plugin("slow", "write", slow) } });
  const server = await serve(t, place);
  const peers = [
    await connect(t, "1.x", server),
    await connect(t, "2.x modern", server),
    await connect(t, "1.x", { url: server.url.replace("http", "ws") }),
  ];
  const idle = once(await openSocket(t, server.url), "close");
  await peers[1].client.listen({ toolsListChanged: true });
  const calls = peers.map((peer, index) => peer.call("slow", { text: `${index}` }));
  for (const index of peers.keys()) await server.logged(new RegExp(`began ${index}`));
  const stopped = server.stop();
  await eventually(async () => assert.notEqual((await exchange(server.url).catch(() => ({}))).status, 400));
  writeFiles(place.vault, { "go.md": "" });
  assert.deepEqual(await Promise.all(calls), [{ done: "0" }, { done: "1" }, { done: "2" }]);
  assert.equal((await idle)[0], 1001);
  assert.equal(await stopped, 0);
});
