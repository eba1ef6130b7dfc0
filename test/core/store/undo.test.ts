import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { applyDelta, reverseDelta } from "../../../core/store/journal/delta.ts";
import { Journal } from "../../../core/store/journal/journal.ts";
import type { Step } from "../../../core/store/types.ts";
import { type Random, seeded } from "../../support/random.ts";
import { readFiles, scratch } from "../../support/scratch.ts";
import { attach, isWindows, nfd, setUp } from "./_support.ts";
import { create, move, replace, SCENE, SCRIPTS } from "./_writes.ts";

test("another process undoes a change of several commits, and can undo that", async (t) => {
  const first = setUp(t, SCENE);
  const before = first.tree();
  await first.commit(SCRIPTS.reorganise, "change");
  await first.commit([replace("b.md", "A2\n", "A3\n", { silent: true })], "change");
  const after = first.tree();
  const { store, undo, tree } = attach(t, first.root, first.stateDir);
  const listed = () => [...store.changes()].map(({ id, undone }) => [id, undone]);

  await undo("change", true);
  assert.deepEqual([tree(), listed()], [after, [["change", false]]]);
  const undoing = await undo("change");
  assert.deepEqual(
    [tree(), listed()],
    [
      before,
      [
        [undoing, false],
        ["change", true],
      ],
    ],
  );
  const [{ steps, undoes }] = store.changes();
  assert.deepEqual([steps[0], undoes], [{ kind: "replace", path: "b.md", silent: true }, "change"]);
  assert.ok(steps.some((step) => step.kind === "create" && step.path === "c.md"));
  await assert.rejects(undo("change"), { code: "CONFLICT" });
  await assert.rejects(undo("unknown"), { code: "INVALID_ARGUMENT" });

  const redoing = await undo(undoing);
  assert.deepEqual(
    [tree(), listed()],
    [
      after,
      [
        [redoing, false],
        [undoing, true],
        ["change", false],
      ],
    ],
  );
});

test("refuses to erase later edits, and names every file in the way", async (t) => {
  const { commit, undo, at, tree } = setUp(t, SCENE);
  const id = await commit([
    replace("a.md", "A\n", "1"),
    move("b.md", "moved.md"),
    { kind: "trash", path: "c.md" },
    create("n.md", ""),
    replace("d/e.md", "E\n", "2"),
  ]);
  for (const name of ["a.md", "moved.md", "c.md", "n.md"]) fs.writeFileSync(at(name), "Z\n");
  const edited = tree();
  await assert.rejects(undo(id), {
    code: "CONFLICT",
    details: { paths: ["n.md", "c.md", "moved.md", "a.md"] },
  });
  assert.deepEqual(tree(), edited);
});

test("leaves a folder that has gained files, and restores a removed file's attributes", async (t) => {
  const { commit, undo, at, files } = setUp(t, { "a.md": "A" });
  fs.chmodSync(at("a.md"), 0o600);
  fs.utimesSync(at("a.md"), 1e9, 1e9);
  const id = await commit([create("new/b.md", "B"), { kind: "remove", path: "a.md" }]);
  await commit([create("new/c.md", "C")]);
  await undo(id);
  assert.deepEqual(files(), { "a.md": "A", "new/c.md": "C" });
  assert.equal(fs.statSync(at("a.md")).mtimeMs, 1e12);
  if (!isWindows) assert.equal(fs.statSync(at("a.md")).mode & 0o777, 0o600);
});

test("the caller may look at what an undo would do, and refuse", async (t) => {
  const { commit, store, files } = setUp(t, { "a.md": "1" });
  const id = await commit([create("b.md", "B"), replace("a.md", "1", "2")]);
  const seen: string[] = [];
  const refusal = new Error("no");
  function check(path: string, current: Buffer, restored?: Buffer) {
    seen.push([path, current, restored].join());
    if (!restored) throw refusal;
  }
  const undone = store.exclusive((writer) => writer.undo(id, { id: "undo", tool: "test" }, { check }));
  await assert.rejects(undone, (error) => error === refusal);
  assert.deepEqual([seen, files()], [["a.md,2,1", "b.md,B,"], { "a.md": "2", "b.md": "B" }]);
});

test("an undo with nothing left to do still counts", async (t) => {
  const { commit, undo, at, store } = setUp(t);
  const id = await commit([{ kind: "mkdir", path: "d" }]);
  fs.rmdirSync(at("d"));
  await undo(id);
  assert.equal([...store.changes()][1].undone, true);
});

