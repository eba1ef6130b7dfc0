import assert from "node:assert/strict";
import { test } from "node:test";
import { seeded } from "../support/random.ts";
import { openVault } from "../support/vault.ts";

const SETTINGS = ".obsidian/plugins/dataview/data.json";
const FILES = {
  ".obsidian/community-plugins.json": '["dataview"]',
  [SETTINGS]: '{"enableDataviewJs":true,"enableInlineDataviewJs":true,"defaultDateFormat":"d MMM yyyy"}',
  "Books/Dune.md":
    "---\npages: 412\nread: 2026-03-04\ngenres: [sf, epic]\n---\n#book by [[Frank]]\n\n- [ ] lend #home\n  - [x] ask\n- [x] buy\n",
  "Books/emma.md": "#book\n\npages:: 474\ntook:: 90 minutes\n\n- [ ] return\n",
  "Books/Éloge.md": "#book\n",
  "Frank.md": "age:: 65\n",
  "Data/t.csv": "name,n\nTea,2\nRye,3\n",
  "Views/hello/view.js": "dv.span(`Hello ${input.who}`); return await dv.io.load('Frank.md')",
};

/** What each script shows in Home.md, or its error after "!". */
async function shown(t, scripts: string[], { files = {}, config = {} } = {}) {
  const home = scripts.map((code) =>
    code.startsWith("$=") ? `\`${code}\`\n` : `~~~~~dataviewjs\n${code}\n~~~~~\n`,
  );
  const v = await openVault(t, { ...FILES, ...files, "Home.md": `goal:: 3\n\n${home.join("\n")}` }, config);
  const before = v.files();
  const { expansions } = await v.call("read_note", { note: "Home", expandEmbeds: true });
  assert.deepEqual(v.files(), before);
  return expansions.map(({ text, error }) => text ?? `!${error}`);
}

async function holds(t, pairs: [string, string | RegExp][], options?) {
  const results = await shown(
    t,
    pairs.map(([code]) => code),
    options,
  );
  assert.equal(results.length, pairs.length);
  pairs.forEach(([code, expected], index) => {
    if (expected instanceof RegExp) assert.match(results[index], expected, code);
    else assert.equal(results[index], expected, code);
  });
}

test("views come out as Markdown", (t) =>
  holds(t, [
    [
      'dv.table(["Book", "Read", "Genres"], dv.pages("#book").sort((p) => p.file.name).map((p) => [p.file.link, p.read, p.genres]))',
      "| Book | Read | Genres |\n| --- | --- | --- |\n| [[Books/Dune.md]] | 4 Mar 2026 | sf, epic |\n| [[Books/Éloge.md]] | \\- | \\- |\n| [[Books/emma.md]] | \\- | \\- |",
    ],
    [
      'dv.header(2, "A"); dv.span("b"); dv.el("b", "c"); dv.paragraph([1, [2]])',
      "## A\n\nb**c**\n\n- 1\n- \n  - 2",
    ],
    [
      'dv.table(["a|b"], [[dv.el("i", "x\\ny")], [dv.fileLink("F", false, "g")]])',
      /^\| a\\\|b \|\n.*\n\| \*?x<br>y\*? \|\n\| \[\[F\\\|g\]\] \|$/,
    ],
    [
      'dv.taskList(dv.pages().file.tasks.mutate((t) => { if (t.text == "ask") t.visual = "ASK" }))',
      "#### [[Books/Dune.md]]\n- [ ] lend #home (Books/Dune.md:8)\n  - [x] ASK\n- [x] buy (Books/Dune.md:10)\n\n#### [[Books/emma.md]]\n- [ ] return (Books/emma.md:6)",
    ],
    ["dv.list([])", "(0 of 0 rows)"],
    ['await dv.view("Views/hello", { who: "you" })', "Hello youage:: 65"],
    ['dv.view("Views/hello", { who: "me" })', /^Hello me/],
    ['dv.executeJs("dv.list([1])")', "- 1"],
    ['dv.execute("LIST WHERE age")', "- [[Frank.md]]\n\n(1 of 1 rows)"],
    ['dv.paragraph("```tasks\\npath includes emma\\n```")', /^- \[ \] return \(Books\/emma.md:6\)/],
    [
      `const row = this.container.createEl("table").insertRow();
      row.insertCell().createEl("a", { text: "x", href: "y" });
      row.insertCell().createEl("progress", { attr: { value: 1, max: 2 } });
      const hidden = dv.container.appendChild(document.createElement("div"));
      hidden.innerHTML = "no"; hidden.style.display = "none"; hidden.addEventListener("click", () => {});`,
      '| [x](y) | <progress value="1" max="2"></progress> |\n| --- | --- |\n\n(0 of 0 rows)',
    ],
  ]));

