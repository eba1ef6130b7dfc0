import assert from "node:assert/strict";
import { after, test } from "node:test";
import { createMynote } from "../../dist/mod.js";
import { connectOver, MODERN, plugin, ROUTES, serve, shared, site } from "../support/process.ts";
import { eventually, scratch, writeFiles } from "../support/scratch.ts";

const place = site(
  { "Plans/予算 #1.md": "# 予算\n", "Private/diary.md": "hush\n", "keys.md": "password: ==hunter2==\n" },
  {
    config: `{ hiddenPaths: ["Private"], hideSecrets: true }`,
    tools: {
      "steps.js": plugin(
        "steps",
        "read",
        `context.progress(1, 2, "half");
         await new Promise((resolve) => context.signal.addEventListener("abort", resolve));
         globalThis.cancelled = [...(globalThis.cancelled ?? []), args.text];`,
      ),
      "cancelled.js": plugin("cancelled", "read", "return { calls: globalThis.cancelled };"),
    },
  },
);
const suite = shared();
after(suite.end);
const resident = await serve(suite, place);

async function mainJob(call, word: string) {
  const created = await call("create_note", {
    prefix: `議事録 ${word}`,
    content: "本文\n",
    tags: ["会議"],
    datetime: "2026-07-30T11:45",
  });
  const path = `議事録 ${word} 2026-07-30 1145.md`;
  assert.equal(created.path, path);
  await call("append_to_note", { note: path, content: `決定 ${word}`, heading: "結論" });
  await call("update_tags", { note: path, addTags: ["done"] });
  const found = await call("search_notes", { query: `決定 ${word}`, tags: ["done"] });
  assert.deepEqual(
    found.results.map((result) => result.path),
    [path],
  );
  const note = await call("read_note", { note: created.title });
  assert.deepEqual(note.tags, ["会議", "done"]);
  assert.match(
    place.files()[path] as string,
    new RegExp(`^#会議 #done\\n\\n本文\\n+## 結論\\n+決定 ${word}\\n$`),
  );
  assert.ok((place.files()[path] as string).endsWith(note.body));
}

async function failures({ callTool }) {
  const missing = await callTool("read_note", { note: "no such note" });
  assert.equal(missing.isError, true);
  assert.equal(JSON.parse(missing.content[0].text).error.code, "FILE_NOT_FOUND");
  await assert.rejects(callTool("no_such_tool"), { code: -32602 });
}

async function resources({ client }) {
  const { resources } = await client.listResources();
  const { uri } = resources.find((resource) => resource.name === "Plans/予算 #1.md");
  assert.equal((await client.readResource({ uri })).contents[0].text, "# 予算\n");
  assert.ok(!JSON.stringify(resources).includes("Private"));
  await assert.rejects(client.readResource({ uri: "mynote://note/Private/diary.md" }), /not found/);
  assert.doesNotMatch(
    (await client.readResource({ uri: "mynote://note/keys.md" })).contents[0].text,
    /hunter2/,
  );
  const [{ uriTemplate }] = (await client.listResourceTemplates()).resourceTemplates;
  const ref = { type: "ref/resource", uri: uriTemplate };
  const { completion } = await client.complete({ ref, argument: { name: "path", value: "予算" } });
  assert.deepEqual(completion.values, ["Plans/予算 #1.md"]);
}

async function progressThenCancel({ call }, word: string) {
  const cancel = new AbortController();
  const seen = [];
  const onprogress = (progress) => (seen.push(progress), cancel.abort());
  await assert.rejects(call("steps", { text: word }, { onprogress, signal: cancel.signal }));
  assert.deepEqual(seen, [{ progress: 1, total: 2, message: "half" }]);
  await eventually(async () => assert.ok((await call("cancelled")).calls.includes(word)));
}

async function notices({ client, notices, toolNames }, word: string, isModern: boolean) {
  const uri = `mynote://note/${word}.md`;
  const filter = { toolsListChanged: true, resourcesListChanged: true, resourceSubscriptions: [uri] };
  await (isModern ? client.listen(filter) : client.subscribeResource({ uri }));
  await client.listResources();
  // An HTTP client opens its stream of notices in the background, but has had many round trips to do so.
  writeFiles(place.vault, { [`${word}.md`]: "new\n", [`${word}-other.md`]: "new\n" });
  writeFiles(place.toolsFolder, { "latest.js": plugin(word, "read", "return {};") });
  const heard = (method: string) => notices.filter((notice) => notice.method === `notifications/${method}`);
  await eventually(() => {
    assert.deepEqual([...new Set(heard("resources/updated").map((notice) => notice.params.uri))], [uri]);
    assert.ok(heard("resources/list_changed").length > 0);
    assert.ok(heard("tools/list_changed").length > 0);
  });
  await eventually(async () => assert.ok((await toolNames()).includes(word)));
}

for (const route of ROUTES) {
  for (const sdk of ["1.x", "2.x modern"] as const) {
    test(`the ${sdk} client does everything over ${route}`, async (t) => {
      const peer = await connectOver(t, sdk, route, place, resident);
      const word = `${route}_${sdk[0]}`;
      assert.match(peer.client.getInstructions(), /create_note/);
      await mainJob(peer.call, word);
      await failures(peer);
      await resources(peer);
      await progressThenCancel(peer, word);
      await notices(peer, word, sdk !== "1.x");
    });
  }
}

for (const [sdk, route, version] of [
  ["2.x", "http", "2025-11-25"],
  ["2.x auto", "http", MODERN],
  ["2.x auto", "bridge", MODERN],
] as const) {
  test(`the ${sdk} client settles on ${version} over ${route}`, async (t) => {
    const peer = await connectOver(t, sdk, route, place, resident);
    assert.equal(peer.client.getNegotiatedProtocolVersion(), version);
    await mainJob(peer.call, `${version}-${route}`);
  });
}

test("a direct call does the same job", async (t) => {
  const mynote = await createMynote({ vault: place.vault, stateDir: scratch(), cacheDir: scratch() });
  t.after(mynote.close);
  await mainJob(mynote.call, "direct");
});
