import assert from "node:assert/strict";
import { test } from "node:test";
import { openVault } from "../support/vault.ts";

const FILES = {
  "Log/2026-01-01.md": "#log/walk\n\nsteps:: 12000\nwith:: [[Ann]]\n",
  "Log/2026-01-02.md": "Walked [steps:: 500] only, (with:: [[Ann]], [[Bo]]).\n",
  "Log/2026-02-01.md": "---\nsteps: 7000\ntags: [Log]\n---\n",
  "Log/Rest.md": "No walk.\n",
  "Ann.md": "Knows [[Bo]].\n",
  "Plan.md": [
    "owner:: Ann",
    "# Week: one",
    "- [x] pack #trip ✅ 2026-01-03",
    "  - [ ] socks [due:: 2026-01-05] ^socks",
    "  - a remark",
    "    on two lines",
    "- budget:: 40",
    "",
    "> [!todo]",
    "> - [-] call [[Bo]] [owner:: Bo]",
    "",
  ].join("\n"),
};

async function open(t, files: Record<string, string> = FILES, config = {}) {
  const opened = await openVault(t, files, config);
  const run = (query, more = {}) => opened.call("query_dataview", { query, ...more });
  const rows = async (query, more = {}) => (await run(query, more)).rows;
  const names = async (rest, more = {}) => (await rows(`LIST WITHOUT ID file.name ${rest}`, more)).flat();
  return { ...opened, run, rows, names };
}

test("inline fields and properties are summed by month", async (t) => {
  const { run } = await open(t);
  const query =
    'TABLE sum(rows.steps) AS total FROM "Log" WHERE steps GROUP BY dateformat(file.day, "yyyy-MM") AS month';
  assert.deepEqual(await run(query), {
    type: "table",
    columns: ["month", "total"],
    total: 2,
    rows: [
      ["2026-01", 12500],
      ["2026-02", 7000],
    ],
  });
});

test("sources pick pages", async (t) => {
  const { names, run } = await open(t);
  assert.deepEqual(await names("FROM #log"), ["2026-01-01", "2026-02-01"]);
  assert.deepEqual(await names('FROM "Log/" AND -(#log/walk OR "Log/Rest")'), ["2026-01-02", "2026-02-01"]);
  assert.deepEqual(await names("FROM [[Bo]]"), ["Ann", "2026-01-02", "Plan"]);
  assert.deepEqual(await names("FROM [[]]", { this: "Ann" }), ["2026-01-01", "2026-01-02"]);
  assert.deepEqual(await names("FROM outgoing([[2026-01-02]])"), ["Ann"]);
  assert.match((await run('LIST FROM "log"')).notice, /"log".*letter case/);
  assert.match((await run("LIST WHERE stesp > 1")).notice, /named stesp/);
  assert.equal((await run("LIST WHERE steps > 1")).notice, undefined);
});

test("commands run in the order written", async (t) => {
  const { names, rows, run } = await open(t);
  assert.deepEqual(await names('FROM "Log" LIMIT 2 SORT steps // fewest first'), [
    "2026-01-02",
    "2026-01-01",
  ]);
  assert.deepEqual(await names("SORT steps DESC, file.name LIMIT 2"), ["2026-01-01", "2026-02-01"]);
  assert.deepEqual(await rows("LIST length(rows) WHERE with FLATTEN with GROUP BY with"), [
    ["[[Ann.md]]", 2],
    ["[[Bo]]", 1],
  ]);
  assert.deepEqual(await rows("```dataview\nCALENDAR file.day FROM #log/walk\n```"), [
    ["[[Log/2026-01-01.md]]", "2026-01-01"],
  ]);
  const { total, dropped } = await run('LIST steps + 1 FROM "Log"');
  assert.deepEqual([total, dropped.total, dropped.first[0].path], [3, 1, "Log/Rest.md"]);
});

test("tasks have their own fields, and the page's that they lack", async (t) => {
  const { run, rows } = await open(t);
  const left = await run('TASK WHERE !completed AND owner = "Ann"');
  assert.deepEqual(left.columns, ["path", "line", "status", "text"]);
  assert.deepEqual(left.rows, [["Plan.md", 4, " ", "socks [due:: 2026-01-05] ^socks"]]);
  const grouped = await run("TASK GROUP BY checked");
  assert.deepEqual([grouped.total, grouped.rows.map((row) => row[0])], [3, [false, true, true]]);
  const items = 'FROM "Plan" FLATTEN file.lists AS i';
  assert.deepEqual(
    await rows(`TABLE WITHOUT ID i.parent, i.lineCount, i.fullyCompleted, i.tags, i.link ${items} LIMIT 3`),
    [
      [null, 1, false, ["#trip"], "[[Plan.md#Week one]]"],
      [2, 1, false, [], "[[Plan.md#^socks]]"],
      [2, 2, null, [], "[[Plan.md#Week one]]"],
    ],
  );
  assert.deepEqual(
    await rows('TABLE WITHOUT ID budget, due, file.tasks.due, file.tasks.completion FROM "Plan"'),
    [[40, null, [null, "2026-01-05", null], ["2026-01-03", null, null]]],
  );
});

