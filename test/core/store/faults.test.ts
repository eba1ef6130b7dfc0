import assert from "node:assert/strict";
import fs from "node:fs";
import test, { type TestContext } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { seeded } from "../../support/random.ts";
import { readFiles, scratch } from "../../support/scratch.ts";
import { answerCard } from "../../../transports/review/card.ts";
import { openVault } from "../../support/vault.ts";
import { attach, isWindows, setUp, startChild } from "./_support.ts";
import { withPlainRenames } from "../../support/drives.ts";
import { create, interceptWrites, replace, SCENE, SCRIPTS, systemError } from "./_writes.ts";

type Vault = ReturnType<typeof setUp>;

/** The vault before and after a script, and the calls that lead from one to the other. */
async function rehearse(t: TestContext, script: string) {
  const vault = setUp(t, SCENE);
  const before = vault.tree();
  const calls: string[] = [];
  const stop = interceptWrites((_, call) => calls.push(call));
  await vault.commit(SCRIPTS[script]).finally(stop);
  return { before, after: vault.tree(), calls };
}

/** Commits until a call, from which on nothing reaches the disk, as if the process had died there. */
async function dieAt(vault: Vault, point: number, work: () => Promise<unknown>) {
  const stop = interceptWrites((count) => {
    if (count >= point) throw systemError("EIO");
  });
  await work().catch(() => {});
  await vault.store.close().finally(stop);
  // An intent that is cut short gets a moment to be completed.
  if (fs.existsSync(vault.at(".mynote-intent.tmp")))
    fs.utimesSync(vault.at(".mynote-intent.tmp"), new Date(), new Date(Date.now() - 1000));
}

async function assertAllOrNothing(
  vault: Vault,
  { before, after }: { before: object; after: object },
  label: string,
) {
  const changes = [...vault.store.changes()];
  assert.deepEqual(vault.tree(), changes.length > 0 ? after : before, label);
  if (changes.length > 0) await vault.undo(changes[0].id);
  assert.deepEqual(vault.tree(), before, label);
}

const PLAIN = " with plain renames";
const RUNS = [...Object.keys(SCRIPTS).map((script) => [script, ""]), ["save", PLAIN], ["reorganise", PLAIN]];

for (const [script, way] of RUNS) {
  test(`${script}${way}: a full disk at any call changes all or nothing`, async (t) => {
    if (way) withPlainRenames(t);
    const { before, after, calls } = await rehearse(t, script);
    let refusals = 0;
    for (const [index, call] of calls.entries()) {
      if (call === "unlinkSync") continue;
      const vault = setUp(t, SCENE);
      const stop = interceptWrites((count) => {
        if (count === index + 1) throw systemError("ENOSPC");
      });
      const error = await vault
        .commit(SCRIPTS[script])
        .then(
          () => undefined,
          (error) => error,
        )
        .finally(stop);
      if (error) {
        refusals++;
        assert.match(error.message, /disk is full/);
        assert.doesNotMatch(error.message, /absolute/);
        assert.deepEqual([vault.tree(), vault.journalFiles()], [before, []], `call ${index}`);
      } else {
        await vault.store.recover();
        assert.deepEqual(vault.tree(), after, `call ${index}`);
        await assertAllOrNothing(vault, { before, after }, `call ${index}`);
      }
    }
    assert.ok(refusals > 2);
  });

  test(`${script}${way}: death at any call, and again while recovering, changes all or nothing`, async (t) => {
    if (way) withPlainRenames(t);
    const outcome = await rehearse(t, script);
    const random = seeded(1);
    for (let point = 1; point <= outcome.calls.length; point++) {
      const first = setUp(t, SCENE);
      await dieAt(first, point, () => first.commit(SCRIPTS[script]));
      const second = attach(t, first.root, first.stateDir);
      await dieAt(second, random.int(1, point), () => second.store.recover());
      const third = attach(t, first.root, first.stateDir);
      await third.store.recover();
      await assertAllOrNothing(third, outcome, `call ${point}`);
    }
  });
}

