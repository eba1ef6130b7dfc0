import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { defineTool } from "../../../core/runtime/tool.ts";
import { Planner } from "../../../core/store/commit/planner.ts";
import { isWindows, readFiles, scratch } from "../../support/scratch.ts";
import { openVault } from "../../support/vault.ts";

const NOTE = "# One\n\nfirst\n\n# Two\n\nsecond\n";

async function guarded(t, files = {}, config = {}) {
  const vault = await openVault(t, files, { approvePaths: ["/"], ...config });
  const owner = vault.connect({ isOwner: true });
  const approvals = await owner.session.approvals();
  const approve = (id: string, choice = {}) =>
    approvals.approve(id, { revision: approvals.find(id)!.revision!, ...choice });
  return { ...vault, owner, approvals, approve };
}

test("a write under approvePaths waits, and lands as one change that can be undone", async (t) => {
  const vault = await guarded(t, { "Work/a.md": NOTE, "b.md": "b\n" }, { approvePaths: ["work"] });
  const before = vault.files();
  const { pending, change, approval } = await vault.call("append_to_note", { note: "a", content: "third" });
  assert.equal(change, undefined);
  assert.match(approval, /^Nothing is saved yet/);
  assert.deepEqual(vault.files(), before);
  assert.ok((await vault.call("append_to_note", { note: "b", content: "free" })).change);

  const [file] = await vault.approvals.list()[0].files();
  assert.deepEqual([file.path, ...file.texts()], ["Work/a.md", NOTE, `${NOTE}\nthird\n`]);
  const decision = await vault.approve(pending.slice(0, 5));
  assert.equal(vault.files()["Work/a.md"], file.texts()[1]);
  assert.deepEqual(vault.approvals.list(), []);
  await vault.owner.call("undo", { change: decision.change });
  assert.equal(vault.files()["Work/a.md"], NOTE);
});

