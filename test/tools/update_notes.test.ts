import assert from "node:assert/strict";
import { test } from "node:test";
import { parseNote } from "../../core/markdown/parse.ts";
import { seeded } from "../support/random.ts";
import { openVault } from "../support/vault.ts";

/** Checks an edit of every note: its preview, its result and its undo. */
function updates(name: string, args: object, texts: [before: string, after?: string][]) {
  test(name, async (t) => {
    const files = Object.fromEntries(texts.map(([before], at) => [`n${at}.md`, before]));
    const v = await openVault(t, files);
    const { diffs } = await v.call("update_notes", { folder: "/", ...args, dryRun: true });
    assert.deepEqual(v.files(), files);
    const { matched, changed } = await v.call("update_notes", { folder: "/", ...args });
    assert.deepEqual(
      texts.map((_, at) => v.files()[`n${at}.md`]),
      texts.map(([before, after]) => after ?? before),
    );
    const count = texts.filter(([, after]) => after !== undefined).length;
    assert.deepEqual([matched, changed, diffs.length], [texts.length, count, count]);
    await v.call("undo", {});
    assert.deepEqual(v.files(), files);
  });
}

updates("properties are set and removed", { set: { status: "done" }, remove: ["due"] }, [
  ["---\nstatus: open # keep\ndue: 1\n---\nx", "---\nstatus: done # keep\n---\nx"],
  ["\uFEFFx\r\n", "\uFEFF---\r\nstatus: done\r\n---\r\nx\r\n"],
  ["---\nstatus: done\n---\n"],
]);

updates("a renamed property keeps its place and spelling", { renameProperty: { from: "by", to: "著者" } }, [
  ["---\nBy:  'Ann' # who\nz: 1\n---\n", "---\n著者:  'Ann' # who\nz: 1\n---\n"],
  ['---\n{"by":[1]}\n---\n', '---\n{"著者":[1]}\n---\n'],
  ["---\nby: a\n著者: a\n---\n", "---\n著者: a\n---\n"],
  ["---\nby: a\n著者: b\n---\n"],
  ["by: a\n"],
]);

updates("lists gain and lose items", { addToList: { to: ["b", "b"] }, removeFromList: { to: "7" } }, [
  ["---\nto: [a, 7]\n---\n", "---\nto: [a, b]\n---\n"],
  ["---\nto: a\n---\n", "---\nto:\n  - a\n  - b\n---\n"],
  ["---\nto:\n---\n", "---\nto:\n  - b\n---\n"],
  ["---\nTo: [B]\n---\n"],
]);

updates("tags change where each note keeps them", { addTags: ["new"], removeTags: ["old"] }, [
  ["#old #a\n\nx", "#a #new\n\nx"],
  ["---\ntags: [old]\n---\n", "---\ntags: [new]\n---\n"],
]);

const drawing = (label: string) =>
  `---\nexcalidraw-plugin: parsed\n---\n${label}\n\n%%\n## Drawing\n\`\`\`compressed-json\nNガス4\n\`\`\`\n%%`;
updates("literal text is replaced in any Unicode form", { oldText: "ガス", newText: "$&" }, [
  [`ガス ${"ガス が".normalize("NFD")}`, `$& $& ${"が".normalize("NFD")}`],
  [drawing("ガス"), drawing("$&")],
  ["none"],
]);

updates("a pattern works by lines", { oldText: "^(\\w+)=(?<v>.*)$", newText: "$<v>\n$1 $$5", regex: true }, [
  ["\uFEFFa=1\r\nb=2\r\n", "\uFEFF1\r\na $5\r\n2\r\nb $5\r\n"],
]);

