import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { hiding } from "../../../core/config/path-entries.ts";
import { copyFiles, eventually, scratch, writeFiles } from "../../support/scratch.ts";
import { openVault } from "../../support/vault.ts";

const FILES = { "Life/私用/diary.md": "word hush", "Life/Pay.md": "word hush 2", "Life/open.md": "word" };
const seen = async (v) =>
  (await v.call("search_notes", { query: "word" })).results.map(({ path }) => path).sort();
const rename = (root, from, to) => fs.renameSync(join(root, from), join(root, to));
const remake = (root, from, to) => {
  copyFiles(join(root, from), join(root, to));
  fs.rmSync(join(root, from), { recursive: true });
};

test("conflict copies are hidden, and mere namesakes are not", () => {
  const hides = hiding(["Pay", "Work/Private", "*.key.md", "2026"]);
  for (const path of [
    "Pay.sync-conflict-20260304-050607-K3J2H1G.md",
    "Pay (Mio's conflicted copy 2026-03-04).md",
    "Pay (美緒 の競合コピー 2026-03-04).md",
    "Pay (Conflicted copy Laptop (2) 202603040506).md",
    "Pay (conflict 1).md",
    "Pay 2.md",
    "Pay.dup.md",
    "Pay-mio-desk-safeBackup-0001.md",
    "Pay (1) 2.md",
    "Pay-DESKTOP-4F7Q2LM.md",
    "Pay-Mio’s MacBook Air.md",
    "Work/Private 2/a.md",
    "Work (Selective Sync Conflict)/Private/a.md",
    "a/b.key 3.md",
  ])
    assert.ok(hides(path), path);
  for (const path of [
    "Pay 2026.md",
    "Pay-rise.md",
    "Pay (draft).md",
    "Payday 2.md",
    "a/Pay 2.md",
    "2026-W01.md",
  ])
    assert.ok(!hides(path), path);
});

const STOPPED = "HIDDEN_FILES_MISSING";
const outcome = async (v) => JSON.parse((await v.reply("search_notes", { query: "word" })).text).error?.code;

for (const folder of ["life/私用", "Life/私用/*"]) {
  test(`${folder} and a note stay hidden when renamed, running or not`, async (t) => {
    const config = { vault: scratch(FILES), stateDir: scratch(), hiddenPaths: [folder, "Life/Pay"] };
    const v = await openVault(t, {}, config);
    assert.deepEqual(await seen(v), ["Life/open.md"]);
    rename(v.root, "Life", "Home");
    assert.equal((await v.fail("read_note", { note: "Home/私用/diary.md" })).code, "FILE_NOT_FOUND");
    await eventually(async () => assert.deepEqual(await seen(v), ["Home/open.md"]));
    await v.runtime.close();

    rename(v.root, "Home/私用", "Own");
    rename(v.root, "Own/diary.md", "Own/days.md");
    rename(v.root, "Home/Pay.md", "Wage.md");
    const again = await openVault(t, {}, config);
    assert.deepEqual(await seen(again), ["Home/open.md"]);
    assert.equal((await again.fail("write_note", { path: "Own/new", content: "x" })).code, "FORBIDDEN");
    assert.deepEqual(again.runtime.renamedHiddenPaths("Life/Pay"), ["Wage.md"]);
  });
}

const PRIVATE = { "Private/a.md": "word hush", "Private/Deep/b.md": "word hush 2", "open.md": "word" };
const LOSSES = {
  "made anew, with an edit on the way": (root) => {
    remake(root, "Private", "Own");
    writeFiles(root, { "Own/a.md": "word hush, edited", "Own/Deep/b.md": "word hush too" });
  },
  "made anew, with Finder's file left behind": (root) => {
    remake(root, "Private", "Own");
    writeFiles(root, { "Private/.DS_Store": "x" });
  },
  "made anew in part": (root) => remake(root, "Private/Deep", "Own"),
  "moved file by file": (root) => {
    fs.mkdirSync(join(root, "Own"));
    rename(root, "Private/a.md", "Own/a.md");
  },
  "copied, and then trashed": (root) => {
    copyFiles(join(root, "Private"), join(root, "Own"));
    rename(root, "Private", ".trash");
  },
};

for (const [how, lose] of Object.entries(LOSSES)) {
  test(`a hidden folder that is ${how} stops its clients, running or not`, async (t) => {
    const clients = { guest: { hiddenPaths: ["Private"] } };
    const config = { vault: scratch(PRIVATE), stateDir: scratch(), clients };
    const v = await openVault(t, {}, config);
    const guest = v.connect({ client: "guest" });
    assert.deepEqual(await seen(guest), ["open.md"]);
    lose(v.root);
    assert.equal(await outcome(guest), STOPPED);
    assert.equal(await outcome(v), undefined);
    await v.runtime.close();
    assert.equal(await outcome((await openVault(t, {}, config)).connect({ client: "guest" })), STOPPED);

    const edited = await openVault(t, {}, { ...config, clients: {}, hiddenPaths: ["Own", "Private/**"] });
    assert.deepEqual(await seen(edited), ["open.md"]);
  });
}

