import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { MAX_ATTACHMENT_BYTES, MAX_MESSAGE_BYTES } from "../../core/base/limits.ts";
import {
  connectOver,
  exchange,
  openSession,
  openSocket,
  rawStdio,
  ROUTES,
  serve,
  shared,
  site,
} from "../support/process.ts";

const place = site();
const suite = shared();
after(suite.end);
const resident = await serve(suite, place);
const bytes = randomBytes(MAX_ATTACHMENT_BYTES);
const base64 = bytes.toString("base64");

for (const route of ROUTES) {
  for (const sdk of ["1.x", "2.x modern"] as const) {
    test(`the largest attachment passes ${route} from the ${sdk} client`, async (t) => {
      const { call } = await connectOver(t, sdk, route, place, resident);
      const saved = await call("save_attachment", { filename: "large.mp4", base64 });
      const file = path.join(place.vault, saved.path);
      assert.ok(fs.readFileSync(file).equals(bytes));
      fs.rmSync(file);
    });
  }
}

const oversized = Buffer.concat([
  Buffer.from('{"method":"tools/call","params":{"name":"save_attachment","arguments":{"base64":"'),
  Buffer.alloc(MAX_MESSAGE_BYTES, "A"),
  Buffer.from('"}},"jsonrpc":"2.0","id":"big"}\n'),
]);

test("stdio refuses a larger message by its id, and goes on", async (t) => {
  const peer = rawStdio(t, place, ["stdio", "--port", resident.port]);
  peer.child.stdin.write(oversized);
  assert.match((await peer.find((message) => message.id === "big")).error.message, /larger than 96 MB/);
  assert.deepEqual((await peer.request("ping")).result, {});
});

test("a WebSocket refuses a larger message by its id, and goes on", async (t) => {
  const socket = await openSocket(t, resident.url);
  const answer = async (frame) => (socket.send(frame), JSON.parse((await once(socket, "message"))[0]));
  const refusal = await answer(oversized);
  assert.equal(refusal.id, "big");
  assert.match(refusal.error.message, /larger than 96 MB/);
  assert.deepEqual((await answer('{"jsonrpc":"2.0","id":1,"method":"ping"}')).result, {});
});

test("HTTP refuses a larger body, with or without a length, and the session goes on", async () => {
  const headers = await openSession(resident.url);
  for (const framing of [{}, { "transfer-encoding": "chunked" }]) {
    const refusal = await exchange(resident.url, { headers: { ...headers, ...framing }, body: oversized });
    assert.equal(refusal.status, 413);
    assert.match(refusal.json.error.message, /larger than 96 MB/);
  }
  assert.deepEqual(
    (await exchange(resident.url, { headers, body: { id: 1, method: "ping" } })).json.result,
    {},
  );
});
