import assert from "node:assert/strict";
import { test } from "node:test";
import { openVault } from "../support/vault.ts";

const log = (count, word = "Entry") =>
  Array.from({ length: count }, (_, n) => `${word} ${n} of the log.\n`).join("");
const LONG = log(4000);
const write = (content) => ({ path: "n", content, overwrite: true });

async function readAll(client, args = {}) {
  let text = "";
  for (let next = {}; next;) {
    const page = await client.call("read_note", { note: "n", ...args, ...next });
    text += page.body;
    next = page.next;
  }
  return text;
}

async function refused(client, tool, args) {
  const error = await client.fail(tool, args);
  assert.equal(error.code, "WOULD_TRUNCATE", tool);
  return error;
}

test("page one, reformatted to any length, replaces the note in no tool", async (t) => {
  const v = await openVault(t, { "n.md": LONG });
  const { body, next } = await v.call("read_note", { note: "n" });
  const content = body.replaceAll("Entry", `- ${"padded ".repeat(20)}`);
  assert.ok(content.length > LONG.length);
  assert.equal((await refused(v, "write_note", write(content))).offset, next.offset);
  await refused(v, "write_note", { ...write(content), raw: true });
  await refused(v, "Write", { file_path: "n.md", content });
  await refused(v, "edit_section", { note: "n", mode: "replace", content });
  await refused(v, "vault", { action: "update", path: "n", content });
  assert.equal(v.files()["n.md"], LONG);
  await v.call("write_note", { ...write(content), force: true });
  await v.call("write_note", write("It wrote all of that itself."));
});

test("a client that read every page may shorten the note, and no other may", async (t) => {
  const saved = [
    LONG,
    `\uFEFF---\r\nid: 1\r\n---\r\n${LONG.replaceAll("\n", "\r\n")}end`,
    "長".repeat(30_000),
  ];
  for (const text of saved) {
    const v = await openVault(t, { "n.md": text });
    await readAll(v);
    await refused(v.connect(), "write_note", write("short"));
    await v.call("write_note", { ...write("short"), raw: true });
    assert.equal(v.files()["n.md"], "short");
  }
});

test("a skipped page, or a line that another program added, was not shown", async (t) => {
  const v = await openVault(t, { "n.md": LONG });
  await v.call("read_note", { note: "n" });
  await readAll(v, { offset: 2000 });
  await refused(v, "write_note", write("short"));
  await readAll(v);
  await v.call("replace_in_note", { note: "n", oldText: "Entry 7 ", newText: "Mine " });
  v.write({ "n.md": `From the phone.\n${String(v.files()["n.md"])}` });
  assert.equal((await refused(v, "write_note", write("short"))).offset, 1);
  await v.call("read_note", { note: "n", limit: 1 });
  await v.call("write_note", write("short"));
});

test("a word replaced in every line does not show those lines", async (t) => {
  const v = await openVault(t, { "n.md": LONG });
  const { body } = await v.call("read_note", { note: "n" });
  await v.call("replace_in_note", { note: "n", oldText: "Entry", newText: "Item", count: 4000 });
  await refused(v, "write_note", write(body));
});

test("unseen text that is kept is no loss", async (t) => {
  const v = await openVault(t, { "n.md": LONG });
  await v.call("write_note", write(`# Log\n\n${LONG}`));
  assert.equal(v.files()["n.md"], `# Log\n\n${LONG}`);
});

test("a short section that a page cut in two must be read whole", async (t) => {
  const text = `${log(800)}\n## Cut\n${log(300, "Row")}\n## Far\nold\n`;
  const v = await openVault(t, { "n.md": text });
  assert.match((await v.call("read_note", { note: "n" })).body, /Row 0 (?![^]*Row 299)/);
  const replace = { note: "n", heading: "Cut", mode: "replace", content: "new" };
  await refused(v, "edit_section", replace);
  await v.call("edit_section", { ...replace, heading: "Far" });
  await readAll(v, { section: "Cut" });
  await v.call("edit_section", replace);
  assert.match(v.files()["n.md"], /## Cut\nnew\n\n## Far\nnew\n$/);
});

test("a note that was cut to share a reply counts as read in part", async (t) => {
  const v = await openVault(t, { "n.md": log(700), "m.md": log(700) });
  const [first] = (await v.call("read_note", { notes: ["n", "m"] })).notes;
  await refused(v, "write_note", write(first.body));
  await readAll(v);
  await v.call("write_note", write(first.body));
});

test("callers with no session do not gain from each other's earlier reads", async (t) => {
  const v = await openVault(t, { "n.md": LONG });
  const caller = () => v.connect({ stateless: true });
  await refused(caller(), "write_note", write("short"));
  await readAll(caller());
  const { body } = await caller().call("read_note", { note: "n" });
  await refused(caller(), "write_note", write(body));
  await readAll(caller());
  await caller().call("write_note", write("short"));
});