test("a hidden file's namesake in a new folder is withheld for a while, unless a tool wrote it", async (t) => {
  const config = { vault: scratch(PRIVATE), stateDir: scratch(), hiddenPaths: ["Private"] };
  const v = await openVault(t, {}, config);
  assert.deepEqual(await seen(v), ["open.md"]);
  await sleep(1100);
  v.write({ "Own/Deep/B.md": "word hush, edited", "Own/c.md": "word" });
  assert.equal((await v.fail("read_note", { note: "Own/Deep/B.md" })).code, "FILE_NOT_FOUND");
  await v.call("write_note", { path: "Own/a", content: "word" });
  await v.call("move_note", { from: "open", to: "Mine/b" });
  const open = ["Mine/b.md", "Own/a.md", "Own/c.md"];
  await eventually(async () => assert.deepEqual(await seen(v), open));
  assert.deepEqual(await seen(await openVault(t, {}, config)), open);

  t.mock.timers.enable({ apis: ["Date"], now: Date.now() + 120_000 });
  await v.call("read_note", { note: "Own/Deep/B.md" });
  assert.deepEqual(await seen(v), [...open, "Own/Deep/B.md"].sort());
});

test("a stopped client gets the same error from every kind of tool, and no name", async (t) => {
  const v = await openVault(t, PRIVATE, { hiddenPaths: ["Private"] });
  await v.call("append_to_note", { note: "open", content: "more" });
  remake(v.root, "Private", "Own");
  for (const [tool, args] of Object.entries({
    read_note: { note: "a" },
    Read: { file_path: "Own/a.md" },
    Grep: { pattern: "hush" },
    list_notes: {},
    list_tags: {},
    vault_overview: {},
    resolve_link: { link: "a" },
    query_dataview: { query: "LIST" },
    history: {},
    undo: {},
    create_note: { prefix: "p", content: "x" },
    append_to_daily: { content: "x" },
    write_note: { path: "Own/a.md", content: "x", overwrite: true },
    move_note: { from: "Own/", to: "Seen" },
  })) {
    const { text } = await v.reply(tool, args);
    assert.match(text, /HIDDEN_FILES_MISSING|Nothing is served/, tool);
    assert.doesNotMatch(text, /Private|hush|Deep/, tool);
  }
});

test("the stop ends when the files return, and a file made while it runs is tracked too", async (t) => {
  const v = await openVault(t, PRIVATE, { hiddenPaths: ["Private"] });
  remake(v.root, "Private", "Own");
  assert.equal(await outcome(v), STOPPED);
  remake(v.root, "Own", "Private");
  writeFiles(v.root, { "Private/Deep/new.md": "word", "Private/~$draft.docx": "x" });
  await eventually(async () => assert.deepEqual(await seen(v), ["open.md"]));
  fs.rmSync(join(v.root, "Private/~$draft.docx"));
  assert.equal(await outcome(v), undefined);
  rename(v.root, "Private/Deep/new.md", "new.md");
  assert.equal(await outcome(v), STOPPED);
});

test("what a tool deletes, and what a pattern alone hides, stops nobody", async (t) => {
  const v = await openVault(
    t,
    { ...PRIVATE, "x.pdf": "" },
    { clients: { guest: { hiddenPaths: ["Private", "*.pdf"] } } },
  );
  const guest = v.connect({ client: "guest" });
  await v.call("delete_note", { note: "a", permanent: true });
  await v.call("delete_note", { note: "b" });
  fs.rmSync(join(v.root, "x.pdf"));
  assert.deepEqual(await seen(guest), ["open.md"]);
});

test("a move by a client that sees the place does not show it to one that may not", async (t) => {
  const v = await openVault(t, FILES, { clients: { guest: { hiddenPaths: ["Life/私用", "Life/Pay"] } } });
  const guest = v.connect({ client: "guest" });
  assert.deepEqual(await seen(guest), ["Life/open.md"]);
  await v.call("append_to_note", { note: "Pay", content: "more" });
  await v.call("move_note", { from: "Life/", to: "Home" });
  assert.deepEqual(await seen(guest), ["Home/open.md"]);
  await v.call("move_note", { from: "Home/私用/diary.md", to: "diary.md" });
  assert.deepEqual(await seen(guest), ["Home/open.md", "diary.md"]);
});

