import assert from "node:assert/strict";
import { test } from "node:test";
import { openVault } from "../../support/vault.ts";

const F = "```";
const DATAVIEW = { enableDataviewJs: true, enableInlineDataviewJs: true };

function plugins(settings: Record<string, object>) {
  const files = Object.entries(settings).map(([id, data]) => [
    `.obsidian/plugins/${id}/data.json`,
    JSON.stringify(data),
  ]);
  return {
    ".obsidian/community-plugins.json": JSON.stringify(Object.keys(settings)),
    ...Object.fromEntries(files),
  };
}

const RUNS: [plugin: string, settings: object, texts: string[]][] = [
  [
    "templater-obsidian",
    {},
    [
      "<%* run() %>",
      `${F}text\n<% tp.x() %>\n${F}`,
      "`<%`${run()}`%>",
      "&lt;%+ run() %&gt;",
      "<\\%+ run() %>",
      "<div>&lt%+ run() %&#62</div>",
      "<div>&#x00000003c;%+ run() %&gt;</div>",
      "&lt;%%a comment%%%+ run() %&gt;",
    ],
  ],
  [
    "dataview",
    DATAVIEW,
    [
      `${F}dataviewjs\nrun()\n${F}`,
      "~~~~ DataviewJS\r\nrun()",
      `> [!note]\n> ${F}dataviewjs\nrun()\n${F}`,
      `- a\n  ${F}dataviewjs\n  run()\n  ${F}`,
      `${F}\`ad-note\n${F}dataviewjs\nrun()\n${F}\n${F}\``,
      `${F}ad-tip\nSo \`$= run()\`\n${F}`,
      `<div>\n${F}dataviewjs\nrun()\n${F}\n</div>`,
      `%%\n${F}text\n%%\n${F}dataviewjs\nrun()\n${F}`,
      `${F}dataview&#106;s\nrun()\n${F}`,
      "a `$= run()` b",
      "a `` $=run() `` b",
      `${F}js\n\n$= run()\n${F}`,
      "a\n\n    $= run()\n",
      "<code>&#36;= run()</code>",
      "<div><code>&#36= run()</code></div>",
      `${F}text\r${F}\r${F}dataviewjs\rrun()\r${F}\n${F}\n`,
      "[[a`]] `$= run()` b",
      "$a`b$ <code>$= run()</code> `",
      "| ` | `$= run()` |\n|-|-|\n",
      '<pre><code class="language-dataviewjs">run()</code></pre>',
      '---\nbar: "`$= run()`"\n---\n',
      '---\nbar: "\\x60\\x24= run()\\x60"\n---\n',
    ],
  ],
  [
    "dataview",
    { ...DATAVIEW, dataviewJsKeyword: "dvjs", inlineJsQueryPrefix: "js!" },
    [`${F}dvjs\nrun()\n${F}`, "`js! run()`"],
  ],
  [
    "obsidian-tasks-plugin",
    {},
    [
      `${F}tasks\nfilter by function run()\n${F}`,
      `${F}tasks\nsort by \\\n  function run()\n${F}`,
      `${F}tasks\npath includes {{run()}}\n${F}`,
      `${F}tasks\n{{query.file.filenameWithoutExtension}}\n${F}`,
      "---\nTQ_extra_instructions: group by function run()\n---\n",
    ],
  ],
  ["obsidian-excalidraw-plugin", {}, ["---\nexcalidraw-onload-script: run()\n---\n"]],
  [
    "obsidian-meta-bind-plugin",
    { enableJs: true },
    [`${F}meta-bind-js-view\n---\nrun()\n${F}`, `${F}meta-bind-button\nlabel: a\n${F}`],
  ],
  ["quickadd", {}, [`a ${F}js quickadd run()${F}`]],
  ["js-engine", {}, [`${F}js-engine\nrun()\n${F}`]],
  ["datacore", {}, [`${F}datacoretsx\nrun()\n${F}`]],
  ["execute-code", {}, [`${F}run-python\nrun()\n${F}`, `${F}bash {pre}\nrun\n${F}`]],
  ["fix-require-modules", {}, [`${F}code-button\nrun()\n${F}`]],
];

for (const [id, settings, texts] of RUNS) {
  test(`code that ${id} would run waits, and is saved where the plugin is off: ${Object.keys(settings).length}`, async (t) => {
    const [on, off] = [
      await openVault(t, plugins({ [id]: settings })),
      await openVault(t, { ...plugins({ [id]: settings }), ...plugins({}) }),
    ];
    for (const [index, content] of texts.entries()) {
      const args = { path: `n${index}`, content, raw: true };
      const reply = await on.call("write_note", args);
      assert.ok(reply.pending && !reply.change, content);
      assert.match(reply.approval, /^Nothing is saved yet.*code that .* would run/);
      assert.equal(on.files()[`n${index}.md`], undefined);
      assert.ok((await off.call("write_note", args)).change, content);
    }
  });
}