test("a field's text decides its type, however the note is saved", async (t) => {
  const text =
    '---\nmonth: 2026-01\nwait: 2 h\nfive: "5"\nat: 2026-01-01 10:00\n---\n' +
    'quoted:: "a", "b"\nplain:: a, b\nnone::\ntwice:: 1\n> twice:: 2\nlost:: [kept:: f(x) [y]]\n読んだページ:: が\n';
  const query =
    "TABLE WITHOUT ID month, wait, five, at, quoted, plain, none, twice, lost, kept, 読んだページ";
  const expected = [
    "2026-01-01",
    "2 hours",
    "5",
    "2026-01-01 10:00",
    ["a", "b"],
    "a, b",
    null,
    [1, 2],
    null,
    "f(x) [y]",
    "が",
  ];
  const saved = `\ufeff${text.replaceAll("\n", "\r\n").trimEnd().normalize("NFD")}`;
  const { rows } = await open(t, { "a.md": text, "b.md": saved });
  assert.deepEqual(await rows(query), [expected, expected]);
});

test("results follow the vault as it changes", async (t) => {
  const { call, rows } = await open(t);
  const query = 'TABLE WITHOUT ID file.outlinks.age, length(file.inlinks) FROM "Ann"';
  assert.deepEqual(await rows(query), [[[null], 2]]);
  await call("write_note", { path: "People/Bo.md", content: "age:: 9\n[[Ann]]\n" });
  assert.deepEqual(await rows(query), [[[9], 3]]);
  await call("replace_in_note", { note: "Bo", oldText: "9\n[[Ann]]", newText: "10" });
  assert.deepEqual(await rows(query), [[[10], 2]]);
  await call("delete_note", { note: "Bo" });
  assert.deepEqual(await rows(query), [[[null], 2]]);
});

test("settings and bookmarks count", async (t) => {
  const { run } = await open(t, {
    ...FILES,
    ".obsidian/plugins/dataview/data.json": '{"defaultDateFormat":"d.M.yy","tableIdColumnName":"Note"}',
    ".obsidian/bookmarks.json":
      '{"items":[{"type":"group","items":[{"type":"file","path":"Log/2026-01-02.md"}]}]}',
  });
  const { columns, rows } = await run("TABLE string(file.day) AS day WHERE file.starred");
  assert.deepEqual([columns, rows], [["Note", "day"], [["[[Log/2026-01-02.md]]", "2.1.26"]]]);
});

test("a CSV file in the vault is a source, under the caller's policy", async (t) => {
  const files = {
    "Data/n.md": "",
    "Data/t.csv": '\ufeffFull Name;born;n\r\n"Ann; B";2001-02-03;4\r\nBo;;5\r\n',
  };
  const query = 'TABLE full-name, born.year, n * 2 FROM csv("t.csv")';
  const { rows, fail } = await open(t, files);
  assert.deepEqual(await rows(query, { this: "n" }), [
    ["Data/t.csv#0", "Ann; B", 2001, 8],
    ["Data/t.csv#1", "Bo", null, 10],
  ]);
  assert.equal((await fail("query_dataview", { query: 'LIST FROM csv("../t.csv")' })).code, "FILE_NOT_FOUND");
  assert.equal(
    (await fail("query_dataview", { query: 'LIST FROM csv("https://example.invalid/t.csv")' })).code,
    "UNSUPPORTED",
  );
  for (const [config, code] of [
    [{ hideSecrets: true }, "FORBIDDEN"],
    [{ hiddenPaths: ["**/*.csv"] }, "FILE_NOT_FOUND"],
  ]) {
    const guarded = await open(t, files, config);
    assert.equal((await guarded.fail("query_dataview", { query, this: "n" })).code, code);
  }
});

test("a CSV file keeps its rows whatever the line ends, and is refused if it is not UTF-8", async (t) => {
  const files = { "a.csv": "n,n\r\n1,0\r\n2\n3\r4", "b.csv": Buffer.from("n\ncafé\n", "latin1") };
  const { rows, fail } = await open(t, files);
  assert.deepEqual((await rows('TABLE WITHOUT ID n FROM csv("a.csv")')).flat(), [1, 2, 3, 4]);
  assert.equal((await fail("query_dataview", { query: 'LIST FROM csv("b.csv")' })).code, "NOT_UTF8");
});

