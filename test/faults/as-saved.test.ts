import assert from "node:assert/strict";
import test from "node:test";
import { openVault } from "../support/vault.ts";

const NAME = "ガイド Café.md";
const TEXT =
  "---\ntags: [会議]\naliases: [Plan]\n---\n# がんばる\n\nSee [[Other]]. #予算/ガイド\n\n## Tasks\n\n- [ ] Call Zoë\n";

const FORMS = {
  "a byte order mark": { [NAME]: `\uFEFF${TEXT}` },
  CRLF: { [NAME]: TEXT.replaceAll("\n", "\r\n") },
  "decomposed text": { [NAME]: TEXT.normalize("NFD") },
  "a decomposed name": { [NAME.normalize("NFD")]: TEXT },
  "a name in capitals": { [NAME.toUpperCase()]: TEXT },
  "no final newline": { [NAME]: TEXT.trimEnd() },
};

async function outcome(t, files) {
  const v = await openVault(t, { ...files, "Other.md": "" });
  const note = "ガイド Café";
  const seen = [
    (await v.call("search_notes", { query: "がんばる zoë" })).results.map(({ line }) => line),
    (await v.call("list_tags")).tags,
    (await v.call("list_tasks")).tasks.map(({ line, text }) => [line, text]),
    (await v.call("read_note", { note: "Plan", section: "がんばる > Tasks" })).startLine,
  ];
  await v.call("append_to_note", { note, heading: "がんばる > Tasks", content: "- [ ] More" });
  await v.call("replace_in_note", { note, oldText: "Zoë", newText: "Zed" });
  await v.call("update_frontmatter", { note, set: { done: true } });
  await v.call("rename_tag", { from: "予算/ガイド", to: "guide" });
  await v.call("move_note", { from: "Other", to: "Moved.md" });
  const saved = v.files()[Object.keys(files)[0]] as string;
  return JSON.stringify([seen, saved.trim().split(/\r?\n/)]).normalize("NFC");
}

for (const [form, files] of Object.entries(FORMS)) {
  test(`a note with ${form} is read and edited like a clean one`, async (t) => {
    assert.equal(await outcome(t, files), await outcome(t, { [NAME]: TEXT }));
  });
}

test("a note in UTF-16 is never written, and counts as skipped until it is saved as UTF-8", async (t) => {
  const files = { [NAME]: Buffer.from(`\uFEFF${TEXT}`, "utf16le") };
  const v = await openVault(t, files);
  assert.equal((await v.call("search_notes", { query: "がんばる" })).skipped, 1);
  assert.equal((await v.fail("append_to_note", { note: NAME, content: "x" })).code, "NOT_UTF8");
  assert.deepEqual(v.files(), files);
  v.write({ [NAME]: TEXT });
  await v.call("read_note", { note: NAME });
  assert.equal((await v.call("search_notes", { query: "がんばる" })).skipped, undefined);
});