test(
  "SIGKILL leaves no torn note, and a process with another state folder clears up",
  { skip: isWindows },
  async (t) => {
    const random = seeded(7);
    const whole = new Set([...Object.values(SCENE), "new E\n", "A2\n", "E2\n"]);
    for (const script of ["save", "reorganise"]) {
      const { before, after, calls } = await rehearse(t, script);
      for (let quarter = 0; quarter < 4; quarter++) {
        const killAt = 1 + Math.floor(((quarter + random.next()) / 4) * calls.length);
        const vault = setUp(t, SCENE);
        const { ended } = startChild(t, {
          job: "kill",
          root: vault.root,
          stateDir: scratch(),
          script,
          killAt,
        });
        assert.deepEqual(await ended, [null, "SIGKILL"]);
        for (const [name, text] of Object.entries(vault.files())) {
          assert.ok(name.endsWith(".tmp") || whole.has(text as string), `${name} at call ${killAt}`);
        }
        await vault.store.exclusive(async () => {});
        assert.ok(
          [before, after].some((tree) => isDeepStrictEqual(vault.tree(), tree)),
          `${script} at call ${killAt}`,
        );
      }
    }
  },
);

/** A vault whose reorganising died after its first replace and its remove. */
async function halfDone(t: TestContext) {
  withPlainRenames(t);
  const { calls } = await rehearse(t, "reorganise");
  const vault = setUp(t, SCENE);
  const point = calls.indexOf("renameSync", calls.indexOf("renameSync") + 1) + 2;
  await dieAt(vault, point, () => vault.commit(SCRIPTS.reorganise));
  assert.deepEqual([vault.files()["a.md"], vault.files()["b.md"]], ["A2\n", undefined]);
  return attach(t, vault.root, vault.stateDir);
}

test("a rollback keeps what the user wrote after the kill", async (t) => {
  const { store, at, files } = await halfDone(t);
  fs.writeFileSync(at("a.md"), "edited\n");
  fs.writeFileSync(at("b.md"), "new\n");
  await store.recover();
  assert.deepEqual(files(), { ...SCENE, "a.md": "edited\n", "b.md": "new\n" });
  const [{ folder, lines }] = store.unrestored();
  assert.deepEqual(readFiles(`${folder}/earlier`), { "a.md": "A\n", "b.md": "B\n" });
  assert.deepEqual(lines.map((line) => line.split(":")[0]).toSorted(), ["a.md", "b.md"]);
});

test("agents and the owner's page hear of what was not put back, by no name, until it is cleared", async (t) => {
  const { store, at, root, stateDir } = await halfDone(t);
  fs.writeFileSync(at("a.md"), "edited\n");
  await store.recover();
  const v = await openVault(t, {}, { vault: root, stateDir, hiddenPaths: ["a.md"] });
  const isShown = async () =>
    (await answerCard(v.session, '{"ask":"list","offset":0}', undefined)).content[0].text.includes(
      '"isInterrupted":true',
    );
  for (const tool of ["vault_overview", "check_vault"]) {
    assert.match((await v.call(tool)).interrupted, /mynote-mcp doctor/);
    assert.doesNotMatch(await v.text(tool), /\ba\.md/);
  }
  assert.ok(await isShown());
  fs.rmSync(store.unrestored()[0].folder, { recursive: true });
  assert.deepEqual([(await v.call("vault_overview")).interrupted, await isShown()], [undefined, false]);
});

test("a rollback has nothing to keep of files that another program has put back", async (t) => {
  const { store, at, files } = await halfDone(t);
  for (const name of ["a.md", "b.md"]) {
    fs.rmSync(at(name), { force: true });
    fs.writeFileSync(at(name), SCENE[name]);
  }
  await store.recover();
  assert.deepEqual([files(), store.unrestored()], [SCENE, []]);
});