test("text that only looks like code is saved", async (t) => {
  const { call } = await openVault(
    t,
    plugins({ dataview: DATAVIEW, "templater-obsidian": {}, "obsidian-tasks-plugin": {} }),
  );
  const texts = [
    `${F}dataview\nLIST\n${F}\n\`= this.file.name\``,
    `${F}\`markdown\n${F}dataviewjs\nshown()\n${F}\n${F}\``,
    `${F}js\nconst $= 1;\n${F}`,
    "$= 5$ and $x$=y, 5 %> 4, and `<%` opens a command",
    `Use \` ${F}dataviewjs \` blocks, or <code>npm test</code>.`,
    `${F}tasks\nnot done\npath includes {{query.file.path}}\ndescription includes function\n${F}`,
  ];
  for (const [index, content] of texts.entries())
    assert.ok((await call("write_note", { path: `n${index}`, content })).change, content);
});

test("a plugin's own switch, a delayed start and broken settings are heeded", async (t) => {
  const content = `${F}dataviewjs\nrun()\n${F}`;
  const outcome = async (files) =>
    Object.keys(await (await openVault(t, files)).call("write_note", { path: "a", content }));
  assert.ok((await outcome(plugins({ dataview: {} }))).includes("change"));
  const delayed = {
    ...plugins({ dataview: DATAVIEW }),
    ...plugins({ "lazy-plugins": { plugins: { dataview: {} } } }),
  };
  assert.ok((await outcome(delayed)).includes("pending"));
  assert.ok(
    (await outcome({ ...plugins({ dataview: {} }), ".obsidian/plugins/dataview/data.json": "{" })).includes(
      "pending",
    ),
  );
});

test("the resulting text is judged, whichever tool makes it", async (t) => {
  const files = {
    ...plugins({ dataview: DATAVIEW, "templater-obsidian": {}, "obsidian-excalidraw-plugin": {} }),
    "half.md": `${F}dataview\nrun()\n${F}\n`,
    "wrapped.md": `${F}\`text\n${F}dataviewjs\nrun()\n${F}\n`,
    "open.md": "<% run()\n",
    "own.md": `${F}dataviewjs\nown()\n${F}\n`,
    "plain.md": "run()\n",
    "x.txt": "run()",
    "includes.md": '<% tp.file.include("[[plain]]") %>',
    "Box/Scripts/y.md": "run()\n",
  };
  const vault = await openVault(t, files);
  const before = vault.files();
  const calls: [string, object][] = [
    ["replace_in_note", { note: "half", oldText: "dataview", newText: "dataviewjs" }],
    ["replace_in_note", { note: "wrapped", oldText: `${F}\`text\n`, newText: "" }],
    ["append_to_note", { note: "open", content: "%>" }],
    ["update_notes", { notes: ["own"], oldText: "own()", newText: "run()" }],
    ["edit_canvas", { canvas: "c.canvas", nodes: [{ text: `${F}dataviewjs\nrun()\n${F}` }] }],
    ["save_attachment", { filename: "view.js", base64: btoa("run()") }],
    ["save_attachment", { filename: "template.txt", base64: btoa("<%* run() %>") }],
    ["write_note", { path: "t.base", content: "# <%* run() %>\nviews: []\n" }],
    ["replace_in_note", { note: "includes", oldText: "plain", newText: "crafted.png" }],
    ["move_note", { from: "x.txt", to: "x.js" }],
    ["move_note", { from: "plain", to: "Excalidraw/Scripts/plain" }],
    ["move_note", { from: "Box/", to: "Excalidraw" }],
    ["write_note", { path: "Excalidraw/Scripts/new", content: "run()" }],
  ];
  for (const [tool, args] of calls) {
    const { pending } = await vault.call(tool, args);
    assert.deepEqual((await vault.vault.pending(pending))[0]?.reasons, ["script"], JSON.stringify(args));
    await vault.call("undo");
  }
  await assert.rejects(vault.vault.create("embedded", "<% run() %>"), { code: "PENDING" });
  assert.deepEqual(vault.files(), before);
});

test("code does not get in under a reused path, as another plugin's, or in a link that an undo mends", async (t) => {
  const name = "a`$=run()`b";
  const { call } = await openVault(t, {
    ...plugins({ dataview: DATAVIEW, "execute-code": {} }),
    "sample.md": `${F}js\nrun()\n${F}\n`,
    [`${name}.md`]: "text\n",
  });
  const calls = [
    { tool: "write_note", arguments: { path: "x", content: "`$= run()`" } },
    { tool: "move_note", arguments: { from: "x", to: "y" } },
    { tool: "write_note", arguments: { path: "x", content: "plain" } },
  ];
  assert.ok((await call("batch", { calls })).pending);
  await call("undo");
  assert.ok(
    (await call("replace_in_note", { note: "sample", oldText: "js", newText: "dataviewjs" })).pending,
  );
  const { change } = await call("move_note", { from: name, to: "plain" });
  await call("write_note", { path: "linking", content: "[[plain]]" });
  assert.ok((await call("undo", { change })).pending);
});

