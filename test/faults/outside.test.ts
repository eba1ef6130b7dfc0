import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { connect, plugin, run, site } from "../support/process.ts";
import { eventually, readFiles, scratch, writeFiles } from "../support/scratch.ts";
import { found, notes, refusal, SCALE, tagsOf } from "./_support.ts";

const args = ["stdio", "--port", "0"];

test("after a checkout that replaces every file, search, tags and graph are right", async (t) => {
  const count = 1000 * SCALE;
  // Half of the folders are on both branches.
  const branch = (name: string, firstFolder: number) =>
    notes(count, (index) => [
      `f${firstFolder + (index % 20)}/n${index >> 1}.md`,
      `#${name} [[${name}]] 枝${name}\n`,
    ]);
  const place = site({ ...branch("one", 0), "one.md": "", "two.md": "" });
  const peer = await connect(t, "1.x", { place, args });
  const counts = async (name: string) => [
    await found(peer, `枝${name}`),
    (await tagsOf(peer))[name] ?? 0,
    (await peer.call("get_backlinks", { note: name })).total,
  ];
  assert.deepEqual(await counts("one"), [count, count, count]);

  const asked = counts("two");
  for (let folder = 0; folder < 20; folder++) fs.rmSync(`${place.vault}/f${folder}`, { recursive: true });
  writeFiles(place.vault, branch("two", 10));
  await asked;
  await eventually(async () => {
    assert.deepEqual([...(await counts("one")), ...(await counts("two"))], [0, 0, 0, count, count, count]);
  });
  writeFiles(place.vault, { "f10/late.md": "#late\n" });
  await eventually(async () => assert.equal((await tagsOf(peer)).late, 1));
});

test("a vault that vanishes takes no write, and is served as it is on its return", async (t) => {
  const place = site({ "a.md": "#one\n" });
  const away = path.join(scratch(), "away");
  const peer = await connect(t, "1.x", { place, args });
  await peer.call("append_to_note", { note: "a", content: "before" });
  assert.deepEqual(await tagsOf(peer), { one: 1 });
  fs.renameSync(place.vault, away);
  assert.equal((await refusal(peer, "create_note", { prefix: "p", content: "x" })).code, "VAULT_UNAVAILABLE");
  assert.equal((await refusal(peer, "undo")).code, "VAULT_UNAVAILABLE");
  writeFiles(away, { "sub/b.md": "#two\n" });
  fs.cpSync(away, place.vault, { recursive: true });
  await peer.call("undo");
  await eventually(async () => assert.deepEqual(await tagsOf(peer), { one: 1, two: 1 }));
  assert.deepEqual(place.files(), { "a.md": "#one\n", "sub/b.md": "#two\n" });
});

const DAMAGES = {
  emptied: () => "",
  "cut short": (bytes: Buffer) => bytes.subarray(0, bytes.length - 9),
  zeroed: (bytes: Buffer) => Buffer.alloc(bytes.length),
  "changed near its end": (bytes: Buffer) => bytes.fill("x", bytes.length - 12, bytes.length - 9),
};

test("a damaged journal entry is refused by name, and no other change is undone in its place", async (t) => {
  const state = scratch();
  const place = site({ "a.md": "" }, { config: JSON.stringify({ stateDir: state }) });
  const peer = await connect(t, "1.x", { place, args });
  for (const [name, damage] of Object.entries(DAMAGES)) {
    await peer.call("write_note", { path: `${name}.md`, content: "the first text of this note" });
    await peer.call("append_to_note", { note: "a", content: name });
    const { change } = await peer.call("write_note", { path: `${name}.md`, content: "2", overwrite: true });
    const entry = path.join(state, Object.keys(readFiles(state)).sort().at(-1));
    fs.writeFileSync(entry, damage(fs.readFileSync(entry)));
    const before = place.files();
    assert.match((await refusal(peer, "undo")).message, /damaged/, name);
    assert.match((await refusal(peer, "undo", { change })).message, /damaged/, name);
    assert.deepEqual(place.files(), before);
    await peer.call("undo", { list: true });
  }
});

test("a damaged cache of compiled plugins stops nothing", async (t) => {
  const cache = scratch();
  const tools = { "hello.ts": plugin("hello", "read", `return { said: "hello" };`) };
  const place = site({}, { config: JSON.stringify({ cacheDir: cache }), tools });
  for (const damage of [undefined, ...Object.values(DAMAGES)]) {
    const cached = Object.keys(readFiles(cache)).map((name) => path.join(cache, name));
    assert.equal(cached.length > 0, damage !== undefined);
    for (const file of cached) fs.writeFileSync(file, damage(fs.readFileSync(file)));
    const { stdout, stderr } = await run(t, place, ["call", "hello"]);
    assert.match(stdout, /"said":\s*"hello"/, stderr);
  }
});
