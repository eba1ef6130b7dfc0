import assert from "node:assert/strict";
import { test } from "node:test";
import { openVault } from "../support/vault.ts";

const HEAD = "---\nkanban-plugin: board\n---\n";
const DATA =
  '***\n\n## Archive\n\n- [x] 古い board\n\n%% kanban:settings\n```\n{"kanban-plugin":"board"}\n```\n%%';
const BOARD = `${HEAD}\n## Todo\n\n- [ ] one\n- [ ] two\n\n${DATA}`;
const SCENE = "N4KAkARALgngDgUw\n\ngLgAQQQDwMYEMA2A";
const DRAWING = `---\nexcalidraw-plugin: parsed\n---\n# Excalidraw Data\n## Text Elements\nQQ plan ^ab12cd34\n\n%%\n## Drawing\n\`\`\`compressed-json\n${SCENE}\n\`\`\`\n%%`;

for (const [form, saved] of [
  ["LF", (text) => text],
  ["a BOM and CRLF", (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
] as const) {
  test(`a board's new body keeps its archive and settings, with ${form}`, async (t) => {
    const v = await openVault(t, { "b.md": saved(BOARD) });
    const content = "## Next\n\n- [ ] three";
    await v.call("edit_section", { note: "b", mode: "replace", content });
    const expected = saved(`${HEAD}${content}\n\n${DATA}`);
    assert.equal(v.files()["b.md"], expected);
    await v.call("write_note", { path: "b", overwrite: true, content: `${content}\n\n${DATA}` });
    assert.equal(v.files()["b.md"], expected);
    assert.match((await v.reply("Write", { file_path: "b.md", content: HEAD + content })).text, /settings/);
    await v.call("write_note", { path: "b", overwrite: true, raw: true, force: true, content });
    assert.equal(v.files()["b.md"], content);
  });

  test(`no line edit spoils a plugin's data, with ${form}`, async (t) => {
    const files = { "b.md": saved(BOARD), "d.md": saved(DRAWING) };
    const v = await openVault(t, files);
    for (const [note, lines] of [
      ["b", [2, 10, 12, 16, 17, 18, 19, 20]],
      ["d", [2, 5, 9, 10, 11, 13, 14]],
    ] as const) {
      for (const line of lines) await v.fail("edit_section", { note, line, mode: "replace", content: "x" });
    }
    await v.fail("edit_section", { note: "b", line: 7, mode: "append", content: "\nA remark\n" });
    assert.deepEqual(v.files(), files);
    await v.call("edit_section", { note: "b", line: 7, mode: "replace", content: "- [ ] uno" });
    await v.call("edit_section", { note: "b", line: 18, mode: "replace", content: '{"lane-width":300}' });
  });

  test(`a scene is neither shown nor replaced unasked, with ${form}`, async (t) => {
    const v = await openVault(t, { "d.md": saved(DRAWING) });
    const read = await v.text("Read", { file_path: "d.md" });
    assert.match(read, /6\tQQ plan[^]*left out.*offset 11/);
    const window = await v.text("view", { action: "window", path: "d", searchText: "plan" });
    const found = await v.text("Grep", { pattern: "QQ", output_mode: "content", "-A": 20 });
    for (const text of [read, window, found]) assert.doesNotMatch(text, /N4KA|gLgA/);
    assert.match(await v.text("Read", { file_path: "d.md", offset: 11 }), /N4KA/);
    assert.match(await v.text("Grep", { pattern: "N4KA", path: "d.md" }), /Found 1/);
    await v.fail("write_note", {
      path: "d",
      overwrite: true,
      raw: true,
      content: DRAWING.replace(SCENE, "…"),
    });
    await v.text("Edit", { file_path: "d.md", old_string: "QQ", new_string: "Floor", replace_all: true });
    assert.equal(v.files()["d.md"], saved(DRAWING.replace("QQ plan", "Floor plan")));
  });
}

test("a sweeping replacement spares the headings that a plugin looks for", async (t) => {
  const files = { "b.md": BOARD.replace("one", "Archive"), "d.md": DRAWING.replace("plan", "Drawing") };
  const v = await openVault(t, files);
  const edit = { file_path: "d.md", old_string: "Drawing", new_string: "x", replace_all: true };
  assert.match((await v.reply("Edit", edit)).text, /drop or spoil/);
  await v.call("update_notes", { folder: "/", oldText: "Archive|Drawing|Text", newText: "x", regex: true });
  assert.deepEqual(v.files(), { "b.md": BOARD.replace("one", "x"), "d.md": DRAWING.replace("plan", "x") });
});