test("the owner's code may stay, move, come back and come from a template", async (t) => {
  const code = `${F}dataviewjs\nown()\n${F}`;
  const { call, files } = await openVault(t, {
    ...plugins({ dataview: DATAVIEW, "templater-obsidian": { templates_folder: "T" } }),
    "a.md": `---\r\nbar: "\`$= bar()\`"\r\n---\r\n# One\r\n${code.replaceAll("\n", "\r\n")}\r\n# Two\r\n`,
    "b.md": `b\n\n%%\n${code}\n%%\n`,
    "T/unrun.md": '---\nbanner: "<% tp.user.pick("a") %>"\nplace: <% tp.user.find("b") %>\n---\n',
    "Header.md": "h\n",
    "T/uses.md": '<% tp.file.include("[[Header]]") %>\n',
    "T/day.md": `${F}dataviewjs\nshow("{{title}}", "<% tp.system.prompt('x') %>")\n${F}\n`,
  });
  const calls: [string, object][] = [
    ["append_to_note", { note: "a", content: "more" }],
    ["append_to_note", { note: "b", content: "more" }],
    ["update_frontmatter", { note: "a", set: { done: true } }],
    ["extract_note", { note: "a", heading: "One", to: "c" }],
    ["merge_notes", { from: "c", into: "b" }],
    ["move_note", { from: "Header", to: "見出し" }],
    ["write_note", { path: "1月 plan", template: "day", answers: ["2027-01-04"] }],
    ["write_note", { path: "half", template: "unrun" }],
    ["write_note", { path: "b", content: "gone", overwrite: true }],
    ["undo", {}],
  ];
  for (const [tool, args] of calls)
    assert.ok((await call(tool, args)).change, `${tool} ${JSON.stringify(args)}`);
  assert.match(files()["1月 plan.md"], /show\("1月 plan", "2027-01-04"\)/);
  assert.match(files()["b.md"], /own\(\)/);
  assert.ok((await call("write_note", { path: "d", template: "day", answers: ['"+run()+"'] })).pending);
  assert.ok((await call("write_note", { path: "copy", content: code })).pending);
});

test("neither a pending template, an undo's merge nor a redo lets code in", async (t) => {
  const vault = await openVault(t, {
    ...plugins({ dataview: DATAVIEW }),
    "a.md": "top\n\none\n\ntwo\n\nend\n",
  });
  const content = `${F}dataviewjs\nrun()\n${F}\n`;
  const { pending } = await vault.call("write_note", { path: "t", content });
  assert.ok((await vault.call("write_note", { path: "b", template: "t" })).pending);

  const { change } = await vault.call("replace_in_note", {
    note: "a",
    oldText: "one",
    newText: `${F}\`text\none`,
  });
  assert.ok((await vault.call("replace_in_note", { note: "a", oldText: "end", newText: content })).change);
  const undo = await vault.reply("undo", { change });
  const { error, pending: held } = JSON.parse(undo.text);
  assert.ok(error ? error.code === "CONFLICT" : held, undo.text);
  assert.match(vault.files()["a.md"], /`text/);

  const owner = vault.connect({ isOwner: true });
  const approvals = await owner.session.approvals();
  await approvals.approve(pending, { revision: approvals.find(pending)!.revision! });
  const undone = await owner.call("undo", { change: pending });
  assert.ok((await vault.call("undo", { change: undone.change })).pending);
  assert.equal(vault.files()["t.md"], undefined);
});

test("trustScripts saves code, and a client can only turn it off", async (t) => {
  const args = { path: "a", content: "<% run() %>" };
  const clients = { strict: { trustScripts: false }, loose: { trustScripts: true } };
  const trusting = await openVault(t, plugins({ "templater-obsidian": {} }), { trustScripts: true, clients });
  assert.ok((await trusting.connect({ client: "strict" }).call("write_note", args)).pending);
  assert.ok((await trusting.call("write_note", args)).change);
  const usual = await openVault(t, plugins({ "templater-obsidian": {} }), { clients });
  assert.ok((await usual.connect({ client: "loose" }).call("write_note", args)).pending);
});

test("a right guess at code inside a secret waits like a wrong one", async (t) => {
  const files = {
    ...plugins({ "templater-obsidian": {} }),
    "a.md": "top\n\n> [!secret]\n> <% 4711 %>\n\nend\n",
  };
  const { call } = await openVault(t, files, { hideSecrets: true });
  assert.ok((await call("append_to_note", { note: "a", content: "plain" })).change);
  assert.ok((await call("append_to_note", { note: "a", content: "<% 4711 %>" })).pending);
});
