import assert from "node:assert/strict";
import { test } from "node:test";
import { mergeTexts } from "../../../core/edit/three-way.ts";
import { seeded } from "../../support/random.ts";
import { readFiles, scratch } from "../../support/scratch.ts";
import { openVault } from "../../support/vault.ts";

test("repeating undo walks back through this session's changes alone", async (t) => {
  const files = { "a.md": "#x", "i.md": "[[a]]\r\n" };
  const v = await openVault(t, files);
  await v.call("move_note", { from: "a", to: "b" });
  await v.call("rename_tag", { from: "x", to: "y" });
  await v.connect().vault.create("other.md", "theirs");
  assert.equal((await v.call("undo", { dryRun: true })).tool, "rename_tag");
  assert.equal((await v.call("undo", {})).tool, "rename_tag");
  assert.deepEqual((await v.call("undo", {})).paths.items, ["a.md", "b.md", "i.md"]);
  assert.match((await v.fail("undo", {})).message, /no change left/);
  assert.deepEqual(v.files(), { ...files, "other.md": "theirs" });
});

test("changes are listed and undone by id, after a restart, and an undo can be undone", async (t) => {
  const stateDir = scratch();
  const first = await openVault(t, { "a.md": "A" }, { stateDir });
  const { change } = await first.call("move_note", { from: "a", to: "b" });
  await first.runtime.close();
  const v = await openVault(t, {}, { stateDir, vault: first.root });
  const caller = v.connect({ stateless: true });
  assert.match((await caller.fail("undo", {})).message, /`change` id/);
  assert.equal((await caller.fail("undo", { change: "nope" })).code, "INVALID_ARGUMENT");
  const undo = await caller.call("undo", { change });
  assert.deepEqual(v.files(), { "a.md": "A" });
  assert.equal((await caller.fail("undo", { change })).code, "CONFLICT");
  const { changes } = await caller.call("undo", { list: true });
  assert.deepEqual(
    changes.map((c: any) => [c.change, c.tool, c.undone]),
    [
      [undo.change, "undo", undefined],
      [change, "move_note", true],
    ],
  );
  await caller.call("undo", { change: undo.change });
  assert.deepEqual(v.files(), { "b.md": "A" });
});

test("in secret mode, undo cannot unmask what another process hid", async (t) => {
  const stateDir = scratch();
  const owner = await openVault(t, { "n.md": "fee 5000", "a.md": "", "s.md": "==[[a]]==" }, { stateDir });
  const hid = await owner.vault.update("n", () => "fee ==5000==");
  const moved = await owner.call("move_note", { from: "a", to: "b" });
  const v = await openVault(t, {}, { stateDir, vault: owner.root, hideSecrets: true });
  assert.equal((await v.fail("undo", { change: hid.change })).code, "SECRET_CHANGED");
  await v.call("undo", { change: moved.change });
  await v.call("write_note", { path: "own.md", content: "==mine==" });
  await v.call("undo", {});
  assert.deepEqual(v.files(), { "n.md": "fee ==5000==", "a.md": "", "s.md": "==[[a]]==" });
});

const STEPS_AROUND = [
  // Before, after the change, after a person's edit, and once undone; null where the two overlap.
  ["a\nb\nc\n", "A\nb\nc\n", "A\nb\nc\nd\n", "a\nb\nc\nd\n"],
  ["a\n", "a\nagent\n", "a\nagent\nmine\n", "a\nmine\n"],
  ["a\n", "a\nagent\n", "a\nmine\nagent\n", "a\nmine\n"],
  ["a", "a\nagent\n", "a\nagent\nmine", "a\nmine"],
  ["a\nb\nc\n", "a\nB\nc\n", "\uFEFFa\r\nB\r\nc!\r\n", "\uFEFFa\r\nb\r\nc!\r\n"],
  ["a\r\nb\nc\n", "a\r\nb\n", "z\na\r\nb\n", "z\na\r\nb\nc\n"],
  ["one two three four\n", "uno two three four\n", "uno two three 4\n", "one two three 4\n"],
  [
    "予算は未定。会議は月曜。\n",
    "予算は確定。会議は月曜。\n",
    "予算は確定。会議は火曜。\n",
    "予算は未定。会議は火曜。\n",
  ],
  ["a\nb\n", "a\nB\n", "z\na\nb\n", "z\na\nb\n"],
  ["a\n", "a\n- [ ] call\n", "a\n- [x] call\n", null],
  ["a\n", "a\nbuy milk\n", "a\nbuy milk and eggs\n", null],
  ["a\n", "a\nx\ny\n", "a\nx\nmine\ny\n", null],
  ["a\nb\nc\n", "a\nc\n", "a\nmine\nc\n", null],
  ["one\n", "uno\n", "eins\n", null],
  ["---\nk: 1\nx: 1\ny: 1\n---\n", "---\nx: 1\ny: 1\n---\n", "---\nx: 1\ny: 1\nk: 2\n---\n", null],
];

