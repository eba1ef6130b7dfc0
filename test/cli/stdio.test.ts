import assert from "node:assert/strict";
import { test } from "node:test";
import { ENVELOPE, INITIALIZE, MODERN, plugin, rawStdio, site, valueOf } from "../support/process.ts";
import { needsSignals } from "../support/scratch.ts";

test("at the end of input every write lands and is answered, and a plugin's timer holds nothing up", async (t) => {
  const tools = { "timer.js": plugin("timer", "read", "setInterval(() => {}, 1000); return {};") };
  const place = site({ "log.md": "start\n" }, { tools });
  const peer = rawStdio(t, place);
  peer.send({ id: "init", method: "initialize", params: INITIALIZE });
  peer.send({ id: "timer", method: "tools/call", params: { name: "timer" } });
  const lines = Array.from({ length: 30 }, (_, id) => `line${id}`);
  for (const [id, content] of lines.entries()) {
    peer.send({
      id,
      method: "tools/call",
      params: { name: "append_to_note", arguments: { note: "log", content } },
    });
  }
  peer.child.stdin.end('{"jsonrpc":"2.0","id":"last","method":"ping"}');
  assert.equal(await peer.exited, 0);
  assert.equal(peer.messages.filter((message) => message.result && !message.result.isError).length, 33);
  assert.deepEqual((place.files()["log.md"] as string).match(/line\d+/g).sort(), lines.sort());
});

test("a subscription does not keep the process alive", async (t) => {
  const peer = rawStdio(t, site());
  const params = { notifications: { toolsListChanged: true }, _meta: ENVELOPE };
  peer.send({ id: 1, method: "subscriptions/listen", params });
  await peer.find((message) => message.method === "notifications/subscriptions/acknowledged");
  peer.child.stdin.end();
  assert.equal(await peer.exited, 0);
});

test("stray output and stray errors harm neither the stream nor the process", async (t) => {
  const noisy = `console.log("by console"); process.stdout.write("by write");
    Promise.reject(new Error("stray rejection"));
    setTimeout(() => { throw new Error("stray exception"); });
    return { ok: true };`;
  const tools = { "noisy.js": `console.log("at load");\n${plugin("noisy", "read", noisy)}` };
  const peer = rawStdio(t, site({}, { tools, config: `(console.log("in config"), {})` }));
  assert.deepEqual(await peer.call("noisy"), { ok: true });
  for (const text of [
    "in config",
    "at load",
    "by console",
    "by write",
    "stray rejection",
    "stray exception",
  ]) {
    await peer.logged(new RegExp(text));
  }
  assert.deepEqual((await peer.request("ping")).result, {});
  assert.equal(peer.output.stdout.trimEnd().split("\n").length, 2);
});

test("bad lines are answered and the next is served", async (t) => {
  const peer = rawStdio(t, site({ "a.md": "#tag\n" }));
  const shiftJis = Buffer.concat([
    Buffer.from('{"id":9,"method":"'),
    Buffer.from([0x93, 0xfa]),
    Buffer.from('"}\n'),
  ]);
  for (const line of ["{not json\n", shiftJis, "\r\n", "[]\n", "7\n"]) peer.child.stdin.write(line);
  peer.child.stdin.write('\uFEFF{"jsonrpc":"2.0","id":"bom","method":"ping","params":null}\r\n');
  assert.deepEqual((await peer.find((message) => message.id === "bom")).result, {});
  const codes = peer.messages.filter((message) => message.id === null).map((message) => message.error.code);
  assert.deepEqual(codes, [-32700, -32700, -32600, -32600]);
  assert.equal((await peer.request("ping", ["positional"])).error.code, -32600);
  assert.equal((await peer.request("no/such")).error.code, -32601);
  assert.equal(
    valueOf((await peer.request("tools/call", { name: "list_tags", arguments: null })).result).total,
    1,
  );
  peer.child.stdin.end();
  assert.equal(await peer.exited, 0);
});

test("a client may probe for the modern revision and then open with initialize", async (t) => {
  const peer = rawStdio(t, site());
  const [probe, opened, pong] = await Promise.all([
    peer.request("server/discover", { _meta: ENVELOPE }),
    peer.request("initialize", INITIALIZE),
    peer.request("ping"),
  ]);
  assert.deepEqual(probe.result.supportedVersions, [MODERN]);
  assert.equal(opened.result.protocolVersion, INITIALIZE.protocolVersion);
  assert.equal(probe.result.instructions, opened.result.instructions);
  assert.deepEqual(pong.result, {});
});

test("with no command, the config chooses stdio alone or beside the network", needsSignals, async (t) => {
  const alone = rawStdio(t, site({}, { config: `{ transports: ["stdio"] }` }), []);
  const both = rawStdio(t, site({}, { config: `{ transports: ["stdio", "http"] }` }), []);
  for (const peer of [alone, both]) assert.deepEqual((await peer.request("ping")).result, {});
  await both.logged(/Serving .* \(http\)/);
  alone.child.stdin.end();
  assert.equal(await alone.exited, 0);
  assert.equal(await both.stop(), 0);
});
