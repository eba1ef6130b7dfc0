import assert from "node:assert/strict";
import fs, { appendFileSync, chmodSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { applyPatch } from "diff";
import { z } from "zod";
import { native } from "../../../core/store/disk/native.ts";
import { scratch } from "../../support/scratch.ts";
import { openVault } from "../../support/vault.ts";

const boards = { "A.md": "## Todo\n\n- [ ] one\n- [ ] two\n", "B.md": "## Doing\n\n- [ ] three\n" };
const withExamples = { plugins: [resolve("docs/examples")] };
const card = { card: "one", from: "A", to: "B", lane: "Doing" };
const append = (line) => (note) => note.text + line;

function deferred() {
  let settle;
  return { promise: new Promise((done) => (settle = done)), resolve: () => settle() };
}

test("a plugin moves a card between boards, and one undo takes it back", async (t) => {
  const v = await openVault(t, boards, withExamples);
  const { change } = await v.call("move_card", card);
  assert.deepEqual(v.files(), {
    "A.md": "## Todo\n\n- [ ] two\n",
    "B.md": "## Doing\n\n- [ ] three\n- [ ] one\n",
  });
  assert.equal((await v.call("undo")).undid, change);
  assert.deepEqual(v.files(), boards);
});

test("the card stays when the second write is refused, or fails on disk", async (t) => {
  const v = await openVault(t, boards, withExamples);
  const error = await v.fail("move_card", { ...card, lane: "Missing" });
  assert.equal(error.change, undefined);
  chmodSync(join(v.root, "B.md"), 0o444);
  for (const dryRun of [true, false])
    assert.equal((await v.fail("move_card", { ...card, dryRun })).code, "FORBIDDEN");
  assert.deepEqual(v.files(), boards);
  assert.deepEqual(await v.vault.changes(), []);
});

test("a dry run changes nothing, and its diffs give what the real run writes", async (t) => {
  const v = await openVault(t, boards, withExamples);
  const { diffs, change } = await v.call("move_card", { ...card, dryRun: true });
  assert.deepEqual([v.files(), change, await v.vault.changes()], [boards, undefined, []]);
  await v.call("move_card", card);
  assert.deepEqual(
    Object.fromEntries(diffs.map(({ path, diff }) => [path, applyPatch(boards[path], diff)])),
    v.files(),
  );
});

test("diffs are bounded, and count what they leave out", async (t) => {
  const v = await openVault(t);
  const preview = (count, text) =>
    v.vault.change((tx) => Promise.all(Array.from({ length: count }, (_, n) => tx.create(`n${n}`, text))), {
      dryRun: true,
    });
  const many = await preview(25, "x\n");
  assert.deepEqual([many.diffs.length, many.moreDiffs, many.result[0].change], [10, 15, undefined]);
  const long = await preview(2, "長い行\n".repeat(5000));
  assert.deepEqual([long.diffs.length, long.diffs[0].truncated, long.moreDiffs], [1, true, 1]);
  assert.ok(Buffer.byteLength(long.diffs[0].diff) < 13_000);
});

test("secrets and hidden files stay out of a change and its diffs, and stay whole", async (t) => {
  const files = { "n.md": "key ==hunter2==\n", "old.md": "", "private/p.md": "[[old]]\n" };
  const v = await openVault(t, files, { hideSecrets: true, hiddenPaths: ["private"] });
  const work = async (tx) => {
    await tx.update("n", append("a\n"));
    await tx.update("n", append("b\n"));
    await tx.move("old", "new");
    return [await tx.read("n"), await tx.list(), await tx.folders()];
  };
  const preview = JSON.stringify(await v.vault.change(work, { dryRun: true }));
  assert.match(preview, /\+b/);
  assert.doesNotMatch(preview, /hunter2|private/);
  await v.vault.change(work);
  assert.deepEqual(v.files(), {
    "n.md": "key ==hunter2==\na\nb\n",
    "new.md": "",
    "private/p.md": "[[new]]\n",
  });
});

test("a change sees its own writes, and other clients do not", async (t) => {
  const v = await openVault(t, { "old.md": "" });
  const [written, released] = [deferred(), deferred()];
  const changing = v.vault.change(async (tx) => {
    await tx.create("Zoo/Okapi", "---\naliases: [giraffe]\n---\nstripes [[old]]\n");
    written.resolve();
    await released.promise;
    for (const name of ["okapi", "zoo/OKAPI.md", "giraffe"])
      assert.equal((await tx.find(name)).path, "Zoo/Okapi.md");
    await assert.rejects(tx.create("zoo/okapi", ""), { code: "ALREADY_EXISTS" });
    assert.equal((await tx.create("Zoo/Okapi", "", { numbered: true })).note.path, "Zoo/Okapi-2.md");
    const { note } = await tx.update("Okapi", append("more\n"));
    assert.equal((await tx.file("Zoo/Okapi.md")).hash, note.hash);
    assert.equal((await tx.notes({ folder: "Zoo" })).length, 2);
    assert.deepEqual([...(await tx.links()).linksTo("old.md")], ["Zoo/Okapi.md"]);
    assert.equal((await tx.search({ query: "stripes" })).total, 1);
    await tx.attach("p.png", Buffer.from("png"));
    assert.equal(String(await tx.readBytes("p.png")), "png");
  });
  await written.promise;
  assert.equal((await v.connect().call("search_notes", { query: "stripes" })).total, 0);
  assert.equal(await v.vault.file("Zoo/Okapi.md"), undefined);
  released.resolve();
  await changing;
  assert.match(v.files()["Zoo/Okapi.md"], /stripes.*\nmore\n$/);
});

test("edits, moves and removals in one change give what they give one by one", async (t) => {
  const files = {
    "a.md": "# H\n#t [[b]]\n",
    "f/b.md": "[[a#H]] ![[p.png]]\n",
    "f/p.png": "png",
    "c.md": "[[a]]\n",
  };
  const work = async (tx) => {
    await tx.create("f/new", "[[a]] [[f/b]] #t\n");
    await tx.update("a", append("edited\n"));
    await tx.move("a", "g/z");
    await tx.update("z", append("again\n"));
    await tx.create("a", "another\n");
    await tx.move("f/", "h/");
    await tx.update("h/b", append("moved\n"));
    await tx.renameHeading("z", "H", "I");
    await tx.renameTag("t", "u");
    await tx.update("c", () => "[[new]]\n");
    const { dangling } = await tx.remove("new");
    await assert.rejects(tx.read("new"), { code: "FILE_NOT_FOUND" });
    await tx.update("c", append("last\n"));
    await tx.remove("c", { permanent: true });
    return [dangling, (await tx.list()).map(({ path }) => path).sort(), (await tx.folders()).sort()];
  };
  const [together, apart] = [await openVault(t, files), await openVault(t, files)];
  const { result, change } = await together.vault.change(work);
  assert.deepEqual(result, await work(apart.vault));
  assert.deepEqual(together.files(), apart.files());
  assert.equal(together.files()["g/z.md"], "# I\n#u [[b]]\nedited\nagain\n");
  await together.call("undo", { change });
  assert.deepEqual(together.files(), files);
});

test("canvases and bases are part of a change", async (t) => {
  const files = { "c.canvas": '{"nodes":[]}' };
  const v = await openVault(t, files);
  const work = (canvas) => async (tx) => {
    await tx.writeData("b.base", () => "views: []\n");
    await tx.writeData("c.canvas", () => canvas);
  };
  await assert.rejects(v.vault.change(work("{")), { code: "INVALID_ARGUMENT" });
  await assert.rejects(
    v.vault.writeData("run.js", () => ""),
    { code: "INVALID_PATH" },
  );
  assert.deepEqual(v.files(), files);
  await v.vault.change(work("{}"));
  assert.deepEqual(v.files(), { "b.base": "views: []\n", "c.canvas": "{}" });
});

test("an inner change joins the outer one, unless it fails or is a dry run", async (t) => {
  const v = await openVault(t, { "n.md": "" });
  await v.vault.change(async (tx) => {
    await tx.change(() => v.vault.update("n", append("kept\n")));
    await tx.change(() => tx.update("n", append("preview\n")), { dryRun: true });
    await assert.rejects(tx.change(() => tx.update("n", append("failed\n")).then(() => tx.read("missing"))));
    await Promise.all(["1\n", "2\n"].map((line) => tx.update("n", append(line))));
    assert.deepEqual(v.files(), { "n.md": "" });
  });
  assert.deepEqual(v.files(), { "n.md": "kept\n1\n2\n" });
});

test("changes that run at the same time stay apart", async (t) => {
  const v = await openVault(t);
  const failing = v.vault.change((tx) => tx.create("a", "").then(() => tx.read("missing")));
  await Promise.all([assert.rejects(failing), v.vault.create("b", "")]);
  assert.deepEqual(v.files(), { "b.md": "" });
});

test("a save by another program fails the whole change, and is kept", async (t) => {
  const v = await openVault(t, { "a.md": "", "b.md": "" });
  const work = async (tx) => {
    for (const name of ["a", "b"]) await tx.update(name, append("ours\n"));
    appendFileSync(join(v.root, "b.md"), "outside\n");
  };
  await assert.rejects(v.vault.change(work), { code: "CONFLICT" });
  assert.deepEqual(v.files(), { "a.md": "", "b.md": "outside\n" });
});

test("what cannot be part of a change is refused", async (t) => {
  const [v, other] = [await openVault(t, { "n.md": "" }), await openVault(t, {}, { vault: scratch() })];
  const ended = deferred();
  let late;
  await v.vault.change(async (tx) => {
    await assert.rejects(tx.undo(), { code: "UNSUPPORTED" });
    await assert.rejects(other.vault.create("n", ""), { code: "UNSUPPORTED" });
    late = ended.promise.then(() => tx.update("n", append("late\n")));
  });
  ended.resolve();
  await assert.rejects(late, { code: "CANCELLED" });
  assert.deepEqual([v.files(), other.files()], [{ "n.md": "" }, {}]);
});

test("a change that never ends gives up the lock with its call", async (t) => {
  const run = (_, { vault }) => vault.change((tx) => tx.create("a", "").then(() => new Promise(() => {})));
  const stuck = { name: "stuck", description: "Never ends.", effect: "write", input: {}, timeoutMs: 50, run };
  const v = await openVault(t, {}, { plugins: [stuck] });
  assert.equal((await v.fail("stuck")).code, "TIMEOUT");
  await v.vault.create("b", "");
  assert.deepEqual(v.files(), { "b.md": "" });
});

test("a plugin cannot alter a shared note through tx", async (t) => {
  const run = (_, { vault }) => vault.change(async (tx) => Reflect.set((await tx.read("n")).tags, 0, "x"));
  const meddle = { name: "meddle", description: "Changes tags in memory.", effect: "write", input: {}, run };
  const v = await openVault(t, { "n.md": "#a\n" }, { plugins: [meddle] });
  await v.call("meddle");
  assert.deepEqual((await v.vault.read("n")).tags, ["a"]);
});

test("a preview uses up neither a draft nor what the client was shown", async (t) => {
  const run = ({ tool, args, dryRun }, { vault, call }) => vault.change(() => call(tool, args), { dryRun });
  const input = { tool: z.string(), args: z.looseObject({}), dryRun: z.boolean() };
  const wrap = { name: "wrap", description: "Runs a tool in a change.", effect: "write", input, run };
  const long = Array.from({ length: 3000 }, (_, n) => `line number ${n}\n`).join("");
  const v = await openVault(t, { "n.md": "## H\n" }, { plugins: [wrap] });
  await v.call("write_note", { path: "long", content: long });
  const { draft } = await v.fail("edit_section", {
    note: "n",
    heading: "No",
    mode: "append",
    content: "kept",
  });
  for (const dryRun of [true, false]) {
    await v.call("wrap", {
      tool: "edit_section",
      args: { note: "n", heading: "H", mode: "append", draft },
      dryRun,
    });
    await v.call("wrap", {
      tool: "write_note",
      args: { path: "long", content: "short\n", overwrite: true },
      dryRun,
    });
  }
  assert.match(v.files()["n.md"], /kept/);
  assert.equal(v.files()["long.md"], "short\n");
});

test("steps that reuse a path are all taken back, whichever one the disk fails", async (t) => {
  const files = { "a.md": "a\n", "b.md": "[[a]]\n", "f/c.md": "c\n" };
  const v = await openVault(t, files);
  const work = async (tx) => {
    await tx.update("a", append("edited\n"));
    await tx.move("a", "z");
    await tx.create("a", "another\n");
    await tx.move("f/", "g/");
    await tx.update("c", append("moved\n"));
    await tx.remove("b");
    await tx.create("b", "short-lived\n");
    await tx.remove("b", { permanent: true });
  };
  let callsLeft = 0;
  for (const name of ["exchange", "renameToFreeName"] as const) t.mock.method(native, name, () => false);
  // With no hard links either, every step is a plain rename.
  const fault = (code) => Object.assign(new Error(code), { code });
  t.mock.method(fs, "linkSync", () => assert.fail(fault("ENOTSUP")));
  const { renameSync } = fs;
  t.mock.method(fs, "renameSync", (from, to) => {
    if (String(to).startsWith(v.root) && callsLeft-- === 0) throw fault("EIO");
    renameSync(from, to);
  });
  let failures = 0;
  for (; ; failures++) {
    callsLeft = failures;
    const saved = await v.vault.change(work).catch(() => undefined);
    if (saved) break;
    assert.deepEqual(v.files(), files, `after failure ${failures}`);
    assert.ok(failures < 50);
  }
  assert.ok(failures > 7, `only ${failures} faults were reached`);
  assert.equal(v.files()["g/c.md"], "c\nmoved\n");
});
