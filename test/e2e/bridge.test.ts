import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { test } from "node:test";
import { ENVELOPE, exchange, INITIALIZE, plugin, rawStdio, serve, site } from "../support/process.ts";
import { eventually, needsSignals, readFiles, scratch, writeFiles } from "../support/scratch.ts";

/** Each call waits until the note "go" exists, so a test decides what is in flight. */
const WAIT = `context.log.info("waiting in " + args.text);
  while (!(await context.vault.file("go.md"))) await new Promise((resolve) => setTimeout(resolve, 10));
  return { pid: process.pid };`;
const tools = {
  "pid.js": plugin("pid", "read", "return { pid: process.pid };"),
  "slow_read.js": plugin("slow_read", "read", WAIT),
  "slow_write.js": plugin(
    "slow_write",
    "write",
    `await context.call("append_to_note", { note: "log", content: "once" }); ${WAIT}`,
  ),
};

function recordOf(place, port: string) {
  const name = Object.keys(readFiles(place.home)).find((file) => file.endsWith(`resident-${port}.json`));
  return name && path.join(place.home, name);
}

async function listen(t, onConnection) {
  const server = net.createServer((socket) => onConnection(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return String((server.address() as net.AddressInfo).port);
}

test("a bridge keeps its own narrower policy, and needs no token", needsSignals, async (t) => {
  const place = site(
    { "a.md": "open\n", "Private/b.md": "closed\n" },
    {
      tools,
      config: `{ token: "resident-token", clients: { codex: { hiddenPaths: ["Private"] } } }`,
    },
  );
  const resident = await serve(t, place);
  assert.equal(fs.statSync(recordOf(place, resident.port)).mode & 0o077, 0);
  const peer = rawStdio(t, place, ["--client", "codex", "--read-only", "--toolsets", "notes"], {
    MYNOTE_URL: resident.url,
  });
  assert.equal((await peer.call("pid")).pid, resident.child.pid);
  const names = (await peer.request("tools/list")).result.tools.map((tool) => tool.name);
  assert.deepEqual(names.sort(), ["list_tags", "pid", "read_note", "search_notes", "slow_read"]);
  assert.equal((await peer.call("read_note", { note: "b" })).error.code, "FILE_NOT_FOUND");
  await resident.stop();
  assert.equal(recordOf(place, resident.port), undefined);
});

test("a resident with another vault or other settings is not used", async (t) => {
  const place = site({}, { tools });
  const { port } = await serve(t, place);
  const cases = [
    [{ MYNOTE_VAULT_PATH: scratch() }, /another vault/],
    [{ MYNOTE_HIDE_SECRET: "true" }, /differs in hideSecrets/],
    [{ TZ: "Pacific/Marquesas" }, /differs in time zone/],
    [{ MYNOTE_URL: `http://notes.invalid:${port}/mcp` }, /not a loopback address/],
  ] as const;
  for (const [env, reason] of cases) {
    const peer = rawStdio(t, place, ["stdio", "--port", port], env);
    assert.equal((await peer.call("pid")).pid, peer.child.pid);
    await peer.logged(reason);
  }
});

test("another program on the port gets nothing, even if it relays to the real resident", async (t) => {
  const place = site({}, { tools, env: { MYNOTE_TOKEN: "bearer-secret" } });
  const resident = await serve(t, place);
  const record = recordOf(place, resident.port);
  const behaviours = [
    (socket) => socket.write("HTTP/1.1 101 Switching Protocols\r\nmynote-proof: 00\r\n\r\n"),
    (socket) => socket.once("data", (head) => socket.write(`HTTP/1.1 101 OK\r\n${head}`)),
    (socket) =>
      socket.pipe(net.connect(Number(resident.port), "127.0.0.1").on("error", () => {})).pipe(socket),
  ];
  for (const behave of behaviours) {
    let heard = "";
    const port = await listen(t, (socket) => behave(socket.on("data", (bytes) => (heard += bytes))));
    fs.copyFileSync(record, record.replace(`resident-${resident.port}`, `resident-${port}`));
    const peer = rawStdio(t, place, ["stdio", "--port", port]);
    assert.equal((await peer.call("pid", { text: "private words" })).pid, peer.child.pid);
    await peer.logged(/did not prove/);
    assert.match(heard, /^GET \/mcp HTTP\/1.1\r\n(?:[\w-]+: \S+\r\n)+\r\n$/);
    for (const secret of ["bearer-secret", JSON.parse(fs.readFileSync(record, "utf8")).secret]) {
      assert.ok(!heard.includes(secret));
    }
  }
  const headers = { connection: "upgrade", upgrade: "mynote-bridge" };
  assert.equal((await exchange(resident.url, { headers })).status, 403);
});

for (const era of ["legacy", "modern"]) {
  test(`when the resident dies, a ${era} client's reads and subscriptions go on and no write is repeated`, async (t) => {
    const place = site({ "log.md": "start\n" }, { tools });
    const resident = await serve(t, place);
    const peer = rawStdio(t, place, ["stdio", "--port", resident.port]);
    const _meta = era === "modern" ? ENVELOPE : undefined;
    const uri = "mynote://note/log.md";
    if (_meta) {
      const params = { notifications: { resourceSubscriptions: [uri] }, _meta };
      peer.send({ id: "listen", method: "subscriptions/listen", params });
    } else {
      await peer.request("initialize", INITIALIZE);
      await peer.request("resources/subscribe", { uri });
    }
    const read = peer.call("slow_read", { text: "read" }, _meta);
    const write = peer.request("tools/call", { name: "slow_write", arguments: { text: "write" }, _meta });
    await Promise.all([resident.logged(/waiting in read/), resident.logged(/waiting in write/)]);
    await resident.stop("SIGKILL");

    const { result } = await write;
    assert.equal(result.isError, true);
    assert.equal(result.resultType, _meta && "complete");
    assert.equal(JSON.parse(result.content[0].text).error.code, "OUTCOME_UNKNOWN");
    writeFiles(place.vault, { "go.md": "" });
    assert.equal((await read).pid, peer.child.pid);
    assert.equal((place.files()["log.md"] as string).match(/once/g).length, 1);

    await peer.call("list_tags", {}, _meta);
    const earlier = peer.messages.splice(0);
    writeFiles(place.vault, { "log.md": "changed\n" });
    await peer.find((message) => message.params?.uri === uri);
    const ids = earlier.flatMap((message) => message.id ?? []);
    assert.deepEqual(
      ids.sort((a, b) => a - b),
      _meta ? [1, 2, 3] : [1, 2, 3, 4, 5],
    );
    assert.equal(earlier.filter((message) => message.method?.endsWith("acknowledged")).length, _meta ? 1 : 0);
  });
}

test("an idle bridge moves to a restarted resident", needsSignals, async (t) => {
  const place = site({}, { tools });
  const first = await serve(t, place);
  const peer = rawStdio(t, place, ["stdio", "--port", first.port]);
  await peer.request("initialize", INITIALIZE);
  assert.equal(await first.stop(), 0);
  const second = await serve(t, place, ["serve", "--port", first.port]);
  assert.equal((await peer.call("pid")).pid, second.child.pid);
});

test(
  "a graceful stop finishes the write in flight, and one sent meanwhile is made once elsewhere",
  needsSignals,
  async (t) => {
    const place = site({ "log.md": "start\n" }, { tools });
    const resident = await serve(t, place);
    const peer = rawStdio(t, place, ["stdio", "--port", resident.port]);
    const write = peer.call("slow_write", { text: "write" });
    await resident.logged(/waiting in write/);
    const stopped = resident.stop();
    await eventually(() => assert.equal(recordOf(place, resident.port), undefined));
    const late = peer.call("append_to_note", { note: "log", content: "late" });
    writeFiles(place.vault, { "go.md": "" });
    assert.equal((await write).pid, resident.child.pid);
    assert.equal((await late).error, undefined);
    assert.equal(await stopped, 0);
    assert.deepEqual((place.files()["log.md"] as string).match(/\w+/g), ["start", "once", "late"]);
  },
);
