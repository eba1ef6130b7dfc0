import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { resolve } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { needsFetch, scratch } from "./support/scratch.ts";
import { openVault } from "./support/vault.ts";

/** Stands in for a model that knows three subjects. This tests the plumbing, and says nothing of quality. */
const SUBJECTS = [/car\b|automobile/, /bread|loaf/, /猫/];

async function open(t, files, config = {}) {
  const server = { inputs: [] as string[], failure: undefined as [number, string] | undefined };
  const http = createServer(async (request, response) => {
    const { input } = (await json(request)) as { input: string[] };
    server.inputs.push(...input);
    const data = input.map((text, index) => ({
      index,
      embedding: SUBJECTS.map((subject) => +subject.test(text)),
    }));
    const [status, body] = server.failure ?? [200, JSON.stringify({ data: data.reverse() })];
    response.writeHead(status).end(body);
  }).listen(0, "127.0.0.1");
  await once(http, "listening");
  t.after(() => http.close());
  process.env.EMBEDDINGS_URL = `http://127.0.0.1:${(http.address() as any).port}/v1/embeddings`;
  process.env.EMBEDDINGS_MODEL = "stand-in";
  const plugins = [resolve("docs/examples/search_by_meaning.ts")];
  return { server, plugins, v: await openVault(t, files, { plugins, ...config }) };
}
process.env.XDG_CACHE_HOME = scratch();

test("it fuses meaning with words, and embeds each passage once", needsFetch, async (t) => {
  const files = { "a.md": "A loaf.", "b.md": "intro\n# Garage\nMy automobile.", "c.md": "The car is red." };
  const { server, plugins, v } = await open(t, files);
  const { results } = await v.call("search_by_meaning", { query: "car" });
  assert.deepEqual(
    results.slice(0, 2).map(({ path, line }) => [path, line]),
    [
      ["c.md", 1],
      ["b.md", 2],
    ],
  );

  server.inputs.length = 0;
  const restarted = await openVault(t, { ...files, "a.md": "Fresh bread." }, { plugins });
  assert.equal((await restarted.call("search_by_meaning", { query: "loaf" })).results[0].path, "a.md");
  assert.deepEqual(server.inputs, ["loaf", "Fresh bread. "]);
});

test("it sends short passages, and no secret or hidden note", needsFetch, async (t) => {
  const files = { "a.md": `${"猫".repeat(1000)} ==hush==`, "private/b.md": "hush" };
  const { server, v } = await open(t, files, { hideSecrets: true, hiddenPaths: ["private"] });
  await v.call("search_by_meaning", { query: "猫" });
  assert.ok(server.inputs.every((text) => Buffer.byteLength(text) <= 500 && !text.includes("hush")));
  assert.equal(server.inputs.join("").match(/猫/g)!.length, 1001);
});

test("it passes on what the server says is wrong", needsFetch, async (t) => {
  const { server, v } = await open(t, { "a.md": "text" });
  for (const failure of [
    [404, '{"error":{"message":"no such model"}}'],
    [200, '{"error":"wrong path"}'],
    [502, "not JSON"],
  ] as [number, string][]) {
    server.failure = failure;
    assert.ok((await v.fail("search_by_meaning", { query: "x" })).message.endsWith(failure.join(": ")));
  }
  delete process.env.EMBEDDINGS_URL;
  assert.match((await v.fail("search_by_meaning", { query: "x" })).message, /EMBEDDINGS_URL/);
});
