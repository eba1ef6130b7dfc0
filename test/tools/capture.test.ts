import assert from "node:assert/strict";
import { test } from "node:test";
import { seeded } from "../support/random.ts";
import { openVault } from "../support/vault.ts";

const json = JSON.stringify;
const DAY = "2027-03-09.md";
const date = "2027-03-09T14:05";
const DAILY = { ".obsidian/daily-notes.json": "{}" };
const QUERY = "```dataview\nLIST\n```";
const thino = (data: object) => ({ ".obsidian/plugins/obsidian-memos/data.json": json(data) });
const quickAdd = (...choices: object[]) => ({
  ".obsidian/plugins/quickadd/data.json": json({ choices: [{ type: "Multi", choices }] }),
});
const capture = (format: string, after: string, more = {}) => ({
  name: after,
  type: "Capture",
  captureTo: "{{DATE}}",
  format: { enabled: true, format },
  insertAfter: { enabled: true, after, insertAtEnd: true },
  ...more,
});
const MEMOS = thino({ InsertAfter: "## Memos" });
const LOG = capture("- {{DATE:HH:mm}} {{VALUE}}\\n", "## Log");
const TODO = capture("{{VALUE:Task}}", "## Todo", { task: true });

/** `§` marks where the added text is expected. */
function captures(name: string, settings: object, note: string, content: string, added: string, reply = {}) {
  test(`a capture ${name}`, async (t) => {
    for (const eol of ["\n", "\r\n"]) {
      const spelled = (text: string) => text.replaceAll("\n", eol);
      const v = await openVault(t, { ...DAILY, ...settings, [DAY]: spelled(note.replace("§", "")) });
      const result = await v.call("append_to_daily", { content, date });
      assert.equal(v.files()[DAY], spelled(note.replace("§", added)));
      assert.deepEqual(result, { ...result, ...reply });
    }
  });
}

captures(
  "follows Thino, above subsections",
  MEMOS,
  "## Memos\n- 08:00 up§\n\n### More\nx\n",
  "milk",
  "\n- 14:05 milk",
  { heading: "Memos", line: 3, placedBy: "Thino" },
);
captures(
  "stamps each item, and keeps boxes and given times",
  MEMOS,
  "## Memos\n- 08:00 up§\n",
  "- [ ] a\n  - b\n- 9:30 c",
  "\n- [ ] 14:05 a\n  - b\n- 9:30 c",
);
captures("of several lines is one memo", MEMOS, "## Memos\n- 08:00 up§\n", "a\n\nb", "\n- 14:05 a\n\n  b");
captures(
  "of code starts below the time",
  MEMOS,
  "## Memos\n- 08:00 up§\n",
  "```\na\n```",
  "\n- 14:05\n  ```\n  a\n  ```",
);
captures(
  "makes Thino's heading above the footer",
  MEMOS,
  `x§\n\n${QUERY}\n`,
  "a",
  "\n\n## Memos\n\n- 14:05 a",
);
captures("with a heading of its own is no memo", MEMOS, "## Memos\n\n## End\nx§\n", "## A\nb", "\n\n## A\nb");
captures(
  "takes Thino's own form",
  thino({
    DefaultTimePrefix: "HH:mm:ss",
    DefaultPrefix: "Task",
    DefaultMemoComposition: "{CONTENT} ({TIME})",
  }),
  "x§\n",
  "a",
  "\n\n- [ ] a (14:05:00)",
);
captures(
  "follows QuickAdd's one plain capture",
  quickAdd(LOG, TODO, capture("- spent {{VALUE}}", "## Money"), { ...LOG, captureTo: "Inbox" }),
  "## Log\n- 08:00 up§\n\n## Todo\n",
  "a",
  "\n- 14:05 a",
  { placedBy: "QuickAdd: ## Log" },
);
captures(
  "of a task follows QuickAdd's capture for tasks",
  quickAdd(LOG, TODO),
  "## Todo\n- [ ] b§\n\n## Log\n",
  "- [ ] a",
  "\n- [ ] a",
);
captures(
  "goes on top where QuickAdd says so",
  quickAdd({ ...LOG, insertAfter: { enabled: true, after: "## Log" } }),
  "## Log\n§- 08:00 up\n",
  "a",
  "- 14:05 a\n",
);
captures(
  "does not choose among equal QuickAdd captures",
  quickAdd(LOG, capture("{{VALUE}}", "## Ideas")),
  "## Log\n\n## End\nx§\n",
  "a",
  "\n\na",
  { warning: "The vault captures to several places: ## Log, ## Ideas. Give heading to choose one." },
);

for (const [name, note] of [
  [
    "queries with their headings",
    `## Log\nx§\n\n## Made\n---\n${QUERY}\n\n## Changed\n> [!note]\n> \`\`\`tasks\n> \`\`\`\n`,
  ],
  ["a rule and links", "## Log§\n\n---\nUp: [[Home]]\n\n#daily\n"],
  ["a line that leads to other days", "x§\n\n<< [[a]] | [[b]] >>\n"],
  ["an embedded base", "# Day§\n\n![[Today.base#All]]\n"],
  ["queries, and below a header", `# Day\n\n<< [[a]] >>\n\n---§\n\n## Due\n${QUERY}\n`],
])
  captures(`goes above ${name}`, {}, note, "a", "\n\na");