test("pages, data arrays, dates and the query language are as the manual says", (t) =>
  holds(t, [
    ["$= dv.current().goal * 2", "6"],
    ['$= dv.span("once")', "once"],
    ["$= window.kept = 4; undefined", ""],
    ["$= kept", "4"],
    ["$= dv.pages('\"Books\"').pages.sum() + ' ' + dv.pages('#book and -[[Frank]]').length", "886 2"],
    ['$= dv.pages("#book").genres.join("+") + dv.pages("#book")[0].file.name', "sf+epicDune"],
    [
      '$= dv.pages("#book").groupBy((p) => p.pages > 0).map((g) => [g.key, g.rows.length])',
      "false, 1, true, 2",
    ],
    ['$= dv.page(dv.page("Dune").file.outlinks[0]).age + " " + dv.page("Gone")', "65 undefined"],
    ['$= dv.page("Frank").file.inlinks.includes(dv.page("Dune").file.link)', "true"],
    [
      '$= dv.page("Frank").mine = 1; [dv.page("Frank").mine, Object.keys(dv.page("Frank"))]',
      "\\-, file, age",
    ],
    ['$= dv.page("emma").took', "1 hour, 30 minutes"],
    ['$= dv.page("Dune").read.plus(dv.duration("2 days")).setLocale("ja").toFormat("d cccc")', "6 金曜日"],
    ['$= dv.date("2026-03-04T12:00:00Z").setZone("Asia/Tokyo").hour', "21"],
    [
      '$= moment("2026-03-04").format("Do") + DateTime.fromISO("2026-03-04").toLocaleString({ month: "long" })',
      "4thMarch",
    ],
    [
      '$= [dv.tryEvaluate("x + this.goal", { x: 1 }), dv.evaluate("1 +").successful, dv.func.round(1.26, 1)]',
      "4, false, 1.3",
    ],
    [
      '$= [dv.parse("[[A#b: c]]").subpath, dv.sectionLink("A", "b: c"), dv.equal({ a: [1] }, { a: [1] })]',
      "b c, [[A#b c]], true",
    ],
    ['dv.span((await dv.tryQuery("TABLE age WHERE age")).values[0][1])', "65"],
    [
      'dv.span((await dv.query("TASK GROUP BY completed")).value.values.map((g) => g.rows.length).join())',
      "2,2",
    ],
    ['dv.paragraph(await dv.tryQueryMarkdown("LIST age WHERE age"))', "- [[Frank.md]]: 65"],
    ['dv.span((await dv.io.csv("Data/t.csv")).n.max() + " " + await (dv.io.load("gone.md")))', "3 undefined"],
    [
      "$= app.vault.getMarkdownFiles().length + app.metadataCache.resolvedLinks['Books/Dune.md']['Frank.md']",
      "6",
    ],
  ]));