test("notes are picked strictly, by all selectors together, and never by omission", async (t) => {
  const v = await openVault(t, {
    "p/a.md": "#work/x\n\nred fox",
    "p/b.md": "#workshop\n\nred",
    "q.md": "#work\n\nred fox",
    "old/c.md": "red fox",
    ".obsidian/app.json": '{"userIgnoreFilters":["old/"]}',
  });
  const call = (args) => v.call("update_notes", { ...args, set: { a: 1 }, dryRun: true });
  const picked = async (args) => (await call(args)).updated?.items ?? [];
  assert.deepEqual(await picked({ query: "red fox" }), ["p/a.md", "q.md"]);
  assert.equal((await call({ query: "red fox" })).excluded, 1);
  assert.deepEqual(await picked({ folder: "old", includeExcluded: true }), ["old/c.md"]);
  assert.deepEqual(await picked({ query: "where is the red fox?" }), []);
  assert.deepEqual(await picked({ query: "red wolf" }), []);
  assert.deepEqual(await picked({ tags: ["work"], folder: "p" }), ["p/a.md"]);
  assert.deepEqual(await picked({ notes: ["b", "c", "p/b.md"] }), ["old/c.md", "p/b.md"]);
  assert.deepEqual(await picked({ notes: ["a", "b"], query: "fox" }), ["p/a.md"]);
  const empty = [
    {},
    { folder: "" },
    { query: " " },
    { tags: [] },
    { tags: ["#"] },
    { notes: [], folder: "p" },
  ];
  for (const args of empty)
    assert.equal((await v.fail("update_notes", { ...args, set: { a: 1 } })).code, "INVALID_ARGUMENT");
  for (const query of ['""', "()", "-", "tag:", "path:", "[]", 'path:""', "//"]) {
    const { isError, text } = await v.reply("update_notes", { query, set: { a: 1 }, dryRun: true });
    assert.ok(isError || JSON.parse(text).matched === 0, `${query} ${text}`);
  }
});

test("a note that cannot take the edit is listed, and stops the change if it was named", async (t) => {
  const files = { "a.md": "x", "bad.md": "---\na: [\n---\n", "CLAUDE.md": "x" };
  const v = await openVault(t, files);
  const error = await v.fail("update_notes", { notes: ["a", "bad"], set: { b: 1 } });
  assert.deepEqual([error.code, error.path, v.files()], ["INVALID_YAML", "bad.md", files]);
  const { changed, notUpdated } = await v.call("update_notes", { folder: "/", set: { b: 1 } });
  assert.deepEqual([changed, notUpdated.items.map(({ path }) => path).sort()], [1, ["CLAUDE.md", "bad.md"]]);
});

test("nothing is written if one note is closed, would break, or would lose a secret", async (t) => {
  const files = { "in/a.md": "one", "in/b.md": "---\nk: one\n---\n==hush== one", "z.md": "one" };
  const v = await openVault(t, files, { writePaths: ["in"], hideSecrets: true });
  for (const [args, code] of [
    [{ folder: "/", oldText: "one", newText: "two" }, "FORBIDDEN"],
    [{ folder: "in", oldText: "one", newText: "a: [" }, "INVALID_ARGUMENT"],
    [{ folder: "in", oldText: "one|SECRET", newText: "x", regex: true }, "SECRET_CHANGED"],
    [{ folder: "in", oldText: "one" }, "INVALID_ARGUMENT"],
  ] as const) {
    assert.deepEqual([(await v.fail("update_notes", args)).code, v.files()], [code, files]);
  }
});

test("renaming a property names the bases and queries that use it", async (t) => {
  const v = await openVault(t, {
    "a.md": "---\nDue Date: 2027-01-01\n---\nThe due date is near.\n",
    "all.base": 'filters: note["Due Date"] != null\n',
    "board.md": "# Late\n```dataview\nTABLE due-date\n```\n",
    "other.md": "```dataview\nTABLE overdue-date FROM #due-date\n```\n",
  });
  const renameProperty = { from: "Due Date", to: "deadline" };
  const { queriesToCheck } = await v.call("update_notes", { folder: "/", renameProperty });
  assert.deepEqual(queriesToCheck.items, [
    { path: "all.base", count: 1, line: 1 },
    { path: "board.md", count: 1, line: 3 },
  ]);
});

test("tags that are written as one text are a list of several", async (t) => {
  const v = await openVault(t, { "a.md": "---\ntags: a, b\n---\n" });
  await v.call("update_notes", { notes: ["a"], removeFromList: { tags: "a" }, addToList: { tags: "c" } });
  assert.equal(v.files()["a.md"], "---\ntags:\n  - b\n  - c\n---\n");
});

test("a removal names the notes that spell the property in another case", async (t) => {
  const v = await openVault(t, {
    "a.md": "---\nstatus: a\n---\n",
    "b.md": "---\nStatus: b\n---\n",
    "c.md": "",
  });
  const { changed, notRemoved } = await v.call("update_notes", { folder: "/", remove: ["status"] });
  assert.deepEqual([changed, notRemoved.items], [1, [{ path: "b.md", property: "Status" }]]);
});