test("a rollback after a folder was renamed puts each note back, or keeps it and says so", async (t) => {
  withPlainRenames(t);
  const scene = { "top/sub/a.md": "A", "top/b.md": "B", "top/c.md": "C" };
  const steps = Object.entries(scene).map(([path, text]) => replace(path, text, "changed"));
  const outcomes = new Set();
  for (const renamed of ["top", "top/sub"]) {
    for (let point = 1; ; point++) {
      const vault = setUp(t, scene);
      await dieAt(vault, point, () => vault.commit(steps));
      if (vault.files()["top/c.md"] === "changed") break;
      fs.renameSync(vault.at(renamed), vault.at(`${renamed}2`));
      const { store, files } = attach(t, vault.root, vault.stateDir);
      await store.recover();
      const [left] = store.unrestored();
      const kept = left ? readFiles(`${left.folder}/earlier`) : {};
      const now = Object.entries(files()).map(([path, text]) => [path.replace(`${renamed}2`, renamed), text]);
      assert.deepEqual({ ...Object.fromEntries(now), ...kept }, scene, `${renamed} at call ${point}`);
      if (left) outcomes.add(`${renamed}: ${left.lines.join()}`);
    }
  }
  assert.deepEqual(
    [...outcomes],
    ["top/sub: top/sub/a.md: It may still be changed, since its folder was renamed or deleted."],
  );
});

test("an intent that arrived with a copy of the vault moves nothing", async (t) => {
  const original = await halfDone(t);
  const copy = setUp(t, original.files());
  await copy.store.recover();
  const visible = Object.entries(original.files()).filter(([name]) => !name.endsWith(".tmp"));
  assert.deepEqual(copy.files(), Object.fromEntries(visible));
});

test("a writer whose lock is out of sight is waited for", async (t) => {
  const { store, at, files } = await halfDone(t);
  const intent = at(".mynote-intent.tmp");
  fs.writeFileSync(intent, fs.readFileSync(intent, "utf8").replace('"scope":"', '"scope":"other'));
  const recovered = store.recover();
  await new Promise((resolve) => setTimeout(resolve, 50));
  assert.equal(files()["a.md"], "A2\n");
  fs.utimesSync(intent, new Date(), new Date(Date.now() - 21_000));
  await recovered;
  assert.deepEqual(files(), SCENE);
});

test("a damaged intent is dropped, and a newer release's is left alone", async (t) => {
  const outside = scratch({ "a.md": "outside" });
  const { commit, files, at } = await halfDone(t);
  const intent = at(".mynote-intent.tmp");
  const text = fs.readFileSync(intent, "utf8");
  fs.writeFileSync(intent, text.replace('"version":1', '"version":2'));
  await assert.rejects(commit([create("n.md", "")]), { code: "UNSUPPORTED" });
  fs.writeFileSync(
    intent,
    text.replaceAll('"a.md"', JSON.stringify(`../${outside.split(/[\\/]/).at(-1)}/a.md`)),
  );
  await commit([create("n.md", "")]);
  assert.deepEqual(
    [files()["n.md"], fs.existsSync(intent), readFiles(outside)],
    ["", false, { "a.md": "outside" }],
  );
});

test("a power cut at any call of a swap of two names changes all or nothing", async (t) => {
  const swap = [
    { kind: "move", path: "a.md", to: "t.md" },
    { kind: "move", path: "b.md", to: "a.md" },
    { kind: "move", path: "t.md", to: "b.md" },
  ] as const;
  const [before, after] = [
    { "a.md": "A", "b.md": "B" },
    { "a.md": "B", "b.md": "A" },
  ];
  for (let point = 1, isCut = true; isCut; point++) {
    const vault = setUp(t, before);
    await dieAt(vault, point, () => vault.commit([...swap]));
    const intent = vault.at(".mynote-intent.tmp");
    isCut = point < 3 || fs.existsSync(intent);
    // An intent from before the machine started.
    if (fs.existsSync(intent)) fs.utimesSync(intent, 1e9, 1e9);
    const next = attach(t, vault.root, vault.stateDir);
    await next.store.recover();
    assert.deepEqual(next.files(), [...next.store.changes()].length > 0 ? after : before, `call ${point}`);
  }
});
