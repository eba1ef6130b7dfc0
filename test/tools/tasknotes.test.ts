import assert from "node:assert/strict";
import { test } from "node:test";
import { parseNote } from "../../core/markdown/parse.ts";
import { firstDay, loadRules } from "../../core/obsidian/tasks/recurrence.ts";
import { seeded } from "../support/random.ts";
import { openVault } from "../support/vault.ts";

const DATA = ".obsidian/plugins/tasknotes/data.json";
/** A Wednesday. */
const NOW = new Date(2027, 2, 10, 9);
const task = (yaml: string, body = "") => `---\n${yaml}\ntags: [task]\n---\n${body}`;

async function open(t, files: Record<string, string>, data: object = {}) {
  t.mock.timers.enable({ apis: ["Date"], now: NOW });
  const v = await openVault(t, { [DATA]: JSON.stringify(data), ...files });
  return { ...v, properties: (path: string): any => parseNote(v.files()[path] as string).properties };
}

const OWN = {
  taskIdentificationMethod: "property",
  taskPropertyName: "type",
  taskPropertyValue: "todo",
  excludedFolders: "Old, Junk",
  defaultTaskStatus: "next",
  fieldMapping: { status: "state", due: "deadline", completedDate: "closed" },
  customStatuses: [
    { value: "waiting" },
    { value: "next" },
    { value: "doing" },
    { value: "wontdo", isCompleted: true },
    { value: "shipped", isCompleted: true },
  ],
  customPriorities: [
    { value: "p3", weight: 1 },
    { value: "p1", weight: 3 },
  ],
};

test("notes that are tasks are listed beside checkboxes, by the vault's own fields", async (t) => {
  const own = (yaml: string) => `---\ntype: todo\n${yaml}\n---\n`;
  const v = await open(
    t,
    {
      "A.md": own("state: doing\ndeadline: 2027-03-09T17:00\npriority: p3\ntitle: 'Ask: why?'"),
      "B.md": own("state: waiting\nscheduled: 2027-03-10\npriority: p1"),
      "C.md": own("state: shipped\ndeadline: 2027-01-01"),
      "D.md": own("tags: [archived]\ndeadline: 2027-01-01"),
      "Junk/E.md": own("deadline: 2027-01-01"),
      "F.md": task("due: 2027-01-01", "- [ ] box 📅 2027-03-01\n- [ ] \n"),
    },
    OWN,
  );
  const texts = async (args) => (await v.call("list_tasks", args)).tasks.map(({ text }) => text);
  assert.deepEqual(await texts({}), ["box 📅 2027-03-01", "Ask: why?", "B", "C"]);
  assert.deepEqual(await texts({ dueBefore: "today", dueAfter: "2027-03-08" }), ["Ask: why?"]);
  assert.deepEqual(await texts({ dueAfter: "2027-03-09" }), []);
  assert.deepEqual(await texts({ priority: "high", scheduledBefore: "tomorrow" }), ["B"]);
  assert.deepEqual((await v.call("list_tasks", { status: "in_progress" })).tasks, [
    {
      path: "A.md",
      status: "in_progress",
      statusName: "doing",
      text: "Ask: why?",
      priority: "p3",
      due: "2027-03-09T17:00",
    },
  ]);
  assert.equal((await v.call("list_tasks", { dueBefore: "tomorrow" })).onlyScheduled, 1);
  assert.match((await v.call("list_tasks", {})).notice, /1 archived/);
  assert.match((await v.call("list_tasks", { query: "not done" })).warning, /TaskNotes/);
});

test("a tag in the body makes no task, nor does any with the plugin off", async (t) => {
  const v = await open(t, { "Day.md": "- [ ] call #task\n", "T.md": task("status: open") });
  assert.equal((await v.call("list_tasks")).total, 2);
  assert.match((await v.fail("update_task", { note: "Day", status: "done" })).message, /give its line/);
  const off = await openVault(t, {
    [DATA]: "{}",
    ".obsidian/community-plugins.json": "[]",
    "T.md": task(""),
  });
  assert.equal((await off.call("list_tasks")).total, 0);
});

test("a list with no filter gives a short first page, and counts the rest", async (t) => {
  const late = Array.from({ length: 40 }, (_, index) => `- [ ] ${index} 📅 2027-03-01\n`).join("");
  const v = await open(t, { "a.md": `${late}- [/] now 📅 2027-03-10\n- [x] old 📅 2027-01-01\n` });
  const { tasks, counts, next } = await v.call("list_tasks");
  assert.deepEqual([tasks.length, next], [25, { offset: 25 }]);
  assert.deepEqual(counts, { open: 40, overdue: 40, in_progress: 1, dueToday: 1, done: 1 });
});

