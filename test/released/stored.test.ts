// Release 0.1.0 wrote journal/, hidden/ and oauth.json in 0.1.0/, and every later release must open them. Never
// change them. facts.json has that run's vault before and after, the changes that it listed, and the tokens it gave.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { Store } from "../../core/store/store.ts";
import { app, bearer, postForm, statusWith } from "../support/oauth.ts";
import { exchange, openSession } from "../support/process.ts";
import { readFiles, scratch } from "../support/scratch.ts";
import { openVault } from "../support/vault.ts";
import { oauthServer } from "../transports/oauth/_server.ts";

const stored = (name: string) => fileURLToPath(new URL(`0.1.0/${name}`, import.meta.url));
const facts = JSON.parse(fs.readFileSync(stored("facts.json"), "utf8"));

/** Changes and tokens expire, so the clock goes back to when these were new. */
const rewind = (t) => t.mock.timers.enable({ apis: ["Date"], now: Date.parse(facts.writtenAt) });

function lay({ files, folders }) {
  const root = scratch(
    Object.fromEntries(Object.entries<any>(files).map(([name, content]) => [name, Buffer.from(content)])),
  );
  for (const folder of folders) fs.mkdirSync(path.join(root, folder), { recursive: true });
  return root;
}

const contentOf = (root: string) => [readFiles(root), new Set(fs.readdirSync(root, { recursive: true }))];

test("a journal of 0.1.0 lists its changes, and each kind of step is undone byte for byte", async (t) => {
  rewind(t);
  const [vault, stateDir] = [lay(facts.after), scratch()];
  // Where that release keeps a vault's journal.
  const folder = createHash("sha256").update(vault).digest("hex").slice(0, 16);
  fs.cpSync(stored("journal"), path.join(stateDir, "journal", folder), { recursive: true });

  const steps = [...new Store({ root: vault, stateDir, warn: assert.fail }).changes()].flatMap(
    (change) => change.steps,
  );
  assert.deepEqual(
    new Set(steps.map(({ kind }) => kind)),
    new Set(["create", "replace", "move", "trash", "remove", "mkdir", "rmdir"]),
  );
  assert.deepEqual(
    steps.filter(({ silent }) => silent),
    [{ kind: "replace", path: "Gifts.md", silent: true }],
  );

  const v = await openVault(t, {}, { vault, stateDir, hideSecrets: true });
  const { changes } = await v.call("undo", { list: true });
  assert.deepEqual(
    changes.map((change) => ({ ...change, time: undefined })),
    facts.changes.map((change) => ({ ...change, time: undefined })),
  );

  const [undoing, undone, ...standing] = changes;
  assert.deepEqual([undoing.tool, undone.undone], ["undo", true]);
  for (const { change } of standing) await v.call("undo", { change });
  assert.deepEqual(contentOf(vault), contentOf(lay(facts.before)));
});

test("hidden places of 0.1.0 keep their new names, and know their files", async (t) => {
  // That release had seen Old renamed to New.
  const files = { "Private/a.md": "", "Private/旅/b.md": "", "Pay.md": "", "New/c.md": "", "open.md": "" };
  async function open(without?: string) {
    const [vault, stateDir] = [scratch(files), scratch()];
    const folder = createHash("sha256").update(vault).digest("hex").slice(0, 16);
    fs.cpSync(stored("hidden"), path.join(stateDir, "hidden", folder), { recursive: true });
    if (without) fs.rmSync(path.join(vault, without));
    return openVault(t, {}, { vault, stateDir, hiddenPaths: ["Private", "Pay", "Old"] });
  }
  const listed = await (await open()).session.vault().list();
  assert.deepEqual(
    listed.map((file) => file.path),
    ["open.md"],
  );
  for (const gone of ["Private/旅/b.md", "Pay.md", "New/c.md"])
    assert.equal((await (await open(gone)).fail("list_notes")).code, "HIDDEN_FILES_MISSING");
});

test("an OAuth store of 0.1.0 keeps its tokens, their policies and its passphrase", async (t) => {
  rewind(t);
  const { url, store, input } = await oauthServer(t, { clients: { inbox: { writePaths: ["Inbox"] } } });
  fs.copyFileSync(stored("oauth.json"), store.file);

  for (const [index, { access_token, ...credentials }] of facts.grants.entries()) {
    const session = await openSession(url, bearer(access_token));
    for (const note of [`Inbox/${index}.md`, `${index}.md`]) {
      const params = { name: "write_note", arguments: { path: note, content: "New." } };
      await exchange(url, { headers: session, body: { id: 1, method: "tools/call", params } });
    }
    const renewed = await postForm(new URL("/token", url).href, {
      grant_type: "refresh_token",
      ...credentials,
    });
    assert.equal(await statusWith(url, renewed.json.access_token), 200);
  }
  // The first grant is read-only, and the second has the policy "inbox".
  assert.deepEqual(Object.keys(readFiles(input.vault)).toSorted(), ["Inbox/1.md", "a.md"]);

  const { access_token } = await (await app(url)).grant();
  assert.equal(await statusWith(url, access_token), 200);
});
