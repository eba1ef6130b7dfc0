import assert from "node:assert/strict";
import { test } from "node:test";
import { openVault } from "../support/vault.ts";

const files = { "q.md": "see [[new]]\n" };
const calls = [
  { tool: "write_note", arguments: { path: "new", content: "x\n" } },
  { tool: "replace_in_note", arguments: { note: "new", oldText: "x", newText: "y" } },
  { tool: "move_note", arguments: { from: "new", to: "newer" } },
];

test("each call sees the last, and one undo takes all back", async (t) => {
  const v = await openVault(t, files);
  const { diffs } = await v.call("batch", { calls, dryRun: true });
  assert.deepEqual([diffs.map(({ action }) => action), v.files()], [["create", "replace", "move"], files]);
  const { results, change } = await v.call("batch", { calls });
  assert.deepEqual([results.length, results[2].linksRewritten], [3, 1]);
  assert.deepEqual(v.files(), { "q.md": "see [[newer]]\n", "newer.md": "y\n" });
  assert.deepEqual([(await v.call("undo", {})).undid, v.files()], [change, files]);
});

test("a failure names the call and leaves nothing", async (t) => {
  const v = await openVault(t, files);
  for (const [tool, args, code] of [
    ["replace_in_note", { note: "q", oldText: "absent", newText: "z" }, "TEXT_NOT_FOUND"],
    ["append_to_note", { note: "q" }, "INVALID_ARGUMENT"],
    ["read_note", { note: "q" }, "INVALID_ARGUMENT"],
    ["nothing", {}, "UNKNOWN_TOOL"],
  ] as const) {
    const error = await v.fail("batch", { calls: [...calls, { tool, arguments: args }] });
    assert.deepEqual([error.code, error.call, v.files()], [code, 4, files]);
    assert.ok(error.message.includes(`${tool} ${JSON.stringify(args)}`));
  }
});

test("only the client's own tools can be called", async (t) => {
  const v = await openVault(t, files, { toolsets: ["edit"] });
  const error = await v.fail("batch", { calls });
  assert.deepEqual([error.code, error.call, v.files()], ["UNKNOWN_TOOL", 3, files]);
});

test("a preview spells a file's name as it is", async (t) => {
  const v = await openVault(t, {});
  const create = { tool: "write_note", arguments: { path: "予算", content: "x\n" } };
  const { diffs } = await v.call("batch", { calls: [create], dryRun: true });
  assert.equal(diffs[0].diff, "--- /dev/null\n+++ b/予算.md\n@@ -0,0 +1,1 @@\n+x\n");
});

test("many moves and merges in one batch end as they would one by one", async (t) => {
  const names = ["Café plan", "ΟΔΟΣ", "会議 メモ", "a", "Road map", "+", "x1", "Last one"];
  const files = {
    ...Object.fromEntries(names.map((name, at) => [`d/${name}.md`, `## On [[${names[(at + 1) % 8]}]]\n`])),
    "index.md": names
      .map((name) => `[[${name.toUpperCase()}]] [x](d/${encodeURI(name)}.md) ==[[${name}]]==\n`)
      .join(""),
    "long.md": `${names.map((name) => `- [[${name}]]\n`).join("")}\n${"words ".repeat(4000)}`,
    "part.md": "[[x1#On Last one]]\n\n```dataview\nLIST FROM [[Last one]]\n```\n",
  };
  const calls = [
    ...names.map((name) => ({ tool: "move_note", arguments: { from: `d/${name}.md`, to: `e/${name} 2` } })),
    { tool: "merge_notes", arguments: { from: "a 2", into: "ΟΔΟΣ 2" } },
    { tool: "move_note", arguments: { from: "e/", to: "f" } },
  ];
  for (const hideSecrets of [false, true]) {
    const [together, apart] = [
      await openVault(t, files, { hideSecrets }),
      await openVault(t, files, { hideSecrets }),
    ];
    const { results } = await together.call("batch", { calls });
    for (const [at, { tool, arguments: args }] of calls.entries()) {
      const { change: _change, ...result } = await apart.call(tool, args);
      assert.deepEqual(results[at], result);
    }
    assert.deepEqual(together.files(), apart.files());
    assert.equal((await together.call("find_unresolved_links")).total, 0);
  }
});

test("the order of a preview does not tell that a secret links to a moved note", async (t) => {
  const calls = [
    { tool: "move_note", arguments: { from: "a", to: "b" } },
    { tool: "append_to_note", arguments: { note: "n", content: "x" } },
  ];
  const preview = async (secret) => {
    const v = await openVault(t, { "a.md": "", "n.md": `==${secret}==\n` }, { hideSecrets: true });
    return (await v.call("batch", { calls, dryRun: true })).diffs;
  };
  assert.deepEqual(await preview("[[a]]"), await preview("other"));
});