test("a status is written in the vault's words, and every other byte stays", async (t) => {
  const text = (lines: string) => `\uFEFF---\ntype: todo # mine\n${lines}---\nBody`.replaceAll("\n", "\r\n");
  const v = await open(t, { "A.md": text("state: waiting\n") }, OWN);
  const set = (status: string) => v.call("update_task", { note: "A", status });
  const stamp = `dateModified: ${NOW.toISOString()}\n`;
  assert.equal((await set("done")).task.done, "2027-03-10");
  assert.equal(v.files()["A.md"], text(`state: shipped\nclosed: 2027-03-10\n${stamp}`));
  assert.equal((await set("done")).changed, false);
  await set("open");
  assert.equal(v.files()["A.md"], text(`state: next\n${stamp}`));
  assert.equal((await set("cancelled")).task.statusName, "wontdo");
});

test("what cannot be done to a task note is refused with its cause", async (t) => {
  const files = {
    "A.md": task("status: open"),
    "B.md": task("recurrence: FREQ=DAILY"),
    "C.md": task("scheduled: 2027-03-10\nrecurrence: FREQ=SECONDLY"),
    "D.md": task("a: [b"),
    "E.md": task("scheduled: 2027-03-10\nrecurrence:\n  frequency: weekly"),
  };
  const v = await open(t, files);
  for (const [args, message] of [
    [{ status: "cancelled" }, /one of: none, open, in-progress, done/],
    [{ expectedText: "a box" }, /give its line/],
    [{ moveTo: "H" }, /checkbox/],
    [{ note: "B" }, /from no day/],
    [{ note: "C" }, /daily or longer/],
    [{ note: "D" }, /not valid YAML/],
    [{ note: "E" }, /frequency.* is not a daily or longer/],
  ] as const)
    assert.match((await v.fail("update_task", { note: "A", status: "done", ...args })).message, message);
  assert.deepEqual(v.files(), { [DATA]: "{}", ...files });
});

for (const [name, yaml, args, expected] of [
  [
    "a late turn is recorded, and the next is not in the past",
    "scheduled: 2027-02-26T09:00\ndue: 2027-02-27\nrecurrence: FREQ=WEEKLY;BYDAY=FR",
    {},
    {
      complete_instances: ["2027-02-26"],
      scheduled: "2027-03-12T09:00",
      due: "2027-03-13",
      recurrence: "DTSTART:20270226;FREQ=WEEKLY;BYDAY=FR",
    },
  ],
  [
    "a rule anchored on completion starts again today",
    "scheduled: 2027-03-01\nrecurrence: DTSTART:20270301;FREQ=DAILY;INTERVAL=5\nrecurrence_anchor: completion",
    {},
    {
      complete_instances: ["2027-03-10"],
      scheduled: "2027-03-15",
      recurrence: "DTSTART:20270310;FREQ=DAILY;INTERVAL=5",
    },
  ],
  [
    "cancelling skips a day, and a far due date stays",
    "scheduled: 2027-03-10\ndue: 2027-12-31\nrecurrence: FREQ=DAILY\ncomplete_instances: [2027-03-11]",
    { status: "cancelled" },
    { skipped_instances: ["2027-03-10"], scheduled: "2027-03-12", due: "2027-12-31" },
  ],
  [
    "a reopened day is the turn again",
    "scheduled: 2027-03-11\nrecurrence: DTSTART:20270301;FREQ=DAILY\ncomplete_instances: [2027-03-09, 2027-03-10]",
    { status: "open", date: "today" },
    { complete_instances: ["2027-03-09"], scheduled: "2027-03-10" },
  ],
  [
    "the last turn leaves the dates",
    "scheduled: 2027-03-10\nrecurrence: DTSTART:20270309;FREQ=DAILY;COUNT=2",
    {},
    { complete_instances: ["2027-03-10"], scheduled: "2027-03-10" },
  ],
] as const) {
  test(`recurrence: ${name}`, async (t) => {
    const v = await open(t, { "R.md": task(`status: open\n${yaml}`) });
    await v.call("update_task", { note: "R", status: "done", ...args });
    const now = v.properties("R.md");
    assert.deepEqual(now, { ...now, ...expected, status: "open" });
  });
}

test("a repeated call finishes no second turn; timers stop and boxes reset", async (t) => {
  const yaml =
    "scheduled: 2027-03-09\nrecurrence: FREQ=DAILY\ntimeEntries:\n  - startTime: 2027-03-10T01:00:00Z";
  const v = await open(t, { "R.md": task(yaml, "- [x] step\n") }, { resetCheckboxesOnRecurrence: true });
  const done = { note: "R", status: "done" };
  await v.call("update_task", done);
  assert.match(v.files()["R.md"] as string, /endTime: [^]*\n- \[ \] step\n$/);
  assert.match((await v.fail("update_task", done)).message, /2027-03-10/);
  await v.call("update_task", { ...done, date: "today" });
  assert.match((await v.connect().fail("update_task", done)).message, /2027-03-11/);
  assert.deepEqual(v.properties("R.md").complete_instances, ["2027-03-09", "2027-03-10"]);
});

