import assert from "node:assert/strict";
import { test } from "node:test";
import { recoveryRules } from "../../../tools/_recovery.ts";
import { workflowRules } from "../../../tools/_suggestions.ts";
import renameTag from "../../../tools/rename_tag.ts";
import { openVault } from "../../support/vault.ts";

const files = {
  "Budget 2026.md": "It's the plan for spring. See [[Goals]].\n",
  "Goals.md": "# Top\n",
  "a/N.md": "",
  "b/N.md": "",
  "long.md": "A line of filler.\n\n".repeat(2000),
  ...Object.fromEntries(Array.from({ length: 12 }, (_, n) => [`many/${n}.md`, "common"])),
};

const failedEdit = [
  "edit",
  { action: "window", path: "Budget 2026", oldText: "the plot of summer", newText: "x" },
];

/** For each rule, calls whose last one sets it off. */
const TRIGGERS = {
  missingNote: [
    [["read_note", { note: "Budget 2027" }]],
    [["vault", { action: "read", path: "Budget 2027" }]],
    [["Read", { file_path: "Budget (2027).md" }]],
    [["list_notes", { folder: "none" }]],
    [["Glob", { pattern: "*", path: "none" }]],
  ],
  ambiguousName: [[["append_to_note", { note: "N", content: "x" }]]],
  retryFromBuffer: [
    [failedEdit],
    [["replace_in_note", { note: "Budget 2026", oldText: "the plam", newText: "x" }]],
    [["Edit", { file_path: "Budget 2026.md", old_string: "the plam", new_string: "x" }]],
  ],
  readAgain: [[["edit_section", { note: "Goals", heading: "Nope", mode: "append", content: "x" }]]],
  missingTag: [[["rename_tag", { from: "none", to: "other" }]]],
  continue: [
    [["vault", { action: "search", query: "common" }]],
    [["view", { action: "file", path: "long" }]],
  ],
  readWhole: [[["vault", { action: "read", path: "long" }]]],
  followLinks: [[["vault", { action: "read", path: "Budget 2026" }]]],
  readResults: [[["vault", { action: "list" }]], [["vault", { action: "fragments", query: "spring" }]]],
  narrowSearch: [[["vault", { action: "search", query: "common" }]]],
  checkEdit: [
    [["edit", { action: "append", path: "Goals", content: "x" }]],
    [["vault", { action: "create", path: "new" }]],
  ],
  undoDelete: [[["vault", { action: "delete", path: "Goals" }]]],
  suggest: [
    [["workflow", { action: "suggest" }]],
    [
      ["vault", { action: "search", query: "plan" }],
      ["vault", { action: "read", path: "Budget 2026" }],
      failedEdit,
      ["workflow", { action: "suggest" }],
    ],
  ],
};

const RULES = Object.keys({ ...recoveryRules, ...workflowRules, ...renameTag.hints });

async function hintsAfter(v, calls) {
  let reply;
  for (const [tool, args] of calls) reply = JSON.parse((await v.reply(tool, args)).text);
  return reply.error?.hints ?? reply.workflow?.suggested_next ?? [];
}

for (const rule of RULES) {
  test(`every hint of ${rule} runs`, async (t) => {
    const hints = Object.fromEntries(RULES.filter((other) => other !== rule).map((other) => [other, false]));
    for (const calls of TRIGGERS[rule]) {
      for (let index = 0, count = 1; index < count; index++) {
        const v = await openVault(t, files, { hints });
        const given = await hintsAfter(v, calls);
        assert.ok(given.length > 0, `no hint after ${JSON.stringify(calls)}`);
        count = given.length;
        await v.text(given[index].tool, given[index].args);
        assert.deepEqual(v.logged, []);
      }
    }
  });
}

test("a hint never names a tool that is off, or a write that the client may not make", async (t) => {
  const v = await openVault(t, files);
  const tools = async (policy, calls) =>
    (await hintsAfter(v.connect({ policy }), calls)).map(({ tool }) => tool);
  const missing = TRIGGERS.missingNote[0];
  assert.deepEqual(await tools({}, missing), ["read_note", "search_notes", "write_note"]);
  for (const policy of [{ readOnly: true }, { toolsets: ["notes"] }, { writePaths: ["Inbox"] }]) {
    assert.deepEqual(await tools(policy, missing), ["read_note", "search_notes"]);
  }
  assert.equal((await v.call("read_note", { note: "Budget 2026" })).workflow, undefined);
});

test("no hint repeats a failed read, or makes a daily note without its template", async (t) => {
  const v = await openVault(t, files);
  assert.deepEqual(await hintsAfter(v, [["read_note", { note: "Goals", section: "Nope" }]]), []);
  const daily = await hintsAfter(v, [["read_note", { date: "2027-03-09" }]]);
  assert.deepEqual(
    daily.map(({ tool }) => tool),
    ["search_notes"],
  );
});

test("the config adds, replaces and removes rules, and a faulty one costs only its own hints", async (t) => {
  const hints = {
    mine: ({ result }) =>
      result && [{ description: "Look", tool: "view", args: { action: "file", path: "It's.md" } }],
    drifted: () => [{ description: "Old", tool: "vault", args: { action: "open" } }],
    broken: () => assert.fail("oops"),
    followLinks: false,
  };
  const v = await openVault(t, files, { hints });
  const given = await hintsAfter(v, TRIGGERS.followLinks[0]);
  assert.deepEqual(
    given.map(({ command }) => command),
    [`view(action='file', path="It's.md")`],
  );
  assert.match(v.logged.join(), /broken failed: oops/);
});

test("a plugin brings rules, and one that replaces a built-in keeps that one's", async (t) => {
  const reader = {
    name: "read_note",
    description: "Finds nothing",
    effect: "read",
    replaces: true,
    input: {},
    hints: { browse: () => [{ description: "Browse", tool: "list_tags", args: {} }] },
    run: (_, { vault }) => vault.read("Nowhere"),
  };
  const toolsAfter = async (hints) => {
    const v = await openVault(t, files, { plugins: [reader], hints });
    return (await hintsAfter(v, [["read_note", {}]])).map(({ tool }) => tool);
  };
  assert.deepEqual(await toolsAfter({}), ["search_notes", "write_note", "list_tags"]);
  assert.deepEqual(await toolsAfter({ browse: false }), ["search_notes", "write_note"]);
});
