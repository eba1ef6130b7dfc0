import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { isOwnUser, socketsByLsof, socketsInTable } from "../../transports/http/peer.ts";
import {
  connect,
  exchange,
  INITIALIZE,
  openSocket,
  ownTokens,
  run,
  serve,
  site,
} from "../support/process.ts";

const OTHER_UID = 54321;
const asRoot = { skip: process.getuid?.() !== 0 && "only root can start a process as another user" };
const onLinux = { skip: process.platform !== "linux" || os.endianness() !== "LE" };
const LSOF = ["/usr/sbin/lsof", "/usr/bin/lsof"].find((file) => fs.existsSync(file));
/** A system on which a connection's user cannot be shown. */
const ELSEWHERE = {
  NODE_OPTIONS: `--import=data:text/javascript,delete%20process.geteuid`,
};
const opening = { id: 0, method: "initialize", params: INITIALIZE };

const tokenFile = (place) =>
  path.join(
    place.home,
    fs.readdirSync(place.home, { recursive: true }).find((name) => /token-\d+$/.test(name)),
  );
const tokenOf = (place) => fs.readFileSync(tokenFile(place), "utf8").trim();

async function asOtherUser(code: string) {
  const options = { uid: OTHER_UID, gid: OTHER_UID, cwd: "/", env: {} };
  return (await promisify(execFile)(process.execPath, ["--input-type=module", "-e", code], options)).stdout;
}

/** What another user gets from MCP over HTTP, from a WebSocket upgrade and from /health. */
async function visit(url: string, headers = {}) {
  return JSON.parse(
    await asOtherUser(`import http from "node:http";
      const url = ${JSON.stringify(url)}, own = ${JSON.stringify(headers)};
      const { status } = await fetch(url, { method: "POST", body: ${JSON.stringify(JSON.stringify({ jsonrpc: "2.0", ...opening }))},
        headers: { ...own, accept: "application/json, text/event-stream", "content-type": "application/json" } });
      const upgrade = await new Promise((resolve) => http.get(url, { headers: { ...own, connection: "upgrade",
        upgrade: "websocket", "sec-websocket-version": 13, "sec-websocket-key": "A".repeat(22) + "==" } })
        .on("upgrade", resolve).on("response", resolve));
      const health = await (await fetch(new URL("/health", url), { headers: own })).json();
      process.stdout.write(JSON.stringify([status, upgrade.statusCode, Object.keys(health)]), () => process.exit());`),
  );
}

async function listen(t, host: string) {
  const server = net.createServer((socket) => t.after(() => socket.destroy()));
  t.after(() => server.close());
  await once(server.listen(0, host), "listening");
  return { server, port: server.address().port };
}

test("another user gets nothing without the server's token, and the owner needs none", asRoot, async (t) => {
  const place = site({ "Diary.md": "private\n" });
  const { url, output } = await serve(t, place);
  assert.deepEqual(await visit(url), [401, 401, ["ok"]]);
  assert.deepEqual(await visit(url, { authorization: `Bearer ${"0".repeat(64)}` }), [401, 401, ["ok"]]);
  const admitted = await visit(url, { authorization: `Bearer ${tokenOf(place)}` });
  assert.deepEqual(admitted, [200, 101, ["ok", "vault", "notes"]]);
  assert.ok(!output.stderr.includes(tokenOf(place)));

  const { call } = await connect(t, "1.x", { url });
  assert.equal((await call("read_note", { note: "Diary" })).path, "Diary.md");
});

test("where the user cannot be shown, only the token and the bridge get in", async (t) => {
  const place = site({ "a.md": "" }, { env: ELSEWHERE });
  const { url, port } = await serve(t, place);
  ownTokens.delete(port);
  assert.equal((await exchange(url, { body: opening })).status, 401);
  assert.equal(await openSocket(t, url), 401);
  assert.deepEqual((await exchange(url.replace("mcp", "health"))).json, { ok: true });
  const { call } = await connect(t, "1.x", { url, token: tokenOf(place) });
  assert.equal((await call("read_note", { note: "a" })).path, "a.md");
  assert.match((await run(t, place, ["stdio", "--port", port])).stderr, /Bridged/);
});

