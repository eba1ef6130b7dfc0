import assert from "node:assert/strict";
import { test } from "node:test";
import { instructionsFor } from "../../transports/mcp/instructions.ts";
import { openVault } from "../support/vault.ts";

const PROPERTY = "\uFEFF---\r\ntags: [a]\r\n---\r\ntext";
const filed = {
  "Work/a.md": PROPERTY,
  "Work/Deep/b.md": PROPERTY,
  "Home/c.md": PROPERTY,
  "Home/d.md": "plain",
};
const stamped = Object.fromEntries([1, 2, 3].map((day) => [`メモ 2027-01-0${day} 0900.md`, "#a\n\ntext"]));
const inbox = { ".obsidian/app.json": '{"newFileLocation":"folder","newFileFolderPath":"Inbox"}' };
const NAME = "N 2027-03-09 1145.md";
const entry = { prefix: "N", content: "x", datetime: "2027-03-09T11:45" };

for (const [name, files, config, folder, style, advice] of [
  ["an empty vault", {}, {}, "", "line", /at the root: classify by tags/],
  ["one odd note", { "a.md": PROPERTY }, {}, "", "line", /classify by tags/],
  [
    "properties but no tags yet",
    Object.fromEntries(["a", "b", "c"].map((name) => [`${name}.md`, "---\nby: me\n---\n"])),
    {},
    "",
    "frontmatter",
    /names notes by title: make a new note with write_note.*\n.*at the root/,
  ],
  ["folders and properties", filed, {}, "", "frontmatter", /files by folder/],
  ["a folder for new notes", { ...filed, ...inbox }, {}, "Inbox/", "frontmatter", /in "Inbox"\./],
  [
    "dated root notes beside older ones",
    { ...stamped, "o.md": PROPERTY, ...filed, ...inbox },
    {},
    "",
    "line",
    /classify by tags/,
  ],
  ["the config", { ...filed, ...inbox }, { tagStyle: "line", notesDir: "/" }, "", "line", /at the root\./],
  ["a configured folder", stamped, { notesDir: "New" }, "New/", "line", /in "New"/],
  [
    "hidden notes and folders",
    { ...filed, ...inbox, "Inbox/x.md": "" },
    { hiddenPaths: ["Work", "Inbox"] },
    "",
    "line",
    /classify by tags/,
  ],
  ["the root alone", { ...filed, ...inbox }, { scan: "root" }, "", "line", /classify by tags/],
  [
    "broken settings",
    { ".obsidian/app.json": '{"newFileLocation":"folder","newFileFolderPath":"../x"}' },
    {},
    "",
    "line",
    /at the root/,
  ],
] as const) {
  test(`new notes, tags and instructions follow: ${name}`, async (t) => {
    const v = await openVault(t, files, config as object);
    const instructions = instructionsFor(v.runtime, v.session);
    assert.match(instructions, advice);
    assert.match(instructions, style === "line" ? /a first line/ : /its frontmatter/);
    assert.equal(v.runtime.vault().scanner.total, 0, "the vault was not scanned");
    const { path } = await v.call("create_note", { ...entry, tags: ["t"] });
    assert.equal(path, folder + NAME);
    assert.equal((await v.vault.read(path)).text.startsWith("#t\n"), style === "line");
  });
}

test("a tag that cannot be one costs no note, and C# is not C++", async (t) => {
  const v = await openVault(t);
  const made = await v.call("create_note", { ...entry, tags: [2027, "12", "C#", "C++", "C", "#two words"] });
  assert.deepEqual(made.tags, ["CSharp", "Cpp", "C", "twowords"]);
  assert.match(
    made.warning,
    /"2027" is left out, "12" is left out, "C#" is spelled #CSharp, "C\+\+" is spelled #Cpp\.$/,
  );
  const changed = await v.call("update_tags", { note: NAME, removeTags: ["C#"], addTags: ["v1.2"] });
  assert.deepEqual(changed.tags, ["Cpp", "C", "twowords", "v12"]);
  assert.match(changed.warning, /#v12/);
  assert.match((await v.call("append_to_daily", { content: "x", tags: ["2027"] })).warning, /left out/);
});

test("vault is accepted only when it names the vault being served", async (t) => {
  const v = await openVault(t, { "a.md": "x" });
  const { name } = v.vault.options;
  assert.equal((await v.call("read_note", { note: "a", vault: name.toUpperCase() })).body, "x");
  assert.ok((await v.fail("read_note", { note: "a", vault: "Other" })).message.includes(name));
});

test("the overview names plugins, folder templates and exclusions, but no other setting and no hidden place", async (t) => {
  const rules = ["Work", "Private"].map((folder) => ({ folder, template: "TP/Job.md", key: "s3cret" }));
  const v = await openVault(t, {
    ".obsidian/community-plugins.json": '["dataview","some-sync","templater-obsidian"]',
    ".obsidian/app.json": '{"userIgnoreFilters":["Old/","Private/"],"token":"s3cret"}',
    ".obsidian/templates.json": '{"folder":"T"}',
    ".obsidian/plugins/templater-obsidian/data.json": JSON.stringify({
      templates_folder: "TP",
      trigger_on_file_creation: true,
      folder_templates: rules,
      templates_pairs: [["fetch", "curl -u s3cret"]],
    }),
    ...Object.fromEntries(
      ["T/Core", "TP/Job", "Work/a", "Old/b", "Private/c"].map((path) => [`${path}.md`, ""]),
    ),
  });
  const text = await v.text("vault_overview");
  const { plugins, templaterFolder, templates, folderTemplates, excludedBy } = JSON.parse(text);
  assert.deepEqual(
    [plugins, templaterFolder, templates.top],
    [["Templater", "Dataview"], "TP", ["Core", "TP/Job"]],
  );
  assert.deepEqual(
    [folderTemplates.top, excludedBy.top],
    [{ "Work/": "TP/Job.md", "Private/": "TP/Job.md" }, ["Old/", "Private/"]],
  );
  assert.doesNotMatch(text, /s3cret/);
  const guest = await v.connect({ policy: { hiddenPaths: ["Private"] } }).text("vault_overview");
  assert.doesNotMatch(guest, /Private/);
  assert.match(guest, /"excludedBy":\{"total":1/);
});
