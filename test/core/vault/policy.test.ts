import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { eventually, needsLinks, scratch } from "../../support/scratch.ts";
import { onceHidden, openVault } from "../../support/vault.ts";

const pathsOf = async (vault) => (await vault.list()).map(({ path }) => path).sort();
const append = (note) => `${note?.text ?? ""}x`;

test("agent instructions are read but never written, by any spelling or link", needsLinks, async (t) => {
  const files = { "CLAUDE.md": "rules\n", "a/agents.MD": "rules\n" };
  const v = await openVault(t, files);
  symlinkSync("CLAUDE.md", join(v.root, "innocent.md"));
  assert.equal((await v.vault.read("CLAUDE")).text, "rules\n");
  for (const path of ["CLAUDE.md", "claude", "a/AGENTS.md", "new/Claude.md", "innocent.md"]) {
    await assert.rejects(v.vault.write(path, append), { code: "FORBIDDEN" }, path);
  }
  assert.deepEqual(v.files(), files);
});

test("dot paths are closed, and only notes and attachments are written", async (t) => {
  const files = { ".obsidian/x.md": "hush\n", "a/.git/y.md": "hush\n" };
  const v = await openVault(t, files);
  for (const path of [".obsidian/x.md", "a/.git/y.md", "../out.md"]) {
    await assert.rejects(v.vault.read(path), { code: "INVALID_PATH" });
    await assert.rejects(v.vault.write(path, append), { code: "INVALID_PATH" });
  }
  await assert.rejects(v.vault.attach("a.md", Buffer.from("x")), { code: "INVALID_PATH" });
  assert.deepEqual(await v.vault.list(), []);
  assert.deepEqual(v.files(), files);
});

test("a client's policy narrows the vault's and never widens it", needsLinks, async (t) => {
  const clients = {
    wide: { writePaths: ["Inbox/Mine", "Work"], readOnly: false },
    viewer: { readOnly: true },
  };
  const v = await openVault(t, { "Work/w.md": "" }, { writePaths: ["inbox/"], clients });
  const { vault } = v.connect({ client: "wide" });
  assert.deepEqual(vault.options.writePaths, ["Inbox/Mine"]);
  await vault.create("Inbox/Mine/a.md", "a");
  symlinkSync("../../Work", join(v.root, "Inbox/Mine/door"));
  for (const path of ["Work/a.md", "Inbox/a.md", "Inbox/Mine2/a.md", "Inbox/Mine/door/w.md"]) {
    await assert.rejects(vault.write(path, append), { code: "FORBIDDEN" }, path);
  }
  const viewer = v.connect({ client: "viewer" });
  await assert.rejects(viewer.vault.create("Inbox/b.md", "b"), { code: "FORBIDDEN" });
  assert.ok(viewer.session.listTools().every(({ annotations }) => annotations.readOnlyHint));
  assert.deepEqual(v.files(), { "Work/w.md": "", "Inbox/Mine/a.md": "a" });
});

test("a vault with hidden files answers exactly like one without them", async (t) => {
  const open = { "Diet.md": "open\n" };
  const hidden = {
    "Private/Diary.md": "---\naliases: [Journal]\n---\n",
    "Private/Diet.md": "",
    "日記/カ\u3099.md": "",
    "a.secret.md": "",
    "Keys.md": "",
  };
  const hiddenPaths = ["private", "日記/ガ.md", "**/*.secret.md", "Keys"];
  const answers = async (files) => {
    const { vault } = await openVault(
      t,
      files,
      onceHidden(["private", "日記/ガ.md", "Keys"], { hiddenPaths }),
    );
    const outcome = (promise) => promise.catch(({ code, message, details }) => ({ code, message, details }));
    const names = [
      "Diary",
      "Diar",
      "Journal",
      "PRIVATE/diary",
      "Private",
      "./Private/Diary.md",
      "ガ",
      "a.secret",
      "Keys",
    ];
    return Promise.all([
      ...names.map((name) => outcome(vault.read(name))),
      outcome(vault.find("Diet", { forWrite: true })),
      outcome(vault.create("Private/Diary.md", "x")),
      outcome(vault.list({ folder: "Private" })),
      vault.list().then((list) => list.map(({ path }) => path)),
    ]);
  };
  assert.deepEqual(await answers({ ...open, ...hidden }), await answers(open));
});

test('scan: "root" leaves out the notes in folders', async (t) => {
  const v = await openVault(t, { "a.md": "", "old/b.md": "" }, { scan: "root" });
  assert.deepEqual(
    (await v.vault.notes()).map(({ path }) => path),
    ["a.md"],
  );
  await assert.rejects(v.vault.read("b"), { code: "FILE_NOT_FOUND" });
  await assert.rejects(v.vault.create("old/c.md", ""), /scan: "root"/);
  assert.equal((await v.vault.attach("attachments/p.png", Buffer.from("p"))).path, "attachments/p.png");
});

