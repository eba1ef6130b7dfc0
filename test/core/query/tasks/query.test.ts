import assert from "node:assert/strict";
import { test } from "node:test";
import { seeded } from "../../../support/random.ts";
import { writeFiles } from "../../../support/scratch.ts";
import { openVault } from "../../../support/vault.ts";

const DATA = ".obsidian/plugins/obsidian-tasks-plugin/data.json";
/** A Wednesday. */
const NOW = new Date(2027, 2, 10, 9);

const FILES = {
  "work/plan.md": [
    "# Launch",
    "- [ ] brief ⏫ 🆔 b1 📅 2027-03-09 #work/team #q1",
    "  - [ ] review ⛔ b1 🛫 2027-03-20",
    "- [/] draft 🔁 every Monday ⏳ 2027-03-08",
    "## Past",
    "- [x] sent 📅 2027-02-01 ✅ 2027-02-10 #work",
  ].join("\n"),
  "家.md": "\uFEFF> - [ ] 買い物 🔽 📅 2027-03-15\r\n> - [-] **odd** 📅 2027-02-30\r\n",
};

async function open(t, files: Record<string, string> = FILES, config = {}) {
  t.mock.timers.enable({ apis: ["Date"], now: NOW });
  const v = await openVault(t, files, config);
  const run = (query, more = {}) => v.call("list_tasks", { query, ...more });
  const words = async (query, more = {}) =>
    (await run(query, more)).tasks.map(({ text }) => text.split(" ")[0].replaceAll("*", "")).join(" ");
  return { ...v, run, words };
}

test("each instruction gives its tasks, in order", async (t) => {
  const { words } = await open(t);
  for (const [query, expected] of Object.entries({
    "": "draft brief 買い物 review sent odd",
    "# a comment\nDONE\nshort mode\nhide due date": "sent odd",
    "due before today": "brief sent",
    "due this week": "brief",
    "due next week": "買い物",
    "due in five days": "買い物",
    "due on or after 2027-W10": "brief 買い物",
    "due 2027-03-15 2027-03-09": "brief 買い物",
    "done in 2027-02": "sent",
    "due after 2027-Q1": "",
    "due date is invalid": "odd",
    "no due date": "draft review",
    "starts before tomorrow\nnot done": "draft brief 買い物",
    "happens monday": "draft",
    "priority is above low\npriority is not high\nnot done": "draft review",
    "status.type is in_progress": "draft",
    "status.name includes cancel": "odd",
    "is blocked": "review",
    "is blocking": "brief",
    "exclude sub-items\nnot done": "draft brief 買い物",
    "recurrence includes week on monday": "draft",
    "tags include #WORK": "brief sent",
    "tag regex matches /^#work$/": "sent",
    "description regex does not match /[a-z]/g": "買い物",
    "description includes 2027": "",
    "heading includes past": "sent",
    "root regex matches /^\\/$/": "買い物 odd",
    "(done) OR (has id) AND (is recurring)": "sent odd",
    "( (done) OR (has id) ) AND NOT (has tags)": "odd",
    "[done] XOR [has tags] XOR [has due date]": "買い物 sent",
    '"is blocked" OR \\\n  "is blocking"': "brief review",
    "(description includes (x) y) OR (has id)": "brief",
    "sort by due": "odd sent brief 買い物 draft review",
    "sort by description\npath does not include 家": "brief draft review sent",
    "sort by tag 2\nlimit 3": "brief sent draft",
    "sort by priority reverse\nlimit to 2 tasks": "買い物 draft",
    "limit 0": "",
  })) {
    assert.equal(await words(query), expected, query);
  }
});

test("groups, their limit and the counts", async (t) => {
  const { run } = await open(t);
  const shape = ({ tasks, ...counts }) => [tasks.map(({ group }) => group), counts];
  assert.deepEqual(shape(await run("has tags\ngroup by tags")), [
    ["#q1", "#work", "#work/team"],
    { total: 2, entries: 3 },
  ]);
  assert.deepEqual(
    shape(await run("not done\ngroup by priority reverse\ngroup by filename\nlimit groups 1")),
    [
      ["Low priority > [[家]]", "Normal priority > [[plan]]", "High priority > [[plan]]"],
      { total: 3, matched: 4 },
    ],
  );
  assert.deepEqual(shape(await run("done\nview columns by due"))[0], [
    "Invalid due date",
    "2027-02-01 Monday",
  ]);
  assert.deepEqual(shape(await run("limit 3\ngroup by status", { offset: 1, limit: 1 })), [
    ["Todo"],
    { total: 3, matched: 6, truncated: true, next: { offset: 2 } },
  ]);
});

