import assert from "node:assert/strict";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { Files } from "../../support/scratch.ts";
import { onceHidden, openVault } from "../../support/vault.ts";
import { needsLinks } from "../../support/scratch.ts";

type Call = [tool: string, args: object];

/** The replies to some calls, without the ids and times that differ by chance. */
async function transcript(v: Awaited<ReturnType<typeof openVault>>, calls: Call[]) {
  const replies = [];
  for (const [tool, args] of calls) replies.push((await v.reply(tool, args)).text);
  return replies.map((text) => text.replace(/"(change|undid|time)":"[^"]*"/g, ""));
}

const REORGANISE: Call[] = [
  ["rename_heading", { note: "a", from: "H", to: "G" }],
  ["move_note", { from: "a", to: "b" }],
  ["rename_tag", { from: "t", to: "u" }],
  ["rename_tag", { from: "private", to: "u" }],
  ["delete_note", { note: "b", dryRun: true }],
  ["undo", { list: true }],
];
const TAKE_BACK: Call[] = [
  ["undo", {}],
  ["undo", {}],
  ["undo", {}],
  ["undo", { list: true }],
];

test("every file is checked against the writable folders before any is touched", async (t) => {
  const files = { "in/a.md": "# H\n#t", "in/free.md": "", "out.md": "[[a#H]] #t" };
  const v = await openVault(t, files, { writePaths: ["in"] });
  const refused: Call[] = [
    ["move_note", { from: "a", to: "in/b" }],
    ["move_note", { from: "free", to: "/" }],
    ["move_note", { from: "out", to: "in/" }],
    ["rename_tag", { from: "t", to: "u", dryRun: true }],
    ["rename_heading", { note: "a", from: "H", to: "G" }],
    ["delete_note", { note: "out" }],
  ];
  for (const call of refused) assert.equal((await v.fail(...call)).code, "FORBIDDEN", JSON.stringify(call));
  assert.deepEqual(v.files(), files);
  await v.call("move_note", { from: "a", to: "in/sub/" });
  await assert.rejects(v.connect({ policy: { readOnly: true } }).vault.move("a", "in/"), {
    code: "FORBIDDEN",
  });
});

test("agent instructions are never written, moved or deleted", async (t) => {
  const v = await openVault(t, { "d/a.md": "", "d/s/b.md": "", "d/CLAUDE.md": "[[d/a]]", "AGENTS.md": "" });
  assert.equal((await v.fail("move_note", { from: "AGENTS", to: "x" })).code, "FORBIDDEN");
  assert.equal((await v.fail("delete_note", { note: "AGENTS" })).code, "FORBIDDEN");
  assert.deepEqual((await v.call("delete_note", { note: "d/" })).leftInPlace.items, ["d/CLAUDE.md"]);
  await v.call("undo", {});
  const reply = await v.call("move_note", { from: "d", to: "e" });
  assert.deepEqual(reply.notUpdated.items, [{ path: "d/CLAUDE.md", count: 1 }]);
  assert.deepEqual(v.files(), { "e/a.md": "", "e/s/b.md": "", "d/CLAUDE.md": "[[d/a]]", "AGENTS.md": "" });
});

test("a note that agent instructions link to is left alone like them", needsLinks, async (t) => {
  const rules = "# About [[d/a]]\n[[d/a#H]] #t\n";
  const obeyed = { "d/Rules.md": rules, "d/s/Own.md": "#t" };
  const v = await openVault(t, { ...obeyed, "d/a.md": "# H\n#t", "b.md": "[[Rules#About d/a]]" });
  symlinkSync("d/Rules.md", join(v.root, "CLAUDE.md"));
  symlinkSync("Own.md", join(v.root, "d/s/AGENTS.md"));
  const refused: Call[] = [
    ["move_note", { from: "Rules", to: "x" }],
    ["delete_note", { note: "Own" }],
    ["rename_heading", { note: "Rules", from: "About [[d/a]]", to: "x" }],
  ];
  for (const [tool, args] of refused) assert.equal((await v.fail(tool, args)).code, "FORBIDDEN", tool);

  const once = Object.keys(obeyed).map((path) => ({ path, count: 1 }));
  const tag = await v.call("rename_tag", { from: "t", to: "u" });
  assert.deepEqual(tag.notUpdated.items, once);
  assert.deepEqual(tag.updated.items, [{ path: "d/a.md", count: 1 }]);
  const heading = await v.call("rename_heading", { note: "a", from: "H", to: "I" });
  assert.deepEqual(heading.notUpdated.items, [once[0]]);
  const deleted = await v.call("delete_note", { note: "d/", dryRun: true });
  assert.deepEqual(deleted.leftInPlace.items, Object.keys(obeyed));
  const moved = await v.call("move_note", { from: "d", to: "e" });
  assert.deepEqual(moved.notUpdated.items, [{ path: "d/Rules.md", count: 2 }]);
  assert.deepEqual(moved.leftInPlace.items, Object.keys(obeyed));
  assert.deepEqual(v.files(), { ...obeyed, "e/a.md": "# I\n#u", "b.md": "[[Rules#About d/a]]" });
  assert.equal(readFileSync(join(v.root, "CLAUDE.md"), "utf8"), rules);
});

test("undo does not change a note that has become agent instructions", needsLinks, async (t) => {
  const v = await openVault(t, { "Rules.md": "old\n" });
  await v.call("replace_in_note", { note: "Rules", oldText: "old", newText: "new" });
  symlinkSync("Rules.md", join(v.root, "CLAUDE.md"));
  assert.equal((await v.fail("undo", {})).code, "FORBIDDEN");
  assert.deepEqual(v.files(), { "Rules.md": "new\n" });
});

test("hidden files keep their links, and no reply depends on them", async (t) => {
  const shown = { "a.md": "# H\n#t" };
  const hidden = { "Private/h.md": "[[a#H]] #t #private" };
  const config = { hiddenPaths: ["Private"] };
  const [without, v] = [
    await openVault(t, shown, onceHidden(config.hiddenPaths)),
    await openVault(t, { ...shown, ...hidden }, config),
  ];
  assert.deepEqual(await transcript(v, REORGANISE), await transcript(without, REORGANISE));
  assert.equal(v.files()["Private/h.md"], "[[b#G]] #t #private");
  assert.deepEqual(await transcript(v, TAKE_BACK), await transcript(without, TAKE_BACK));
  assert.deepEqual(v.files(), { ...shown, ...hidden });
});

test("hidden files stay where they are, and are not named by a refusal", async (t) => {
  const files = { "d/a.md": "", "d/Private/h.md": "[x](../a.md)", "i.md": "[[h]]", "x.md": "" };
  const v = await openVault(t, files, { hiddenPaths: ["d/Private"] });
  assert.equal((await v.fail("move_note", { from: "x", to: "d/Private/x" })).code, "FORBIDDEN");
  assert.equal((await v.fail("move_note", { from: "d/Private/h.md", to: "y" })).code, "FILE_NOT_FOUND");
  assert.doesNotMatch(JSON.stringify(await v.fail("move_note", { from: "x", to: "h" })), /Private/);
  assert.equal((await v.call("delete_note", { note: "d/", permanent: true })).files, 1);
  assert.deepEqual(Object.keys(v.files()).sort(), ["d/Private/h.md", "i.md", "x.md"]);
  await v.call("undo", {});
  assert.equal((await v.call("move_note", { from: "d", to: "e" })).files, 1);
  assert.equal(v.files()["d/Private/h.md"], "[x](../../e/a.md)");
  v.write({ "d/Private/h.md": Buffer.from([0xff]) });
  const error = await v.fail("undo", {});
  assert.equal(error.code, "CONFLICT");
  assert.doesNotMatch(JSON.stringify(error), /Private/);
});

test("undo obeys the policy of whoever asks", async (t) => {
  const v = await openVault(t, { "Private/h.md": "#p #t", "out.md": "#t #o", "d/k.md": "" });
  const changes = [];
  for (const from of ["p", "t", "o"])
    changes.push((await v.call("rename_tag", { from, to: `${from}2` })).change);
  changes.push((await v.call("move_note", { from: "d", to: "in/d" })).change);
  const limited = v.connect({ policy: { hiddenPaths: ["Private", "**/k.md"], writePaths: ["in", "d"] } });
  const listed = await limited.text("undo", { list: true });
  assert.equal(JSON.parse(listed).total, 3);
  const before = v.files();
  const errors = [];
  for (const change of changes) errors.push(await limited.fail("undo", { change }));
  assert.deepEqual(
    errors.map((error) => error.code),
    ["INVALID_ARGUMENT", "FORBIDDEN", "FORBIDDEN", "FORBIDDEN"],
  );
  assert.doesNotMatch(listed + JSON.stringify(errors), /Private|k\.md/);
  assert.deepEqual(v.files(), before);
});

test("vaults that differ only in secrets give the same replies, and links in secrets are kept right", async (t) => {
  const vault = (secret: string): Files => ({
    "a.md": "# H\n#t",
    "i.md": `[[a]] ==${secret}==`,
    "s.md": `> [!secret]\n> ${secret}\n> # H\n`,
    "c.canvas": JSON.stringify({ nodes: [{ type: "text", text: `==${secret}==` }] }),
  });
  const secret = "[[a#H]] #t #private";
  const config = { hideSecrets: true };
  const [plain, v] = [
    await openVault(t, vault("nothing"), config),
    await openVault(t, vault(secret), config),
  ];
  assert.deepEqual(await transcript(v, REORGANISE), await transcript(plain, REORGANISE));
  const { "a.md": _, ...expected } = vault("[[b#G]] #t #private");
  assert.deepEqual(v.files(), { ...expected, "b.md": "# G\n#u", "i.md": "[[b]] ==[[b#G]] #t #private==" });
  assert.deepEqual(await transcript(v, TAKE_BACK), await transcript(plain, TAKE_BACK));
  assert.deepEqual(v.files(), vault(secret));
});

test("reorganising can neither lose nor unmask a secret", async (t) => {
  const files = { "a.md": "# H\n# Plan ==x==", "d/i.md": "[[a#H]] then ==Aurora==" };
  const v = await openVault(t, files, { hideSecrets: true });
  const refused: Call[] = [
    ["delete_note", { note: "i" }],
    ["delete_note", { note: "d/", permanent: true }],
    ["move_note", { from: "i", to: "i.txt" }],
    ["move_note", { from: "a", to: "x==y" }],
    ["rename_heading", { note: "a", from: "H", to: "x==y" }],
    ["rename_heading", { note: "a", from: "Plan [SECRET:1]", to: "Plan" }],
    ["rename_heading", { note: "a", from: "Plan x", to: "Plan" }],
  ];
  for (const call of refused) assert.doesNotMatch(JSON.stringify(await v.fail(...call)), /Aurora/);
  assert.deepEqual(v.files(), files);
});

test("nothing is written outside writePaths, not even to repair a link that the caller cannot see", async (t) => {
  const files = { "Inbox/a.md": "", "Inbox/b.md": "", "Private/p.md": "[[a]]", "s.md": "==[[b]]==" };
  const v = await openVault(t, files, { writePaths: ["Inbox"], hiddenPaths: ["Private"], hideSecrets: true });
  const refusal = await v.fail("move_note", { from: "a", to: "Inbox/c" });
  assert.equal(refusal.code, "FORBIDDEN");
  assert.doesNotMatch(JSON.stringify(refusal), /Private|p\.md/);
  assert.deepEqual(v.files(), files);
  await v.call("move_note", { from: "b", to: "Inbox/d" });
  assert.equal(v.files()["s.md"], files["s.md"]);
});
