import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { scratch } from "../support/scratch.ts";
import { onceHidden, openVault } from "../support/vault.ts";

const tools = ({ changes }) => changes.map(({ tool }) => tool);

test("a note's history follows its names, and gives old text after other programs' edits", async (t) => {
  const v = await openVault(t, { "a.md": "one\ntwo\n", "other.md": "" });
  const { change } = await v.call("replace_in_note", { note: "a", oldText: "one", newText: "uno" });
  await v.call("append_to_note", { note: "other", content: "x" });
  await v.call("move_note", { from: "a", to: "d/b" });
  await v.call("move_note", { from: "d", to: "e" });
  await v.call("append_to_note", { note: "b", content: "three" });
  v.write({ "e/b.md": "rewritten by hand" });
  for (const note of ["b", "a"]) {
    const listed = await v.call("history", { note });
    assert.deepEqual(tools(listed), ["append_to_note", "move_note", "move_note", "replace_in_note"]);
    assert.match(listed.changes[3].files[0].diff, /-one\n\+uno\n/);
    assert.equal((await v.call("history", { note, change, before: true })).text, "one\ntwo\n");
  }
  assert.equal((await v.call("history", { since: "yesterday" })).total, 5);
  assert.equal((await v.call("history", { since: "tomorrow" })).total, 0);
  assert.equal((await v.fail("history", { note: "never" })).code, "FILE_NOT_FOUND");
  for (const args of [{ change: "nope" }, { before: true }, { change, note: "other" }, { since: "soon" }])
    assert.equal((await v.fail("history", args)).code, "INVALID_ARGUMENT");
});

test("the text of a deleted note can be had, in pages", async (t) => {
  const text = "あ line\n".repeat(6000);
  const v = await openVault(t, { "a.md": text, "b.md": text });
  for (const [note, permanent] of [
    ["a", false],
    ["b", true],
  ]) {
    const { change } = await v.call("delete_note", { note, permanent });
    assert.equal((await v.call("history", { note })).changes[0].files[0].truncated, true);
    let whole = "";
    for (let next = {}; next;) {
      const reply = await v.call("history", { change, before: true, ...next });
      [whole, next] = [whole + reply.text, reply.next];
    }
    assert.equal(whole, text);
  }
});

test("a client's own name is shown if it has no other, and makes no change its own", async (t) => {
  const v = await openVault(t, { "a.md": "" }, { clients: { phone: { toolsets: ["notes"] } } });
  const append = (caller, agent) =>
    v.connect(caller).session.call("append_to_note", { note: "a", content: "x" }, { agent });
  await append({}, "phone");
  await append({ client: "phone" }, "Some App");
  await append({}, "Desk");
  assert.deepEqual(
    (await v.call("history")).changes.map(({ client }) => client),
    ["Desk", "phone", "phone"],
  );
  assert.equal((await v.connect({ client: "phone", stateless: true }).call("history")).total, 1);
  assert.equal(
    (await v.connect({ policy: { toolsets: ["semantic"] } }).call("vault", { action: "history" })).result
      .total,
    3,
  );
  assert.ok(
    !v
      .connect({ policy: { toolsets: ["graph"] } })
      .session.toolNames()
      .includes("history"),
  );
});

test("without its copies of the texts, the journal gives what it can and says so", async (t) => {
  const stateDir = scratch();
  const v = await openVault(t, { "a.md": "one\n", "b.md": "one\n" }, { stateDir });
  for (const note of ["a", "b"]) await v.call("replace_in_note", { note, oldText: "one", newText: "uno" });
  const copies = fs.readdirSync(`${stateDir}/journal`).find((name) => name.endsWith(".texts"));
  fs.rmSync(`${stateDir}/journal/${copies}`, { recursive: true });
  v.write({ "a.md": "uno\nmore\n", "b.md": "top\nuno\n" });
  const [b, a] = (await v.call("history")).changes.map(({ files }) => files[0]);
  assert.match(a.diff, /-one/);
  assert.match(b.unavailable, /does not hold/);
});

/** Everything that the history gives a client: each list, change and old text. */
async function everything(client) {
  const listed = await client.call("history");
  const replies = [JSON.stringify(listed)];
  for (const { change } of listed.changes) {
    const { files } = await client.call("history", { change });
    replies.push(JSON.stringify(files));
    for (const { path } of files)
      replies.push((await client.reply("history", { change, note: path, before: true })).text);
  }
  return replies.join("\n");
}

test("secret mode covers what a server without it journalled, and what became secret later", async (t) => {
  const stateDir = scratch();
  const files = {
    "s.md": "open ==極秘==\n",
    "m.md": "fee 5000\n",
    "h.md": "pin 7777\n",
    "l.md": "==[[t]]==",
    "t.md": "",
    "g.md": "key 9999\n",
  };
  const owner = await openVault(t, files, { stateDir });
  const edit = (note, oldText, newText) => owner.call("replace_in_note", { note, oldText, newText });
  await edit("s", "open", "shown");
  await edit("s", "極秘", "Aurora");
  await edit("m", "fee", "cost");
  await edit("m", "5000", "==5000==");
  await edit("m", "==5000==", "paid");
  await edit("h", "pin", "code");
  await edit("g", "key", "code");
  owner.write({ "h.md": "code ==7777==\n", "g.md": "code ==9999==\n" });
  await owner.call("delete_note", { note: "g" });
  await owner.call("move_note", { from: "t", to: "u" });
  const seen = await everything(await openVault(t, {}, { stateDir, vault: owner.root, hideSecrets: true }));
  assert.doesNotMatch(seen, /極秘|Aurora|fee 5000|cost 5000|(pin|code) 7777|(key|code) 9999|l\.md/);
  assert.match(seen, /-code \[SECRET:1\]/);
});

