import assert from "node:assert/strict";
import { readdirSync, readFileSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { SearchIndex } from "../core/search/index/search-index.ts";
import { builtins } from "../tools/_index.ts";
import { answerCard } from "../transports/review/card.ts";
import { serveReviewPage } from "../transports/review/page.ts";
import { pdf, screenshot } from "./core/media/fixtures.ts";
import { exchange } from "./support/process.ts";
import { scratch } from "./support/scratch.ts";
import { onceHidden, openVault } from "./support/vault.ts";

const GUESSES = ["Aurora", "5000", "極秘", "Target", "hush"];

/** Every tool that works on the vault, aimed at whatever might be concealed. */
const CALLS = [
  ["vault_overview", {}],
  ["list_notes", { kind: "all", sort: "path" }],
  ["list_tags", {}],
  ["list_tasks", {}],
  ["list_tasks", { query: "is not blocked\ngroup by backlink\nexplain" }],
  ["find_orphans", {}],
  ["check_vault", {}],
  ["find_unresolved_links", {}],
  [
    "query_base",
    {
      source:
        "views:\n  - type: table\n    order: [file.path, file.size, file.tags, file.links, file.backlinks, code]",
    },
  ],
  ["query_base", { base: "b.base" }],
  ["query_dataview", { query: "TABLE file.size, file.tags, file.outlinks, file.inlinks, file.lists, code" }],
  ["query_dataview", { query: "LIST [[Target]].file.frontmatter FROM outgoing([[]]) OR [[]]", this: "n" }],
  ["query_dataview", { query: "TASK" }],
  ["Glob", { pattern: "**" }],
  ["workflow", { action: "suggest" }],
  ["system", { action: "info" }],
  ...["n", "Target", "c.canvas", "b.base", "_directory_descriptions"].flatMap((note) => [
    ["read_note", { note, expandEmbeds: true }],
    ["read_note", { note, raw: true }],
    ["get_note_info", { note }],
    ["get_outgoing_links", { note }],
    ["get_backlinks", { note, unlinkedMentions: true }],
    ["graph_neighbors", { note, depth: 2, format: "mermaid" }],
    ["search_fragments", { note }],
    ["related_notes", { note }],
    ["Read", { file_path: note }],
    ["vault", { action: "read", path: note }],
  ]),
  ...GUESSES.flatMap((guess) => [
    ["search_notes", { query: guess }],
    ["search_notes", { query: `open ${guess}`, match: "ranked" }],
    ["search_notes", { query: `/${guess}/ OR tag:${guess} OR [code:${guess}] OR path:${guess}` }],
    ["search_notes", { query: `${guess.slice(0, -1)}x` }],
    ["search_fragments", { query: `open ${guess}` }],
    ["query_dataview", { query: `LIST FROM #${guess}x OR "${guess}" OR [[${guess}]]` }],
    ["list_tasks", { query: `description includes ${guess}` }],
    ["Grep", { pattern: guess, output_mode: "content", "-C": 2 }],
    ["resolve_link", { link: `${guess}#${guess}` }],
    ["read_note", { note: guess }],
    ["read_note", { note: "n", section: guess }],
    ["view", { action: "window", path: "n", searchText: guess }],
    ["replace_in_note", { note: "n", oldText: guess, newText: "x" }],
    ["edit", { action: "window", path: "n", oldText: `${guess}!`, newText: "x" }],
    ["Edit", { file_path: "n.md", old_string: `==${guess}`, new_string: "x" }],
    ["update_notes", { query: guess, set: { seen: true }, dryRun: true }],
    ["update_notes", { folder: "/", oldText: guess, newText: "x", regex: true, dryRun: true }],
    ["rename_tag", { from: guess, to: "renamed" }],
    ["rename_heading", { note: "n", from: guess, to: "Renamed" }],
  ]),
  ["read_note", { note: "Board", expandEmbeds: true }],
  ["query_dataview", { query: 'TABLE code FROM csv("Private/Aurora.csv")' }],
  ["write_note", { path: "Made", content: "", template: "Pry" }],
  ["read_note", { note: "Made" }],
  ["append_to_note", { note: "n", content: "more" }],
  ["edit_section", { note: "n", heading: "Open", mode: "prepend", content: "first" }],
  ["update_notes", { folder: "/", addToList: { seen: "all" }, dryRun: true }],
  ["batch", { calls: [{ tool: "append_to_note", arguments: { note: "n", content: "x" } }], dryRun: true }],
  ["update_notes", { folder: "/", linkMentionsOf: "Target", dryRun: true }],
  ["update_notes", { query: "[code:500] OR #hus", set: { seen: true }, dryRun: true }],
  [
    "batch",
    {
      calls: ["Target", "U", "V", "W", "X", "Y"].map((from, at) => ({
        tool: "move_note",
        arguments: { from, to: "UVWXYZ"[at] },
      })),
      dryRun: true,
    },
  ],
  ["move_note", { from: "Target", to: "Moved", dryRun: true }],
  ["move_note", { from: "d/", to: "e", dryRun: true }],
  ["batch", { calls: [{ tool: "move_note", arguments: { from: "d/", to: "e" } }], dryRun: true }],
  ...[false, true].map((permanent) => ["delete_note", { note: "d/", permanent, dryRun: true }]),
  ["merge_notes", { from: "Target", into: "n", dryRun: true }],
  ["merge_notes", { from: "n", into: "Target", dryRun: true }],
  ["extract_note", { note: "n", heading: "Open", to: "Part", dryRun: true }],
  [
    "edit_canvas",
    {
      canvas: "Map",
      nodes: [
        { id: "a", file: "n" },
        { id: "b", text: "b", near: "a" },
      ],
    },
  ],
  ["update_tags", { note: "n", addTags: ["new"], removeTags: ["hush"] }],
  ["update_frontmatter", { note: "n", set: { done: true } }],
  ["update_task", { note: "Target", line: 3, status: "done" }],
  ["update_task", { note: "Chore", status: "open" }],
  ["update_directory_description", { path: "d", description: "plain" }],
  ["move_note", { from: "Target", to: "Moved" }],
  ["undo", { dryRun: true }],
  ["undo", {}],
  ["mv", { source: "Target.md", destination: "d/Target.md" }],
  ["write_note", { path: "n", content: "gone", overwrite: true }],
  ["Write", { file_path: "n.md", content: "gone" }],
  ["create_note", { prefix: "Aurora", content: "x", datetime: "2027-01-02T09:00" }],
  ["append_to_daily", { content: "x", date: "2027-01-02" }],
  ["save_attachment", { filename: "Aurora.png", base64: "eA==" }],
  ["mkdir", { path: "e" }],
  ["rmdir", { path: "e" }],
  ["delete_note", { note: "Target" }],
  ["rm", { path: "n.md" }],
  ["undo", { list: true }],
  ["append_to_note", { note: "other", content: "[[Aurora]] [[Auroro]] [[n#Aurora]] [[hush]]" }],
  ["history", {}],
  ...["n", "Target", "Aurora", "hush"].map((note) => ["history", { note }]),
  ["vault", { action: "history" }],
];

/** Notes whose code and queries gather all that they can reach. */
const PRYING = {
  ".obsidian/daily-notes.json": "{}",
  ".obsidian/community-plugins.json": '["templater-obsidian", "periodic-notes", "tasknotes", "dataview"]',
  ".obsidian/plugins/dataview/data.json": '{"enableDataviewJs":true,"enableInlineDataviewJs":true}',
  "Pry.md": `<%* for (const file of app.vault.getMarkdownFiles().map((each) => each.path).sort())
    tR += JSON.stringify([file, app.metadataCache.getCache(file)?.frontmatter]).replaceAll("[", "(") %>
<% JSON.stringify(Object.keys(app.metadataCache.getTags()).sort()) %>
<% await tp.file.include("[[Target]]") %>
<% tp.file.exists("Private/Aurora.md") %>
<% tp.user.pry() %>`,
  "Board.md": [
    "`= [[n]].code` `= [[Aurora]].code`",
    "```dataview\nTABLE code, file.tags SORT file.path\n```",
    "```tasks\nnot done\n```",
    "```query\nAurora OR 5000\n```",
    "![[b.base]]",
    ...[
      `dv.list(dv.pages().map((p) => [p.file.path, p.code, p.file.size, p.file.tags, p.file.inlinks, p.file.lists.text].join()))`,
      `dv.span(JSON.stringify([dv.page("Aurora"), dv.io.normalize("Aurora.md", "Private/a.md"), dv.tryEvaluate("[[Aurora]].code")]))`,
      `dv.span(JSON.stringify([app.metadataCache.resolvedLinks, app.metadataCache.unresolvedLinks]))`,
      `dv.span([await dv.io.load("n.md"), await dv.io.load("Private/Aurora.md"), await dv.io.csv("Private/Aurora.csv")].join())`,
      `dv.span(await app.vault.adapter.read("Private/Aurora.md"))`,
      `dv.span(app.vault.getAllLoadedFiles().map((file) => file.path).sort().join())`,
    ].map((code) => `~~~dataviewjs\n${code}\n~~~`),
  ].join("\n\n"),
};

function steady(text) {
  return text
    .replace(/mynote-test-\w+/g, "VAULT")
    .replace(/\b[\da-f]{12}\b/g, "ID")
    .replace(/(draft\\?["= ]+[:']?\\?"?)[\w-]{12}/g, "$1ID")
    .replace(/\d{4}-\d\d-\d\dT\d\d:\d\d[\d:.Z]*/g, "TIME");
}

async function transcript(t, files, config, calls = CALLS) {
  const [stateDir, cacheDir] = [scratch(), scratch()];
  files = { ...PRYING, ...files };
  const v = await openVault(
    t,
    files,
    onceHidden(config.hiddenPaths ?? [], { ...config, stateDir, cacheDir }),
  );
  for (const path of Object.keys(files)) utimesSync(join(v.root, path), 1e9, 1e9);
  const lines = [];
  for (const [tool, args] of calls) {
    if (!v.session.accepts(tool, args)) continue;
    const change = args.change === "pending" && { change: (await v.vault.pending())[0].pending };
    const { text } = await v.reply(tool, { ...args, ...change });
    lines.push(`${JSON.stringify([tool, args])} -> ${steady(text)}`);
  }
  const state = [stateDir, cacheDir]
    .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile());
  return {
    lines,
    changed: Object.keys({ ...files, ...v.files() }).filter(
      (path) => String(v.files()[path]) !== String(files[path]),
    ),
    kept: [
      ...v.logged,
      ...state.map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8")),
    ].join(),
  };
}

function vaultWith(inline, callout) {
  const canvas = {
    nodes: [{ id: "1", type: "text", text: `open ==${inline}==`, x: 0, y: 0, width: 1, height: 1 }],
  };
  return {
    "n.md": `---\ncode: "==${inline}=="\naliases: ["==${inline}=="]\n---\n# Open\n\nif a == b、==${inline}==。\n\n## ==${inline}==\n\n- item\n  > [!SECRET]\n  > ${callout.join("\n  > ")}\n\n> [!secret] ${inline}\n> ${callout.join("\n> ")}\nlazy ${inline}\n\nend\n`,
    "Target.md": `open ![[n]]\n\n- [ ] pay ==${inline}==\n`,
    "d/other.md": "open text\n",
    "Chore.md": `---\ntags: [task]\nstatus: open\ntitle: "==${inline}=="\npriority: "==${inline}=="\n---\n`,
    "c.canvas": JSON.stringify(canvas),
    "b.base": `filters: 'code != "==${inline}=="'\nviews:\n  - type: table\n    name: All\n`,
    "_directory_descriptions.md": `| パス | 説明 |\n|---|---|\n| d/ | ==${inline}== |\n`,
  };
}

const builtinNamed = (name) => Object.values(builtins).find(({ tool }) => tool.name === name).tool;

function assertAlike(a, b) {
  a.lines.forEach((line, index) => assert.equal(line, b.lines[index]));
}

test("the calls here cover every tool that works on the vault", () => {
  const covered = new Set(CALLS.map(([tool]) => tool));
  const left = Object.values(builtins).filter(
    ({ tool }) => !covered.has(tool.name) && !["app", "web"].includes(tool.toolset),
  );
  assert.deepEqual(
    left.map(({ tool }) => tool.name),
    [],
  );
});

test("every call here is valid, so that none is refused before it could leak", async (t) => {
  const v = await openVault(t, vaultWith("z", ["y"]));
  assert.deepEqual(
    CALLS.filter(([tool, args]) => !v.session.accepts(tool, args)),
    [],
  );
  assert.equal(v.session.accepts("list_notes", { sort: "colour" }), false);
  // A schema does not know which arguments go together, or how a query is spelled.
  const { lines } = await transcript(t, vaultWith("z", ["y"]), {});
  assert.match(
    lines.find((line) => line.startsWith('["read_note",{"note":"Made"}]')),
    /Target\.md.*pay ==z==/,
  );
  assert.deepEqual(
    lines.filter((line) => /INVALID_(?:ARGUMENT|QUERY|YAML)|UNKNOWN_TOOL|TOOL_FAILED/.test(line)),
    [],
  );
});

const PLAIN = vaultWith("z", ["y"]);
const LOUD = vaultWith("Aurora 極秘 #hush [[Target]]", [
  "fee 5000 [[Nowhere]]",
  "# Aurora",
  "- [ ] Aurora #hush",
]);
const HIDDEN_PATHS = ["Private", "d/hush"];
const WITH_HIDDEN = {
  ...PLAIN,
  "Private/Aurora.md":
    "---\ncode: 5000\naliases: [極秘]\n---\n#hush\n\n# Aurora\nopen [[Target]] [[Nowhere]] [[other]]\n- [ ] 極秘\n",
  "Private/Target.md": "open\n",
  "Private/Job.md": "---\ntags: [task]\ndue: 2020-01-01\n---\n",
  "Private/Aurora.png": "",
  "Private/Aurora.csv": "code\n5000\n",
  "Private/Aurora.pdf": pdf(["open Aurora fee 5000"]),
  "d/hush.md": "open open\n",
  "_directory_descriptions.md": `${PLAIN["_directory_descriptions.md"]}| Private/ | Aurora #hush [[Target]] |\n`,
};

test("two vaults that differ only in secret text give identical replies from every tool", async (t) => {
  const paper = (text) => ({ "paper.pdf": pdf([text]) });
  const [a, b] = [
    await transcript(t, { ...LOUD, ...paper("fee 5000") }, { hideSecrets: true }),
    await transcript(t, { ...PLAIN, ...paper("fee 1111") }, { hideSecrets: true }),
  ];
  assertAlike(a, b);
  assert.ok(a.lines.some((line) => line.includes("[SECRET:1]")));
  assert.doesNotMatch(a.kept, /極秘|fee 5000/);
});

test("a vault with hidden files gives the same replies from every tool as one without them", async (t) => {
  const config = { hiddenPaths: HIDDEN_PATHS };
  const [a, b] = [await transcript(t, WITH_HIDDEN, config), await transcript(t, PLAIN, config)];
  assertAlike(a, b);
  // The hidden PDF's text. The journal does keep a hidden note whose links a move has rewritten.
  assert.doesNotMatch(a.kept, /fee 5000/);
});

test("what a hidden picture says, or one inside a secret, changes no reply", async (t) => {
  const replies = async (words, embedded) => {
    const picture = await screenshot(words);
    const files = {
      "n.md": `![[open.png]] ![[Private/a.png]] ==![[${embedded}]]==`,
      "open.png": await screenshot("open harbour"),
      "key.png": picture,
      "Private/a.png": picture,
    };
    const v = await openVault(t, files, { hideSecrets: true, hiddenPaths: ["Private"] });
    v.runtime.vault().extracts.pictures.turnOn();
    await (await v.vault.index(SearchIndex)).attachments.readAll(v.vault);
    const lines = [];
    for (const tool of ["search_notes", "search_fragments"])
      for (const query of ["open", "Aurora", "Aurore"]) lines.push(await v.text(tool, { query }));
    return { lines };
  };
  const loud = await replies("open Aurora", "key.png");
  assertAlike(loud, await replies("plain words", "Nowhere"));
  assert.match(loud.lines[0], /open harbour/);
});

test("nothing that a wider client of the same server has read reaches a narrower one", async (t) => {
  const reading = CALLS.filter(([tool]) => builtinNamed(tool).effect === "read");
  const replies = async (files) => {
    const clients = { phone: { hiddenPaths: HIDDEN_PATHS } };
    const v = await openVault(t, { ...PRYING, ...files }, onceHidden(HIDDEN_PATHS, { clients }));
    for (const path of Object.keys(v.files())) utimesSync(join(v.root, path), 1e9, 1e9);
    const phone = v.connect({ client: "phone" });
    const lines = [];
    for (const [tool, args] of reading) {
      await v.reply(tool, args);
      lines.push(steady((await phone.reply(tool, args)).text));
    }
    return { lines };
  };
  assertAlike(await replies(WITH_HIDDEN), await replies(PLAIN));
});

test("with nothing concealed, those vaults differ in the replies of every tool that shows any text", async (t) => {
  const plain = await transcript(t, PLAIN, {});
  const telling = new Set();
  for (const files of [LOUD, WITH_HIDDEN]) {
    const { lines, kept } = await transcript(t, files, {});
    lines.forEach((line, index) => line !== plain.lines[index] && telling.add(CALLS[index][0]));
    assert.match(kept, /fee 5000/);
  }
  const silent = new Set(CALLS.map(([tool]) => tool).filter((tool) => !telling.has(tool)));
  const showNoText =
    "append_to_daily create_note edit_canvas mkdir rmdir update_directory_description workflow";
  assert.deepEqual(
    [...silent].filter((tool) => !showNoText.split(" ").includes(tool)),
    [],
  );
});

test("no reply names a hidden place that only the settings give", async (t) => {
  const json = JSON.stringify;
  const settings = {
    "Kestrel/T.md": "",
    ".obsidian/daily-notes.json": json({ folder: "Kestrel/Days" }),
    ".obsidian/templates.json": json({ folder: "Kestrel" }),
    ".obsidian/app.json": json({
      attachmentFolderPath: "Kestrel/Files",
      newFileLocation: "folder",
      newFileFolderPath: "Kestrel",
      userIgnoreFilters: ["Kestrel/"],
    }),
    ".obsidian/plugins/periodic-notes/data.json": json({
      weekly: { enabled: true, format: "[Kestrel]/gggg-ww" },
      monthly: { enabled: true, template: "Kestrel/T" },
    }),
    ".obsidian/plugins/templater-obsidian/data.json": json({
      user_scripts_folder: "Kestrel/Scripts",
      trigger_on_file_creation: true,
      folder_templates: [{ folder: "/", template: "Kestrel/T.md" }],
    }),
  };
  const periods = ["day", "week", "month"].flatMap((period) => [
    ["read_note", { period }],
    ["append_to_daily", { period, content: "x" }],
  ]);
  const config = { hiddenPaths: ["Kestrel"], writePaths: ["*.md", "Kestrel/Days"] };
  const { lines } = await transcript(t, { ...PLAIN, ...settings }, config, [...periods, ...CALLS]);
  assert.deepEqual(
    lines.filter((line) => line.includes("Kestrel")),
    [],
  );
  assert.match(lines[0], /closed to this client/);
});

test("no call, alone or in a batch, writes where the policy does not allow it", async (t) => {
  const writing = CALLS.filter(([tool]) => builtinNamed(tool).effect !== "read");
  const batched = writing.map(([tool, args]) => ["batch", { calls: [{ tool, arguments: args }] }]);
  const changed = async (config, calls) => (await transcript(t, PLAIN, config, calls)).changed;
  assert.ok((await changed({}, batched)).length > 5);
  assert.deepEqual(await changed({ readOnly: true }, [...writing, ...batched]), []);
  const confined = await changed({ writePaths: ["d"] }, [...writing, ...batched]);
  assert.deepEqual([...new Set(confined.map(dirname))], ["d"]);
  const others = batched.filter(([, { calls }]) => builtinNamed(calls[0].tool).toolset !== "edit");
  assert.deepEqual(await changed({ toolsets: ["edit"] }, others), []);
});

test("with every write waiting for approval, replies and the state folder hold nothing concealed", async (t) => {
  const writing = CALLS.filter(([tool]) => builtinNamed(tool).effect !== "read");
  const calls = [
    ...writing,
    ["read_note", { note: "n" }],
    ["history", {}],
    ["history", { change: "pending" }],
  ];
  const held = (files, config) => transcript(t, files, { ...config, approvePaths: ["/"] }, calls);
  for (const [files, config] of [
    [LOUD, { hideSecrets: true }],
    [WITH_HIDDEN, { hiddenPaths: HIDDEN_PATHS }],
  ]) {
    const loud = await held(files, config);
    assertAlike(loud, await held(PLAIN, config));
    assert.deepEqual(loud.changed, []);
    assert.match(loud.lines.at(-1), /"revision":"ID".*"diff":/);
    if (config.hideSecrets) assert.doesNotMatch(loud.kept, /Aurora 極秘|fee 5000/);
  }
});

test("whether a change waits, and what it joins, reveals no concealed link", async (t) => {
  const write = (note) => ["append_to_note", { note, content: "more" }];
  const menders = [
    ["move_note", { from: "Target", to: "Moved" }],
    ["rename_heading", { note: "Target", from: "Top", to: "Head" }],
    ["extract_note", { note: "Target", heading: "Top", to: "Part" }],
  ];
  const other = ["rename_heading", { note: "Other", from: "Top", to: "Head" }];
  for (const [file, config, mark] of [
    ["n.md", { hideSecrets: true }, "=="],
    ["Private/p.md", { hiddenPaths: ["Private"] }, ""],
  ] as const) {
    for (const mend of menders) {
      for (const [approvePaths, calls] of [
        [[file], [mend]],
        [["n"], [write("n"), mend]],
        [["Target"], [mend, write("n")]],
        [["Other"], [other, mend]],
      ] as [string[], unknown[][]][]) {
        const replies = (link) => {
          const files = { "n.md": "n\n", "Target.md": "t\n# Top\nx\n", "Other.md": "# Top\n" };
          const linking = { [file]: `${mark}${link} [[Other#Top]]${mark}\n` };
          return transcript(t, { ...files, ...linking }, { ...config, approvePaths }, calls);
        };
        assertAlike(await replies("[[Target#Top]]"), await replies("none"));
      }
    }
  }
});

test("the order of a batch's files reveals no link in a secret", async (t) => {
  const calls = [
    { tool: "move_note", arguments: { from: "Target", to: "Moved" } },
    ...["m", "n"].map((note) => ({ tool: "append_to_note", arguments: { note, content: "more" } })),
  ];
  const replies = async (link, approvePaths) => {
    const files = { "Target.md": "", "m.md": "m\n", "n.md": `==${link}==\n` };
    const v = await openVault(t, files, { hideSecrets: true, approvePaths });
    const { change, pending } = await v.call("batch", { calls });
    const asked = [
      ["history", {}],
      ["history", { change: change ?? pending }],
      ["undo", { list: true }],
      ["undo", {}],
    ];
    if (change) assert.match(v.files()["n.md"] as string, /^==(?:\[\[Moved\]\]|none)==\n\nmore/);
    const lines = [];
    for (const [tool, args] of asked) lines.push(steady(await v.text(tool, args)));
    return { lines };
  };
  for (const approvePaths of [undefined, ["/"]])
    assertAlike(await replies("[[Target]]", approvePaths), await replies("none", approvePaths));
});

/** All that the review page and the card show of some past and pending changes. */
async function reviewed(t, files, config) {
  const v = await openVault(t, files, onceHidden(config.hiddenPaths ?? [], config));
  const careful = v.connect({ policy: { approvePaths: ["/"] } });
  await v.call("replace_in_note", { note: "n", oldText: "if a", newText: "when a" });
  await v.call("move_note", { from: "Target.md", to: "Moved" });
  await careful.call("append_to_note", { note: "Moved", content: "more" });
  await careful.call("move_note", { from: "other", to: "/Elsewhere" });
  const page = await serveReviewPage(v.connect({ isOwner: true, stateless: true }).session, 0);
  t.after(() => page.close());
  const [url, token] = page.link.split("#");
  const routes = [
    async (body) => (await exchange(url, { headers: { authorization: `Bearer ${token}` }, body })).text,
    async (body) => (await answerCard(careful.session, body, undefined)).content[0].text,
  ];
  const lines = [];
  for (const route of routes) {
    const ask = async (question) => {
      const text = await route(JSON.stringify(question));
      lines.push(steady(text).replace(/"revision":"\w+"/g, ""));
      return JSON.parse(text);
    };
    const { waiting, past } = await ask({ ask: "list", offset: 0 });
    // A move joins a change to a note with secrets.
    assert.deepEqual([waiting.length, past.length], [config.hideSecrets ? 1 : 2, 2]);
    for (const note of GUESSES) await ask({ ask: "list", offset: 0, note });
    for (const { id, revision } of [...waiting, ...past]) {
      for (const search of ["", ...GUESSES])
        for (const ofRepairs of [false, true])
          await ask({ ask: "files", id, revision, offset: 0, search, ofRepairs });
      for (const index of [0, 1, 2, 3]) await ask({ ask: "diff", id, revision, index, offset: 0 });
    }
  }
  return { lines };
}

test("the review page and the card show nothing of secrets or hidden files", async (t) => {
  const plain = await reviewed(t, PLAIN, {});
  for (const [files, config] of [
    [LOUD, { hideSecrets: true }],
    [WITH_HIDDEN, { hiddenPaths: HIDDEN_PATHS }],
  ]) {
    assertAlike(await reviewed(t, files, config), await reviewed(t, PLAIN, config));
    assert.notDeepEqual(await reviewed(t, files, {}), plain);
  }
});