test("every kind of write waits, and then gives what it would have given at once", async (t) => {
  const files = {
    "a.md": `${NOTE}#tag\n\n- [ ] task\n`,
    "b.md": "[[a#Two]] [[F/c]]\n",
    "F/c.md": "c\n",
    "F/p.png": "png",
  };
  const calls: [string, object][] = [
    ["move_note", { from: "a", to: "G/z" }],
    ["move_note", { from: "a", to: "A" }],
    ["move_note", { from: "F/", to: "G" }],
    ["delete_note", { note: "F/" }],
    ["delete_note", { note: "a", permanent: true }],
    ["merge_notes", { from: "a", into: "c" }],
    ["extract_note", { note: "a", heading: "Two", to: "two" }],
    ["rename_tag", { from: "tag", to: "new" }],
    ["save_attachment", { filename: "q.bin", base64: "AP8A" }],
    ["mkdir", { path: "H" }],
    ["rm", { path: "b.md" }],
    ["vault", { action: "create", path: "s", content: "s" }],
    [
      "batch",
      {
        calls: [
          { tool: "move_note", arguments: { from: "a", to: "z" } },
          { tool: "append_to_note", arguments: { note: "z", content: "z" } },
        ],
      },
    ],
  ];
  for (const [tool, args] of calls) {
    const [free, vault] = [await openVault(t, files), await guarded(t, files)];
    const text = await vault.text(tool, args);
    assert.match(text, /Nothing is saved yet/, tool);
    assert.doesNotMatch(text, /"change":|\(change /, tool);
    assert.deepEqual(vault.files(), files, tool);
    await free.text(tool, args);
    await vault.approve(vault.approvals.list()[0].pending);
    assert.deepEqual(vault.files(), free.files(), tool);
  }
});

test("approveOver counts a folder's files, and all that one call writes", async (t) => {
  const many = defineTool({
    name: "many",
    description: "Makes notes one by one.",
    effect: "write",
    input: {},
    async run(_args, { vault }) {
      for (const name of ["1", "2", "3", "4"]) await vault.create(name, name);
      return { made: 4 };
    },
  });
  const files = { "F/a.md": "a", "F/b.md": "b", "F/c.md": "c" };
  const vault = await guarded(t, files, { approvePaths: undefined, approveOver: 2, plugins: [many] });
  assert.ok((await vault.call("update_notes", { notes: ["a", "b"], addTags: ["x"] })).change);
  assert.ok((await vault.call("delete_note", { note: "F/" })).pending);
  const { change, pending, approval } = await vault.call("many");
  assert.match(approval, new RegExp(`^Only the first writes are saved, as change ${change}`));
  assert.deepEqual(vault.approvals.find(pending)!.paths, ["3.md", "4.md"]);
  assert.notEqual((await vault.approve(pending)).change, change);
});

test("later writes to those files join it, and a read says that it waits", async (t) => {
  const vault = await guarded(t, { "a.md": NOTE, "b.md": "b\n" }, { clients: { other: {} } });
  const { pending, hash } = await vault.call("write_note", { path: "new", content: "one\n" });
  assert.equal(
    (await vault.call("append_to_note", { note: "new", content: "two", expectedHash: hash })).pending,
    pending,
  );
  assert.equal((await vault.fail("read_note", { note: "new" })).waiting[0].pending, pending);
  assert.equal(
    (await vault.connect({ client: "other" }).fail("append_to_note", { note: "new", content: "x" })).waiting,
    undefined,
  );

  const second = (await vault.call("append_to_note", { note: "a", content: "[[new]]" })).pending;
  assert.notEqual(second, pending);
  const read = await vault.call("read_note", { note: "a" });
  assert.deepEqual([read.waiting[0].pending, read.body.includes("[[new]]")], [second, false]);
  assert.doesNotMatch(
    JSON.stringify((await vault.call("vault", { action: "read", path: "a" })).result.content),
    /new/,
  );
  assert.match(await vault.text("Read", { file_path: "a.md" }), /waiting/);
  assert.equal((await vault.call("read_note", { note: "b" })).waiting, undefined);

  assert.equal((await vault.call("move_note", { from: "new", to: "newer" })).pending, pending);
  await assert.rejects(vault.approvals.approve(second, { revision: "x" }), {
    message: new RegExp(`has joined ${pending}`),
  });
  await vault.approve(pending);
  assert.deepEqual(vault.files(), {
    "a.md": `${NOTE}\n[[newer]]\n`,
    "b.md": "b\n",
    "newer.md": "one\n\ntwo\n",
  });
});

test("a move joins a change that would take out a link to the file", async (t) => {
  const vault = await guarded(t, { "W/a.md": "[[b]]\n", "b.md": "b\n" }, { approvePaths: ["W"] });
  const { pending } = await vault.call("write_note", { path: "W/a", content: "none\n", overwrite: true });
  assert.equal((await vault.call("move_note", { from: "b", to: "c" })).pending, pending);
});

test("approval lands what was shown, once, and leaves what has joined since", async (t) => {
  const stateDir = scratch();
  const vault = await guarded(t, { "a.md": "a\n" }, { stateDir });
  const { pending } = await vault.call("append_to_note", { note: "a", content: "seen" });
  const { revision } = vault.approvals.find(pending)!;
  await vault.call("append_to_note", { note: "a", content: "unseen" });
  const other = await guarded(t, {}, { stateDir, vault: vault.root });
  const presses = await Promise.allSettled(
    [vault, other, vault].map((each) => each.approve(pending, { revision })),
  );
  assert.deepEqual(presses.map(({ status }) => status).sort(), ["fulfilled", "rejected", "rejected"]);
  assert.equal(vault.files()["a.md"], "a\n\nseen\n");
  assert.notEqual((await other.approve(pending)).change, pending);
  assert.equal(vault.files()["a.md"], "a\n\nseen\n\nunseen\n");
});

test("an approval that was cut short is finished, or is still open", async (t) => {
  for (const failing of [1, 2]) {
    const vault = await guarded(t, { "a.md": "a\n" });
    const { pending } = await vault.call("append_to_note", { note: "a", content: "once" });
    const files = vault.runtime.vault().pending;
    const save = files.save.bind(files);
    let count = 0;
    const mock = t.mock.method(files, "save", (each) => {
      if (++count === 1) save(each);
      if (count === failing) throw new Error("Killed");
    });
    await assert.rejects(vault.approve(pending), /Killed/);
    mock.mock.restore();
    if (failing === 1) await vault.approve(pending);
    assert.deepEqual([vault.approvals.list(), vault.files()["a.md"]], [[], "a\n\nonce\n"]);
    assert.equal(vault.approvals.find(pending)!.decisions[0].verdict, "approved");
  }
});

test("some files can be approved and others rejected, but not of a move", async (t) => {
  const vault = await guarded(t, { "a.md": "a\n", "b.md": "b\n", "c.md": "[[a]]\n" });
  const { pending } = await vault.call("update_notes", { notes: ["a", "b", "c"], set: { x: 1 } });
  await vault.approve(pending, { paths: ["a.md"] });
  await assert.rejects(vault.approve(pending, { paths: ["a.md"] }), { code: "CONFLICT" });
  await vault.approvals.reject(pending, { paths: ["b.md"], reason: "違う" });
  assert.deepEqual(vault.approvals.find(pending)!.paths, ["c.md"]);
  await vault.approvals.reject(pending);
  assert.deepEqual(vault.files(), { "a.md": "---\nx: 1\n---\na\n", "b.md": "b\n", "c.md": "[[a]]\n" });
  const [{ decisions }] = await vault.vault.pending(pending);
  assert.deepEqual(
    decisions.map(({ verdict, paths, reason }) => [verdict, paths, reason]),
    [
      ["approved", ["a.md"], undefined],
      ["rejected", ["b.md"], "違う"],
      ["rejected", ["c.md"], undefined],
    ],
  );
  const move = (await vault.call("move_note", { from: "a", to: "z" })).pending;
  await assert.rejects(vault.approve(move, { paths: ["c.md"] }), /as a whole/);
});

test("approval keeps later edits that are apart, and names any other conflict", async (t) => {
  const files = { "a.md": NOTE, "b.md": "[[a]]\n", "F/c.md": "c\n" };
  const edit = ["replace_in_note", { note: "a", oldText: "second", newText: "2nd" }] as const;
  const apart = await guarded(t, files);
  const { pending } = await apart.call(...edit);
  apart.write({ "a.md": NOTE.replace("first", "1st") });
  await apart.approve(pending);
  assert.equal(apart.files()["a.md"], NOTE.replace("first", "1st").replace("second", "2nd"));

  const cases: [string, object, Record<string, string>, string][] = [
    [...edit, { "a.md": NOTE.replace("second", "two") }, "a.md"],
    ["write_note", { path: "n", content: "n" }, { "N.md": "mine" }, "n.md"],
    ["delete_note", { note: "a" }, { "a.md": `${NOTE}more\n` }, "a.md"],
    ["delete_note", { note: "F/" }, { "F/new.md": "new" }, "F"],
    ["move_note", { from: "a", to: "z" }, { "z.md": "mine" }, "a.md"],
    ["move_note", { from: "a", to: "z" }, { "late.md": "[[a]]" }, "late.md"],
  ];
  for (const [tool, args, meanwhile, path] of cases) {
    const vault = await guarded(t, files);
    const { pending: id } = await vault.call(tool, args);
    vault.write(meanwhile);
    await assert.rejects(vault.approve(id), { code: "CONFLICT", details: { paths: [path] } });
    assert.deepEqual(vault.files(), { ...files, ...meanwhile });
    assert.equal(vault.approvals.list().length, 1);
    if (tool === edit[0])
      assert.match(
        (await vault.fail("append_to_note", { note: "a", content: "x" })).message,
        /no longer fits/,
      );
  }
});

test("approval asks the policy as it is now", async (t) => {
  const stateDir = scratch();
  const vault = await guarded(t, { "a.md": "a\n", "In/b.md": "b\n" }, { stateDir, clients: { bot: {} } });
  const { pending } = await vault
    .connect({ client: "bot" })
    .call("append_to_note", { note: "a", content: "x" });
  for (const config of [
    { clients: { bot: { writePaths: ["In"] } } },
    { clients: { bot: { readOnly: true } } },
    { clients: { bot: {} }, hiddenPaths: ["a.md"] },
    {},
  ]) {
    const later = await guarded(t, {}, { stateDir, vault: vault.root, ...config });
    await assert.rejects(later.approve(pending), { code: "FORBIDDEN" });
  }
  assert.equal(vault.files()["a.md"], "a\n");
});

test("an undo waits too, and undoing a write that waits withdraws it", async (t) => {
  const files = { "a.md": "a\n", "F/b.md": "b\n", "free.md": "f\n" };
  const vault = await guarded(t, files, { approvePaths: ["a.md", "F"] });
  for (const note of ["a", "F/"]) {
    const { change } = await vault.owner.call("delete_note", { note });
    const { pending } = await vault.call("undo", { change });
    assert.notDeepEqual(vault.files(), files);
    await vault.approve(pending);
    assert.deepEqual(vault.files(), files);
    assert.equal((await vault.owner.call("history", { change })).undone, true);
  }

  await vault.call("append_to_note", { note: "free", content: "kept" });
  const { pending } = await vault.call("append_to_note", { note: "a", content: "one" });
  await vault.call("append_to_note", { note: "a", content: "two" });
  assert.equal((await vault.fail("batch", { calls: [{ tool: "undo", arguments: {} }] })).code, "UNSUPPORTED");
  assert.equal((await vault.call("undo")).undid, pending);
  assert.equal((await vault.approvals.list()[0].files())[0].texts()[1], "a\n\none\n");
  await vault.approvals.reject(pending);
  assert.match((await vault.fail("undo")).message, /has since been rejected/);
  assert.match(vault.files()["free.md"], /kept/);
});

test("what waits is the owner's alone to read, holds no secret, and expires", async (t) => {
  const stateDir = scratch();
  const text = "top ==hunter2== and ==see [[b]] tulip==\n\nmiddle\n\nend ==swordfish==\n";
  const vault = await guarded(t, { "a.md": text, "b.md": "b\n" }, { stateDir, hideSecrets: true });
  const { pending } = await vault.call("replace_in_note", {
    note: "a",
    oldText: "top [SECRET:1]",
    newText: "[SECRET:1] top",
  });
  await vault.call("move_note", { from: "b", to: "c" });
  const { folder } = vault.approvals;
  assert.doesNotMatch(
    JSON.stringify([
      readFiles(stateDir),
      (await vault.approvals.list()[0].files()).map((file) => file.texts()),
    ]),
    /hunter2|tulip|swordfish/,
  );
  const [place] = fs.readdirSync(folder).map((name) => join(folder, name));
  if (process.platform !== "win32")
    assert.deepEqual([fs.statSync(place).mode & 0o77, fs.statSync(folder).mode & 0o77], [0, 0]);
  vault.write({ "a.md": text.replace("middle", "centre") });
  await vault.approve(pending);
  assert.equal(
    vault.files()["a.md"],
    "==hunter2== top and ==see [[c]] tulip==\n\ncentre\n\nend ==swordfish==\n",
  );

  await vault.call("append_to_note", { note: "c", content: "old" });
  const old = join(
    folder,
    fs.readdirSync(folder).find((name) => name.endsWith(".v1"))!,
  );
  fs.utimesSync(old, 1, 1);
  assert.deepEqual([vault.approvals.list(), fs.existsSync(old)], [[], false]);
});

test("only so many changes can wait, and a damaged one stops no other", async (t) => {
  const vault = await guarded(t);
  const { pending } = await vault.call("write_note", { path: "a", content: "a" });
  for (let index = 1; index < 200; index++)
    fs.writeFileSync(
      join(vault.approvals.folder, `${String(index).padStart(12, "0")}-${"0".repeat(16)}.v1`),
      "{",
    );
  assert.equal((await vault.fail("write_note", { path: "b", content: "b" })).code, "TOO_LARGE");
  assert.equal((await vault.call("append_to_note", { note: "a", content: "more" })).pending, pending);
  assert.equal(vault.approvals.list().length, 1);
  assert.match(vault.logged[0], /damaged/);
});

test("a change that no longer fits shows its author no text that has become a secret", async (t) => {
  const vault = await guarded(t, { "a.md": "pin 4711\n" }, { hideSecrets: true });
  const { pending } = await vault.call("replace_in_note", { note: "a", oldText: "4711", newText: "4711!" });
  assert.match(await vault.text("history", { change: pending }), /4711/);
  vault.write({ "a.md": "pin ==4711==\n" });
  const { files } = await vault.call("history", { change: pending });
  assert.deepEqual(files.map(Object.keys), [["path", "action", "conflict"]]);
});

test("a write that is repeated while it waits does not pass for saved", async (t) => {
  const vault = await guarded(t, { "a.md": "a\n" });
  const { pending } = await vault.call("update_frontmatter", { note: "a", set: { x: 1 } });
  for (const [tool, args] of [
    ["update_frontmatter", { note: "a" }],
    ["update_notes", { folder: "/" }],
  ] as const)
    assert.equal((await vault.call(tool, { ...args, set: { x: 1 } })).waiting[0].pending, pending);
});

test("a folder that has become a link is neither read nor written", { skip: isWindows }, async (t) => {
  const vault = await guarded(t, { "F/a.md": NOTE, "P/keep.md": "" }, { hiddenPaths: ["P"] });
  const { pending } = await vault.call("replace_in_note", { note: "a", oldText: "second", newText: "2nd" });
  fs.renameSync(join(vault.root, "F"), join(vault.root, "P/F"));
  fs.symlinkSync("P/F", join(vault.root, "F"));
  vault.write({ "P/F/a.md": NOTE.replace("first", "4711") });
  assert.doesNotMatch(await vault.text("history", { change: pending }), /4711|first/);
  await assert.rejects(vault.approve(pending), { code: "CONFLICT" });
});

test("text on its way to another note is decided as a whole, and is not shown once it has become a secret", async (t) => {
  const files = { "a.md": NOTE, "t.md": "- [ ] task\n", "u.md": "u\n" };
  const vault = await guarded(t, files, { hideSecrets: true });
  const extracted = await vault.call("extract_note", { note: "a", heading: "Two", to: "b" });
  const moved = await vault.call("update_task", { note: "t", line: 1, toNote: "u" });
  await assert.rejects(vault.approve(extracted.pending, { paths: ["a.md"] }), /as a whole/);
  await assert.rejects(vault.approve(moved.pending, { paths: ["t.md"] }), /as a whole/);
  const shown = async () => JSON.stringify(await vault.call("history", { change: extracted.pending }));
  assert.match(await shown(), /second/);
  vault.write({ "a.md": NOTE.replace("second", "> [!secret]\n> second") });
  assert.doesNotMatch(await shown(), /second/);
});

test("an edit is not approved into a note that has nothing in common with the one it was planned on", async (t) => {
  const vault = await guarded(t, { "a.md": "planned on\n" });
  const { pending } = await vault.call("append_to_note", { note: "a", content: "more" });
  vault.write({ "a.md": "another note\n" });
  await assert.rejects(vault.approve(pending), { code: "CONFLICT" });
});

test("a dry run says that the write would wait, and keeps nothing", async (t) => {
  const vault = await guarded(t, { "W/a.md": "a\n", "b.md": "b\n" }, { approvePaths: ["W"] });
  const { change } = await vault.owner.call("append_to_note", { note: "a", content: "more" });
  for (const [tool, args] of [
    ["move_note", { from: "a", to: "z" }],
    ["update_notes", { folder: "/", set: { x: 1 } }],
    ["undo", { change }],
  ] as const) {
    const { approval, pending } = await vault.call(tool, { ...args, dryRun: true });
    assert.match(approval, /would wait .* needs approval/, tool);
    assert.deepEqual([pending, vault.approvals.list()], [undefined, []]);
  }
  assert.equal((await vault.call("move_note", { from: "b", to: "z", dryRun: true })).approval, undefined);
});

test("a call that is held in two vaults names both changes", async (t) => {
  const both = defineTool({
    name: "both",
    description: "Writes in two vaults.",
    effect: "write",
    input: {},
    async run(_args, { call }) {
      for (const vault of ["one", "two"]) await call("write_note", { vault, path: "n", content: "n" });
      return {};
    },
  });
  const vault = await guarded(
    t,
    {},
    { vaults: { one: scratch(), two: scratch() }, defaultVault: "one", plugins: [both] },
  );
  const { pending, approval } = await vault.call("both");
  const [second] = (await vault.owner.session.approvals("two")).list();
  assert.equal(pending, vault.approvals.list()[0].pending);
  assert.match(approval, new RegExp(`"two" waits apart, as ${second.pending}`));
});

test("a deletion is not approved once an attachment is another of the same size", async (t) => {
  const vault = await guarded(t, { "F/p.png": "old" });
  fs.utimesSync(join(vault.root, "F/p.png"), 1e9, 1e9);
  const { pending } = await vault.call("delete_note", { note: "F/p.png" });
  vault.write({ "F/p.png": "new" });
  await assert.rejects(vault.approve(pending), /changed since/);
  await vault.approvals.reject(pending);
  const { path } = await vault.call("save_attachment", { filename: "q.bin", base64: "AP8A" });
  await vault.approve((await vault.call("delete_note", { note: path })).pending);
  assert.equal(vault.files()[path], undefined);
});

test("a write is checked against the pending files in its way, and not against the others", async (t) => {
  const vault = await guarded(t);
  for (const path of ["a", "b", "F.md/c"]) await vault.call("write_note", { path, content: "x" });
  const planned = t.mock.method(Planner.prototype, "create");
  await vault.call("write_note", { path: "d", content: "x" });
  assert.equal(planned.mock.callCount(), 1);
  for (const path of ["A.md/inner", "f"]) await vault.fail("write_note", { path, content: "x" });
});
