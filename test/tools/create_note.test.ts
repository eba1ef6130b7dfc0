import assert from "node:assert/strict";
import { test } from "node:test";
import { openVault } from "../support/vault.ts";

const datetime = "2027-01-02T09:00";

test("two notes in one minute both survive", async (t) => {
  const v = await openVault(t, { "log 2027-01-02 0900.md": "morning\n" });
  const reply = await v.call("create_note", { prefix: "log", content: "noon\n", tags: ["a", "b"], datetime });
  const filename = "log 2027-01-02 0900-2.md";
  assert.deepEqual(
    [reply.path, reply.filename, reply.title, reply.tags],
    [filename, filename, filename.slice(0, -3), ["a", "b"]],
  );
  assert.deepEqual(v.files(), { "log 2027-01-02 0900.md": "morning\n", [filename]: "#a #b\n\nnoon\n" });
  assert.equal((await v.call("read_note", { filename })).hash, reply.hash);
});

test("concurrent notes get a name each, at the root, with their text untouched", async (t) => {
  const v = await openVault(t);
  const texts = Array.from({ length: 12 }, (_, index) => `{{date}} ${index}`);
  await Promise.all(texts.map((content) => v.call("create_note", { prefix: "../a/b", content, datetime })));
  assert.deepEqual(new Set(Object.values(v.files())), new Set(texts));
  for (const name of Object.keys(v.files())) assert.match(name, /^ab 2027-01-02 0900(-\d+)?\.md$/);
});

test("tags follow tagStyle, and never go above frontmatter", async (t) => {
  const v = await openVault(t);
  const first = await v.call("create_note", { prefix: "a", content: "---\nid: 1\n---\nx\n", tags: ["#t"] });
  assert.equal(v.files()[first.path], "---\nid: 1\n---\n#t\n\nx\n");
  const other = await openVault(t, {}, { tagStyle: "frontmatter" });
  const second = await other.call("create_note", { prefix: "a", content: "x\n", tags: ["t"] });
  assert.equal(other.files()[second.path], "---\ntags:\n  - t\n---\nx\n");
});

test("an impossible date writes nothing", async (t) => {
  const v = await openVault(t);
  assert.match(
    (await v.fail("create_note", { prefix: "a", content: "x", datetime: "2027-02-30" })).message,
    /datetime/,
  );
  assert.deepEqual(v.files(), {});
});

const templates = {
  ".obsidian/templates.json": '{"folder":"T","dateFormat":"YYYY/MM/DD"}',
  ".obsidian/app.json": '{"userIgnoreFilters":["T/"]}',
  "T/Meeting.md": "\uFEFF---\ndate: {{date}} # when\ntags:\n  - meeting\nplace: office\n---\n# {{title}}\n",
  "Meeting.md": "not a template",
};

test("a template is filled in, and merged with the content's properties and tags", async (t) => {
  const v = await openVault(t, { ...templates, "m 2027-01-02 0900.md": "" });
  const content = "---\nplace: home\ntags: [q1]\n---\nnotes\n";
  const { path } = await v.call("create_note", {
    prefix: "m",
    content,
    tags: ["x"],
    template: "meeting",
    datetime,
  });
  assert.equal(
    v.files()[path],
    "---\ndate: 2027/01/02 # when\ntags:\n  - meeting\n  - q1\n  - x\nplace: home\n---\n# m 2027-01-02 0900-2\n\nnotes\n",
  );
});

test("a missing template lists the others, and one with secrets is not copied", async (t) => {
  const v = await openVault(t, { ...templates, "T/Pay.md": "pin ==1234==\n" }, { hideSecrets: true });
  const before = v.files();
  assert.deepEqual((await v.fail("create_note", { prefix: "m", content: "", template: "Meet" })).templates, [
    "Meeting",
    "Pay",
  ]);
  assert.equal(
    (await v.fail("create_note", { prefix: "m", content: "", template: "Pay" })).code,
    "FORBIDDEN",
  );
  assert.deepEqual(v.files(), before);
});

test("a client that may not write at the root creates its notes in its first writable folder", async (t) => {
  const v = await openVault(t, { "Inbox/a.md": "", "Log.md": "", "Work/Drafts/b.md": "" });
  const create = (writePaths, prefix) =>
    v
      .connect({ policy: { writePaths } })
      .call("create_note", { prefix, content: "x", datetime: "2027-03-04T05:06" });
  for (const [prefix, writePaths, folder] of [
    ["a", ["Inbox", "Work"], "Inbox/"],
    ["b", ["Log", "Other.md", "inbox/"], "Inbox/"],
    ["c", ["New/**"], "New/"],
    ["d", ["*/Drafts"], "Work/Drafts/"],
    ["e", ["Inbox", "*.md"], ""],
  ] as const) {
    assert.equal((await create(writePaths, prefix)).path, `${folder}${prefix} 2027-03-04 0506.md`);
  }
  await assert.rejects(create(["Log"], "f"), /FORBIDDEN/);
});