test("the token outlives a restart, unless others could read it", { skip: !process.getuid }, async (t) => {
  const place = site();
  const restart = async () => (await (await serve(t, place)).stop(), tokenOf(place));
  const first = await restart();
  assert.equal(await restart(), first);
  fs.chmodSync(tokenFile(place), 0o644);
  assert.notEqual(await restart(), first);
  assert.equal(fs.statSync(tokenFile(place)).mode & 0o777, 0o600);
});

test("a proxy of the same user that adds no header is known by its HTTP/1.0", onLinux, async (t) => {
  const { port } = await serve(t, site());
  const health = async (version: string) => {
    const socket = net.connect(Number(port), "127.0.0.1");
    socket.write(`GET /health HTTP/${version}\r\nhost: 127.0.0.1:${port}\r\nconnection: close\r\n\r\n`);
    return Buffer.concat(await socket.toArray()).toString();
  };
  assert.match(await health("1.1"), /"vault"/);
  assert.match(await health("1.0"), /\{"ok":true\}$/);
});

test("the bridge does not trust a record that another user wrote", asRoot, async (t) => {
  const place = site();
  const { port } = await serve(t, place);
  fs.chownSync(path.join(path.dirname(tokenFile(place)), `resident-${port}.json`), OTHER_UID, OTHER_UID);
  assert.match((await run(t, place, ["stdio", "--port", port])).stderr, /no running server/);
});

test(
  "many connections at once are each judged, over IPv4, IPv6 and one inside the other",
  onLinux,
  async (t) => {
    const hasIpv6 = Object.values(os.networkInterfaces())
      .flat()
      .some(({ address }) => address === "::1");
    const routes = [
      ["127.0.0.1", "127.0.0.1"],
      ["::1", "::1"],
      ["127.0.0.1", "::ffff:127.0.0.1"],
      ["::ffff:127.0.0.1", "127.0.0.1"],
    ];
    for (const [host, target] of routes.slice(0, hasIpv6 ? undefined : 1)) {
      const { server, port } = await listen(t, host);
      const verdicts = [];
      server.on("connection", (socket) => verdicts.push(isOwnUser(socket)));
      for (let count = 0; count < 50; count++)
        net
          .connect(port, target)
          .on("error", () => {})
          .unref();
      while (verdicts.length < 50) await once(server, "connection");
      assert.deepEqual(await Promise.all(verdicts), Array(50).fill(true), `${target} to ${host}`);
    }
  },
);

test("a closed socket, which Linux lists as root's, is nobody's", onLinux, () => {
  const row = (port: string, state: string, uid: number, inode: number) =>
    `  1: 0100007F:${port} 0100007F:1CDF ${state} 00000000:00000000 00:00000000 00000000 ${uid} 0 ${inode} 1\n`;
  const table = row("C350", "01", 0, 71) + row("C351", "05", 0, 0) + row("C352", "01", 1000, 72);
  assert.deepEqual([...socketsInTable(table, 0)], ["127.0.0.1:50000->127.0.0.1:7391"]);
});

test(
  "lsof lists this user's end of a connection, and not another's",
  { skip: asRoot.skip || !LSOF },
  async (t) => {
    const { server, port } = await listen(t, "127.0.0.1");
    const visitor = asOtherUser(`(await import("node:net")).connect(${port}, "127.0.0.1").resume();`);
    const [socket] = await once(server, "connection");
    const [ours, theirs] = [port, socket.remotePort].map((number) => `127.0.0.1:${number}`);
    const sockets = await socketsByLsof(LSOF, 0);
    socket.end();
    await visitor;
    assert.ok(sockets.has(`${ours}->${theirs}`));
    assert.ok(!sockets.has(`${theirs}->${ours}`));
  },
);

test("a container is not this user, though the process that connects for it is", onLinux, async (t) => {
  const { server, port } = await listen(t, "127.0.0.1");
  for (const [name, isOwn] of Object.entries({ "com.docker.backend": false, editor: true })) {
    const code = `process.title = "${name}"; require("node:net").connect(${port}, "127.0.0.1").resume();`;
    const visitor = promisify(execFile)(process.execPath, ["-e", code]);
    const [socket] = await once(server, "connection");
    assert.equal(await isOwnUser(socket), isOwn, name);
    const ends = `127.0.0.1:${socket.remotePort}->127.0.0.1:${port}`;
    if (LSOF) assert.equal((await socketsByLsof(LSOF, process.getuid!())).has(ends), isOwn, name);
    socket.end();
    await visitor;
  }
});