test("explain and urgency, which follow the day", async (t) => {
  const { run } = await open(t);
  const query = "(due this week) AND NOT (done)\nexplain\nshow urgency";
  const { explanation, tasks } = await run(query);
  assert.deepEqual(explanation, [
    "line 1 of the query: (due date is from 2027-03-08 Monday to 2027-03-14 Sunday) AND (NOT (done))",
  ]);
  assert.equal(tasks[0].urgency, 15.26);
  t.mock.timers.setTime(new Date(2027, 2, 11, 9).getTime());
  assert.equal((await run(query)).tasks[0].urgency, 15.71);
});

test("the tool's own filters narrow a query before its limit", async (t) => {
  const { words } = await open(t);
  assert.equal(await words("limit 1", { note: "家" }), "買い物");
  assert.equal(await words("is blocked", { folder: "work", status: "open" }), "review");
});

test("the global query, the note's properties, presets and placeholders", async (t) => {
  const presets = {
    here: "folder includes {{query.file.folder}}",
    open: "not done\npreset here",
    big: "has id",
  };
  const { words, root, fail } = await open(t, {
    ...FILES,
    "work/home.md": "---\nTQ_extra_instructions: is not blocked\nTopic: dra\n---\n",
    [DATA]: JSON.stringify({ globalQuery: "status.type is not DONE", presets }),
  });
  assert.equal(await words("done"), "odd");
  assert.equal(await words("done\nignore global query"), "sent odd");
  assert.equal(await words("preset open", { this: "home" }), "draft brief");
  assert.equal(
    await words("description includes {{query.file.property('topic')}}", { this: "home" }),
    "draft",
  );
  assert.equal(await words("({{preset.big}}) OR (done) {{! why }}"), "brief odd");
  assert.match((await fail("list_tasks", { query: "preset here" })).message, /`this`/);
  writeFiles(root, { [DATA]: JSON.stringify({ globalQuery: "path includes {{query.file.path}}" }) });
  assert.equal(await words("done", { this: "plan" }), "sent");
  assert.equal(await words("done", { this: "家" }), "odd");
  writeFiles(root, { [DATA]: JSON.stringify({ globalFilter: "#work", globalQuery: "nonsense" }) });
  assert.match((await fail("list_tasks", { query: "done" })).message, /line 1 of the global query/);
  assert.equal(await words("ignore global query\nhas tags"), "brief");
});

test("a query reads fields as the plugin does, and all kinds without it", async (t) => {
  const files = {
    "a.md":
      "- [ ] emoji 📅 2027-03-01\n- [ ] inline [due:: 2027-03-02], [id:: a]\n- [ ] inside [due:: 2027-03-03] text\n",
    "b.md": "---\nkanban-plugin: board\n---\n## L\n- [ ] card @{2027-03-04}\n",
  };
  const { words, root } = await open(t, files);
  assert.equal(await words("has due date"), "emoji inline inside card");
  writeFiles(root, { [DATA]: "{}" });
  assert.equal(await words("has due date"), "emoji");
  writeFiles(root, { [DATA]: '{"taskFormat":"dataview"}' });
  assert.equal(await words("has due date\ndescription regex matches /^inline$/"), "inline");
});

test("a query follows edits, and no hidden task blocks another", async (t) => {
  const v = await open(t, { "a.md": "- [ ] next ⛔ k\n", "private/b.md": "- [ ] first 🆔 k\n" });
  assert.equal(await v.words("is blocked"), "next");
  const guest = await openVault(t, {}, { vault: v.root, hiddenPaths: ["private"] });
  assert.deepEqual(await guest.call("list_tasks", { query: "is blocked" }), { total: 0, tasks: [] });
  await v.call("update_task", { note: "b", line: 1, status: "done" });
  assert.equal(await v.words("is blocked"), "");
});

