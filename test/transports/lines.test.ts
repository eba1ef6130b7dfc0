import assert from "node:assert/strict";
import { PassThrough } from "node:stream";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { MAX_PENDING_REQUESTS, MAX_UNSENT_BYTES } from "../../transports/limits.ts";
import { LineSplitter, lineWriter, readLines } from "../../transports/lines.ts";
import { tooLargeReply } from "../../transports/messages.ts";
import { Pending } from "../../transports/pending.ts";
import { seeded } from "../support/random.ts";

test("however the bytes are cut, each line arrives whole or is refused by its id", () => {
  const random = seeded(7);
  const MAX = 2000;
  for (let round = 0; round < 200; round++) {
    const messages = random.some(1, 8, (index) => {
      const id = random.pick([index, `call-${index}`]);
      const params = {
        id: "inner",
        text: random.some(0, 900, () => random.pick(["a", "あ", "😀", '"id":5}'])).join(""),
      };
      return random.pick([
        { jsonrpc: "2.0", id, params },
        { params, jsonrpc: "2.0", id },
        { params, id, jsonrpc: "2.0" },
      ]);
    });
    const lines = messages.map((message) => JSON.stringify(message));
    const seen = [];
    const splitter = new LineSplitter(
      (line) => seen.push(line.toString()),
      (head, tail) => seen.push({ refused: tooLargeReply(head, tail).id }),
      MAX,
    );
    const bytes = Buffer.from(lines.join(random.pick(["\n", "\n\n", "\n \r\n"])));
    for (let start = 0; start < bytes.length;) {
      splitter.push(bytes.subarray(start, (start += random.int(1, random.pick([3, 300, 9000])))));
    }
    splitter.endLine();
    const expected = lines.map((line, index) =>
      Buffer.byteLength(line) > MAX ? { refused: messages[index].id } : line,
    );
    assert.deepEqual(seen, expected);
  }
});

test("an id inside the parameters is not taken for the message's", () => {
  const notification = Buffer.from('{"method":"m","params":{"id":1,"more":{"id":2}}}');
  assert.equal(tooLargeReply(notification, notification).id, null);
});

test("a client that reads no replies is not read until it does", async () => {
  const [input, output] = [new PassThrough(), new PassThrough()];
  let received = 0;
  void readLines(input, output, () => {
    received++;
    lineWriter(output)({ jsonrpc: "2.0", id: 1, result: { text: "x".repeat(MAX_UNSENT_BYTES / 2) } });
  });
  for (let count = 0; count < 6; count++) {
    input.write('{"id":1,"method":"m"}\n');
    await setImmediate();
  }
  assert.ok(received < 6);
  output.resume();
  while (received < 6) await setImmediate();
});

test("a repeated id and too many open requests are refused", () => {
  const pending = new Pending();
  const request = (id: number) => pending.admit({ jsonrpc: "2.0", id, method: "ping" });
  for (let id = 0; id < MAX_PENDING_REQUESTS; id++) assert.equal(request(id), undefined);
  assert.match(request(0).error.message, /already has this id/);
  assert.match(request(-1).error.message, /unanswered/);
  pending.admit({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 0 } });
  assert.equal(request(-1), undefined);
});