test("an entry covers what it was meant to, however the folder is named", async (t) => {
  const cases = [
    ["Work (old)/*", "Work (old)/a.md"],
    ["[A-Z] Index/**", "[A-Z] Index/a.md"],
    ["Work (old)/202[34]*", "Work (old)/2024 plans.md"],
    ["{a,b}/*", "{a,b}/a.md"],
    ["Private ", "Private /a.md"],
    [" Private ", "Private/a.md"],
    ["Journal/2024-??", "Journal/2024-01.md"],
    ["{Keys,Codes}", "Keys.md"],
    ["\\Work\\HR\\", "Work/HR/a.md"],
    ["/Work/HR", "Work/HR/a.md"],
  ];
  for (const [entry, path] of cases) {
    const files = { [path]: "", "open.md": "" };
    const hidden = await openVault(t, files, { hiddenPaths: [entry] });
    assert.deepEqual(await pathsOf(hidden.vault), ["open.md"], entry);
    const { vault } = await openVault(t, files, { writePaths: [entry] });
    assert.deepEqual([vault.canWrite(path), vault.canWrite("open.md")], [true, false], entry);
  }
});

test("a glob with no folder hides at any depth, but opens only the top for writing", async (t) => {
  const files = { "a.private.md": "", "x/b.private.md": "", "x/c.md": "" };
  const v = await openVault(t, files, { hiddenPaths: ["*.private.md"], writePaths: ["*.md"] });
  assert.deepEqual(await pathsOf(v.vault), ["x/c.md"]);
  assert.deepEqual([v.vault.canWrite("d.md"), v.vault.canWrite("x/c.md")], [true, false]);
});

test("an entry that names a link covers where it leads", needsLinks, async (t) => {
  const vault = scratch({ "Archive/Diary/a.md": "", "Archive/k.md": "", "Work/In/b.md": "", "c.md": "" });
  symlinkSync("Archive/Diary", join(vault, "Private"));
  symlinkSync("Archive/k.md", join(vault, "Keys.md"));
  symlinkSync("Work/In", join(vault, "Inbox"));
  const v = await openVault(t, {}, { vault, hiddenPaths: ["private/*", "Keys"], writePaths: ["Inbox"] });
  assert.deepEqual(await pathsOf(v.vault), ["Work/In/b.md", "c.md"]);
  assert.equal((await v.vault.create("Inbox/d.md", "")).note.path, "Work/In/d.md");
  assert.ok(!v.vault.canWrite("Work/e.md"));
});

test(
  "an entry that can match nothing stops start-up, and a glob that matches nothing yet is reported",
  needsLinks,
  async (t) => {
    const vault = scratch({ "Private/a.md": "" });
    const alias = join(scratch(), "alias");
    symlinkSync(vault, alias);
    for (const entry of [vault, `${alias}/Private`, "$HOME/Private", "[[a]]", "file:///Private", " "]) {
      await assert.rejects(openVault(t, {}, { vault, hiddenPaths: [entry] }), /top of the vault/, entry);
    }
    const clients = { phone: { hiddenPaths: ["a*b"] } };
    const v = await openVault(t, {}, { vault, hiddenPaths: ["private", "Notes/Private/*"], clients });
    assert.deepEqual(await v.runtime.idleHiddenPaths(), ["Notes/Private/*", "a*b"]);
    v.runtime.warm();
    await eventually(() => assert.match(v.logged.join(), /"Notes\/Private\/\*" hides nothing/));
  },
);

test("a refused write does not spell out a hidden file", needsLinks, async (t) => {
  const v = await openVault(t, { "Private/Diary.md": "" }, { hiddenPaths: ["private"] });
  symlinkSync("Private", join(v.root, "door"));
  for (const folder of ["door", `${v.root}/private`]) {
    const refusal = (name) => v.fail("write_note", { path: `${folder}/${name}.md`, content: "x" });
    const [{ draft: _, ...present }, { draft: __, ...absent }] = [
      await refusal("diary"),
      await refusal("no"),
    ];
    assert.equal(present.code, "FORBIDDEN");
    assert.deepEqual(present, absent);
  }
});

test("instructions under their other names, or behind a link, are not written", needsLinks, async (t) => {
  const files = { "GEMINI.md": "rules\n", "meta/Rules.md": "rules\n", "a/Own.md": "rules\n" };
  const v = await openVault(t, files);
  symlinkSync("meta/Rules.md", join(v.root, "CLAUDE.md"));
  symlinkSync("Own.md", join(v.root, "a/AGENTS.md"));
  const paths = [
    "gemini",
    "CLAUDE.local.md",
    "a/AGENTS.override.md",
    "agentſ.md",
    "CLAUDE.md",
    "meta/Rules",
    "a/Own",
  ];
  for (const path of paths) await assert.rejects(v.vault.write(path, append), { code: "FORBIDDEN" }, path);
  assert.equal((await v.fail("append_to_note", { note: "CLAUDE", content: "x" })).code, "FORBIDDEN");
  assert.deepEqual(v.files(), files);
  await v.vault.create("AI/Gemini.md", "A model.");
});

test("an attachment cannot become a canvas, a base or code that the server runs", async (t) => {
  const vault = scratch({ "Tools/_helper.ts": "" });
  const v = await openVault(t, {}, { vault, plugins: [join(vault, "Tools")] });
  for (const filename of ["a.canvas", "a.BASE"]) {
    assert.equal((await v.fail("save_attachment", { filename, base64: "e30=" })).code, "INVALID_PATH");
  }
  const { path } = await v.call("save_attachment", { filename: "a.js", base64: "e30=" });
  for (const to of ["tools/", "mynote.config.js"]) {
    assert.match((await v.fail("move_note", { from: path, to })).message, /run it as code/);
  }
  assert.deepEqual(Object.keys(v.files()).sort(), ["Tools/_helper.ts", path]);
});
