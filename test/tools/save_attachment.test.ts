import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { MAX_ATTACHMENT_BYTES } from "../../core/base/limits.ts";
import { decodeBase64 } from "../../tools/save_attachment.ts";
import { scratch } from "../support/scratch.ts";
import { openVault } from "../support/vault.ts";

const bytes = Buffer.from([0xff, 0xfe, 0, 1, 2, 3, 4]);
const base64 = bytes.toString("base64");
const app = (settings: object) => ({ ".obsidian/app.json": JSON.stringify(settings) });

test("a file is saved under attachments, and a second gains a number", async (t) => {
  const v = await openVault(t);
  const { change, ...reply } = await v.call("save_attachment", { filename: "../図 1.png", base64 });
  const saved = "attachments/図 1.png";
  const link = "![[図 1.png]]";
  assert.deepEqual(reply, {
    path: saved,
    relativePath: saved,
    filename: "図 1.png",
    wikilink: link,
    link,
    size: 7,
  });
  assert.ok(change);
  const wrapped = `data:image/png;base64,${base64.slice(0, 4)}\r\n${base64.slice(4)}\n`;
  await v.call("save_attachment", { filename: "図 1.png", base64: wrapped });
  assert.deepEqual(v.files(), { [saved]: bytes, "attachments/図 1-2.png": bytes });
});

test("bad input saves nothing", async (t) => {
  const v = await openVault(t);
  for (const bad of [
    "not base64!",
    "hello world!",
    "QUJDR",
    "QQ==QQ==",
    "====",
    "data:text/plain,hi",
    "data:;base64,",
  ]) {
    assert.equal(
      (await v.fail("save_attachment", { filename: "a.png", base64: bad })).code,
      "INVALID_ARGUMENT",
      bad,
    );
  }
  await v.fail("save_attachment", { filename: "a.png" });
  await v.fail("save_attachment", { filename: "a.png", base64, sourcePath: "/a.png" });
  await v.fail("save_attachment", { filename: "CLAUDE.md", base64 });
  assert.deepEqual(v.files(), {});
});

test("64 MB is the limit, to the byte", () => {
  const most = Buffer.alloc(MAX_ATTACHMENT_BYTES).toString("base64");
  assert.equal(decodeBase64(most).length, MAX_ATTACHMENT_BYTES);
  assert.throws(() => decodeBase64(most.replace("==", "A=")), { code: "TOO_LARGE" });
});

test("the folder and the link follow the vault's settings", async (t) => {
  const cases: [object, object, string, string][] = [
    [{ attachmentFolderPath: "/" }, {}, "a b.png", "![[a b.png]]"],
    [{ attachmentFolderPath: "/Files" }, { attachmentsDir: "own" }, "own/a b.png", "![[a b.png]]"],
    [{ attachmentFolderPath: "./" }, {}, "p/a b.png", "![[a b.png]]"],
    [{ attachmentFolderPath: "./img", newLinkFormat: "absolute" }, {}, "p/img/a b.png", "![[p/img/a b.png]]"],
    [
      { attachmentFolderPath: "F", newLinkFormat: "relative", useMarkdownLinks: true },
      {},
      "F/a b.png",
      "![](../F/a%20b.png)",
    ],
  ];
  for (const [settings, config, saved, link] of cases) {
    const v = await openVault(t, { ...app(settings), "p/n.md": "" }, config);
    const reply = await v.call("save_attachment", { filename: "a b.png", base64, note: "n" });
    assert.deepEqual([reply.path, reply.link, v.files()[saved]], [saved, link, bytes]);
  }
});

test("the link leads to the new file, not to a namesake", async (t) => {
  const v = await openVault(t, { "A.png": "older" });
  assert.equal(
    (await v.call("save_attachment", { filename: "a.png", base64 })).wikilink,
    "![[attachments/a.png]]",
  );
});

test("sourcePath copies a picture for a local client only", async (t) => {
  const sourcePath = path.join(scratch({ "shot.png": bytes }), "shot.png");
  const v = await openVault(t);
  assert.equal(
    (await v.connect({ local: false }).fail("save_attachment", { filename: "s.png", sourcePath })).code,
    "FORBIDDEN",
  );
  await v.call("save_attachment", { filename: "s.png", sourcePath });
  assert.deepEqual(v.files(), { "attachments/s.png": bytes });
});
