import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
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
  ["It rains. We stay.\n", "It snows. We stay.\n", "It snows. We go.\n", "It rains. We go.\n"],
  ["one two three four\n", "uno two three four\n", "uno two three 4\n", null],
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

test("a move is undone after its notes were edited, and the links typed since follow", async (t) => {
  const files = { "a.md": "[up](i.md)\n", "i.md": "see [[A]]\n", "j.md": "[[a]]\n" };
  const v = await openVault(t, files);
  await v.call("move_note", { from: "a", to: "d/b" });
  v.write({ "i.md": "see [[b]] and [[b#x]]\n", "d/b.md": `${String(v.files()["d/b.md"])}[more](../j.md)\n` });
  const preview = await v.call("undo", { dryRun: true });
  assert.ok(preview.diffs.some(({ path, diff }) => path === "j.md" && diff.includes("+[[a]]")));
  await v.call("undo", {});
  assert.match(v.files()["a.md"], /^\[up\]\(i\.md\)\n\[more\]\((\.\/)?j\.md\)\n$/);
  assert.deepEqual([v.files()["i.md"], v.files()["j.md"]], ["see [[a]] and [[a#x]]\n", "[[a]]\n"]);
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

test("undo follows a note through later moves of it and of its folder", async (t) => {
  const v = await openVault(t, { "d/a.md": "A\n", "d/gone.md": "G\n" });
  const edit = await v.call("append_to_note", { note: "a", content: "more" });
  const made = await v.call("write_note", { path: "d/new", content: "N" });
  const deleted = await v.call("delete_note", { note: "gone" });
  await v.call("move_note", { from: "d/a", to: "d/b" });
  await v.call("write_note", { path: "d/a", content: "A\n\nmore\n" });
  await v.call("move_note", { from: "d/", to: "e/" });
  const newcomer = v.files()["e/a.md"];
  assert.deepEqual((await v.call("undo", { change: edit.change })).paths.items, ["e/b.md"]);
  for (const { change } of [made, deleted]) await v.call("undo", { change });
  assert.deepEqual(v.files(), { "e/a.md": newcomer, "e/b.md": "A\n", "e/gone.md": "G\n" });
});

test("a note that has moved out of a client's reach is not undone by that client", async (t) => {
  const v = await openVault(t, { "In/a.md": "A\n", "In/b.md": "B\n", "Hid/x.md": "" });
  const agent = v.connect({ policy: { writePaths: ["In"], hiddenPaths: ["Hid"] } });
  const [a, b] = [
    await agent.vault.update("a", () => "1"),
    await agent.session.vault().update("b", () => "2"),
  ];
  await v.call("move_note", { from: "In/a", to: "Out/a" });
  const hiding = await v.call("move_note", { from: "In/b", to: "Hid/b" });
  assert.equal((await agent.fail("undo", { change: a.change })).code, "FORBIDDEN");
  const refused = JSON.stringify(await agent.fail("undo", { change: b.change }));
  assert.ok(!refused.includes("Hid") && !refused.includes(hiding.change), refused);
  assert.deepEqual([v.files()["Out/a.md"], v.files()["Hid/b.md"]], ["1", "2"]);
});

test("undo leaves alone a note that may be a newcomer with the name of one that another program renamed", async (t) => {
  const form = "# Meeting\n\n- agenda\n\n## Notes\n";
  const names = ["new", "older", "since", "synced", "same", "edited"];
  const old = Object.fromEntries(names.map((name) => [`${name}.md`, `${form}plan\n`]));
  const v = await openVault(t, { ...old, "x.md": "X\n", "other.md": "other\n", "z.md": "Z\n" });
  const changes: Record<string, string> = {};
  for (const name of names) changes[name] = (await v.session.vault().update(name, () => form)).change;
  changes.y = (await v.call("move_note", { from: "x", to: "y" })).change;
  const rename = (from: string, to: string) => fs.renameSync(`${v.root}/${from}.md`, `${v.root}/${to}.md`);
  for (const name of ["new", "older", "since", "y"]) rename(name, `${name}-old`);
  const longer = `today\n${form}`;
  v.write({ "new.md": longer, "since.md": longer, "edited.md": longer, "1.md": longer, "2.md": form });
  for (const [from, to] of Object.entries({ other: "older", z: "y", 1: "synced", 2: "same" }))
    rename(from, to);
  for (const name of ["since", "edited"])
    await v.session.vault().update(name, ({ text }) => `first\n${text}`);

  const before = v.files();
  for (const name of ["new", "older", "since", "synced", "y"])
    assert.match((await v.fail("undo", { change: changes[name] })).message, /may be another file/, name);
  await v.call("undo", { changes: [changes.same, changes.edited] });
  assert.deepEqual(v.files(), {
    ...before,
    "same.md": `${form}plan\n`,
    "edited.md": `first\n${longer}plan\n`,
  });
});

test("a move is undone although a sync tool has made anew a note whose link it mended", async (t) => {
  const v = await openVault(t, { "a.md": "A\n", "i.md": "[[a]]\n" });
  await v.call("move_note", { from: "a", to: "b" });
  v.write({ "i.tmp": "[[b]]\nlater\n" });
  fs.renameSync(`${v.root}/i.tmp`, `${v.root}/i.md`);
  await v.call("undo", {});
  assert.deepEqual(v.files(), { "a.md": "A\n", "i.md": "[[a]]\nlater\n" });
});

test("the semantic toolset undoes some notes of all changes since a time", async (t) => {
  const v = await openVault(t, { "a.md": "A\n", "b.md": "B\n" }, { toolsets: ["semantic"] });
  for (const path of ["a", "b"]) await v.call("vault", { action: "update", path, content: "new\n" });
  await v.call("vault", { action: "undo", since: "yesterday", notes: ["a"] });
  assert.deepEqual(v.files(), { "a.md": "A\n", "b.md": "new\n" });
});

test("deleted and merged notes are read and restored after the trash is emptied", async (t) => {
  const files = { "a.md": "\uFEFFA\r\n", "b.md": "B\n", "n.md": "N\n", "d/e/f.md": "F\n" };
  const v = await openVault(t, { ...files, "d/p.png": "picture" });
  const { change } = await v.call("delete_note", { note: "a" });
  await v.call("merge_notes", { from: "b", into: "n" });
  await v.call("delete_note", { note: "d/" });
  fs.rmSync(`${v.root}/.trash`, { recursive: true });
  v.write({ ".trash/a.md": "a namesake" });
  assert.match((await v.call("history", { change, before: true })).text, /A/);
  assert.equal((await v.call("history", { note: "d/e/f" })).total, 1);
  assert.match((await v.call("undo", {})).warning, /only its notes/);
  await v.call("undo", {});
  await v.call("undo", {});
  assert.deepEqual(v.files(), { ...files, ".trash/a.md": "a namesake" });
});

test("an attachment that has left the trash is refused as lost, with no promise of its old text", async (t) => {
  const v = await openVault(t, { "p.png": "picture", "d/q.png": "picture" });
  const changes: string[] = [];
  for (const note of ["p.png", "d/"]) changes.push((await v.call("delete_note", { note })).change);
  fs.rmSync(`${v.root}/.trash`, { recursive: true });
  v.write({ ".trash/p.png": "a namesake" });
  for (const change of changes) {
    const { code, message, conflicts } = await v.fail("undo", { change });
    assert.deepEqual([code, conflicts[0].cause], ["CONFLICT", "lost"]);
    assert.match(message, /no longer in the trash.*backup/);
    assert.doesNotMatch(message, /later work|history/);
  }
  assert.deepEqual(v.files(), { ".trash/p.png": "a namesake" });
});

test("a refusal names each file and the later change, and the rest can be undone", async (t) => {
  const v = await openVault(t, { "a.md": "#x\n", "b.md": "#x\n", "c.md": "#x\n" });
  const { change } = await v.call("rename_tag", { from: "x", to: "y" });
  const later = await v.vault.update("a", () => "#z\n");
  v.write({ "b.md": "#w\n" });
  const { message, conflicts } = await v.fail("undo", { change });
  assert.match(
    message,
    new RegExp(
      `a.md: was edited by the later change ${later.change}.*b.md: was edited outside.*skipConflicts`,
    ),
  );
  assert.deepEqual(
    conflicts.map((each) => each.change),
    [later.change, undefined],
  );
  const rest = await v.call("undo", { change, skipConflicts: true });
  assert.deepEqual([rest.paths.items, rest.conflicts.total], [["c.md"], 2]);
  assert.equal((await v.call("history", { change })).partlyUndone, true);
  await v.call("undo", { change: later.change });
  await v.call("undo", { change, notes: ["A"] });
  assert.deepEqual(v.files(), { "a.md": "#x\n", "b.md": "#w\n", "c.md": "#x\n" });
  assert.equal((await v.fail("undo", { change, notes: ["c"] })).code, "INVALID_ARGUMENT");
});

test("undoing only the moved note of a change takes its links along", async (t) => {
  const files = { "a.md": "A\n", "i.md": "[[a]]\n" };
  const v = await openVault(t, files);
  const { change } = await v.call("move_note", { from: "a", to: "b" });
  await v.call("undo", { change, notes: ["b"] });
  assert.deepEqual(v.files(), files);
});

test("since takes back the changes that stand as one, whatever undos lie among them", async (t) => {
  const random = seeded(25);
  for (let round = 0; round < 8; round++) {
    const v = await openVault(t, { "a.md": "[[b]] #t\n", "d/b.md": "[[c]]\n", "d/c.md": "[[a]]\n" });
    const made: string[] = [];
    const act = async (): Promise<void> => {
      const note = random.pick(Object.keys(v.files()).filter((path) => !path.startsWith(".")));
      const name = `n${random.int(0, 5)}`;
      const [tool, args] = random.pick<[string, object]>([
        ["append_to_note", { note, content: `[[${name}]]` }],
        ["write_note", { path: name, content: name }],
        ["move_note", { from: note, to: `/${random.pick(["", "d/"])}${name}` }],
        ["move_note", { from: "d/", to: "e/" }],
        ["delete_note", { note }],
        ["undo", { change: made.at(-1) }],
      ]);
      const { text, isError } = await v.reply(tool, args);
      if (!isError) made.push(JSON.parse(text).change);
    };
    for (let count = 0; count < 3; count++) await act();
    await sleep(3);
    const [since, start] = [new Date(), v.files()];
    await v.call("write_note", { path: "first", content: "x" });
    for (let count = 0; count < 10; count++) await act();
    const end = v.files();
    const { change } = await v.vault.undo(undefined, { since });
    assert.deepEqual(v.files(), start, `round ${round}`);
    await v.call("undo", { change });
    assert.deepEqual(v.files(), end, `round ${round}`);
  }
});

test("since leaves the changes of others to a client that may undo only its own", async (t) => {
  const v = await openVault(t, { "a.md": "a\n", "b.md": "b\n" });
  const writer = v.connect({ policy: { toolsets: ["notes"] } });
  await v.vault.update("a", () => "theirs");
  for (const content of ["1", "2"]) await writer.call("append_to_note", { note: "b", content });
  assert.equal((await writer.call("undo", { since: "yesterday" })).changes, 2);
  assert.deepEqual(v.files(), { "a.md": "theirs", "b.md": "b\n" });
  assert.match((await writer.fail("undo", { since: "yesterday" })).message, /No change since/);
});

test("skipping a conflict never takes back just the half of a change that holds the moved text", async (t) => {
  const v = await openVault(t, { "a.md": "one\n## Part\nmoved text\n" });
  const { change } = await v.call("extract_note", { note: "a", heading: "Part", to: "b" });
  v.write({ "a.md": "one\nall new\n" });
  assert.equal((await v.fail("undo", { change, skipConflicts: true })).rest, 0);
  assert.match(v.files()["b.md"], /moved text/);
});