test("what cannot run is an error with its place", async (t) => {
  const presets = { loop: "preset loop", wide: "preset wide\n".repeat(50) };
  const tags = Array.from({ length: 40 }, (_, index) => `#t${index}`).join(" ");
  const { fail } = await open(t, { "a.md": `- [ ] a ${tags}`, [DATA]: JSON.stringify({ presets }) });
  for (const [line, code, message] of [
    ["filter by function task.isDone", "UNSUPPORTED", /function/],
    ["(done) OR (filter by function true)", "UNSUPPORTED", /function/],
    ["group by function task.due", "UNSUPPORTED", /function/],
    ["path includes {{query.file.path.toUpperCase()}}", "UNSUPPORTED", /JavaScript/],
    ["overdue", "INVALID_QUERY", /no instruction/],
    ["due whenever", "INVALID_QUERY", /no date/],
    ["due today AND (has id)", "INVALID_QUERY", /brackets/],
    ["due today or not done", "INVALID_QUERY", /brackets/],
    ["due 2027-13", "INVALID_QUERY", /no date/],
    ["due <% tp.date.now('2027-01-01') %>", "INVALID_QUERY", /template/],
    ["(path includes a) or (done)", "INVALID_QUERY", /capitals/],
    ["((done) OR (has id)", "INVALID_QUERY", /Expected \)/],
    ["path regex matches a", "INVALID_QUERY", /pattern/],
    ["path regex matches /(/", "INVALID_QUERY", /regular expression/],
    ["sort by constructor", "INVALID_QUERY", /sort by tag/],
    ["preset toString", "INVALID_QUERY", /loop, wide/],
    ["preset loop", "TOO_LARGE", /nest/],
    ["preset wide", "TOO_LARGE", /nest|characters/],
    [`${"(".repeat(100)}done${")".repeat(100)}`, "TOO_LARGE", /nest/],
  ] as const) {
    const error = await fail("list_tasks", { query: `not done\n${line}` });
    assert.equal(error.code, code, line);
    assert.match(error.message, /^In line 2 of the query/);
    assert.match(error.message, message);
  }
  for (const query of ["done\n".repeat(5000), "due today\n".repeat(101), "group by tags\n".repeat(30)]) {
    assert.equal((await fail("list_tasks", { query })).code, "TOO_LARGE");
  }
});

test("random Boolean lines mean what their tree means, and damaged ones fail cleanly", async (t) => {
  const names = Array.from({ length: 8 }, (_, bits) =>
    ["n", "a", "b", "c"].filter((_, at) => (bits * 2 + 1) & (1 << at)).join(""),
  );
  const { words, reply } = await open(t, { "a.md": names.map((name) => `- [ ] ${name}\n`).join("") });
  const random = seeded(7);
  const joins = { AND: (a, b) => a && b, OR: (a, b) => a || b, XOR: (a, b) => a !== b };
  const tree = (depth) => {
    const letter = random.pick(["a", "b", "c"]);
    if (depth === 0) return { text: `description includes ${letter}`, fits: (name) => name.includes(letter) };
    const [left, right] = [tree(depth - 1), tree(random.int(0, depth - 1))];
    const [word, join] = random.pick(Object.entries(joins));
    const isNegated = random.chance(0.3);
    return {
      text: `(${left.text}) ${word} ${isNegated ? "NOT " : ""}(${right.text})`,
      fits: (name) => join(left.fits(name), right.fits(name) !== isNegated),
    };
  };
  for (let round = 0; round < 100; round++) {
    const { text, fits } = tree(3);
    assert.equal(await words(text), names.filter(fits).join(" "), text);
    const at = random.int(0, text.length);
    const noise = random.pick([
      "(",
      ")",
      '"',
      "\\\n",
      "\n",
      "{{",
      "}}",
      " NOT ",
      "\ndue ",
      "\nsort by ",
      "/",
      "\ud83d",
    ]);
    const damaged = await reply("list_tasks", {
      query: text.slice(0, at) + noise + text.slice(at + random.int(0, 9)),
    });
    if (damaged.isError) assert.equal(JSON.parse(damaged.text).error.code, "INVALID_QUERY", damaged.text);
  }
});

test("a comparison beside a date is an error, and one that is part of the date is read", async (t) => {
  const v = await openVault(t, { "t.md": "- [ ] a 📅 2027-06-09\n" });
  for (const query of ["due (after 2027-06-07)", "due date before next week", "due < today", "due not today"])
    assert.match((await v.fail("list_tasks", { query })).message, /cannot be read here/);
  for (const query of ["due after 2027-06-07", "due before 3 days after 2099-01-01"])
    assert.equal((await v.call("list_tasks", { query })).total, 1);
});
