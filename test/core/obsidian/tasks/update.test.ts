import assert from "node:assert/strict";
import { test } from "node:test";
import { parseNote } from "../../../../core/markdown/parse.ts";
import { loadRules } from "../../../../core/obsidian/tasks/recurrence.ts";
import { settingsFrom } from "../../../../core/obsidian/tasks/settings.ts";
import { updateTask } from "../../../../core/obsidian/tasks/update.ts";

const rules = await loadRules();
const update = (text, change = {}, data?) =>
  updateTask(
    parseNote(text),
    { line: 1, status: "done", today: "2027-03-10", ...change },
    settingsFrom(data),
    rules,
  );

for (const [name, text, status, expected] of [
  ["a plain task gets no date", "\uFEFF- [ ] milk  \r\nz", "done", "\uFEFF- [x] milk  \r\nz"],
  [
    "the date goes before the block id",
    "> 1. [/] rent ⏫ 📅 2027-03-09 #home ^r1\n",
    "done",
    "> 1. [x] rent ⏫ 📅 2027-03-09 #home ✅ 2027-03-10 ^r1\n",
  ],
  [
    "a plain task follows its neighbours",
    "- [ ] a\n- [x] b ✅ 2027-01-01\n",
    "done",
    "- [x] a ✅ 2027-03-10\n- [x] b ✅ 2027-01-01\n",
  ],
  [
    "Dataview fields get their own kind",
    "- [ ] a [due:: 2027-03-09]",
    "done",
    "- [x] a [due:: 2027-03-09]  [completion:: 2027-03-10]",
  ],
  ["reopening drops the date", "- [X] a ✅ 2027-01-01 ^r", "open", "- [ ] a ^r"],
  [
    "cancelling swaps the date and does not recur",
    "- [x] a 🔁 every day ✅ 2027-01-01",
    "cancelled",
    "- [-] a 🔁 every day ❌ 2027-03-10",
  ],
  [
    "a done task stays as it is",
    "- [X] a 🔁 every day ✅ 2027-01-01",
    "done",
    "- [X] a 🔁 every day ✅ 2027-01-01",
  ],
  ["an emoji mark is replaced whole", "- [🔥] a", "in_progress", "- [/] a"],
  [
    "the next occurrence goes above, without ids",
    "- [ ] a 🆔 x1 🔁 every week ➕ 2027-01-01 🛫 2027-03-01 📅 2027-03-03 ^b\r\n",
    "done",
    "- [ ] a 🔁 every week 🛫 2027-03-08 📅 2027-03-10\r\n- [x] a 🆔 x1 🔁 every week ➕ 2027-01-01 🛫 2027-03-01 📅 2027-03-03 ✅ 2027-03-10 ^b\r\n",
  ],
  [
    "a task can ask to be deleted",
    "- [ ] a 🔁 every day 🏁 delete ⏳ 2027-03-01\nz",
    "done",
    "- [ ] a 🔁 every day 🏁 delete ⏳ 2027-03-02\nz",
  ],
]) {
  test(name, () => assert.equal(update(text, { status }).text, expected));
}

for (const [rule, due, next] of [
  ["every 3 days", "2027-02-27", "2027-03-02"],
  ["every day until March 9, 2027", "2027-03-01", "2027-03-02"],
  ["every weekday", "2027-03-05", "2027-03-08"],
  ["every 2 weeks on Monday, Friday", "2027-03-05", "2027-03-15"],
  ["every month", "2027-01-31", "2027-02-28"],
  ["every month", "2027-02-28", "2027-03-28"],
  ["every 3 months", "2027-11-30", "2028-02-29"],
  ["every month on the 31st", "2027-01-31", "2027-03-31"],
  ["every month on the last Friday", "2027-01-29", "2027-02-26"],
  ["every year", "2028-02-29", "2029-02-28"],
  ["every week when done", "2027-01-01", "2027-03-17"],
]) {
  test(`${rule} from ${due}`, () => {
    assert.equal(update(`- [ ] a 🔁 ${rule} 📅 ${due}`).nextTask.due, next);
    assert.equal(update(`- [ ] a [repeat:: ${rule}] (due:: [[${due}]])`).nextTask.due, next);
  });
}

test("a rule that gives no date is reported, and the task is kept", () => {
  for (const fields of [
    "🔁 every blue moon",
    "🔁 sometimes",
    "🔁 every 0 days",
    "🔁 every February on the 30th",
    "🔁 every day until March 1, 2027",
    "🔁 every day 📅 2027-02-30",
  ]) {
    const { text, nextTask, warning } = update(`- [ ] a ${fields} 🏁 delete`);
    assert.deepEqual([text, nextTask], [`- [x] a ${fields} 🏁 delete ✅ 2027-03-10`, undefined]);
    assert.match(warning, /No next occurrence/);
  }
});

test("a line that changed is refused", () => {
  const text = "- [ ] new\n- [ ] rent 📅 2027-03-09\nplain\n";
  assert.throws(() => update(text, { expectedText: "rent 📅 2027-03-09" }), {
    code: "CONFLICT",
    message: /now on line 2/,
  });
  assert.throws(() => update(text, { line: 3 }), { message: /not a task/ });
  for (const expectedText of ["rent", "- [ ] rent 📅 2027-03-09"]) {
    assert.equal(update(text, { line: 2, expectedText }).task.status, "done");
  }
});

test("a repeated call does not complete the next occurrence", () => {
  const expectedText = "a 🔁 every day 📅 2027-03-09";
  const { text } = update(`- [ ] ${expectedText}`, { expectedText });
  assert.throws(() => update(text, { expectedText }), { code: "CONFLICT" });
  assert.throws(() => update(text, { expectedText: "a" }), { code: "CONFLICT" });
});
