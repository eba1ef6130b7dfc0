import assert from "node:assert/strict";
import { test } from "node:test";
import { parseNote } from "../../core/markdown/parse.ts";
import { templateCode } from "../../core/markdown/template-code.ts";
import { runInSandbox } from "../../core/obsidian/sandbox/run.ts";
import { openVault } from "../support/vault.ts";

const json = JSON.stringify;
const date = "2027-03-09";
const SETTINGS = ".obsidian/plugins/templater-obsidian/data.json";
const ON = {
  ".obsidian/community-plugins.json": '["templater-obsidian"]',
  [SETTINGS]: json({ templates_folder: "T", user_scripts_folder: "S" }),
};

/** Makes In/New.md, or `path`, from a template. */
async function made(t, template, { files = {}, config = {}, ...args } = {}) {
  const v = await openVault(t, { ...ON, "T/t.md": template, ...files }, config);
  const reply = await v.call("write_note", { path: "In/New", template: "t", ...args });
  return { ...reply, text: v.files()[reply.path] };
}

test("commands run, with their trimming", async (t) => {
  const pairs = [
    ["<% tp.file.title %> <%tp.file.folder()%> <% tp.file.path(true); %>", "New In In/New.md"],
    ["<%* const n = 2 // two -%>\r\n<% n * 2 // four %>", "4"],
    ["a \n <%_ 1 _%> \n b\n<%- 2 -%>\n\nc", "a1b2\nc"],
    ["<%* if (n > 2) { %>many<%* } else { %>few<%* } %>", "few"],
    ["<%* [1, 2].forEach((x) => { %><% Promise.resolve(x) %>,<%* }) %>", "1,2,"],
    ["<%* switch (n) { -%>\n<%* case 2: %>two<%* } %>", "two"],
    ["<%* tR += `$&` %><% tp.file.cursor(1) %><%+ tp.file.title %>", "$&<%+ tp.file.title %>"],
    ['<% tp.date.now("D MMM", "P1M", "2027-01-31", "YYYY-MM-DD") %>', "28 Feb"],
    [
      '<% tp.date.weekday("MM-DD", 1, "2027-03-11") %> <% moment("2027-03-09").locale("ja").format("dddd") %>',
      "03-08 火曜日",
    ],
    ['<% new Date(2027, 2, 9).toLocaleDateString("de", { month: "long" }) %>', "März"],
    [
      '<% ["z", "Ä", "a10", "a9"].sort((a, b) => a.localeCompare(b, "de", { numeric: true })) %> <% "a".localeCompare("B") %>',
      "Ä,a9,a10,z -1",
    ],
    [
      '<% (1234.5).toLocaleString("de") %> <% new Intl.ListFormat("en").format(["a", "b"]) %>',
      "1.234,5 a and b",
    ],
    ["<% tp.config.template_file.basename %> <% [1, 2].last() %><%* new Notice(1); console.log(1) %>", "t 2"],
  ];
  const { text, warning } = await made(t, pairs.map(([code]) => code).join("|"));
  assert.deepEqual(
    text.split("|"),
    pairs.map(([, output]) => output),
  );
  assert.equal(warning, undefined);
});