for (const note of [
  "x\n\n[[Read this]]§\n",
  "x\n\n```js\ncode\n```§\n",
  `${QUERY}\n\n---\n\nx§\n`,
  "# Day\n\n<< [[a]] >>§\n",
])
  captures(`goes below ${json(note)}`, {}, note, "a", "\n\na");

test("a new item takes the place of an empty one", async (t) => {
  for (const [before, content, after, heading = "T"] of [
    ["## T\n- [ ] \n\n## N\n", "- [ ] a", "## T\n- [ ] a\n\n## N\n"],
    ["## T\n* [ ]\n\n---\n### Sub\n", "a", "## T\n* [ ] a\n\n---\n### Sub\n"],
    ["## T\n1. x\n2. \n3. \n", "- a", "## T\n1. x\n2. a\n3. \n"],
    ["## T\r\n-\r\n-", "- a\n- b\n- c", "## T\r\n- a\r\n- b\r\n- c"],
    ["## T\n- \n  - child\n", "- a", "## T\n- \n  - child\n- a\n"],
    ["## T\n- [x] \n", "- a", "## T\n- [x] \n- a\n"],
    ["- [ ] \n", "prose", "- [ ] \n\nprose\n", ""],
  ]) {
    const v = await openVault(t, { "N.md": before });
    await v.call("append_to_note", { note: "N", content, heading });
    assert.equal(v.files()["N.md"], after);
  }
});

test("content goes to the template's first cursor", async (t) => {
  const cursor = "<% tp.file.cursor() %>";
  const files = {
    ".obsidian/plugins/templater-obsidian/data.json": "{}",
    ".obsidian/daily-notes.json": '{"template":"T"}',
    "Part.md": `Topic: ${cursor}\n`,
  };
  const v = await openVault(t, files);
  let count = 0;
  for (const [template, content, expected] of [
    [
      `## A\n<% tp.file.cursor(2) %>\n## B\n<% tp.file.cursor(1) %>\n## C\n`,
      "a\nb",
      "## A\n\n## B\na\nb\n## C\n",
    ],
    [
      `---\nk: ${cursor}\n---\n- [ ] ${cursor}\n\nend`,
      "---\nj: 1\n---\na",
      "---\nk: \nj: 1\n---\n- [ ] a\n\nend",
    ],
    [`> [!note]\n> ${cursor}\n\nend`, "a\nb", "> [!note]\n> a\n> b\n\nend"],
    [`Topic: ${cursor}\n\nend`, "a", "Topic: a\n\nend"],
    [`# ${cursor}\n\nend`, "a", "# \n\na\n\nend"],
    [`x${cursor}y`, "", "xy"],
    [`<% tp.file.include("[[Part]]") %>\nend`, "a", "Topic: a\n\nend"],
    [`<%* if (0) { %>${cursor}<%* } %>Topic: <%* tR += tp.file.cursor(2) %>\n\nend`, "a", "Topic: a\n\nend"],
    [`---\nk: "${cursor}"\ntags: [${cursor}]\n---\n`, "", '---\nk: ""\ntags: []\n---\n'],
    [`- ${cursor}\n\nend`, "a", "- a\n\nend"],
  ]) {
    v.write({ "T.md": template });
    const { path } = await v.call("write_note", { path: `N${count++}`, template: "T", content });
    assert.equal(v.files()[path], expected);
  }
  const { line, placedBy } = await v.call("append_to_daily", { content: "a", date });
  assert.deepEqual([v.files()[DAY], line, placedBy], ["- a\n\nend", 1, "the template's cursor"]);
});

test("an entry goes before a heading, with blank lines around it", async (t) => {
  for (const [before, after] of [
    ["# J\n\n## Old\nx\n", "# J\n\n## New\na\n\n## Old\nx\n"],
    ["intro\n## Old\n", "intro\n\n## New\na\n\n## Old\n"],
    ["---\nk: 1\n---\n## Old\n", "---\nk: 1\n---\n## New\na\n\n## Old\n"],
    ["\uFEFF## Old\r\n", "\uFEFF## New\r\na\r\n\r\n## Old\r\n"],
  ]) {
    const v = await openVault(t, { "J.md": before });
    await v.call("edit_section", { note: "J", heading: "Old", mode: "before", content: "## New\na\n" });
    assert.equal(v.files()["J.md"], after);
  }
});

test("wherever captures go, they keep their order and every line with words", async (t) => {
  const blocks = [
    "# T",
    "## Memos",
    "### H",
    "text",
    "- ",
    "- [ ] ",
    "- item",
    "---",
    QUERY,
    "<< [[a]] >>",
    "[[b]]",
    "> q",
    "[^1]: n",
  ];
  for (const settings of [{}, MEMOS]) {
    const v = await openVault(t, { ...DAILY, ...settings });
    for (let seed = 1; seed <= 40; seed++) {
      const random = seeded(seed);
      const note = `\n${[...new Set(random.some(0, 6, () => random.pick(blocks)))].join("\n\n")}\n`;
      v.write({ [DAY]: note });
      for (const content of ["- first", "- second"]) await v.call("append_to_daily", { content, date });
      const lines = (v.files()[DAY] as string).split("\n");
      const worded = (all: string[]) =>
        all.filter((line) => /\p{L}/u.test(line) && !/first|second|Memos/.test(line));
      assert.deepEqual(worded(lines), worded(note.split("\n")), note);
      assert.match(lines.join("\n"), /^- (?:14:05 )?first\n+- (?:14:05 )?second$/m, note);
    }
  }
});