test("a block that needs more is named with the reason, and shows nothing", (t) =>
  holds(t, [
    ['dv.span("a"); app.plugins.plugins.metaedit', /^!app\.plugins\.plugins\.metaedit is not available/],
    [
      'try { await app.vault.modify(dv.current().file, "") } catch { dv.span("none") }',
      /^!app\.vault\.modify/,
    ],
    ['dv.span(await fetch("x").catch(() => 0))', /^!The web/],
    ['require("fs")', /^!The module fs/],
    ['dv.list([1]); dv.container.querySelector("li")', /^!An element's querySelector/],
    ['dv.span("a"); (async () => { await 0; missing() })()', /^!.*missing/],
    ['dv.span("a"); [1].forEach(async () => missing())', /^!.*missing/],
    ['dv.span("a"); dv.view("gone")', /^!.*no view gone\.js/],
    ['dv.pages("#a #b")', /^!.*AND or OR/],
    ["dv.span(", /^!The script failed/],
    ['dv.span("a"); await new Promise(() => {})', /^!.*never happens/],
    ["$= typeof process", "undefined"],
  ]));

test("scripts run only where the vault has switched them on", async (t) => {
  const files = { [SETTINGS]: '{"enableDataviewJs":true}' };
  await holds(
    t,
    [
      ["dv.span(1)", "1"],
      ["$= 1", /not switched/],
    ],
    { files },
  );
  await holds(t, [["dv.span(1)", /not switched/]], { files: { ".obsidian/community-plugins.json": "[]" } });
});

test("secret mode withholds the files that it cannot mask, even from a script that catches the error", (t) =>
  holds(
    t,
    [
      ['dv.span(await dv.io.load("Data/t.csv").catch(() => "none"))', /^!secret mode/],
      ['await dv.view("Views/hello", {})', /^!secret mode/],
    ],
    { config: { hideSecrets: true } },
  ));

test("time, memory, depth and output have limits, and cost the other blocks nothing", (t) =>
  holds(t, [
    ["for (;;);", /^!.*stopped.*5 seconds/],
    ["const all = []; for (;;) all.push(new ArrayBuffer(2e7))", /^!.*memory/],
    ["const f = () => f() + 1; f()", /^!.*stack/],
    ["dv.list(Array.from({ length: 9000 }, (_, n) => n))", /^- 0\n[^]*\(\d+ of 9000 rows\)$/],
    ["for (let n = 0; n < 5000; n++) dv.paragraph(n)", /^0\n[^]*\(cut short: there are 9999 lines\)$/],
    ["$= 1 + 1", "2"],
  ]));

test("a field is each page's own in whatever order pages are read, and keys sort as they compare", async (t) => {
  const random = seeded(5);
  const numbers = Array.from({ length: 300 }, (_, n) => n);
  const files = Object.fromEntries(numbers.map((n) => [`N/${n}.md`, n % 7 ? `n:: ${n}\n` : ""]));
  const order = JSON.stringify(random.some(400, 400, () => random.pick(numbers)));
  const pools = [
    [1, -2, 0.5, 10, null],
    ["a", "B", "é", "10", "9", "", null],
    [1, "a", true, null, [1], { a: 1 }],
  ];
  const lists = JSON.stringify(
    pools.flatMap((pool) => random.some(20, 20, () => random.some(2, 9, () => random.pick(pool)))),
  );
  await holds(
    t,
    [
      [
        `const all = dv.pages('"N"'); dv.span(${order}.every((i) => all[i].n === (all[i].file.name % 7 ? +all[i].file.name : undefined)))`,
        "true",
      ],
      [
        `dv.span(${lists}.every((list) => dv.equal(dv.array(list).sort(), list.toSorted(dv.compare))))`,
        "true",
      ],
    ],
    { files },
  );
});

test("a failure that nothing waits for is reported, wherever the call stands", (t) => {
  const fails = "async function f() { await 0; missing() }\n";
  const calls = [
    "f()",
    "if (1) f()",
    "void f()",
    "1 && f()",
    "f?.()",
    "[1].map(f)",
    "[1].forEach(() => f())",
  ];
  return holds(
    t,
    [
      ...calls.map((call): [string, RegExp] => [`${fails}${call}\ndv.span("a")`, /^!.*missing/]),
      ['dv.io.load("Frank.md").then(() => missing()); dv.span("a")', /^!.*missing/],
      ['await dv.view("bad"); dv.span("a")', /^!.*missing/],
      [`${fails}f().catch(() => dv.span("caught"))\ntry { await f() } catch {}`, "caught"],
      ['const g = async () => dv.span("g(); async")\ng()\n;(g)()', "g(); asyncg(); async"],
    ],
    { files: { "bad.js": `${fails}f()\ndv.span("b")` } },
  );
});

test("a promise that is kept fails its block, unless something takes up the failure", (t) => {
  const fails = "async function f() { await 0; missing() }\n";
  const unheeded = [
    "const p = f()",
    "let p; p = f()",
    "const all = []; all.push(f())",
    "const all = [1].map(f)",
    "const o = { p: f?.() }",
    "0, f()",
    "const p = f().finally(() => {})",
    "const p = Promise.all([f()])",
    "new Map([[1, 2]]).forEach(f)",
    "new Set([1]).forEach(f)",
  ];
  const heeded = [
    "const p = f(); await 0; await 0; try { await p } catch {}",
    "const p = f(); p.catch(() => {}); const get = () => p; get()",
    "const all = [1, 2].map(f); await Promise.allSettled(all)",
    "const g = async () => f(); await g().catch(() => {})",
    "const none = null; none?.a().b(); new (new Function())(); String.raw`${[].join()}`",
  ];
  return holds(t, [
    ['new Promise(() => missing()); dv.span("a")', /^!.*missing/],
    ...unheeded.map((code): [string, RegExp] => [`${fails}${code}\ndv.span("a")`, /^!.*missing/]),
    ...heeded.map((code): [string, string] => [`${fails}${code}\ndv.span("a")`, "a"]),
    [`${fails}window.earlier = f; dv.span("a")`, "a"],
    ['earlier(); dv.span("a")', /^!.*missing/],
  ]);
});

test("whatever elements a script nests, none of its words is lost", async (t) => {
  const random = seeded(28);
  const tags = "div p span b a ul ol li h2 pre blockquote table tbody tr td details button".split(" ");
  let words = 0;
  const built = (depth) =>
    depth === 0 || random.chance(0.3)
      ? `"w${words++}x"`
      : `el("${random.pick(tags)}", ${random.some(1, 3, () => built(depth - 1)).join()})`;
  const el = "const el = (tag, ...nodes) => { const e = createEl(tag); e.append(...nodes); return e };";
  for (let round = 0; round < 3; round++) {
    const scripts = random.some(25, 25, () => `${el} dv.container.append(${built(3)})`);
    const texts = await shown(t, scripts);
    assert.equal(texts.length, scripts.length);
    for (const [index, text] of texts.entries())
      assert.deepEqual(text.match(/w\d+x/g), scripts[index].match(/w\d+x/g), scripts[index]);
  }
});

test("a table keeps the rows that were given as HTML", (t) =>
  holds(t, [
    [
      'const t = dv.el("table", ""); t.insertRow().insertCell().append("a"); t.createEl("tbody").innerHTML = "<tr><td>b</td></tr>"',
      /<td>a<.*<td>b</,
    ],
    ['dv.el("table", "").createEl("tbody").insertRow().insertCell().append("a")', /^\| a \|\n\| --- \|/],
  ]));
