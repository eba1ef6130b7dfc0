// Whole jobs done through the five semantic tools of the real process.
import assert from "node:assert/strict";
import { test } from "node:test";
import { connect, site, valueOf } from "../support/process.ts";

async function open(t, files) {
  const place = site(files, { env: { MYNOTE_TOOLSETS: "semantic" } });
  const peer = await connect(t, "1.x", { place });
  const wrapped = (operation, action, params) => ({ operation, action, params });
  return {
    files: place.files,
    run: (tool, action, params = {}) => peer.call(tool, wrapped(tool, action, params)),
    fail: async (tool, action, params) =>
      valueOf(await peer.callTool(tool, wrapped(tool, action, params))).error,
    follow: (hints, description) => {
      const hint = hints.find((each) => description.test(each.description));
      assert.ok(hint, `No ${description} in ${JSON.stringify(hints)}`);
      return peer.call(hint.tool, hint.args);
    },
  };
}

test("a day's note is made from a template, linked to the day before, and logged to", async (t) => {
  const { run, fail, follow, files } = await open(t, {
    ".obsidian/daily-notes.json": '{"folder":"Days"}',
    "Day plan.md": "# {{title}}\n\n## Errands\n\n## Thoughts\n",
    "Days/2027-05-03.md": "Planted beans.\n",
  });
  const path = "Days/2027-05-04.md";
  const missing = await fail("vault", "read", { path });
  assert.equal(missing.code, "FILE_NOT_FOUND");
  assert.ok(missing.hints.some(({ command }) => command === `vault(action='create', path='${path}')`));

  await run("vault", "create", { path, template: "Day plan" });
  await run("edit", "at_line", { path, lineNumber: 1, mode: "after", content: "After [[2027-05-03]]" });
  const patch = { path, operation: "append", targetType: "heading" };
  await run("edit", "patch", { ...patch, target: "## Errands", content: "- [ ] Buy twine" });
  await run("edit", "patch", { ...patch, target: "2027-05-04::Errands", content: "- [ ] 水やり" });
  await run("edit", "daily", { date: "2027-05-04", target: "Thoughts", content: "Rain soon." });
  assert.match(
    files()[path],
    /^# 2027-05-04\nAfter \[\[2027-05-03]]\n\n## Errands\n+- \[ ] Buy twine\n- \[ ] 水やり\n\n## Thoughts\n+Rain soon\.\n$/,
  );
  const { workflow } = await run("vault", "read", { path });
  assert.equal((await follow(workflow.suggested_next, /Follow/)).result.content, "Planted beans.\n");
});

test("a topic is searched, read and summed up in a note that links its sources", async (t) => {
  const filler = "Nothing of note grew in this bed.\n\n".repeat(500);
  const { run, follow, files } = await open(t, {
    "Compost.md": "Turn the compost weekly.\n",
    "Log.md": `${filler}## Heap\n\nThe compost heap reached sixty degrees.\n\n${filler}`,
    "Tools.md": "A spade.\n",
  });
  const found = await run("vault", "search", { query: "compost" });
  assert.deepEqual(found.result.results.map(({ path }) => path).sort(), ["Compost.md", "Log.md"]);
  assert.match((await follow(found.workflow.suggested_next, /Read Compost/)).result.content, /weekly/);

  const long = await run("vault", "read", { path: "Log.md", query: "compost" });
  assert.deepEqual(Object.keys(long.result.fragmentMetadata), [
    "totalFragments",
    "strategy",
    "originalContentLength",
  ]);
  const [best] = long.result.content;
  assert.equal(best.id, "file:Log.md:frag0");
  assert.ok(best.lineStart <= 1003 && 1003 <= best.lineEnd && best.content.includes("sixty"));
  assert.ok((await follow(long.workflow.suggested_next, /whole/)).result.content.startsWith("Nothing"));
  for (const strategy of ["adaptive", "proximity", "semantic"]) {
    const { result } = await run("vault", "fragments", { query: "heap degrees", maxFragments: 3, strategy });
    assert.match(result.content[0].content, /sixty/);
  }

  await run("vault", "create", { path: "Summary.md", content: "Hot and often turned.\n" });
  await run("edit", "append", { path: "Summary.md", content: "Sources: [[Compost]], [[Log#Heap]]" });
  assert.match(files()["Summary.md"], /turned\.\n+Sources: \[\[Compost]], \[\[Log#Heap]]\n$/);
  const { workflow } = await run("workflow", "suggest");
  assert.deepEqual(
    workflow.suggested_next.slice(0, 2).map(({ args }) => args.path),
    ["Compost.md", "Log.md"],
  );
});

test("mentions become links, and notes are renamed and merged", async (t) => {
  const { run, fail, follow, files } = await open(t, {
    "Shed.md": "Holds the mower.\n",
    "Hut.md": "Holds the pots.\n",
    "Plan.md": "Paint the garden shed. See [[Shed]] and [[Hut]].\n",
  });
  assert.equal((await run("vault", "search", { query: "shed" })).result.total, 2);
  const path = "Plan.md";
  await run("edit", "window", { path, oldText: "gardn shed", newText: "[[Shed]]", fuzzyThreshold: 0.8 });
  const failed = await fail("edit", "window", { path, oldText: "nothing like this", newText: "the pots" });
  assert.match(failed.hints.at(-1).reason, /from_buffer/);
  await run("edit", "from_buffer", { path, oldText: "[[Hut]]" });

  await run("vault", "move", { path: "Shed", to: "Workshop.md" });
  const { content } = (await run("vault", "read", { path: "Hut" })).result;
  await run("edit", "append", { path: "Workshop", content });
  const deleted = await run("vault", "delete", { path: "Hut" });
  assert.equal(files()[path], "Paint the [[Workshop]]. See [[Workshop]] and the pots.\n");
  assert.match(files()["Workshop.md"], /mower\.\n+Holds the pots\.\n$/);
  assert.equal(files()["Hut.md"], undefined);
  await follow(deleted.workflow.suggested_next, /back/);
  assert.equal(files()["Hut.md"], content);
});