test("a property or a tag picks a note only by its whole value", async (t) => {
  const v = await openVault(t, {
    "a.md": '---\nstatus: Active\nrank: 1\nby: ["[[Ann]]", Bo]\n---\n#work\n',
    "b.md": '---\nstatus: inactive\nrank: 10\nby: "[[Anna]]"\n---\n#workshop\n',
    "c.md": "---\nstatus: not active\nrank:\n---\n",
  });
  const call = (query) => v.call("update_notes", { query, set: { a: 1 }, dryRun: true });
  for (const [query, names] of Object.entries({
    "[status:active]": "a",
    "[rank:1]": "a",
    "[by:Ann]": "a",
    "[by:Ann Bo]": "a",
    "#work": "a",
    "[status:not active]": "c",
    "-[status:active]": "bc",
    "[status:active OR inactive]": "ab",
    "[status:/active/]": "abc",
    "[rank:>1]": "b",
    "[rank:null]": "c",
  }))
    assert.equal((await call(query)).updated.items.map((path) => path[0]).join(""), names, query);
  assert.match((await call("[status:active]")).warning, /only in part: 2/);
});

test("templates are edited only when they or their folder are named", async (t) => {
  const v = await openVault(t, {
    ".obsidian/templates.json": '{"folder":"Forms"}',
    "Forms/Book.md": "x",
    "System/90 Templates/Day.md": "x",
    "a.md": "x",
  });
  const call = (args) => v.call("update_notes", { ...args, set: { a: 1 }, dryRun: true });
  for (const args of [{ folder: "/" }, { query: "x", includeExcluded: true }]) {
    const { updated, warning } = await call(args);
    assert.deepEqual([updated.items, warning.split(".")[0]], [["a.md"], "Templates left alone: 2"]);
  }
  for (const args of [{ folder: "forms" }, { notes: ["Book"] }])
    assert.deepEqual((await call(args)).updated.items, ["Forms/Book.md"]);
});

test("a renamed property's declared type is said to stay behind", async (t) => {
  const v = await openVault(t, {
    ".obsidian/types.json": '{"types":{"due":"date","until":"date"}}',
    "a.md": "---\ndue:\n---\n",
  });
  const rename = (to) =>
    v.call("update_notes", { folder: "/", renameProperty: { from: "due", to }, dryRun: true });
  assert.match((await rename("deadline")).warning, /"date" stays with "due"/);
  assert.equal((await rename("until")).warning, undefined);
});

test("no second block of properties goes above a template's script", async (t) => {
  const files = { "Book.md": "<%* const who = 1 -%>\n---\nby: <% who %>\n---\n" };
  const v = await openVault(t, files);
  assert.equal((await v.call("update_notes", { folder: "/", set: { a: 1 } })).notUpdated.total, 1);
  assert.match((await v.fail("update_frontmatter", { note: "Book", set: { a: 1 } })).message, /script/);
  assert.deepEqual(v.files(), files);
});

/** Links the mentions of `Goal` in each text, in which `<<…>>` marks what must become a link. */
async function linksMarked(t, texts: string[], more = {}) {
  const aliases = ["IT", "京都", "ゴール", "目标", "서울", "Café plan"];
  const files = texts.map((text, at) => [`n${at}.md`, text.replace(/<<|>>/g, "")]);
  const own = `---\naliases: [${aliases.join(", ")}]\n---\nGoal`;
  const v = await openVault(t, {
    "Goal.md": own,
    "Goal Setting.md": "",
    ...Object.fromEntries(files),
    ...more,
  });
  const { linked } = await v.call("update_notes", { folder: "/", linkMentionsOf: "Goal" });
  const link = (_, label) => (label === "Goal" ? "[[Goal]]" : `[[Goal|${label}]]`);
  assert.deepEqual(
    files.map(([path]) => v.files()[path]),
    texts.map((text) => text.replace(/<<(.*?)>>/g, link)),
  );
  assert.deepEqual([linked, v.files()["Goal.md"]], [texts.join().split("<<").length - 1, own]);
  assert.equal((await v.call("update_notes", { folder: "/", linkMentionsOf: "Goal" })).changed, 0);
}