test("the journal is owner-only, small for an append, and free of secrets", async (t) => {
  const big = "line\n".repeat(200_000);
  const { commit, undo, files, stateDir, journalFiles } = setUp(t, {
    "big.md": big,
    "s.md": "a ==Aurora== b ==極秘== c",
  });
  await commit([replace("big.md", big, `${big}more\n`)]);
  const { size, mode } = fs.statSync(journalFiles()[0]);
  assert.ok(size < 1000, `${size} bytes`);
  if (!isWindows) assert.deepEqual([mode & 0o077, fs.statSync(`${stateDir}/journal`).mode & 0o077], [0, 0]);

  const secrets = ["==Aurora==", "==極秘=="];
  await undo(
    await undo(
      await commit([replace("s.md", "a ==Aurora== b ==極秘== c", "==極秘== x ==Aurora==", { secrets })]),
    ),
  );
  assert.equal(files()["s.md"], "==極秘== x ==Aurora==");
  assert.doesNotMatch(Object.values(readFiles(stateDir)).join(), /Aurora|極秘/);
});

test("a damaged entry affects only itself, and another version's is left alone", async (t) => {
  const { commit, undo, store, journalFiles, files } = setUp(t, { "a.md": "one", "b.md": "two" });
  const ids = [
    await commit([replace("a.md", "one", "1")]),
    await commit([replace("b.md", "two", "2")]),
    await commit([create("c.md", "")]),
  ];
  const [first, second, third] = journalFiles();
  fs.writeFileSync(first, "\0garbage");
  fs.truncateSync(second, fs.statSync(second).size - 1);
  const newer = third.replace(/\d{16}(-\d+-\w+)\.v1$/, "0000000000000001$1.v2");
  fs.writeFileSync(newer, "future");
  assert.deepEqual(
    [...store.changes()].map(({ id }) => id),
    [ids[2], ids[1]],
  );
  for (const id of ids.slice(0, 2)) await assert.rejects(undo(id), { message: /damaged/ });
  await attach(t, store.root, first.split(/[\\/]journal/)[0]).undo(ids[2]);
  assert.deepEqual([files(), fs.readFileSync(newer, "utf8")], [{ "a.md": "1", "b.md": "2" }, "future"]);
});

test("the journal drops whole changes by count, size and age", async (t) => {
  const roomy = { ageMs: 60_000, bytes: 1e6, entries: 100 };
  async function kept(limits: object, pauseMs = 0) {
    const journal = new Journal(scratch(), "vault", { ...roomy, ...limits });
    journal.prepare();
    let now = Date.now();
    const clock = t.mock.method(Date, "now", () => now);
    for (const id of ["a", "b", "b", "c", "d"]) {
      now += pauseMs;
      await journal.draft("token", { id, tool: "test" }, [], [Buffer.alloc(1000)]);
      journal.publish("token");
      journal.pruneIfDue();
    }
    const ids = [...journal.changes()].map(({ id }) => id).join("");
    clock.mock.restore();
    return [ids, fs.readdirSync(journal.folder).length];
  }
  assert.deepEqual(await kept({}), ["dcba", 5]);
  assert.deepEqual(await kept({ entries: 3 }), ["dc", 2]);
  assert.deepEqual(await kept({ bytes: 10 }), ["d", 1]);
  assert.deepEqual(await kept({ ageMs: 10_000_000 }, 7_200_000), ["dc", 2]);
});

test("a permanent delete pushes no recent note out of the journal", async (t) => {
  const journal = new Journal(scratch(), "vault", { ageMs: Infinity, bytes: 100_000, entries: 100 });
  journal.prepare();
  async function remove(path: string, size: number) {
    const operations = [{ kind: "remove" as const, path, before: { size, hash: "" }, mode: 0, mtimeMs: 0 }];
    journal.assertRoomFor(operations);
    await journal.draft("token", { id: path, tool: "test" }, operations, [Buffer.alloc(size)]);
    journal.publish("token");
    journal.pruneIfDue();
    return [...journal.changes()].map(({ id }) => id);
  }
  await remove("diary.md", 100);
  await remove("1.mp4", 45_000);
  await remove("2.mp4", 45_000);
  assert.deepEqual(await remove("3.mp4", 45_000), ["3.mp4", "2.mp4", "diary.md"]);
  assert.deepEqual(await remove("long.md", 60_000), ["long.md", "diary.md"]);
  await assert.rejects(remove("4.mp4", 45_000), { code: "TOO_LARGE", message: /Use the trash/ });
  const later = Date.now() + 8 * 24 * 60 * 60 * 1000;
  t.mock.method(Date, "now", () => later);
  assert.deepEqual(await remove("4.mp4", 45_000), ["4.mp4"]);
});

