import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { MAX_ATTACHMENT_BYTES } from "../../../core/base/limits.ts";
import { importFile } from "../../../core/host/import-file.ts";
import { scratch } from "../../support/scratch.ts";

const home = scratch({
  "pics/a.PNG": "picture",
  "pics/song.mp3": "sound",
  "docs/tax.pdf": "tax",
  "docs-old/tax.pdf": "old tax",
  ".keys/id.png": "key",
  "other/.obsidian/app.json": "{}",
  "other/deep/b.png": "other vault",
  "vault/c.png": "own vault",
  "vault/inbox/d.pdf": "inbox",
});
const at = (name: string) => path.join(home, name);
const policy = (local: boolean, ...dirs: string[]) => ({
  local,
  importDirs: dirs.map(at),
  vaultRoots: [at("vault")],
});
const text = async (name: string, rules = policy(true)) => String(await importFile(at(name), rules));
const refusal = (name: string, rules = policy(true)) => text(name, rules).then(assert.fail, (error) => error);

test("a local client may take pictures and sound, and nothing else", async () => {
  assert.deepEqual([await text("pics/a.PNG"), await text("pics/song.mp3")], ["picture", "sound"]);
  for (const name of [
    "docs/tax.pdf",
    ".keys/id.png",
    "other/deep/b.png",
    "vault/c.png",
    "pics/../.keys/id.png",
  ]) {
    const { code, message } = await refusal(name);
    assert.equal(code, "FORBIDDEN", name);
    assert.match(message, /importDirs/);
  }
  assert.equal((await refusal("pics/none.png")).code, "FILE_NOT_FOUND");
});

test("importDirs opens a folder to any client, but no sibling and no served vault below it", async () => {
  assert.equal(await text("docs/tax.pdf", policy(false, "docs")), "tax");
  assert.equal((await refusal("docs-old/tax.pdf", policy(false, "docs"))).code, "FORBIDDEN");
  assert.equal((await refusal("pics/a.PNG", policy(false, "docs"))).code, "FORBIDDEN");
  assert.equal((await refusal("vault/c.png", policy(true, ""))).code, "FORBIDDEN");
  assert.equal(await text("vault/inbox/d.pdf", policy(true, "vault/inbox")), "inbox");
});

test("a refusal is the same whether or not the file exists", async () => {
  for (const rules of [policy(true), policy(false)]) {
    for (const [present, absent] of [
      ["docs/tax.pdf", "none/x.pdf"],
      [".keys/id.png", ".keys/x.png"],
      ["other/deep/b.png", "other/none/x.png"],
    ]) {
      const [first, second] = [await refusal(present, rules), await refusal(absent, rules)];
      assert.deepEqual([first.code, first.message], [second.code, second.message]);
    }
  }
});

test("a link is judged by where it leads", { skip: process.platform === "win32" }, async () => {
  fs.symlinkSync(at("docs/tax.pdf"), at("pics/tax.png"));
  fs.symlinkSync(at(".keys"), at("docs/keys"));
  fs.symlinkSync(at(".keys/gone"), at("pics/dangling.png"));
  fs.symlinkSync(at("pics/a.PNG"), at("pics/alias.png"));
  assert.equal((await refusal("pics/tax.png")).code, "FORBIDDEN");
  assert.equal((await refusal("pics/dangling.png")).code, "FORBIDDEN");
  assert.equal((await refusal("docs/keys/id.png", policy(true, "docs"))).code, "FORBIDDEN");
  assert.equal((await refusal("docs/keys/none.png", policy(true, "docs"))).code, "FORBIDDEN");
  assert.equal(await text("pics/alias.png"), "picture");
});

test("a relative path, a folder and an oversized file are refused", async () => {
  await assert.rejects(importFile("a.png", policy(true)), { code: "INVALID_ARGUMENT" });
  assert.equal((await refusal("docs", policy(true, "docs"))).code, "INVALID_ARGUMENT");
  fs.writeFileSync(at("pics/big.mp4"), "");
  fs.truncateSync(at("pics/big.mp4"), MAX_ATTACHMENT_BYTES + 1);
  assert.equal((await refusal("pics/big.mp4")).code, "TOO_LARGE");
});
