import assert from "node:assert/strict";
import { test } from "node:test";
import { openVault } from "../../support/vault.ts";

test("a note is found by path, name or alias, however it is spelled", async (t) => {
  const v = await openVault(t, {
    "3. Areas/Node.js.md": "---\naliases: [.NET rival, ノード]\n---\n",
    "a/カ\u3099イト\u3099.md": "",
    "ab/N.md": "",
    "p.png": "",
  });
  for (const name of [
    "Node.js",
    "node.JS.md",
    "3. Areas/Node.js",
    "3. areas\\Node.js.md",
    "[[Node.js]]",
    ".net rival",
    "ノード",
  ]) {
    assert.equal((await v.vault.read(name)).path, "3. Areas/Node.js.md", name);
  }
  assert.equal((await v.vault.read("ガイド")).path, "a/ガイド.md");
  assert.deepEqual(await v.vault.find("p.png", { anyKind: true }), { path: "p.png" });
  await assert.rejects(v.vault.read("p.png"), /not a note/);
  await assert.rejects(v.vault.read("b/N"), { code: "FILE_NOT_FOUND" });
});

test("a missing note never lands on a similar one", async (t) => {
  const v = await openVault(t, { "Budget 2026.md": "x\n" });
  await assert.rejects(
    v.vault.update("Budget 2027", () => "y"),
    {
      code: "FILE_NOT_FOUND",
      details: { path: "Budget 2027.md", candidates: ["Budget 2026.md"] },
    },
  );
  assert.deepEqual(v.files(), { "Budget 2026.md": "x\n" });
});

test("a name that fits several notes is read with a warning, and refused for writes", async (t) => {
  const v = await openVault(t, { "a/N.md": "a", "long/N.md": "l", "R.md": "r", "a/R.md": "ar" });
  assert.deepEqual(await v.vault.find("N"), { path: "a/N.md", ambiguous: ["long/N.md"] });
  await assert.rejects(
    v.vault.update("N", () => ""),
    { code: "AMBIGUOUS", details: { candidates: ["a/N.md", "long/N.md"] } },
  );
  await assert.rejects(
    v.vault.update("R", () => ""),
    { code: "AMBIGUOUS" },
  );
  await v.vault.update("R.md", () => "new");
  assert.deepEqual(v.files(), { "a/N.md": "a", "long/N.md": "l", "R.md": "new", "a/R.md": "ar" });
});

test("link text names a note for reads and writes alike", async (t) => {
  const v = await openVault(t, { "a/My plan.md": "# Old\n", "[1](My plan).md": "" });
  const path = "a/My plan.md";
  for (const link of [
    "[[My plan|label]]",
    "![[a/My plan]]",
    "[x](My%20plan.md)",
    "[x](../../a/My%20plan.md)",
  ]) {
    assert.deepEqual(await v.vault.find(link), { path }, link);
    assert.equal((await v.vault.update(link, ({ text }) => `${text}x`)).note.path, path, link);
  }
  assert.deepEqual(await v.vault.find("My plan#Old|label"), { path, subpath: "#Old" });
  assert.equal((await v.vault.read("[1](My plan)")).path, "[1](My plan).md");
});

test("a link to a part, or a missing name that looks like one, never stands for the whole note", async (t) => {
  const v = await openVault(t, { "C.md": "# Old\n", "F# notes.md": "", "F.md": "" });
  for (const name of ["[[C#Old]]", "C#Old", "C# basics", "C | 2027"]) {
    await assert.rejects(
      v.vault.update(name, () => ""),
      { details: { candidates: ["C.md"] } },
      name,
    );
  }
  await assert.rejects(v.vault.read("C# basics"), /basics/);
  assert.deepEqual(await v.vault.find("F# notes", { forWrite: true }), { path: "F# notes.md" });
});
