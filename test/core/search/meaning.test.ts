import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { eventually, needsFetch, scratch } from "../../support/scratch.ts";
import { openVault } from "../../support/vault.ts";

/** Stands in for a model that knows three subjects. This tests the plumbing, and says nothing of quality. */
const SUBJECTS = [/car\b|automobile/, /bread|loaf/, /猫/];

async function open(t, files, config = {}) {
  const server = { inputs: [] as string[], seen: "", failure: undefined as [number, string] | undefined };
  const http = createServer(async (request, response) => {
    const { input, model } = (await json(request)) as { input: string[]; model: string };
    server.inputs.push(...input);
    server.seen = `${request.url} ${model} ${request.headers.authorization}`;
    const data = input.map((text, index) => ({
      index,
      embedding: SUBJECTS.map((subject) => +subject.test(text)),
    }));
    const [status, body] = server.failure ?? [200, JSON.stringify({ data: data.reverse() })];
    response.writeHead(status).end(body);
  }).listen(0, "127.0.0.1");
  await once(http, "listening");
  t.after(() => http.close());
  const embeddings = {
    url: `http://127.0.0.1:${(http.address() as any).port}/v1`,
    model: "stand-in",
    key: "k3y",
  };
  const cacheDir = scratch();
  const v = await openVault(t, files, { embeddings, cacheDir, ...config });
  const settled = (client = v) =>
    eventually(async () =>
      assert.equal((await client.call("search_notes", { query: "zzz" })).meaning, undefined),
    );
  return { server, http, embeddings, cacheDir, v, settled };
}

const FILES = {
  "a.md": "A loaf.",
  "b.md": "intro\n# Garage\nMy automobile. #old",
  "c.md": "The car is red.",
};
const pathsOf = ({ results }) => results.map((hit) => hit.path);

test("meaning is fused with words, under the same filters and operators", needsFetch, async (t) => {
  const { server, v, settled } = await open(t, FILES);
  await settled();
  assert.equal(server.seen, "/v1/embeddings stand-in Bearer k3y");
  const { results, total } = await v.call("search_notes", { query: "car" });
  assert.equal(total, 2);
  assert.deepEqual(
    results.map(({ path, line, foundBy }) => [path, line, foundBy]),
    [
      ["c.md", 1, undefined],
      ["b.md", 2, "meaning"],
    ],
  );
  for (const args of [{ query: "car -tag:old" }, { query: "car", match: "all" }, { query: '"car"' }])
    assert.deepEqual(pathsOf(await v.call("search_notes", args)), ["c.md"]);
  await v.call("search_notes", { query: "INV-204" });
  assert.ok(!server.inputs.includes("INV-204"), "an identifier is meant exactly");
  assert.deepEqual(pathsOf(await v.call("search_notes", { query: "car", tags: ["old"] })), ["b.md"]);
  assert.deepEqual((await v.call("related_notes", { note: "c" })).results, [
    { path: "b.md", linked: false, nearInMeaning: true },
  ]);
});

test("a passage is embedded once, and a deleted note's vectors go", needsFetch, async (t) => {
  const { server, v, settled, embeddings, cacheDir } = await open(t, FILES);
  await settled();
  server.inputs.length = 0;
  await v.call("append_to_note", { note: "b", content: "# Kitchen\nFresh bread." });
  await settled();
  await settled(await openVault(t, {}, { vault: v.root, embeddings, cacheDir }));
  assert.deepEqual(
    server.inputs.filter((text) => text !== "zzz"),
    ["b\n# Kitchen\nFresh bread."],
  );
  const [folder] = readdirSync(join(cacheDir, "embeddings"));
  await v.call("delete_note", { note: "a" });
  await eventually(() => assert.equal(readdirSync(join(cacheDir, "embeddings", folder)).length, 2));
});

test("only short passages are sent, and no secret, hidden or excluded note", needsFetch, async (t) => {
  const files = {
    "a.md": `${String.fromCharCode(...Array.from({ length: 1000 }, (_, at) => 0x4e00 + at))} ==hush==`,
    "private/b.md": "hush",
    "old/c.md": "hush",
    ".obsidian/app.json": '{"userIgnoreFilters":["old/"]}',
  };
  const { server, settled } = await open(t, files, { hideSecrets: true, hiddenPaths: ["private"] });
  await settled();
  assert.ok(server.inputs.every((text) => Buffer.byteLength(text) <= 500 && !text.includes("hush")));
  assert.equal(server.inputs.join("").match(/\p{sc=Han}/gu)!.length, 1000);
});

test("when the server fails or is down, search answers by words and says so", needsFetch, async (t) => {
  const { server, http, v } = await open(t, FILES);
  const search = async () => {
    const reply = await v.call("search_notes", { query: "car" });
    assert.deepEqual(pathsOf(reply), ["c.md"]);
    return reply.meaning;
  };
  for (const failure of [
    [401, "bad key k3y"],
    [200, '{"error":"wrong path"}'],
    [200, '{"data":[]}'],
  ] as const) {
    server.failure = [...failure];
    assert.equal(
      await search(),
      `The embedding server gave no embeddings (status ${failure[0]}). These results come from words alone.`,
    );
  }
  http.close().closeAllConnections();
  assert.match(await search(), /did not answer/);
  assert.match(
    (await v.call("related_notes", { note: "c" })).meaning,
    /3 notes could be found only by words/,
  );
});

test(
  "a search gives up on a server that never answers, even after garbage collection",
  needsFetch,
  async (t) => {
    const { http, v, settled } = await open(t, FILES);
    await settled();
    setFlagsFromString("--expose-gc");
    http.removeAllListeners("request").on("request", () => runInNewContext("gc()"));
    const reply = await v.call("search_notes", { query: "car" });
    http.closeAllConnections();
    assert.deepEqual(pathsOf(reply), ["c.md"]);
    assert.match(reply.meaning, /did not answer in 5 seconds/);
  },
);
