import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import test, { type TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { native } from "../../../core/store/disk/native.ts";
import { saveByRename } from "../../faults/_support.ts";
import { eventually, readFiles, scratch } from "../../support/scratch.ts";
import { attach, canExchange, isLinux, isWindows, nfd, obeysPermissions, setUp } from "./_support.ts";
import { withPlainRenames } from "../../support/drives.ts";
import { create, move, replace, SCENE, SCRIPTS, systemError } from "./_writes.ts";

/** Runs `act` once, just before or after the first rename whose source name matches. */
function atRename(t: TestContext, source: RegExp, when: "before" | "after", act: () => void) {
  withPlainRenames(t);
  const { renameSync } = fs;
  const mock = t.mock.method(fs, "renameSync", (from: string, to: string) => {
    if (!source.test(from)) return renameSync(from, to);
    mock.mock.restore();
    if (when === "before") act();
    renameSync(from, to);
    if (when === "after") act();
  });
}

/** Runs `act` around each exchange, with that exchange's number. */
function atExchange(t: TestContext, act: (number: number, when: "before" | "after") => void) {
  const { exchange } = native;
  let number = 0;
  t.mock.method(native, "exchange", (one: string, other: string) => {
    act(++number, "before");
    const isDone = exchange(one, other);
    act(number, "after");
    return isDone;
  });
}

const withoutHardLinks = (t: TestContext) =>
  t.mock.method(fs, "linkSync", () => {
    throw systemError("ENOTSUP");
  });

for (const hasLinks of [true, false]) {
  test(`applies steps in order, ${hasLinks ? "with" : "without"} hard links`, async (t) => {
    const { commit, tree } = setUp(t, SCENE);
    if (!hasLinks) withoutHardLinks(t);
    if (!hasLinks) withPlainRenames(t);
    await commit(SCRIPTS.reorganise);
    const files = { "a.md": "A\n", "b.md": "A2\n", ".trash/c.md": "C\n", "x/D/e.md": "E2\n", "F.md": "F\n" };
    assert.deepEqual(tree(), { ...files, ".trash/": "", "x/": "", "x/D/": "" });
  });

  test(`never clobbers a file that appears at the last moment, ${hasLinks ? "with" : "without"} hard links`, async (t) => {
    withPlainRenames(t);
    for (const step of [create("b.md", "ours"), move("a.md", "b.md")]) {
      const { commit, files, at } = setUp(t, { "a.md": "A" });
      const { linkSync } = fs;
      const mock = t.mock.method(fs, "linkSync", (from: string, to: string) => {
        fs.writeFileSync(at("b.md"), "theirs");
        if (!hasLinks) throw systemError("ENOTSUP");
        linkSync(from, to);
      });
      await assert.rejects(commit([step]), { code: "ALREADY_EXISTS" });
      mock.mock.restore();
      assert.deepEqual(files(), { "a.md": "A", "b.md": "theirs" });
    }
  });
}

test(
  "a save keeps the mode, the owner, the creation time and the name's form",
  { skip: isWindows },
  async (t) => {
    const name = nfd("ガイド.md");
    const { commit, files, at } = setUp(t, { [name]: "one two" });
    fs.chmodSync(at(name), 0o640);
    if (process.getuid?.() === 0) fs.chownSync(at(name), 1234, 1234);
    const facts = () => {
      const { mode, uid, gid, birthtimeMs } = fs.statSync(at(name));
      return [mode, uid, gid, Math.round(birthtimeMs)];
    };
    const before = facts();
    await sleep(20);
    await commit([replace("ガイド.md", "one two", "one")]);
    await commit([replace("ガイド.md", "one", "1"), replace("ガイド.md", "1", "\uFEFF1\r\n")]);
    assert.deepEqual(facts(), before);
    await commit([replace("ガイド.md", "\uFEFF1\r\n", "2"), move("ガイド.md", "d/ガイド.md")]);
    assert.equal(Math.round(fs.statSync(at(`d/${name}`)).birthtimeMs), before[3]);
    assert.deepEqual(files(), { [`d/${name}`]: "2" });
  },
);

test("a save leaves a note's other hard links alone", { skip: isWindows }, async (t) => {
  const { commit, files, at } = setUp(t, { "a.md": "old" });
  const backup = `${scratch()}/a.md`;
  fs.linkSync(at("a.md"), backup);
  fs.chmodSync(backup, 0o640);
  await commit([replace("a.md", "old", "new")]);
  assert.deepEqual([files(), fs.readFileSync(backup, "utf8")], [{ "a.md": "new" }, "old"]);
  assert.equal(fs.statSync(at("a.md")).mode & 0o777, 0o640);
});

test("refuses a bad step before doing any", async (t) => {
  const { commit, tree, at, store } = setUp(t, {
    ...SCENE,
    "locked.md": "L",
    ".cloud.md.icloud": "",
    [nfd("が.md")]: "",
  });
  fs.chmodSync(at("locked.md"), 0o444);
  const before = tree();
  const names = [
    "a:b.md",
    "a?.md",
    "x./y.md",
    "y .md ",
    "NUL.md",
    "com1",
    "a\tb.md",
    `${"あ".repeat(85)}.md`,
    "\uD800.md",
    "../x.md",
    ".trash/x.md",
    "d/.x.md",
    "a.md/x.md",
    "",
  ];
  const refusals = {
    INVALID_PATH: [
      ...names.flatMap((name) => [create(name, ""), move("b.md", name)]),
      move("d", "d/in"),
      { kind: "remove", path: "d" },
    ],
    ALREADY_EXISTS: [
      create("a.md", ""),
      create("A.md", ""),
      create("が.md", ""),
      create("FIRST.md", ""),
      move("a.md", "B.md"),
      move("d", "old"),
      move("a.md", "a.md"),
      { kind: "mkdir", path: "D" },
    ],
    CONFLICT: [replace("a.md", "Z\n", ""), replace("gone.md", "", "x")],
    FILE_NOT_FOUND: [move("gone.md", "x.md"), { kind: "trash", path: "gone.md" }],
    ICLOUD_PLACEHOLDER: [
      create("cloud.md", ""),
      move("a.md", "Cloud.md"),
      move("cloud.md", "x.md"),
      replace("cloud.md", "", "x"),
    ],
    FORBIDDEN: [replace("locked.md", "L", "x"), { kind: "remove", path: "locked.md" }],
    INVALID_ARGUMENT: [{ kind: "rmdir", path: "d" }],
  };
  for (const [code, steps] of Object.entries(refusals)) {
    for (const step of steps)
      await assert.rejects(commit([create("first.md", ""), step as any]), { code }, JSON.stringify(step));
  }
  assert.deepEqual([tree(), [...store.changes()]], [before, []]);
});

test("takes the longest name, and an odd name that only changes folder", { skip: isWindows }, async (t) => {
  const long = `${"あ".repeat(84)}.md`;
  const { commit, files } = setUp(t, { "why?.md": "Q", [`.trash/${long}`]: "earlier" });
  await commit([
    create(long, "1"),
    replace(long, "1", "2"),
    { kind: "trash", path: long },
    move("why?.md", "d/why?.md"),
  ]);
  assert.deepEqual(files(), {
    "d/why?.md": "Q",
    [`.trash/${long}`]: "earlier",
    [`.trash/${"あ".repeat(83)} 1.md`]: "2",
  });
});

test("renames by letter case alone", async (t) => {
  const { commit, undo, files } = setUp(t, { "dir/note.md": "x" });
  const id = await commit([move("dir/note.md", "dir/Note.md"), move("dir", "DIR")]);
  assert.deepEqual(files(), { "DIR/Note.md": "x" });
  await undo(id);
  assert.deepEqual(files(), { "dir/note.md": "x" });
});

test("neither a commit nor an undo follows a link", { skip: isWindows }, async (t) => {
  const outside = scratch({ "a.md": "2" });
  const { commit, undo, at } = setUp(t, { "d/a.md": "1", "b.md": "" });
  const id = await commit([replace("d/a.md", "1", "2")]);
  fs.rmSync(at("d"), { recursive: true });
  for (const name of ["d", ".trash"]) fs.symlinkSync(outside, at(name));
  for (const step of [
    create("d/new.md", ""),
    replace("d/a.md", "2", "3"),
    move("b.md", "d/b.md"),
    { kind: "trash", path: "b.md" } as const,
  ]) {
    await assert.rejects(commit([step]), { code: "INVALID_PATH" });
  }
  await assert.rejects(undo(id), { code: "CONFLICT" });
  assert.deepEqual(readFiles(outside), { "a.md": "2" });
});

test("an error does not name a silent step's file", async (t) => {
  const { commit } = setUp(t, { "private.md": "1" });
  await assert.rejects(commit([replace("private.md", "0", "2", { silent: true })]), (error: any) => {
    assert.equal(error.code, "CONFLICT");
    return !JSON.stringify([error.message, error.details]).includes("private");
  });
});

test("a note that is replaced while it is being linked is a conflict, not missing", async (t) => {
  const { commit, files } = setUp(t, { "a.md": "1" });
  t.mock.method(fs, "linkSync", () => {
    throw systemError("ENOENT");
  });
  await assert.rejects(commit([replace("a.md", "1", "2")]), { code: "CONFLICT" });
  assert.deepEqual(files(), { "a.md": "1" });
});

test("retries a rename that another program holds up", async (t) => {
  const { commit, files } = setUp(t, { "a.md": "1" });
  withPlainRenames(t);
  const renames = t.mock.method(fs, "renameSync");
  for (const call of [0, 1]) {
    renames.mock.mockImplementationOnce(() => {
      throw systemError("EPERM");
    }, call);
  }
  await commit([replace("a.md", "1", "2")]);
  assert.deepEqual(files(), { "a.md": "2" });
});

test(
  "a read-only folder rolls the change back, and a read-only root does not stop others",
  { skip: !obeysPermissions },
  async (t) => {
    const { commit, tree, at, root } = setUp(t, SCENE);
    const before = tree();
    fs.chmodSync(at("old"), 0o555);
    await assert.rejects(commit(SCRIPTS.reorganise), { code: "IO_ERROR", message: /read-only/ });
    fs.chmodSync(at("old"), 0o755);
    assert.deepEqual(tree(), before);
    fs.chmodSync(root, 0o555);
    await commit(SCRIPTS.save).finally(() => fs.chmodSync(root, 0o755));
    assert.deepEqual(tree(), { ...before, "d/e.md": "new E\n" });
  },
);

test("writes nothing that it cannot journal", async (t) => {
  const { commit, files } = attach(t, scratch(), `${scratch({ file: "" })}/file`);
  await assert.rejects(commit([create("a.md", "")]), { code: "IO_ERROR", message: /journal/ });
  assert.deepEqual(files(), {});
});

test("a vault that vanishes in mid-commit is rolled back on its return", { skip: isWindows }, async (t) => {
  const { commit, tree, root, store } = setUp(t, SCENE);
  const before = tree();
  atRename(t, /b\.md$/, "after", () => fs.renameSync(root, `${root}-away`));
  await assert.rejects(commit(SCRIPTS.reorganise), { code: "VAULT_UNAVAILABLE" });
  assert.equal(fs.existsSync(root), false);
  fs.renameSync(`${root}-away`, root);
  await store.recover();
  assert.deepEqual(tree(), before);
});

test("an outside editor", { skip: !isLinux }, async (t) => {
  const save = replace("a.md", "old\n", "ours\n");

  await t.test("that saves just before the rename wins", async (t) => {
    const { commit, files, at } = setUp(t, { "a.md": "old\n" });
    atRename(t, /new\.tmp$/, "before", () => fs.writeFileSync(at("a.md"), "theirs\n"));
    await assert.rejects(commit([save]), { code: "CONFLICT" });
    assert.deepEqual(files(), { "a.md": "theirs\n" });
  });

  await t.test("that saves while a later step is under way stops the whole commit", async (t) => {
    const { commit, files, at } = setUp(t, { "a.md": "old\n", "b.md": "1" });
    atRename(t, /new\.tmp$/, "after", () => fs.writeFileSync(at("b.md"), "2"));
    await assert.rejects(commit([save, replace("b.md", "1", "3")]), { code: "CONFLICT" });
    assert.deepEqual(files(), { "a.md": "old\n", "b.md": "2" });
  });

  await t.test("that replaces every note meanwhile gets no copies, and the caller is told", async (t) => {
    const { commit, files, at, store } = setUp(t, { "a.md": "old\n", "b.md": "1" });
    atRename(t, /new\.tmp$/, "after", () => ["a.md", "b.md"].map((name) => saveByRename(at(name), "git")));
    await assert.rejects(commit([save, replace("b.md", "1", "3")]), /not all of it.*doctor.*b\.md/);
    assert.deepEqual(files(), { "a.md": "git", "b.md": "git" });
    assert.equal(fs.readFileSync(`${store.unrestored()[0].folder}/earlier/a.md`, "utf8"), "old\n");
  });

  await t.test("that saves between the two renames is not overwritten", async (t) => {
    const { commit, files, at, store } = setUp(t, { "a.md": "old\n" });
    atRename(t, /new\.tmp$/, "after", () => fs.writeFileSync(at("a.md"), "theirs\n"));
    await commit([save]);
    await store.close();
    assert.deepEqual(files(), { "a.md": "theirs\n" });
  });

  for (const source of [/new\.tmp$/, /old\.tmp$/]) {
    for (const when of ["before", "after"] as const) {
      await t.test(`that appends ${when} the rename of ${source} loses nothing`, async (t) => {
        const { commit, files, at } = setUp(t, { "a.md": "old\n" });
        atRename(t, source, when, () => fs.appendFileSync(at("a.md"), "theirs\n"));
        await commit([save]);
        assert.deepEqual(files(), { "a.md": "ours\ntheirs\n" });
      });

      await t.test(
        `that opens the note ${when} the rename of ${source} and appends late loses nothing`,
        async (t) => {
          const { commit, files, at } = setUp(t, { "a.md": "old\n" });
          let descriptor = -1;
          atRename(t, source, when, () => (descriptor = fs.openSync(at("a.md"), "a")));
          await commit([save]);
          fs.writeSync(descriptor, "theirs\n");
          fs.closeSync(descriptor);
          await eventually(() => assert.deepEqual(files(), { "a.md": "ours\ntheirs\n" }));
        },
      );
    }
  }

  await t.test("that rewrites a displaced file gets a conflict copy", async (t) => {
    const { commit, files, at, store, warnings } = setUp(t, { "a.md": "old\n" });
    atRename(t, /old\.tmp$/, "before", () => fs.writeFileSync(at("a.md"), "theirs\n"));
    await commit([save]);
    await store.close();
    assert.deepEqual(files(), { "a.md": "ours\n", "a (conflict 1).md": "theirs\n" });
    assert.match(warnings.join(), /conflict 1/);
  });
});

test("an editor that saves by rename in the last gap", { skip: !isLinux || !canExchange }, async (t) => {
  const save = replace("a.md", "old\n", "ours\n");
  async function race(t: TestContext, saves: Record<number, string>) {
    const { commit, files, at, store } = setUp(t, { "a.md": "old\n" });
    atExchange(
      t,
      (number, when) => when === "before" && saves[number] && saveByRename(at("a.md"), saves[number]),
    );
    const code = await commit([save]).then(
      () => "saved",
      (error) => error.code,
    );
    await store.close();
    return [code, files()];
  }

  await t.test("wins", async (t) => {
    assert.deepEqual(await race(t, { 1: "theirs" }), ["CONFLICT", { "a.md": "theirs" }]);
  });
  await t.test("is not overwritten when the original file returns", async (t) => {
    assert.deepEqual(await race(t, { 2: "theirs" }), ["saved", { "a.md": "theirs" }]);
  });
  await t.test("and again while its file is put back, keeps both saves", async (t) => {
    const files = { "a.md": "second", "a (conflict 1).md": "first" };
    assert.deepEqual(await race(t, { 1: "first", 2: "second" }), ["CONFLICT", files]);
  });
  await t.test("or appends at any moment of an exchange, loses nothing", async (t) => {
    for (const moment of ["1 before", "1 after", "2 before", "2 after"]) {
      const { commit, files, at } = setUp(t, { "a.md": "old\n" });
      atExchange(
        t,
        (number, when) => `${number} ${when}` === moment && fs.appendFileSync(at("a.md"), "theirs\n"),
      );
      await commit([save]);
      t.mock.restoreAll();
      assert.deepEqual(files(), { "a.md": "ours\ntheirs\n" }, moment);
    }
  });
  await t.test("of a move or a create is not replaced", async (t) => {
    const { renameToFreeName } = native;
    for (const step of [create("b.md", "ours"), move("a.md", "b.md")]) {
      const { commit, files, at } = setUp(t, { "a.md": "A" });
      t.mock.method(native, "renameToFreeName", (from: string, to: string) => {
        saveByRename(at("b.md"), "theirs");
        return renameToFreeName(from, to);
      });
      await assert.rejects(commit([step]), { code: "ALREADY_EXISTS" });
      assert.deepEqual(files(), { "a.md": "A", "b.md": "theirs" });
    }
  });
});

const hasInotifywait = spawnSync("inotifywait", ["--help"]).error === undefined;

test("inotify sees a note written after each time that it left", { skip: !hasInotifywait }, async (t) => {
  const { commit, root, at } = setUp(t, { "a.md": "1" });
  const events = ["moved_from", "moved_to", "close_write", "delete"].flatMap((name) => ["-e", name]);
  const watcher = spawn("inotifywait", ["-m", ...events, "--format", "%f %e", root]);
  t.after(() => watcher.kill());
  let output = "";
  for (const stream of [watcher.stdout, watcher.stderr]) stream.on("data", (chunk) => (output += chunk));
  await eventually(() => assert.match(output, /established/));

  await commit([replace("a.md", "1", "2")]);
  await commit([{ kind: "remove", path: "a.md" }, create("a.md", "3")]);
  fs.writeFileSync(at("end"), "");
  await eventually(() => assert.match(output, /^end /m));
  const seen = output.match(/(?<=^a\.md )\w+/gm)!.join(" ");
  assert.doesNotMatch(seen, /MOVED_FROM(?! MOVED_TO CLOSE_WRITE)/);
  assert.match(seen, /CLOSE_WRITE$/);
});