test("a reverse delta restores any text and holds no secret", () => {
  const random = seeded(3);
  const secrets = ["<one>", "<two<one>>", "<三>"];
  const text = () =>
    random.some(0, 12, () => random.pick(["a", "b", "\n", "x".repeat(1500), ...secrets])).join("");
  for (let round = 0; round < 1000; round++) {
    const [head, tail] = [text(), text()];
    const [older, newer] = [text(), secrets.join(text())].map((middle) => Buffer.from(head + middle + tail));
    const { pieces, literals } = reverseDelta(
      older,
      newer,
      secrets.map((secret) => Buffer.from(secret)),
    );
    assert.ok(applyDelta(newer, pieces, Buffer.concat(literals)).equals(older));
    assert.doesNotMatch(literals.join("|"), /[<>]|one|two|三/);
  }
});

/** Steps that are valid one after another, applied to `model` as they are made. */
function randomSteps(random: Random, model: Map<string, Buffer>): Step[] {
  const bytes = () => Buffer.from(random.some(0, 30, () => random.pick([0, 10, 13, 97, 98, 0xef, 0xff])));
  const freePath = () => {
    for (;;) {
      const path = `${random.pick(["", "d/", "d/e/", "が/", `f${random.int(0, 9)}/`])}${random.pick(["a", "b", "ぱ"])}${random.int(0, 9)}.md`;
      if (!model.has(path)) return path;
    }
  };
  return random.some(1, 6, (): Step => {
    const path = random.pick([...model.keys()]);
    const before = model.get(path)!;
    const kind =
      model.size === 0
        ? "create"
        : random.pick([
            "create",
            "create",
            "replace",
            "replace",
            "move",
            "folder",
            "trash",
            "remove",
          ] as const);
    if (kind === "create") {
      const step = { kind, path: freePath(), bytes: bytes() };
      model.set(step.path, step.bytes);
      return step;
    }
    if (kind === "replace") {
      model.set(
        path,
        Buffer.concat([before.subarray(0, random.int(0, 9)), bytes(), before.subarray(random.int(0, 30))]),
      );
      return { kind, path, before, bytes: model.get(path)! };
    }
    if (kind === "trash" || kind === "remove") {
      model.delete(path);
      return { kind, path };
    }
    const [from, to] =
      kind === "folder" ? [path.split("/")[0], `g${random.int(0, 1e9)}`] : [path, freePath()];
    for (const [inner, content] of Array.from(model)) {
      if (inner !== from && !inner.startsWith(`${from}/`)) continue;
      model.delete(inner);
      model.set(to + inner.slice(from.length), content);
    }
    return move(from, to);
  });
}

test("random changes do what a model says, and their undos restore every byte", async (t) => {
  for (let seed = 1; seed <= 10; seed++) {
    const random = seeded(seed);
    const start = { [nfd("が/ぱ1.md")]: "NFD", "d/a1.md": "\uFEFFa\r\n", "b2.md": "" };
    const { commit, undo, tree, files } = setUp(t, { ...start, ".trash/a1.md": "earlier", "d/.hidden": "h" });
    const model = new Map(
      Object.entries(start).map(([path, text]) => [path.normalize("NFC"), Buffer.from(text)]),
    );
    const history: [string, object][] = [];
    for (let change = 0; change < 6; change++) {
      history.unshift([`change ${change}`, tree()]);
      for (let count = random.int(1, 2); count > 0; count--)
        await commit(randomSteps(random, model), history[0][0]);
      const visible = Object.entries(files()).filter(([path]) => !/(^|\/)\./.test(path));
      assert.deepEqual(
        new Map(visible.map(([path, content]) => [path.normalize("NFC"), Buffer.from(content)])),
        model,
      );
    }
    for (const [id, expected] of history) {
      const undoing = await undo(id);
      if (random.chance(0.3)) await undo(await undo(undoing));
      assert.deepEqual(tree(), expected, `seed ${seed}, ${id}`);
    }
  }
});

test("a dry run meets the journal's refusal too", async (t) => {
  const { store } = setUp(t, { "a.md": "a" });
  const refusal = t.mock.method(Journal.prototype, "assertRoomFor", () => assert.fail("no room"));
  const preview = store.exclusive((writer) =>
    writer.commit([{ kind: "remove", path: "a.md" }], { id: "x", tool: "test" }, { dryRun: true }),
  );
  await assert.rejects(preview, /no room/);
  assert.equal(refusal.mock.calls[0].arguments[0][0].kind, "remove");
});