test("undo steps around a later edit, and refuses where they overlap", async (t) => {
  const v = await openVault(t, Object.fromEntries(STEPS_AROUND.map(([before], at) => [`${at}.md`, before!])));
  for (const [at, [, after, edited, undone]] of STEPS_AROUND.entries()) {
    const path = `${at}.md`;
    const { change } = await v.session.vault().update(path, () => after!);
    v.write({ [path]: edited! });
    if (undone === null) {
      assert.deepEqual((await v.fail("undo", { change })).paths, [path]);
      assert.equal(v.files()[path], edited);
      continue;
    }
    const undo = await v.call("undo", { change });
    assert.deepEqual([v.files()[path], undo.merged.items], [undone, [path]]);
    if (undone !== edited) await v.call("undo", { change: undo.change });
    assert.equal(v.files()[path], edited);
  }
});

test("edits of different lines always merge, and a merge loses no line that was typed", () => {
  const random = seeded(7);
  for (let round = 0; round < 1000; round++) {
    const base = Array.from({ length: random.int(2, 14) }, (_, at) => `line${at}`);
    const owners = base.map(() => random.int(0, 3));
    const text = (...sides: number[]) =>
      base.map((line, at) => `${sides.includes(owners[at]) ? `side${owners[at]}x${at}` : line}\n`).join("");
    assert.equal(mergeTexts(text(0), text(), text(1)), text(0, 1));

    const edit = (mark: string) =>
      base.flatMap(
        (line, at) => [[line], [line], [line], [], ["", line], [line, mark + at]][random.int(0, 5)],
      );
    const ours = edit("mine");
    const merged = mergeTexts(ours.join("\n"), base.join("\n"), edit("old").join("\n"))?.split("\n");
    for (const line of ours) if (merged && line.startsWith("mine")) assert.ok(merged.includes(line));
  }
});

test("a move is undone after its notes were edited, and the links typed since follow", async (t) => {
  const files = { "a.md": "[up](i.md)\n", "i.md": "see [[A]]\n", "j.md": "[[a]]\n" };
  const v = await openVault(t, files);
  await v.call("move_note", { from: "a", to: "d/b" });
  v.write({ "i.md": "see [[b]] and [[b#x]]\n", "d/b.md": `${String(v.files()["d/b.md"])}[more](../j.md)\n` });
  const preview = await v.call("undo", { dryRun: true });
  assert.ok(preview.diffs.some(({ path, diff }) => path === "j.md" && diff.includes("+[[a]]")));
  await v.call("undo", {});
  assert.match(v.files()["a.md"], /^\[up\]\(i\.md\)\n\[more\]\((\.\/)?j\.md\)\n$/);
  assert.deepEqual([v.files()["i.md"], v.files()["j.md"]], ["see [[A]] and [[a#x]]\n", "[[a]]\n"]);
});

test("undo never removes a note that was added to, or merges into another file of that name", async (t) => {
  const v = await openVault(t, { "a.md": "A\n" });
  const made = await v.call("write_note", { path: "n", content: "new\n" });
  v.write({ "n.md": "new\nmine\n" });
  assert.equal((await v.fail("undo", { change: made.change })).code, "CONFLICT");
  const moved = await v.call("move_note", { from: "a", to: "b" });
  await v.call("delete_note", { note: "b" });
  await v.call("write_note", { path: "b", content: "another" });
  assert.equal((await v.fail("undo", { change: moved.change })).code, "CONFLICT");
});

test("in secret mode a merge keeps the secrets, and the journal never holds them", async (t) => {
  const stateDir = scratch();
  const v = await openVault(t, { "n.md": "one\n\n鍵 ==極秘==\n" }, { stateDir, hideSecrets: true });
  await v.call("replace_in_note", { note: "n", oldText: "one", newText: "uno" });
  v.write({ "n.md": "==Aurora==\n\nuno\n\n鍵 ==極秘==\n" });
  await v.call("undo", {});
  assert.equal(v.files()["n.md"], "==Aurora==\n\none\n\n鍵 ==極秘==\n");
  assert.doesNotMatch(Object.values(readFiles(stateDir)).join(), /Aurora|極秘/);
});