test("includes, user scripts and app read the vault", async (t) => {
  const files = {
    "Part.md": "# A\nno\n# B\n<% shared %>\n",
    "People/Ann.md": "---\nrole: cook\n---\n#crew\n",
    "S/setUp.js":
      'const { word } = require(app.vault.adapter.basePath + "\\\\S\\\\lib\\\\a"); module.exports = async () => { window.shared = word };',
    "S/lib/a.js": 'exports.word = require("path").basename("x/hello");',
  };
  const template = `<%* await tp.user.setUp() %><% tp.file.include("[[Part#B]]") -%>
<% app.vault.getAbstractFileByPath("People").children.map((f) => app.metadataCache.getFileCache(f).frontmatter.role) %>
<% Object.keys(app.metadataCache.getTags()) %> <% await tp.file.exists("Gone.md") %> <% tp.frontmatter.kind %>
<%* tp.hooks.on_all_templates_executed(() => app.fileManager.processFrontMatter(tp.config.target_file, (p) => { p.n = 1 })) %>`;
  const { text, warning } = await made(t, template, { files, content: "---\nkind: memo\n---\n" });
  assert.equal(warning, undefined);
  assert.match(text, /^---\nn: 1\nkind: memo\n---\n+# B\nhello\ncook\n#crew false memo\n$/);
});

test("what cannot run stays as written, is named, and costs nothing else", async (t) => {
  const kept = [
    "<% tp.system.clipboard() %>",
    "<% tp.user.weather() %>",
    "<% tp.user.shell() %>",
    "<%* const quote = await tp.web.daily_quote() %>",
    "<% quote %>",
    "<%* if (app.plugins.plugins.x) { %>a<% 1 %><%* } %>",
    "<% 1 + %>",
    "<% tp.date.now %>",
    "<% app.vault.adapter.basePath %>",
    "<%* } %>",
  ];
  const files = { "S/weather.js": 'module.exports = () => fetch("x").catch(() => "error")' };
  const { text, warning } = await made(t, `${kept.join("\n<% 1 + 1 %>\n")}\n`, { files, content: "mine" });
  assert.equal(text.replace(/\n+mine\n?$/, ""), kept.join("\n2\n"));
  assert.match(warning, /Templater.*clipboard.*The web.*tp\.user\.shell.*daily_quote.*app\.plugins.*2 more/);

  const head = await made(t, "---\na: <% tp.web.request({ b: 1 }) %>\n---\n", {
    content: "---\nc: 1\n---\n",
  });
  assert.deepEqual({ ...parseNote(head.text).properties }, { a: "<% tp.web.request({ b: 1 }) %>", c: 1 });
});

test("questions take the answers in order, and nothing is written without them", async (t) => {
  const template = `<%* try { tR += await tp.system.prompt("Name?", "Bo") } catch {} %>
<%* await tp.system.prompt("Lost?"); tp.system.clipboard() %>
<% tp.system.suggester(["Low", "High"], [1, 9]) %> <% tp.system.multi_suggester(String, ["a", "b", "c"]) %>`;
  const v = await openVault(t, {
    ...ON,
    "T/t.md": template,
    ".obsidian/daily-notes.json": '{"template":"T/t"}',
  });
  const before = v.files();
  const first = await v.fail("append_to_daily", { date, content: "x" });
  assert.deepEqual([first.code, first.question, first.default], ["ANSWER_NEEDED", "Name?", "Bo"]);
  const unfit = await v.fail("create_note", {
    prefix: "a",
    content: "",
    template: "t",
    answers: ["", "", "Mid"],
  });
  assert.deepEqual(unfit.choices, ["Low", "High"]);
  assert.deepEqual(v.files(), before);
  await v.call("append_to_daily", { date, content: "x", answers: ["", "lost", "high", "c", "a", ""] });
  assert.match(v.files()[`${date}.md`], /^Bo\n<%\*.*%>\n9 c,a\n+x$/);
  assert.equal((await v.call("append_to_daily", { date, content: "y" })).created, false);
});

test("a caller's title, content and answers never run, and stay text in YAML", async (t) => {
  const answers = ["a: <% 6 * 7 %> #b", 'say "hi"\n---\nx: 1', "it's", "5", "one\ntwo"];
  const ask = (n) => `<% tp.system.prompt("${n}") %>`;
  const template = `---\na: ${ask(1)}\nb: "${ask(2)}"\nc: '${ask(3)}'\nd: ${ask(4)}\ne: |-\n  ${ask(5)}\n---\n{{title}} <% "{{title}}" %>\n`;
  const args = { path: "'+6+'{{date}}", content: "<% 6 * 7 %>", answers };
  const { text } = await made(t, template, { ...args, config: { trustScripts: true } });
  assert.deepEqual(Object.values(parseNote(text).properties), answers.with(3, 5));
  assert.match(text, /\n'\+6\+'\{\{date\}\} '\+6\+'\{\{date\}\}\n+<% 6 \* 7 %>/);
});

test("a template sees only what the caller may, and nothing of the process", async (t) => {
  const files = {
    "Private/a.md": "hidden",
    "Open.md": "pin ==4711==",
    "S/key.js": "module.exports = () => 8128",
  };
  const template = `<% typeof process %> <% app.vault.getMarkdownFiles().map((f) => f.basename).sort() %>
<% app.vault.adapter.read("Private/a.md") %><% tp.file.include("[[a]]") %><% require("fs") %>
<% app.vault.adapter.read("${SETTINGS}") %><% tp.user.key() %>
<% tp.file.include("[[Open]]") %>`;
  const config = { hiddenPaths: ["Private"], hideSecrets: true };
  const { text, warning } = await made(t, template, { files, config });
  assert.match(text, /^undefined New,Open,t\n[^]*\npin $/);
  assert.doesNotMatch(text + warning, /hidden|4711|8128|templates_folder/);
});

test("time, memory, depth and output have limits", async (t) => {
  const job = {
    text: "<%* for (;;); %>",
    path: "a.md",
    properties: {},
    tags: [],
    clockShiftMs: 0,
    locale: "en",
  };
  await assert.rejects(runInSandbox("templater", { job: () => job }, 300), /took over/);
  for (const template of [
    "<%* const all = []; for (;;) all.push(new ArrayBuffer(2e7)) %>",
    "<%* const f = () => f() + 1; f() %>",
    '<% "a".repeat(3e6) %>',
    "<%* await new Promise(() => {}) %>",
    '<% tp.file.include("[[t]]") %>',
  ]) {
    const { text, warning } = await made(t, template, { content: "mine" });
    assert.equal(text.replace(/\n+mine\n?$/, ""), template);
    assert.match(warning, /stays as written/);
  }
});

test("now is the periodic note's own day, in the vault's weeks", async (t) => {
  const v = await openVault(t, {
    ".obsidian/community-plugins.json": '["templater-obsidian","calendar"]',
    ".obsidian/plugins/calendar/data.json": '{"weekStart":"monday"}',
    ".obsidian/daily-notes.json": '{"folder":"D","template":"t"}',
    "t.md":
      '<% tp.date.now("D") %> <% new Date().getDate() %> <% tp.date.weekday("D", 0) %> <% moment("{{title}}").date() %>\n',
  });
  await v.call("append_to_daily", { date: "2021-03-14", content: "x" });
  await v.call("write_note", { path: "D/2021-03-16", template: "t" });
  assert.match(v.files()["D/2021-03-14.md"], /^14 14 8 14\n/);
  assert.match(v.files()["D/2021-03-16.md"], /^16 16 15 /);
});

test("a new note gets the template of its place", async (t) => {
  const folder_templates = [
    { folder: "/", template: "T/any.md" },
    { folder: "A/B", template: "T/deep.md" },
    { folder: "Broken", template: "T/gone.md" },
  ];
  const settings = {
    templates_folder: "T",
    folder_templates,
    ignore_folders_on_creation: [{ folder: "No" }],
  };
  const v = await openVault(t, { ...ON, "T/any.md": "any\n", "T/deep.md": "deep\n", "Old.md": "old" });
  const start = async (name, more = {}) => {
    const { path } = await v.call("write_note", { path: name, content: "mine", ...more });
    return v.files()[path].split("\n")[0];
  };
  v.write({ [SETTINGS]: json(settings) });
  assert.equal(await start("off"), "mine");
  v.write({ [SETTINGS]: json({ ...settings, trigger_on_file_creation: true }) });
  const starts = [];
  for (const path of ["a", "A/B/C/a", "A/Bc/a", "No/a", "T/new", "Broken/a"]) starts.push(await start(path));
  assert.deepEqual(starts, ["any", "deep", "any", "mine", "mine", "mine"]);
  assert.equal(await start("raw", { raw: true }), "mine");
  assert.equal(await start("Old", { overwrite: true }), "mine");
  const file_templates = [{ regex: "^Log.*md$", template: "T/deep" }];
  v.write({ [SETTINGS]: json({ ...settings, trigger_on_file_creation_mode: "regex", file_templates }) });
  assert.deepEqual([await start("Log 1"), await start("Other")], ["deep", "mine"]);
});

test("with Templater off, its code stays and the reply says so", async (t) => {
  const files = { ".obsidian/community-plugins.json": "[]" };
  const { text, warning } = await made(t, "<% 1 %>", { files });
  assert.equal(text, "<% 1 %>");
  assert.match(warning, /Templater is not on/);
});

test("a script that cannot run goes below the frontmatter", async (t) => {
  const script = "<%* const who = await tp.web.request() -%>\n";
  for (const files of [{}, { ".obsidian/community-plugins.json": "[]" }]) {
    const { text } = await made(t, `${script}---\nkind: book\n---\n# A\n`, {
      files,
      content: "---\nn: 1\n---\n",
    });
    assert.equal(text, `---\nkind: book\nn: 1\n---\n${script}# A\n`);
  }
});

test("another plugin's template syntax is named, except in code", async (t) => {
  const { warning } = await made(
    t,
    "{{title}} {{VALUE:who}} {% if a %}\n```tasks\n{{query.file.path}}\n```\n",
  );
  assert.match(warning, /another plugin's syntax.*: \{\{VALUE:who\}\} \{% if a %\}$/);
});

test("the target file follows a rename", async (t) => {
  const { text } = await made(
    t,
    `<%* const file = tp.config.target_file; await tp.file.rename("B") -%>
<% file.basename %> <% file.path %> <% tp.file.find_tfile("B") === file %> <% await tp.file.exists("In/New.md") %>`,
  );
  assert.equal(text, "B In/B.md true false");
});

test("template code is no link or tag, but a rename reaches an include", async (t) => {
  const template = `---\nup: "[[<% a %>]]"\ntags: [real, <%b%>]\n---\n[[<% c %>]] #week/<% d %> [[Gone|<% e %>]] #kept
<%* // #note\n\ntR += await tp.file.include("[[Part]]") %> \`<%\` [[Lost]] \`%>\`\n`;
  const v = await openVault(t, { "t.md": template, "Part.md": "" });
  const { links, tagNames } = parseNote(template);
  assert.deepEqual(
    links.filter((link) => !link.commented).map((link) => link.target),
    ["Gone", "Lost"],
  );
  assert.deepEqual(tagNames, ["real", "kept"]);
  assert.doesNotMatch(json(await v.call("find_unresolved_links", {})), /"target":"<%/);
  await v.call("move_note", { from: "Part", to: "Piece" });
  assert.equal(v.files()["t.md"], template.replace("Part", "Piece"));
});

test("commands are found whole and in order in any text", () => {
  const pieces = ["<%", "%>", "<%*", "-%>", "%", "`", "\n", "a"];
  let seed = 7;
  let found = 0;
  for (let round = 0; round < 500; round++) {
    const text = Array.from({ length: 20 }, () => pieces[(seed = (seed * 48_271) % 2_147_483_647) % 8]).join(
      "",
    );
    let from = 0;
    for (const { start, end } of templateCode(text)) {
      assert.ok(start >= from && text.startsWith("<%", start));
      assert.equal(text.indexOf("%>", start + 2), end - 2);
      from = end;
      found++;
    }
  }
  assert.ok(found > 500);
});

test("a new note goes where its template moves it, if that place is free and allowed", async (t) => {
  const template = '<%* await tp.file.move("Out/x"); await tp.file.rename("会議") %><% tp.file.path(true) %>';
  const moved = await made(t, template);
  assert.deepEqual([moved.path, moved.text, moved.warning], ["Out/会議.md", "Out/会議.md", undefined]);
  for (const [code, options, reason] of [
    [template, { files: { "Out/会議.md": "mine" }, overwrite: true }, /exists/],
    [template, { files: { "In/New.md": "old" }, overwrite: true }, /only a new note/],
    [template, { config: { writePaths: ["In"] } }, /may not write/],
    ['<%* await tp.file.move("../x") %>', {}, /would move/],
    ['<%* await tp.file.rename("") %>', {}, /cannot be a note's name/],
    ['<%* await tp.file.rename("Why?") %>', {}, /may not hold/],
  ] as const) {
    const { path, warning } = await made(t, code, options);
    assert.equal(path, "In/New.md", code);
    assert.match(warning, reason);
  }
});
