import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openVault } from "../../support/vault.ts";

const append = (note) => `${note?.text ?? ""}x`;

test("agent instructions are read but never written, by any spelling or link", async (t) => {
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

test("a client's policy narrows the vault's and never widens it", async (t) => {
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
    const { vault } = await openVault(t, files, { hiddenPaths });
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