test("any rule gives a later day, its end or a named error", async (t) => {
  const v = await open(t, {});
  const parts =
    "INTERVAL=0 INTERVAL=-1 INTERVAL=3 BYDAY=MO,2TU BYDAY=X BYMONTHDAY=31 BYSETPOS=0 COUNT=1 UNTIL=x UNTIL=20270401 BYHOUR=1,2 DTSTART:20271399 DTSTART:00010101 X".split(
      " ",
    );
  let moved = 0;
  for (let seed = 1; seed <= 40; seed++) {
    const random = seeded(seed);
    const rule = [
      `FREQ=${random.pick(["DAILY", "WEEKLY", "MONTHLY", "YEARLY", "X"])}`,
      ...random.some(0, 2, () => random.pick(parts)),
    ].join(";");
    v.write({ [`${seed}.md`]: task(`scheduled: 2027-03-10\nrecurrence: ${rule}`) });
    const {
      error,
      task: after,
      warning,
    } = JSON.parse((await v.reply("update_task", { note: `${seed}.md`, status: "done" })).text);
    assert.ok(error ? error.code === "UNSUPPORTED" : warning || after.scheduled > "2027-03-10", rule);
    if (after?.scheduled > "2027-03-10") moved++;
  }
  assert.ok(moved >= 10, `${moved} tasks moved`);
});

test("a new note in the tasks folder gets the defaults that it lacks", async (t) => {
  const taskCreationDefaults = {
    defaultTags: "home",
    defaultDueDate: "next-week",
    defaultScheduledDate: "none",
    useBodyTemplate: true,
    bodyTemplate: "T\\Task.md",
  };
  const data = {
    tasksFolder: "Tasks/{{year}}",
    taskCreationDefaults,
    userFields: [{ key: "who", defaultValue: "me" }],
  };
  const v = await open(t, { "T/Task.md": "# {{title}} by {{dueDate}}\n" }, data);
  await v.call("write_note", { path: "Tasks/2027/Pay", content: "---\npriority: high\n---\nBy card." });
  const [dateCreated, dateModified] = [NOW.toISOString(), NOW.toISOString()];
  assert.deepEqual(v.properties("Tasks/2027/Pay.md"), {
    priority: "high",
    status: "open",
    due: "2027-03-17",
    dateCreated,
    dateModified,
    tags: ["task", "home"],
    who: "me",
  });
  assert.match(v.files()["Tasks/2027/Pay.md"] as string, /\n# Pay by 2027-03-17\n\nBy card\.\n$/);
  await v.call("write_note", { path: "Tasks/About", content: "x", raw: true });
  await v.call("write_note", { path: "Other", content: "x" });
  assert.deepEqual([v.files()["Tasks/About.md"], v.files()["Other.md"]], ["x", "x"]);
});

test("in a folder that tasks share with other notes, only a marked note is a task", async (t) => {
  const v = await open(t, { "In/a.md": "", "In/b.md": "" }, { tasksFolder: "In" });
  await v.call("write_note", { path: "In/c", content: "x" });
  await v.call("write_note", { path: "In/d", content: task("recurrence: FREQ=DAILY") });
  assert.deepEqual(
    [v.files()["In/c.md"], v.properties("In/d.md").recurrence],
    ["x", "DTSTART:20270310;FREQ=DAILY"],
  );
});

test("a base's unknown column is empty, while an unknown name in a filter is an error", async (t) => {
  const v = await open(t, { "T.md": task("status: open") });
  const base = (filter: string) =>
    `filters: ${filter}\nformulas: { a: file.tasks.length }\nviews:\n  - { type: tasknotesTaskList, name: V, order: [status, file.tasks, formula.a, formula.b] }`;
  const { rows, warning } = await v.call("query_base", { source: base('file.hasTag("task")') });
  assert.deepEqual(rows, [{ path: "T.md", status: "open" }]);
  assert.match(warning, /"file.tasks" is left empty.*"formula.a".*"formula.b"/);
  assert.match((await v.fail("query_base", { source: base("formula.a > 0") })).message, /no file\.tasks/);
});

test("a daily rule keeps its weekdays and leap days, from any year", async () => {
  const rules = await loadRules();
  for (let year = 1970; year < 2110; year += 3) {
    const dtstart = new Date(Date.UTC(year, 5));
    for (const rule of ["FREQ=DAILY;BYDAY=FR;BYMONTHDAY=13", "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=29"]) {
      const options = rules.parseString(rule);
      const expected = new rules({ ...options, dtstart }).after(dtstart, true);
      assert.equal(
        firstDay(rules, options, +dtstart, () => true),
        +expected,
        `${year} ${rule}`,
      );
    }
  }
});
