import assert from "node:assert/strict";
import { test } from "node:test";
import { parseNote } from "../../../core/markdown/parse.ts";
import { cutTask, putTask } from "../../../core/obsidian/tasks/move.ts";
import { seeded } from "../../support/random.ts";
import { openVault } from "../../support/vault.ts";

const board = (lanes) =>
  `---\nkanban-plugin: board\n---\n\n${lanes}\n\n%% kanban:settings\n\`\`\`\n{}\n\`\`\`\n%%`;

for (const [name, text, line, moveTo, expected, newLine] of [
  [
    "with its sub-items",
    "# A\n- [ ] a\n\t- [ ] b\n\n\tnote\n- [ ] c\n# B\n- [ ] d\n",
    2,
    "B",
    "# A\n- [ ] c\n# B\n- [ ] d\n- [ ] a\n\t- [ ] b\n\n\tnote\n",
    5,
  ],
  [
    "out of its parent",
    "# A\n- p\n\t- [ ] a\n\t\t- b\n\n# B\n",
    3,
    "B",
    "# A\n- p\n\n# B\n\n- [ ] a\n\t- b\n",
    6,
  ],
  [
    "out of a callout",
    "> [!todo]\n> - [ ] a\n>   - b\n\n# B\n* [ ] a\n",
    2,
    "B",
    "> [!todo]\n\n# B\n* [ ] a\n* [ ] a\n  - b\n",
    5,
  ],
  [
    "above a subheading",
    "\uFEFF# B\r\n- [ ] d\r\n## C\r\n- [ ] a",
    4,
    "B",
    "\uFEFF# B\r\n- [ ] d\r\n- [ ] a\r\n\r\n## C",
    3,
  ],
  ["and leaves no heading behind", "text\n- [ ] a\n---\n# B\n", 2, "B", "text\n\n---\n# B\n\n- [ ] a\n", 6],
  [
    "into a Complete lane",
    board("## Now\n\n- [ ] a\n\tmore\n\n## 済\n\n**完了**\n"),
    7,
    "済",
    board("## Now\n\n## 済\n\n**完了**\n\n- [x] a\n\tmore\n"),
    11,
  ],
  [
    "out of a Complete lane",
    board("## Now (3)\n\n- [ ] b\n\n## Done\n\n**Complete**\n- [x] a ✅ 2027-01-01"),
    12,
    "now",
    board("## Now (3)\n\n- [ ] b\n- [ ] a\n\n## Done\n\n**Complete**"),
    8,
  ],
  [
    "into the archive, as it is",
    board("## Done\n\n**Complete**\n- [x] a\n\n***\n\n## Archive\n\n- [x] z"),
    8,
    "Archive",
    board("## Done\n\n**Complete**\n\n***\n\n## Archive\n\n- [x] z\n- [x] a"),
    14,
  ],
] as const) {
  test(`a task moves ${name}`, async (t) => {
    const v = await openVault(t, { "n.md": text });
    const { task } = await v.call("update_task", { note: "n", line, moveTo });
    assert.deepEqual([v.files()["n.md"], task.line], [expected, newLine]);
    await v.call("undo", {});
    assert.equal(v.files()["n.md"], text);
  });
}

test("the next occurrence stays where the task was", async (t) => {
  const v = await openVault(t, {
    "n.md": "# Done\n\n# Open\n- [ ] a 🔁 every day 📅 2027-01-01\n  - detail\n",
    ".obsidian/plugins/obsidian-tasks-plugin/data.json": '{"recurrenceOnNextLine":true,"setDoneDate":false}',
  });
  const { nextTask } = await v.call("update_task", { note: "n", line: 4, moveTo: "Done", status: "done" });
  assert.equal(
    v.files()["n.md"],
    "# Done\n\n- [x] a 🔁 every day 📅 2027-01-01\n  - detail\n\n# Open\n- [ ] a 🔁 every day 📅 2027-01-02\n",
  );
  assert.equal(nextTask.line, 7);
});

test("in another note links keep their meaning, and one undo takes all back", async (t) => {
  const files = {
    "in/a.md": "# Top\n- [ ] see [[#Top]], [p](./p.md)[^1] ^k\n- [ ] stays, after [[#^k]]\n\n[^1]: note\n",
    "in/p.md": "[[a#^k]] [[a#Top]]\n",
    "b.md": board("## Next\n\n- [ ] old"),
  };
  const v = await openVault(t, files);
  const moved = await v.call("update_task", { note: "a", line: 2, toNote: "b", moveTo: "Next" });
  assert.deepEqual(v.files(), {
    "in/a.md": "# Top\n- [ ] stays, after [[b#^k]]\n\n[^1]: note\n",
    "in/p.md": "[[b#^k]] [[a#Top]]\n",
    "b.md": board("## Next\n\n- [ ] old\n- [ ] see [[a#Top]], [p](./in/p.md)[^1] ^k"),
  });
  assert.deepEqual([moved.task.path, moved.task.line, moved.task.heading], ["b.md", 8, "Next"]);
  assert.match(moved.warning, /\[\^1\]/);
  assert.equal(moved.hash, (await v.call("read_note", { note: "a" })).hash);
  assert.equal(moved.toHash, (await v.call("read_note", { note: "b" })).hash);
  await v.call("undo", { change: moved.change });
  assert.deepEqual(v.files(), files);
});