test("a renamed folder stays hidden when a new one takes its name", async (t) => {
  const config = { vault: scratch(FILES), stateDir: scratch(), hiddenPaths: ["Life"] };
  await (await openVault(t, {}, config)).runtime.close();
  rename(config.vault, "Life", "Old");
  writeFiles(config.vault, { "Life/new.md": "word", "b.md": "word" });
  assert.deepEqual(await seen(await openVault(t, {}, config)), ["b.md"]);
});

test("an entry that has never matched stops start-up; one that once did does not", async (t) => {
  const config = { vault: scratch(FILES), stateDir: scratch() };
  const open = (entry) => openVault(t, {}, { ...config, hiddenPaths: [entry] });
  for (const entry of ["Life;Pay", "Life、Pay", '["Life"]', "Life;*.pdf"])
    await assert.rejects(open(entry), /matches nothing.*Private,Diary/);
  await assert.rejects(open("Pay"), /"Pay" matches nothing.*top of the vault/);
  await open("*.pdf");
  await (await open("Life/Pay")).runtime.close();
  fs.rmSync(join(config.vault, "Life/Pay.md"));
  await open("Life/Pay");

  const names = fs.readdirSync(config.stateDir, { recursive: true }) as string[];
  const record = join(
    config.stateDir,
    names.find((name) => name.endsWith(".json"))!,
  );
  if (process.platform !== "win32") assert.equal(fs.statSync(record).mode & 0o777, 0o600);
  fs.writeFileSync(record, '{"version":3}');
  await assert.rejects(open("Life/Pay"), /not in format 1/);
});

test("a hidden folder's description shows nowhere, and outlives edits of the table", async (t) => {
  const note = "_directory_descriptions.md";
  const table =
    "| パス | 説明 |\r\n| --- | --- |\r\n| Life/ | all |\r\n| `Life/私用/` | hush |\r\n| Work/ | job |";
  const v = await openVault(t, { ...FILES, [note]: table }, { hiddenPaths: ["Life/私用", "Life/Pay"] });
  const shown = async () => v.text("read_note", { note });
  assert.match(await shown(), /all \|\\r\\n\| Work/);
  assert.equal((await v.call("search_notes", { query: "hush" })).total, 0);
  assert.doesNotMatch(await v.text("Grep", { pattern: "\\|", output_mode: "content" }), /hush/);
  assert.doesNotMatch(await v.text("replace_in_note", { note, oldText: "job", newText: "desk" }), /hush/);
  assert.equal(v.files()[note], table.replace("job", "desk"));
  assert.equal((await v.fail("move_note", { from: note, to: "x.md" })).code, "FORBIDDEN");
  await v.call("write_note", { path: note, content: "```", overwrite: true, raw: true });
  assert.match(v.files()[note] as string, /hush/);
  assert.doesNotMatch(await shown(), /hush/);
});

test("a hidden folder's description counts in no rename, and its links still follow", async (t) => {
  const note = "_directory_descriptions.md";
  const rows = ["| Work/ | #job [[n]] |", "| Vault/ | #job #hush [[n#Top]] [[m]] |", "| Zoo/ | z |"];
  const table = `| パス | 説明 |\n| --- | --- |\n${rows.join("\n")}\n`;
  const files = { [note]: table, "n.md": "# Top\n", "m.md": "", "Vault/a.md": "", "Work/b.md": "" };
  const v = await openVault(t, files, { hiddenPaths: ["Vault"] });
  assert.equal((await v.fail("rename_tag", { from: "hush", to: "x" })).code, "TEXT_NOT_FOUND");
  assert.equal((await v.call("rename_tag", { from: "job", to: "desk" })).tagsRenamed, 1);
  for (const [tool, args] of [
    ["rename_heading", { note: "n", from: "Top", to: "Head" }],
    ["move_note", { from: "m", to: "k" }],
  ])
    for (const dryRun of [true, false])
      assert.doesNotMatch(await v.text(tool, { ...args, dryRun }), /_directory/);
  await v.call("move_note", { from: "Work/", to: "Shop/" });
  const expected = table.replace("Work/ | #job", "Shop/ | #desk").replace("Top]] [[m", "Head]] [[k");
  assert.equal(v.files()[note], expected);
});

test("a note stays hidden when another server edits and moves it", async (t) => {
  const shared = { vault: scratch({ "Pay.md": "word [[Pay]]", "b.md": "word" }), stateDir: scratch() };
  const config = { ...shared, hiddenPaths: ["Pay"] };
  await (await openVault(t, {}, config)).runtime.close();
  const owner = await openVault(t, {}, shared);
  await owner.call("append_to_note", { note: "Pay", content: "more" });
  await owner.call("move_note", { from: "Pay", to: "Wage" });
  await owner.call("move_note", { from: "Wage", to: "Money/Income" });
  assert.deepEqual(await seen(await openVault(t, {}, config)), ["b.md"]);
});
