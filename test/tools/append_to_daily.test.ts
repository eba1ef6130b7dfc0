import assert from "node:assert/strict";
import { test } from "node:test";
import { localDate } from "../../core/base/dates.ts";
import { run, site } from "../support/process.ts";
import { readFiles } from "../support/scratch.ts";
import { openVault } from "../support/vault.ts";

const date = "2027-03-09";
const json = JSON.stringify;
const DAILY = ".obsidian/daily-notes.json";
const PERIODIC = ".obsidian/plugins/periodic-notes/data.json";

test("with no settings, today's 日記 note is made once and then appended to", async (t) => {
  const v = await openVault(t);
  const first = await v.call("append_to_daily", { content: "one" });
  const second = await v.call("append_to_daily", { content: "two", heading: "Log" });
  assert.match(first.filename, new RegExp(`^日記 ${first.date} \\d{4}\\.md$`));
  assert.deepEqual(
    [first.created, first.prefix, second.created, second.path],
    [true, "日記", false, first.path],
  );
  assert.match(v.files()[first.path] as string, /^#Diary\n\none\n+## Log\n+two\n$/);
  assert.equal((await v.call("read_note", { date: "today" })).hash, second.hash);
});

test("a prefix picks the newest root note of that day, whatever the settings", async (t) => {
  const names = [
    "Log 2027-03-09 0800",
    "Log 2027-03-09 2100-2",
    "Log 2027-03-09 2100-10",
    "Log 2027-03-10 0100",
    "Logs 2027-03-09 2300",
    "a/Log 2027-03-09 2300",
  ];
  const v = await openVault(t, {
    [DAILY]: "{}",
    ...Object.fromEntries(names.map((name) => [`${name}.md`, ""])),
  });
  assert.equal(
    (await v.call("append_to_daily", { content: "x", prefix: "Log", date })).title,
    "Log 2027-03-09 2100-10",
  );
  const made = await v.call("append_to_daily", { content: "x", prefix: "W/ork", date, tags: ["job"] });
  assert.equal(v.files()["Work 2027-03-09 0000.md"], "#job\n\nx\n");
  assert.equal(made.prefix, "Work");
});

test("the daily note follows the vault's settings", async (t) => {
  const v = await openVault(t, {
    [DAILY]: json({ folder: "Daily", format: "YYYY/MM-DD", template: "T/Day" }),
    "T/Day.md": "# {{title}}\n\n## Log\n\n## Later\n{{date}}\n",
  });
  assert.equal((await v.fail("read_note", { date })).path, "Daily/2027/03-09.md");
  await v.call("append_to_daily", { date, heading: "Log", content: "- met" });
  const { body } = await v.call("read_note", { date });
  assert.match(body, new RegExp(`^# 03-09\\n\\n## Log\\n+- met\\n+## Later\\n${localDate(new Date())}\\n$`));
});

test("the path comes from whichever plugin is switched on", async (t) => {
  const old = json({ daily: { enabled: true, folder: "/P/" }, weekly: { enabled: true, folder: "W" } });
  const sets = json({
    daily: { enabled: true, folder: "stale" },
    activeCalendarSet: "b",
    weekStart: "monday",
    calendarSets: [
      { id: "a" },
      { id: "b", day: { enabled: true, folder: "B" }, week: { enabled: true, format: "[wk] MM-DD" } },
    ],
  });
  const core = { [DAILY]: json({ folder: "D" }) };
  const cases: [Record<string, string>, string, string][] = [
    [{ ...core, [PERIODIC]: old }, "day", "P/2027-03-09.md"],
    [{ [PERIODIC]: old }, "week", "W/2027-W11.md"],
    [{ [PERIODIC]: sets }, "day", "B/2027-03-09.md"],
    [{ [PERIODIC]: sets }, "week", "wk 03-08.md"],
    [{ [PERIODIC]: json({ weekly: { enabled: true, format: "GGGG-[W]WW" } }) }, "week", "2027-W10.md"],
    [{ ...core, [PERIODIC]: old, ".obsidian/community-plugins.json": "[]" }, "day", "D/2027-03-09.md"],
    [
      { ...core, ".obsidian/core-plugins.json": json({ "daily-notes": false }) },
      "day",
      "日記 2027-03-09 0000.md",
    ],
    [{ ...core, ".obsidian/core-plugins.json": json(["graph"]) }, "day", "日記 2027-03-09 0000.md"],
    [
      { [DAILY]: "{}", ".obsidian/app.json": json({ newFileLocation: "folder", newFileFolderPath: "In" }) },
      "day",
      "In/2027-03-09.md",
    ],
    [{}, "month", "2027-03.md"],
    [{}, "quarter", "2027-Q1.md"],
    [{}, "year", "2027.md"],
  ];
  for (const [files, period, path] of cases) {
    const v = await openVault(t, files);
    assert.equal((await v.call("append_to_daily", { content: "x", date, period })).path, path);
    assert.equal((await v.call("read_note", { date, period })).path, path);
  }
  const rootOnly = await openVault(t, core, { scan: "root" });
  assert.equal(
    (await rootOnly.call("append_to_daily", { content: "x", date })).path,
    "日記 2027-03-09 0000.md",
  );
});

test("names of days are in the language of the vault's other daily notes, or of the config", async (t) => {
  const files = { [DAILY]: json({ folder: "D", format: "YYYY-MM-DD(ddd)" }) };
  const pathIn = async (more: object, config = {}) =>
    (
      await (
        await openVault(t, { ...files, ...more }, config)
      ).call("append_to_daily", { content: "x", date })
    ).path;
  const others = Object.fromEntries(Array.from({ length: 20 }, (_, index) => [`D/0 memo ${index}.md`, ""]));
  assert.equal(await pathIn({}), "D/2027-03-09(Tue).md");
  assert.equal(await pathIn({ "D/2027-03-08(月).md": "", ...others }), "D/2027-03-09(火).md");
  assert.equal(await pathIn({}, { daily: { locale: "ja-JP" } }), "D/2027-03-09(火).md");
});

test("a missing template costs no text, and a folder outside the vault is refused", async (t) => {
  const v = await openVault(t, { [DAILY]: json({ template: "Gone" }) });
  assert.match((await v.call("append_to_daily", { content: "kept", date })).warning, /Gone/);
  assert.equal(v.files()["2027-03-09.md"], "kept\n");
  v.write({ [DAILY]: json({ folder: "../out" }) });
  assert.equal((await v.fail("append_to_daily", { content: "x" })).code, "INVALID_PATH");
  assert.equal(
    (await v.fail("append_to_daily", { content: "x", prefix: "a", period: "week" })).code,
    "INVALID_ARGUMENT",
  );
});

test("racing first appends from two instances make one note, even as the minute ends", async (t) => {
  for (const files of [{}, { [DAILY]: json({ template: "T" }), "T.md": "top\n" }]) {
    const one = await openVault(t, files);
    const two = await openVault(t, {}, { vault: one.root });
    let now = new Date(2027, 2, 9, 8, 59, 59).getTime();
    const clock = t.mock.method(
      globalThis,
      "Date",
      class extends Date {
        constructor(...args: []) {
          super(...((args.length > 0 ? args : [(now += 400)]) as []));
        }
      },
    );
    const lines = Array.from({ length: 20 }, (_, index) => `entry${index}`);
    const replies = await Promise.all(
      lines.map((content, index) => [one, two][index % 2].call("append_to_daily", { content })),
    );
    clock.mock.restore();
    assert.equal(new Set(replies.map(({ path }) => path)).size, 1);
    assert.equal(replies.filter(({ created }) => created).length, 1);
    const text = one.files()[replies[0].path] as string;
    assert.deepEqual(text.match(/entry\d+/g)?.toSorted(), lines.toSorted());
    assert.equal(text.match(/top|#Diary/g)?.length, 1);
  }
});

test("in secret mode, a template is used without its secrets", async (t) => {
  const files = {
    ".obsidian/daily-notes.json": '{"template":"T"}',
    "T.md": "# {{title}}\nDoor: ==4711==\n\n## Log\n",
  };
  const v = await openVault(t, files, { hideSecrets: true });
  const entry = { date: "2027-03-09", heading: "Log", content: "- met" };
  assert.match((await v.call("append_to_daily", entry)).warning, /left out/);
  assert.match(v.files()["2027-03-09.md"], /^# 2027-03-09\nDoor: \n\n## Log\n+- met\n$/);
  assert.equal((await v.call("append_to_daily", entry)).warning, undefined);
});

const notes = (...names: string[]) => Object.fromEntries(names.map((name) => [`${name}.md`, "old\n"]));

async function assertPaths(t, cases: [Record<string, string>, string, string?][]) {
  for (const [files, path, period] of cases) {
    const v = await openVault(t, files);
    const reply = await v.call("append_to_daily", { content: "x", date: "2021-03-14", period });
    assert.deepEqual([reply.path, reply.created], [`${path}.md`, !(`${path}.md` in files)]);
    assert.equal((await v.call("read_note", { date: "2021-03-14", period })).path, reply.path);
  }
}

test("Calendar and Periodic Notes 1.0 set the week", async (t) => {
  const CALENDAR = ".obsidian/plugins/calendar/data.json";
  const calendar = { [CALENDAR]: json({ weekStart: "monday", weeklyNoteFolder: "C" }) };
  const periodic = { [PERIODIC]: json({ calendarSets: [{ week: { enabled: true, folder: "P" } }] }) };
  await assertPaths(t, [
    [calendar, "C/2021-W11", "week"],
    [{ ...calendar, ".obsidian/community-plugins.json": "[]" }, "2021-W12", "week"],
    [{ ...calendar, ...periodic }, "P/2021-W11", "week"],
    [periodic, "P/2021-W12", "week"],
    [{ ...periodic, ".obsidian/app.json": json({ weekStart: "monday" }) }, "P/2021-W11", "week"],
    [{ ...periodic, ".obsidian/app.json": json({ localeOverride: "de" }) }, "P/2021-W10", "week"],
  ]);
});

test("with no settings, a new note follows the vault's dated notes", async (t) => {
  const own = "日記 2021-03-14 0000";
  await assertPaths(t, [
    [notes("2021-01-02", "2021-01-09"), "2021-03-14"],
    [notes("2021-01-02"), own],
    [
      notes("01 Journal/2020/01-January/2020-01-02", "01 Journal/2021/02-February/2021-02-02"),
      "01 Journal/2021/03-March/2021-03-14",
    ],
    [notes("日記/2021年1月4日(月)", "日記/2021年2月9日(火)"), "日記/2021年3月14日(日)"],
    [notes("Daily/2021/01/02", "Daily/2021/02/05"), "Daily/2021/03/14"],
    [notes("x/20210101 Friday", "x/20210102 Saturday", "x/20210103 Sunday"), "x/20210314 Sunday"],
    [notes("Meetings/2021-03-07", "Meetings/2021-03-14", "Standup 2021-03-13", "Standup 2021-03-14"), own],
    [notes("日記 2021-01-01 0900", "日記 2021-01-05 0900", "2021-01-02", "2021-01-03"), own],
    [notes("日記 2021-01-04 0900", "Days/2021-01-02", "Days/2021-01-03"), "Days/2021-03-14"],
    [notes("Reviews/2020/2020-W50", "Reviews/2021/2021-W02"), "Reviews/2021/2021-W12", "week"],
  ]);
});

test("a day's note is found wherever it lies, but not in another diary", async (t) => {
  const settings = { [DAILY]: json({ folder: "Daily" }) };
  const work = notes("Work/Journal/2021-03-13", "Work/Journal/2021-03-14", "Daily/2021-03-13");
  await assertPaths(t, [
    [notes("Diary/2021-03-14"), "Diary/2021-03-14"],
    [{ ...settings, ...notes("Daily/old/2021_03_14") }, "Daily/old/2021_03_14"],
    [{ ...settings, ...notes("日記 2021-03-14 0930") }, "日記 2021-03-14 0930"],
    [{ ...settings, ...notes("2021-03-14", "Daily/2021-03-14") }, "Daily/2021-03-14"],
    [{ ...settings, ...notes("Meetings/2021-03-14") }, "Daily/2021-03-14"],
    [{ ...settings, ...work }, "Daily/2021-03-14"],
    [{ [DAILY]: json({ folder: "Log" }), ...notes("Log/old/2021-03-14") }, "Log/old/2021-03-14"],
    [
      {
        ".obsidian/app.json": json({ newFileLocation: "folder", newFileFolderPath: "In" }),
        ...notes("In/2021-03-14"),
      },
      "In/2021-03-14",
    ],
    [notes(...[1, 4, 7, 9, 14].map((day) => `Notes/2021年3月${day}日`)), "Notes/2021年3月14日"],
    [{ ...settings, ...notes(...[12, 13, 14].map((day) => `Meetings/2021-03-${day}`)) }, "Daily/2021-03-14"],
    [notes("Archive/2021-W12"), "Archive/2021-W12", "week"],
  ]);
});

test("when a day has no note, the error names others of that date", async (t) => {
  const v = await openVault(t, notes("Meetings/2027-03-09", "Meetings/2027-03-10"));
  assert.deepEqual((await v.fail("read_note", { date })).notesWithThatDate, ["Meetings/2027-03-09.md"]);
});

test("a dated note in an unrelated folder is not the day's note, however many there are", async (t) => {
  const events = notes(...[10, 11, 12, 13, 14].map((day) => `Daily/Events/2021-03-${day}`));
  const settings = { [DAILY]: json({ folder: "Daily" }) };
  await assertPaths(t, [
    [{ ...settings, ...events }, "Daily/2021-03-14"],
    [{ ...settings, ...notes("Daily/2021/Trips/2021-03-14") }, "Daily/2021-03-14"],
    [
      { ...settings, ...notes("Daily/Archive/2021/03-March/2021-03-14") },
      "Daily/Archive/2021/03-March/2021-03-14",
    ],
    [{ [DAILY]: "{}", ...events }, "2021-03-14"],
  ]);
});

test("where Daily Notes is on and no note is Japanese, the app's default name is used", async (t) => {
  const on = { ".obsidian/core-plugins.json": json({ "daily-notes": true }) };
  const inbox = { ".obsidian/app.json": json({ newFileLocation: "folder", newFileFolderPath: "In" }) };
  const own = "日記 2021-03-14 0000";
  await assertPaths(t, [
    [{ ...on, ...notes("Welcome") }, "2021-03-14"],
    [{ ...on, ...inbox, ...notes("Welcome") }, "In/2021-03-14"],
    [{ ...on, "a.md": "これは保管庫です。" }, own],
    [{ ...on, ...notes("日記 2021-03-01 0900") }, own],
    [on, own],
    [notes("Welcome"), own],
  ]);
});

test("a 53rd week that American English lacks shows how the vault numbers its weeks", async (t) => {
  const weekly = { [PERIODIC]: json({ weekly: { enabled: true, folder: "W" } }) };
  await assertPaths(t, [
    [{ ...weekly, ...notes("W/2020-W53") }, "W/2021-W10", "week"],
    [{ ...weekly, ...notes("W/2020-W52", "W/2022-W53") }, "W/2021-W12", "week"],
  ]);
});

test("from and to find daily notes in the vault's own format", async (t) => {
  for (const [format, inside, outside] of [
    ["D-M-YYYY", ["Memo 2026-07-02", "D/1-7-2026", "Old/30-6-2026"], ["D/7-1-2026"]],
    ["YYYY-DD-MM", ["D/2026-01-07"], ["D/2026-07-01"]],
    ["YYYY/MMMM/DD", ["D/2026/Juli/01"], ["D/2026/Januar/07", "Other/2026/Juli/01"]],
  ] as const) {
    const v = await openVault(t, { [DAILY]: json({ folder: "D", format }), ...notes(...inside, ...outside) });
    const { results } = await v.call("search_notes", { from: "2026-06-29", to: "2026-07-05" });
    assert.deepEqual(
      results.map(({ path }) => path.slice(0, -3)),
      inside,
    );
  }
});

test("weeks are numbered as in the system's locale, and digits stay plain", async (t) => {
  for (const [LC_ALL, path] of [
    ["de_DE.UTF-8", "2027-W01.md"],
    ["ar_EG.UTF-8", "2027-W02.md"],
    ["C", "2027-W02.md"],
  ]) {
    const entry = json({ content: "x", date: "2027-01-04", period: "week" });
    const { stdout } = await run(t, site(), ["call", "append_to_daily", entry], { env: { LC_ALL } });
    assert.equal(JSON.parse(stdout).path, path);
    assert.equal(/week 2 as America counts, and week 1 /.test(stdout), path === "2027-W02.md");
  }
});

test("a week's number that is a guess is named even where its note exists", async (t) => {
  const entry = { content: "x", date: "2027-01-04" };
  const files = {
    [PERIODIC]: json({ weekly: { enabled: true }, daily: { enabled: true, format: "[W]ww/YYYY-MM-DD" } }),
    ...notes("2027-W01", "2027-W02", "W02/2027-01-04"),
  };
  const v = await openVault(t, files);
  const week = await v.call("append_to_daily", { ...entry, period: "week" });
  assert.deepEqual([week.path, week.created], ["2027-W02.md", false]);
  assert.match(week.warning, /week 2 as America counts, and week 1 /);
  assert.equal((await v.call("append_to_daily", entry)).warning, undefined);
  assert.equal((await v.call("read_note", { date: entry.date, period: "week" })).warning, week.warning);
  assert.match(
    (await v.fail("read_note", { date: "2027-01-11", period: "week" })).warning,
    /week 3 as America/,
  );
  const chosen = await openVault(t, files, { daily: { locale: "en" } });
  assert.equal((await chosen.call("append_to_daily", { ...entry, period: "week" })).warning, undefined);
});

test("the built program fills in a title that stands in frontmatter", async (t) => {
  const place = site({ [DAILY]: json({ template: "T" }), "T.md": "---\nday: {{title}}\n---\n" });
  await run(t, place, ["call", "append_to_daily", json({ content: "x", date })]);
  assert.equal(readFiles(place.vault)[`${date}.md`], `---\nday: ${date}\n---\nx\n`);
});