test("a sum over text that looks like numbers says so", async (t) => {
  const v = await openVault(t, { "a.md": '---\nn: "1,200"\nm: 1\n---\n', "b.md": "---\nn: 3\nm: 2\n---\n" });
  const sum = (name) => v.call("query_dataview", { query: `LIST sum(rows.${name}) GROUP BY 1` });
  assert.match((await sum("n")).notice, /stored as text/);
  assert.equal((await sum("m")).notice, undefined);
  const base = await v.call("query_base", {
    source:
      "formulas:\n  all: '[n, m].sum()'\nviews:\n  - type: table\n    order: [formula.all]\n    summaries:\n      n: Sum\n",
  });
  assert.deepEqual(base.problems.first, [{ path: "a.md", message: "n is text here, so Sum leaves it out" }]);
  assert.match(base.rows[0]["formula.all"].error, /stored as text/);
  assert.equal(base.rows[1]["formula.all"], 5);
});

test("tasks stay tasks when their group's key is flattened", async (t) => {
  const { rows } = await open(t, { "a.md": "- [ ] mow #yard #sat\n" });
  assert.deepEqual(await rows("TASK GROUP BY tags FLATTEN tags"), [
    ["#yard", "a.md", 1, " ", "mow #yard #sat"],
    ["#sat", "a.md", 1, " ", "mow #yard #sat"],
  ]);
});

test("a query that cannot run says why, and where", async (t) => {
  const { fail } = await open(t);
  const message = async (query) => (await fail("query_dataview", { query })).message;
  assert.match(await message("LIST\nFROM Log"), /source.*line 2, column 6/);
  assert.match(await message('LIST WHERE steps FROM "Log"'), /FROM comes once/);
  assert.match(await message("LIST WHERE this.steps"), /Give the argument `this`/);
  assert.match(await message('dv.list(dv.pages("#log"))'), /DataviewJS runs only in a note/);
  assert.match(
    await message('LIST FLATTEN split("x" * 400, "") AS a FLATTEN split("x" * 400, "") AS b'),
    /500000 rows/,
  );
});

test("a long result comes in pages, and a long cell says that it is cut", async (t) => {
  const { run } = await open(t);
  const query = 'LIST WITHOUT ID a FROM "Ann" FLATTEN split("x" * 6000, "") AS a';
  const first = await run(query);
  const second = await run(query, first.next);
  assert.deepEqual(
    [first.truncated, first.rows.length + second.rows.length, second.next],
    [true, 6000, undefined],
  );
  const [[cell]] = (await run('LIST WITHOUT ID split("x" * 6000, "") FROM "Ann"')).rows;
  assert.deepEqual([cell.total, cell.truncated, cell.first[0]], [6000, true, "x"]);
});

test("other tools say when a name is an inline field", async (t) => {
  const { call, run } = await open(t, {
    "a.md": "Pages Read:: 80\n- [ ] t [own:: 1]\n",
    "b.md": "steps:: 5\n",
  });
  assert.deepEqual((await call("get_note_info", { note: "a" })).inlineFields, [
    { key: "Pages Read", value: "80", line: 1 },
  ]);
  const base = (filter) => call("query_base", { source: `filters: ${filter}` });
  assert.match((await base("steps > 1")).inlineFields, /^steps: .* 1 note\b/);
  assert.equal((await base("other > 1")).inlineFields, undefined);
  const [, query] = (await base('note["pages read"] > 1')).inlineFields.split("with: ");
  assert.deepEqual((await run(query)).rows, [["[[a.md]]", 80]]);
  assert.match((await call("search_notes", { query: "[steps:5]" })).inlineFields, /TABLE steps/);
  assert.equal((await call("search_notes", { query: "[other:5]" })).inlineFields, undefined);
  const set = (name) => call("update_frontmatter", { note: "b", set: { [name]: 6 } });
  assert.match((await set("steps")).inlineFields, /steps:: 5 \(line 4\)/);
  assert.equal((await set("other")).inlineFields, undefined);
});

test("a regular expression runs over many rows, and a runaway among them is stopped", async (t) => {
  const { run, fail } = await open(t, {
    "n.md": `${"- see [[a note]] and a long remark after it\n".repeat(20_000)}- ${"a".repeat(60)}!\n`,
  });
  const query = (pattern) => `LIST FLATTEN file.lists AS item WHERE regexmatch("${pattern}", item.text)`;
  assert.equal((await run(query(".*(note|page).*after.*"), { limit: 1 })).total, 20_000);
  assert.equal((await fail("query_dataview", { query: query("(a+)+") })).code, "TIMEOUT");
});

test("a note's day is the same day after a change of time zone", async (t) => {
  const { names } = await open(t);
  const before = process.env.TZ;
  t.after(() => (before === undefined ? delete process.env.TZ : (process.env.TZ = before)));
  for (const zone of ["Asia/Tokyo", "America/Denver"]) {
    process.env.TZ = zone;
    assert.deepEqual(await names("WHERE file.day = date(2026-01-02)"), ["2026-01-02"], zone);
  }
});
