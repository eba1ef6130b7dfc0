import assert from "node:assert/strict";
import { test } from "node:test";
import { openVault } from "../../../support/vault.ts";

const DATA = ".obsidian/plugins/obsidian-tasks-plugin/data.json";
const status = (symbol, type, nextStatusSymbol = " ") => ({ symbol, name: type, nextStatusSymbol, type });
const texts = ({ tasks }) => tasks.map(({ text }) => text);

test("the plugin's statuses decide what is open, while it is switched on", async (t) => {
  const statusSettings = {
    coreStatuses: [status(" ", "TODO"), status("x", "DONE")],
    customStatuses: [status("S", "DONE"), status("n", "NON_TASK"), status("w", "ON_HOLD"), null],
  };
  const files = {
    "a.md": "- [S] shipped\n- [n] aside\n- [w] waits\n- [X] capital\n",
    [DATA]: JSON.stringify({ statusSettings }),
  };
  const v = await openVault(t, files);
  assert.deepEqual(texts(await v.call("list_tasks", { status: "open" })), ["waits", "capital"]);
  assert.deepEqual(texts(await v.call("list_tasks", { status: "done" })), ["shipped"]);
  assert.equal((await v.call("list_tasks", {})).notTasks, 1);
  assert.equal((await v.call("update_task", { note: "a", line: 1, status: "done" })).changed, false);
  assert.match(
    (await v.fail("update_task", { note: "a", line: 3, status: "cancelled" })).message,
    /CANCELLED/,
  );
  const off = await openVault(t, { ...files, ".obsidian/community-plugins.json": "[]" });
  assert.deepEqual(texts(await off.call("list_tasks", { status: "done" })), ["capital"]);
});

test("checklists and templates are left out and counted, unless asked for", async (t) => {
  const v = await openVault(t, {
    "a.md": "- [ ] #todo call\n- [ ] towel\n- [ ] #TODO other\n",
    "Forms/day.md": "- [ ] #todo blank\n",
    ".obsidian/templates.json": '{"folder":"Forms"}',
    [DATA]: '{"globalFilter":"#todo"}',
  });
  const plain = await v.call("list_tasks", {});
  assert.deepEqual([texts(plain), plain.notTasks, plain.inTemplates], [["#todo call"], 2, 1]);
  assert.match(plain.notice, /includeExcluded/);
  const queried = await v.call("list_tasks", { query: "not done" });
  assert.deepEqual([texts(queried), queried.inTemplates], [["#todo call"], 1]);
  assert.match((await v.call("list_tasks", { query: "description includes towel" })).notice, /global filter/);
  assert.equal((await v.call("list_tasks", { includeExcluded: true })).total, 4);
  assert.equal((await v.call("list_tasks", { query: "not done", includeExcluded: true })).total, 2);
  assert.equal((await v.call("list_tasks", { note: "a" })).total, 3);
});

test("dates come from a card and from a file's name", async (t) => {
  const board = (cards, settings) =>
    `---\nkanban-plugin: board\n---\n## Soon\n${cards}\n\n%% kanban:settings\n\`\`\`\n${settings}\n\`\`\`\n%%\n`;
  const v = await openVault(t, {
    "a.md": board("- [ ] a @@{10:00} @{2027-03-01}\n- [ ] b @[[2027-03-02]]", "{}"),
    "b.md": board("- [ ] c !{03.03.2027}", '{"date-format":"DD.MM.YYYY","date-trigger":"!"}'),
    "c.md": "- [ ] no board @{2027-03-04}",
    "days/2027年3月5日.md": "- [ ] d\n- [ ] e 🛫 2027-01-01\n",
    "else/20270306.md": "- [ ] f\n",
    [DATA]: JSON.stringify({
      useFilenameAsScheduledDate: true,
      filenameAsScheduledDateFormat: "YYYY年M月D日",
      filenameAsDateFolders: ["days"],
    }),
  });
  const { tasks } = await v.call("list_tasks", {});
  assert.deepEqual(
    tasks
      .filter(({ due, scheduled }) => due || scheduled)
      .map(({ text, due, scheduled, heading }) => [text[0], due ?? scheduled, heading]),
    [
      ["a", "2027-03-01", "Soon"],
      ["b", "2027-03-02", "Soon"],
      ["c", "2027-03-03", "Soon"],
      ["d", "2027-03-05", undefined],
    ],
  );
});

const WEEKLY = "- [ ] a 🔁 every week ⏳ 2027-03-01 📅 2027-03-02";
const FINISHED = `${WEEKLY.replace(" ]", "x]")} ✅ 2027-03-10`;

for (const [name, data, text, to, expected] of [
  ["a plain task gets a date", {}, "- [ ] a", "done", "- [x] a ✅ 2027-03-10"],
  [
    "the date takes the chosen format",
    { taskFormat: "dataview" },
    "- [ ] a",
    "done",
    "- [x] a  [completion:: 2027-03-10]",
  ],
  ["done dates are off", { setDoneDate: false }, "- [ ] a ⏫", "done", "- [x] a ⏫"],
  ["cancelled dates are off", { setCancelledDate: false }, "- [ ] a ⏫", "cancelled", "- [-] a ⏫"],
  ["a checkbox lacks the global filter", { globalFilter: "#t" }, WEEKLY, "done", WEEKLY.replace(" ]", "x]")],
  [
    "the next occurrence goes below",
    { recurrenceOnNextLine: true },
    WEEKLY,
    "done",
    `${FINISHED}\n- [ ] a 🔁 every week ⏳ 2027-03-08 📅 2027-03-09`,
  ],
  [
    "the next occurrence is dated and unscheduled",
    { setCreatedDate: true, removeScheduledDateOnRecurrence: true },
    WEEKLY,
    "done",
    `- [ ] a 🔁 every week ➕ 2027-03-10 📅 2027-03-09\n${FINISHED}`,
  ],
  [
    "the next occurrence takes the status after done",
    {
      statusSettings: {
        coreStatuses: [status(" ", "TODO"), status("x", "DONE", "!")],
        customStatuses: [status("!", "TODO")],
      },
    },
    WEEKLY,
    "done",
    `- [!] a 🔁 every week ⏳ 2027-03-08 📅 2027-03-09\n${FINISHED}`,
  ],
] as const) {
  test(`with the plugin, ${name}`, async (t) => {
    t.mock.timers.enable({ apis: ["Date"], now: new Date(2027, 2, 10, 9) });
    const v = await openVault(t, { "a.md": text, [DATA]: JSON.stringify(data) });
    await v.call("update_task", { note: "a", line: 1, status: to });
    assert.equal(v.files()["a.md"], expected);
  });
}
