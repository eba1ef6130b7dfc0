import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import v8 from "node:v8";
import { runInNewContext } from "node:vm";
import { eventually } from "../../support/scratch.ts";
import { openVault } from "../../support/vault.ts";

test("indexes that nobody asks for any more are dropped, and one in use is kept", async (t) => {
  const v = await openVault(t, { "a.md": "a" });
  const fed = new Set();
  const newType = () =>
    class {
      set() {
        fed.add(this);
      }
      delete() {}
    };
  const InUse = newType();
  const inUse = await v.vault.index(InUse);
  for (let call = 0; call < 100; call++) {
    await v.vault.index(newType());
    assert.equal(await v.vault.index(InUse), inUse);
  }
  fed.clear();
  await v.call("write_note", { path: "b.md", content: "b" });
  assert.equal(fed.size, 32);
  assert.ok(fed.has(inUse));
});

test("an index whose work never ends is given up", async (t) => {
  const v = await openVault(t, { "a.md": "a" });
  let now = performance.now();
  t.mock.method(performance, "now", () => now);
  class Endless {
    set() {}
    delete() {}
    work = () => (now += 1000) > 0;
  }
  await assert.rejects(v.vault.index(Endless), { code: "TIMEOUT" });
});

test("hidden names that differ in case are not listed to a path that leads there", async (t) => {
  const v = await openVault(
    t,
    { "Private/Diary.md": "a", "Private/DIARY.md": "b" },
    { hiddenPaths: ["Private"] },
  );
  if (fs.readdirSync(join(v.root, "Private")).length < 2) return t.skip("this disk ignores letter case");
  const path = join(v.root, "Private/diary.md");
  const errors = [
    await v.fail("read_note", { note: path }),
    await v.fail("write_note", { path, content: "x" }),
  ];
  assert.deepEqual(
    errors.map(({ code }) => code),
    ["FILE_NOT_FOUND", "FORBIDDEN"],
  );
  assert.doesNotMatch(JSON.stringify(errors), /Diary|DIARY/);
});

test("the indexes for a set of hidden paths last as long as a client has it", async (t) => {
  v8.setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const folders = ["a", "b", "c", "d", "e", "f"];
  const v = await openVault(t, Object.fromEntries(folders.map((folder) => [`${folder}/n.md`, "text"])));
  class Paths extends Set {
    set({ path }: { path: string }) {
      this.add(path);
    }
  }
  const staying = v.connect({ policy: { hiddenPaths: ["a"] } });
  const visit = async (folder: string) => {
    const client = v.connect({ policy: { hiddenPaths: [folder] } });
    await client.call("search_notes", { query: "text" });
    return new WeakRef(await client.vault.index(Paths));
  };
  await staying.vault.index(Paths);
  const indexes = [];
  for (const folder of folders) indexes.push(await visit(folder));
  // Background indexing holds a view until it ends.
  await eventually(() => {
    collect();
    // The last two linger for a while, in case their clients come back.
    assert.deepEqual(
      indexes.map((index) => index.deref() !== undefined),
      [true, false, false, false, true, true],
    );
  });
  await staying.call("write_note", { path: "new.md", content: "text" });
  assert.ok((indexes[0].deref() as Paths).has("new.md"));
  assert.ok(((await visit("b")).deref() as Paths).has("new.md"));
});

test("an index of a change under way does no work that nobody waits for", async (t) => {
  const v = await openVault(t, { "a.md": "a" });
  class Counting {
    steps = 0;
    set() {}
    delete() {}
    work = () => ++this.steps < 0;
  }
  await v.vault.change(async (tx) => {
    await tx.create("b.md", "b");
    const index = await tx.index(Counting, { wait: false });
    await nextTurn();
    await nextTurn();
    assert.equal(index.steps, 0);
    assert.equal((await tx.index(Counting)).steps, 1);
  });
});