test("hidden paths cover what was done there, and what has moved there since", async (t) => {
  const config = onceHidden(["Private"], {});
  const files = {
    "Private/p.md": "[[x]] hush",
    "a.md": "hush",
    "d/b.md": "hush",
    "c.md": "hush",
    "x.md": "",
  };
  const v = await openVault(t, files, config);
  for (const note of ["p", "a", "b", "c", "x"]) await v.call("append_to_note", { note, content: "more" });
  await v.call("move_note", { from: "a", to: "Private/a" });
  await v.call("move_note", { from: "d", to: "Private/d" });
  await v.call("write_note", { path: "d/b", content: "new" });
  await v.call("move_note", { from: "x", to: "y" });
  fs.renameSync(`${v.root}/c.md`, `${v.root}/Private/c.md`);
  const limited = v.connect({ policy: { hiddenPaths: ["Private"] } });
  const seen = await everything(limited);
  assert.doesNotMatch(seen, /Private|hush|a\.md/);
  assert.match(seen, /\+more/);
  assert.equal((await limited.fail("history", { note: "Private/p" })).code, "FILE_NOT_FOUND");
});

test("a diff names its file as people write it", async (t) => {
  const v = await openVault(t);
  await v.call("write_note", { path: "日記", content: "晴れ\n" });
  const [{ diff }] = (await v.call("history")).changes[0].files;
  assert.equal(diff, "--- /dev/null\n+++ b/日記.md\n@@ -0,0 +1,1 @@\n+晴れ\n");
});

const LIMITS = [{ hiddenPaths: ["Private"] }, { hideSecrets: true }];
/** Where an owner puts a line to keep it from a client with either of those limits. */
const concealing = (line) => ({ "Private/p.md": `==${line}==\n` });

for (const limits of LIMITS) {
  const name = Object.keys(limits)[0];

  test(`${name}: text that a person has since moved out of sight is withheld, in every wording`, async (t) => {
    const files = {
      "a.md": "top\npin hush1\nold word\n",
      "b.md": "# B\n\n## Pay\n\nhush2\n",
      "c.md": "keep\nhush3\n",
      "d.md": "day\n",
      "e.md": "hush4\n",
      "Private/p.md": "",
    };
    const v = await openVault(t, files, limits);
    await v.call("replace_in_note", { note: "a", oldText: "old word", newText: "new word" });
    await v.call("replace_in_note", { note: "a", oldText: "pin", newText: "code" });
    await v.call("extract_note", { note: "b", heading: "Pay", to: "Pay" });
    await v.call("append_to_note", { note: "d", content: "hush3" });
    await v.call("replace_in_note", { note: "c", oldText: "hush3", newText: "" });
    await v.call("append_to_note", { note: "e", content: "more" });
    v.write({ "a.md": "top\nnew word\n", "d.md": "day\n", "e.md": "another note\n" });
    fs.rmSync(`${v.root}/Pay.md`);
    v.write(concealing("hush1 hush2 hush3 hush4"));
    const seen = await everything(v);
    assert.doesNotMatch(seen, /hush/);
    assert.match(seen, /WITHHELD/);
    assert.match(seen, /-old word\\n\+new word/);
  });

  test(`${name}: what a client that sees more took out is neither shown nor brought back`, async (t) => {
    const shared = {
      vault: scratch({ "a.md": "top\nhush\n[[t]]\n", "b.md": "hush", "t.md": "" }),
      stateDir: scratch(),
    };
    const owner = await openVault(t, concealing("x"), shared);
    const limited = await openVault(t, {}, { ...shared, ...limits });
    await owner.call("append_to_note", { note: "p", content: "==hush==" });
    const removals = [
      await owner.call("replace_in_note", { note: "a", oldText: "hush\n", newText: "" }),
      await owner.call("delete_note", { note: "b" }),
    ];
    const harmless = [
      await owner.call("append_to_note", { note: "a", content: "more" }),
      await owner.call("move_note", { from: "t", to: "u" }),
    ];
    assert.doesNotMatch(await everything(limited), /hush/);
    for (const { change } of harmless.toReversed()) await limited.call("undo", { change });
    for (const { change } of removals) {
      assert.match((await limited.fail("undo", { change, dryRun: true })).message, /less hidden than now/);
      await owner.call("undo", { change });
    }
  });

  test(`${name}: a guess that is written and deleted shows alike, right or wrong`, async (t) => {
    const v = await openVault(t, { "a.md": "top\n", ...concealing("pin 4711") }, limits);
    await v.call("append_to_note", { note: "a", content: "pin 4711\npin 4712" });
    await v.call("replace_in_note", { note: "a", oldText: "pin 4711\npin 4712", newText: "" });
    assert.match((await v.connect().call("history")).changes[0].files[0].diff, /-pin 4711\n-pin 4712/);
  });
}

test("a note's history has the moves and the deletion of its folder", async (t) => {
  const v = await openVault(t, { "d/a.md": "a", "d/b.md": "b", "other.md": "" });
  await v.call("move_note", { from: "d", to: "e" });
  await v.call("write_note", { path: "e/new", content: "new" });
  const of = async (note) => tools(await v.call("history", { note }));
  assert.deepEqual([await of("a"), await of("new"), await of("other")], [["move_note"], ["write_note"], []]);
  await v.call("delete_note", { note: "e/" });
  assert.deepEqual(await of("e/a"), ["delete_note", "move_note"]);
  assert.deepEqual(await of("new"), ["delete_note", "write_note"]);
  assert.equal((await v.fail("history", { note: "e/never" })).code, "FILE_NOT_FOUND");
  await v.call("undo");
  assert.deepEqual(await of("b"), ["undo", "delete_note", "move_note"]);
});