test("a move that cannot be made changes nothing", async (t) => {
  const files = {
    "w/a.md": "- [ ] one ^k\n- [ ] pin ==4821==\n# Later\n",
    "w/board.md": board("## Next"),
    "w/twin.md": "text ^k\n",
    "locked.md": "",
  };
  const v = await openVault(t, files, { writePaths: ["w"], hideSecrets: true });
  for (const [args, code] of [
    [{}, "INVALID_ARGUMENT"],
    [{ moveTo: "Sooner" }, "HEADING_NOT_FOUND"],
    [{ toNote: "nowhere" }, "FILE_NOT_FOUND"],
    [{ toNote: "board" }, "INVALID_ARGUMENT"],
    [{ toNote: "twin" }, "AMBIGUOUS"],
    [{ toNote: "locked", status: "done" }, "FORBIDDEN"],
    [{ moveTo: "Later", expectedText: "two" }, "CONFLICT"],
    [{ moveTo: "Later", expectedHash: "0" }, "CONFLICT"],
    [{ line: 2, toNote: "twin" }, "SECRET_CHANGED"],
  ] as const) {
    assert.equal(
      (await v.fail("update_task", { note: "a", line: 1, ...args })).code,
      code,
      JSON.stringify(args),
    );
  }
  assert.deepEqual(v.files(), files);
  await v.call("update_task", { note: "a", line: 2, moveTo: "Later" });
  assert.equal(v.files()["w/a.md"], "- [ ] one ^k\n# Later\n\n- [ ] pin ==4821==\n");
});

test("a repeated move spares the task that took the line", async (t) => {
  const v = await openVault(t, { "a.md": "- [ ] one\n- [ ] two\n", "b.md": "" });
  const move = { note: "a", line: 1, toNote: "b" };
  await v.call("update_task", move);
  assert.equal((await v.fail("update_task", move)).code, "CONFLICT");
  await v.call("update_task", { ...move, expectedText: "two" });
  assert.deepEqual(v.files(), { "a.md": "", "b.md": "- [ ] one\n- [ ] two\n" });
});

test("no random move loses or repeats a line", () => {
  const random = seeded(3);
  const starts = [
    "- [ ] ",
    "- [ ] ",
    "  - [x] ",
    "\t* [ ] ",
    "1. [ ] ",
    "> - [ ] ",
    ">   - ",
    "  ",
    "",
    "## ",
    "\n",
  ];
  let moves = 0;
  for (let round = 0; round < 400; round++) {
    const text = ["# top", ...random.some(2, 9, (at) => `${random.pick(starts)}w${at}`)].join(
      random.pick(["\n", "\r\n"]),
    );
    const parsed = parseNote(text);
    if (parsed.tasks.length === 0) continue;
    const task = random.pick(parsed.tasks);
    try {
      const { block, rest } = cutTask(parsed, task);
      const left = parseNote(rest);
      const put = putTask(left, random.pick(left.headings), block);
      assert.deepEqual(put.text.match(/w\d/g)!.toSorted(), text.match(/w\d/g), text);
      assert.equal(put.task.text, task.text, text);
      moves++;
    } catch (error: any) {
      if (error.code !== "UNSUPPORTED") throw error;
    }
  }
  assert.ok(moves > 300, `${moves} moves`);
});

test("a task takes its footnotes along, under free names, and leaves those that others cite", async (t) => {
  const files = {
    "in/a.md": "- [ ] pay[^1][^s]\n- [ ] ask[^s]\n\n[^1]: by [card](./card.md)\n[^s]: shared\n",
    "in/card.md": "[[a#[^1]]]",
    "b.md": "See[^1]\r\n\r\n## Later\r\n\r\n- [ ] x\r\n\r\n## Notes\r\n\r\n[^1]: the map\r\n",
  };
  const v = await openVault(t, files);
  const { task, warning } = await v.call("update_task", { note: "a", line: 1, toNote: "b", moveTo: "Later" });
  assert.deepEqual([task.line, warning], [6, undefined]);
  assert.equal(v.files()["in/a.md"], "- [ ] ask[^s]\n\n[^s]: shared\n");
  assert.equal(
    v.files()["b.md"].replaceAll("\r\n", "|"),
    "See[^1]||## Later||- [ ] x|- [ ] pay[^1-2][^s]||## Notes||[^1]: the map||[^1-2]: by [card](./in/card.md)||[^s]: shared|",
  );
  await v.call("undo");
  assert.deepEqual(v.files(), files);
});
