import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { MAX_NOTE_BYTES } from "../../../core/base/limits.ts";
import { openVault } from "../../support/vault.ts";

test("unawaited updates all land exactly once", async (t) => {
  const v = await openVault(t, { "n.md": "" });
  const lines = Array.from({ length: 200 }, (_, index) => `line ${index}\n`);
  await Promise.all(lines.map((line) => v.vault.update("n", ({ text }) => text + line)));
  assert.deepEqual(v.files(), { "n.md": lines.join("") });
});

test("a save by another program between the read and the write is kept", async (t) => {
  const v = await openVault(t, { "n.md": "a\n" });
  let runs = 0;
  await v.vault.update("n", ({ text }) => {
    if (runs++ === 0) appendFileSync(join(v.root, "n.md"), "outside\n");
    return `${text}ours\n`;
  });
  assert.deepEqual(v.files(), { "n.md": "a\noutside\nours\n" });
});

test("a hash locks an edit to the text that was read", async (t) => {
  const v = await openVault(t, { "n.md": "one" });
  const { hash } = await v.vault.read("n");
  const saved = await v.vault.update("n", () => "two", { expectedHash: hash });
  assert.equal(saved.note.hash, (await v.vault.read("n")).hash);
  await assert.rejects(
    v.vault.update("n", () => "three", { expectedHash: hash }),
    { code: "CONFLICT" },
  );
  assert.equal((await v.vault.update("n", ({ text }) => text)).change, undefined);
});

test("creating never replaces a file", async (t) => {
  const v = await openVault(t, { "a.md": "old", "p.png": "old" });
  await assert.rejects(v.vault.create("A", "new"), { code: "ALREADY_EXISTS" });
  await Promise.all([1, 2].map((n) => v.vault.create("a", `new ${n}`, { numbered: true })));
  await v.vault.attach("p.png", Buffer.from("new"));
  assert.deepEqual(v.files(), {
    "a.md": "old",
    "a-2.md": "new 1",
    "a-3.md": "new 2",
    "p.png": "old",
    "p-2.png": "new",
  });
});

test("what cannot be saved faithfully is refused", async (t) => {
  const files = {
    "old.md": Buffer.from("k/qWe4zqCg==", "base64"),
    "n.md": "x",
    "mac.md": "---\rid: 1\r---\r",
    ".cloud.md.icloud": "stub",
  };
  const v = await openVault(t, files);
  await assert.rejects(
    v.vault.update("old", ({ text }) => `${text}追記`),
    /old\.md is not UTF-8/,
  );
  await assert.rejects(
    v.vault.update("n", () => "\ud83c"),
    /surrogate/,
  );
  await assert.rejects(v.vault.update("n", (async () => "y") as never), /synchronously/);
  await assert.rejects(
    v.vault.update("n", () => "y".repeat(MAX_NOTE_BYTES + 1)),
    { code: "TOO_LARGE" },
  );
  await assert.rejects(
    v.vault.update("mac", () => "y"),
    /mac\.md ends its lines with CR/,
  );
  await assert.rejects(v.vault.create("new", "a\rb"), /CR alone/);
  await assert.rejects(v.vault.read("cloud"), /iCloud/);
  await assert.rejects(
    v.vault.write("cloud", () => "y"),
    /iCloud/,
  );
  assert.deepEqual(v.files(), files);
});

test("in secret mode a tool holds masked text, and the secret is saved back", async (t) => {
  const v = await openVault(t, { "n.md": "name ==Aurora== end\n" }, { hideSecrets: true });
  const note = await v.vault.read("n");
  assert.equal(note.text, "name [SECRET:1] end\n");
  assert.equal(note.size, note.text.length);
  await assert.rejects(v.vault.readBytes("n.md"), { code: "INVALID_PATH" });
  await assert.rejects(
    v.vault.update("n", () => "gone"),
    { code: "SECRET_CHANGED" },
  );
  await v.vault.update("n", () => "[SECRET:1] is it\n");
  assert.deepEqual(v.files(), { "n.md": "==Aurora== is it\n" });
});