test("mentions in prose are linked, with the words that they had", (t) =>
  linksMarked(t, [
    "\uFEFF<<Goal>>, the <<goal>>'s **<<Goal>>** and _<<Goal>>_.\r\n> [!note] <<Goal>>\r\n- [ ] <<IT>> is it",
    `A <<${"Café plan".normalize("NFD")}>>.[^1]\n\n[^1]: See <<Goal>>`,
    "<<京都>>へ行く。東京都と京都大学。<<ゴール>>とゴールキーパー。うちの<<Goal>>は",
    "我们的<<目标>>是什么",
    "<<서울>>에 간다. 서울대학교",
  ]));

test("what is more than prose keeps its mentions", (t) =>
  linksMarked(t, [
    "---\nx: Goal\n---\n# Goal\n\nGoal\n===\n[[Goal]] [[x|Goal]] #Goal `Goal` $Goal$ %%Goal%%\n\n```\nGoal\n```",
    "Goals subGoal Goal-line a_Goal Goal.md me@Goal.org https://x.org/Goal Wow!Goal Goal Setting",
    "[the Goal](https://x.org) [![a](https://x.org/a.png) Goal](https://x.org) [Goal][r] ^Goal\n\n[r]: x 'Goal'",
    'Goal:: 1\nfor:: Goal\n(for:: Goal) <a href="x">Goal</a> {{Goal}} <% Goal %>\n- [ ] x 🆔 Goal',
    "x.org/a?b=Goal&c x.org?Goal mailto:Goal @Goal &Goal; :Goal: ~/Goal ../Goal a .goal file",
    "---\nkanban-plugin: board\n---\n## Done\n\n**Goal**\n- [x] <<Goal>>",
    "---\nexcalidraw-plugin: parsed\n---\nGoal\n\n%%\n## Drawing\n```json\n{}\n```\n%%",
  ]));

test("a mention's link follows the vault's style, and splits no cell", async (t) => {
  const files = { "a/My Goal.md": "", "b/My Goal.md": "", "n.md": "| x |\n| - |\n| my goal |\n" };
  const linked = async (app) => {
    const v = await openVault(t, { ...files, ".obsidian/app.json": JSON.stringify(app) });
    await v.call("update_notes", { notes: ["n"], linkMentionsOf: "a/My Goal" });
    return v.files()["n.md"].split("\n")[2];
  };
  assert.equal(await linked({}), "| [[a/My Goal\\|my goal]] |");
  assert.equal(await linked({ useMarkdownLinks: true }), "| [my goal](a/My%20Goal.md) |");
});

test("linking mentions never changes a note's words or its other links", async (t) => {
  const random = seeded(27);
  const pieces = "Goal,goal, , ,\n,\n\n,[,],(,),[[,]],x,`,|,!,\\,*,#,::,<,>,$,%%,- ,の".split(",");
  const v = await openVault(t, { "Goal.md": "" });
  const link = await v.vault.mentionLinker("Goal");
  let count = 0;
  for (let round = 0; round < 3000; round++) {
    const before = parseNote(Array.from({ length: random.int(1, 14) }, () => random.pick(pieces)).join(""));
    let after;
    try {
      after = parseNote(link(before, "n.md").text);
    } catch (error) {
      assert.equal(error.code, "UNSUPPORTED");
      continue;
    }
    const words = ({ text }) => text.replace(/\[\[Goal(?:\\?\|(goal))?\]\]/g, (_, label = "Goal") => label);
    const others = ({ links }) => links.map(({ target }) => target).filter((target) => target !== "Goal");
    assert.deepEqual([words(after), others(after)], [words(before), others(before)], before.text);
    count += after.links.length - before.links.length;
  }
  assert.ok(count > 300);
});

test("a replacement that alters links says so", async (t) => {
  const v = await openVault(t, { "a.md": "[[Goal]]", "b.md": "[[x]]Goal[[y]]" });
  const args = { folder: "/", oldText: "Goal", newText: "[[Goal]]", dryRun: true };
  const { linksAltered, warning } = await v.call("update_notes", args);
  assert.deepEqual(linksAltered.items, ["a.md"]);
  assert.match(warning, /linkMentionsOf/);
});
