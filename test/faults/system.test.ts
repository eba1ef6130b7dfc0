// Real faults of the system, made in namespaces that only the server under test lives in.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import test from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CLI, CLIENT_INFO, type Site, site, valueOf } from "../support/process.ts";
import { eventually, readFiles, scratch, writeFiles } from "../support/scratch.ts";
import { found, notes, refusal, tagsOf } from "./_support.ts";

const skip = spawnSync("unshare", ["-Urm", "mount", "-t", "tmpfs", "none", scratch()]).status !== 0;
const LINKED = { "a.md": "text\n", "open/b.md": "[[a]]\n", "shut/c.md": "[[a]]\n" };

/** Starts a server after the shell commands in `setUp`, which know the vault as $V. */
async function confined(t, place: Site, setUp: string) {
  const env = { ...place.env, V: place.vault };
  const server = [process.execPath, CLI, "stdio", "--port", "0"];
  const args = ["-Urm", "sh", "-ec", `${setUp}\nexec "$@"`, "sh", ...server];
  const transport = new StdioClientTransport({ command: "unshare", args, env, stderr: "pipe" });
  let log = "";
  transport.stderr.on("data", (text) => (log += text));
  const client = new Client(CLIENT_INFO);
  t.after(() => client.close());
  await client.connect(transport);
  const callTool = (name: string, args = {}): Promise<any> => client.callTool({ name, arguments: args });
  const enter = ["-t", `${transport.pid}`, "-U", "-m", "--preserve-credentials"];
  return {
    callTool,
    async call(name: string, args = {}) {
      const result = await callTool(name, args);
      assert.ok(!result.isError, result.content[0].text);
      return valueOf(result);
    },
    log: () => log,
    shell: (script: string) => execFileSync("nsenter", [...enter, "sh", "-ec", script], { env }),
    /** A path as the server sees it. */
    inside: (path: string) => `/proc/${transport.pid}/root${path}`,
  };
}

for (const disk of ["vault", "state folder"]) {
  test(`as the ${disk}'s disk frees up page by page, a move is refused or whole`, { skip }, async (t) => {
    const state = scratch();
    const place = site({}, { config: JSON.stringify({ stateDir: state }) });
    const small = disk === "vault" ? place.vault : state;
    const peer = await confined(t, place, `mount -t tmpfs -o size=1m none "${small}"`);
    const vault = peer.inside(place.vault);
    writeFiles(vault, LINKED);
    const filler = peer.inside(`${small}/.filler`);
    assert.throws(() => fs.writeFileSync(filler, Buffer.alloc(2 ** 21)), { code: "ENOSPC" });
    const files = () => ({ ...readFiles(vault), ".filler": "" });

    const error = await refusal(peer, "append_to_note", { note: "a", content: "more" });
    assert.match(error.message, /disk is full/);
    assert.equal(await found(peer, "text"), 1);
    for (;;) {
      const result = await peer.callTool("move_note", { from: "a", to: "z.md" });
      if (!result.isError) break;
      assert.match(valueOf(result).error.message, /disk is full/);
      assert.deepEqual(files(), { ...LINKED, ".filler": "" });
      fs.truncateSync(filler, fs.statSync(filler).size - 4096);
    }
    fs.rmSync(filler);
    assert.deepEqual(readFiles(vault), { "z.md": "text\n", "open/b.md": "[[z]]\n", "shut/c.md": "[[z]]\n" });
    await peer.call("undo");
    assert.deepEqual(readFiles(vault), LINKED);
  });
}

test("a read-only folder or disk refuses the whole change, and nothing else", { skip }, async (t) => {
  const place = site(LINKED);
  const peer = await confined(t, place, `mount --bind -o ro "$V/shut" "$V/shut"`);
  assert.match((await refusal(peer, "move_note", { from: "a", to: "z.md" })).message, /read-only/);
  assert.match((await refusal(peer, "write_note", { path: "shut/d.md", content: "x" })).message, /read-only/);
  await peer.call("append_to_note", { note: "b", content: "more" });
  await peer.call("undo");
  peer.shell(`mount --bind -o ro "$V" "$V"`);
  assert.match((await refusal(peer, "append_to_note", { note: "a", content: "x" })).message, /read-only/);
  assert.equal((await peer.call("get_backlinks", { note: "a" })).total, 2);
  assert.deepEqual(place.files(), LINKED);
});

test("an unmounted vault is not mistaken for the empty folder that it leaves", { skip }, async (t) => {
  const place = site();
  const disk = scratch();
  const mount = `mount --bind "${disk}" "$V"`;
  const peer = await confined(t, place, `mount -t tmpfs none "${disk}"; echo one > "${disk}/a.md"; ${mount}`);
  assert.equal(await found(peer, "one"), 1);
  peer.shell(`umount -l "$V"; echo two > "${disk}/a.md"`);
  assert.equal((await refusal(peer, "write_note", { path: "b.md", content: "x" })).code, "VAULT_UNAVAILABLE");
  await eventually(async () => assert.equal((await refusal(peer, "list_tags")).code, "VAULT_UNAVAILABLE"));
  peer.shell(mount);
  await eventually(async () => assert.equal(await found(peer, "two"), 1));
  assert.deepEqual(place.files(), {});
});

test("with too few watchers, outside changes still show", { skip }, async (t) => {
  const tagged = (tag: string) => notes(20, (index) => [`f${index}/n.md`, `#${tag}\n`]);
  const place = site(tagged("old"));
  // This limit belongs to the new user namespace alone.
  const peer = await confined(t, place, "echo 5 > /proc/sys/user/max_inotify_watches");
  assert.deepEqual(await tagsOf(peer), { old: 20 });
  await eventually(() => assert.match(peer.log(), /Cannot watch the whole vault/));
  writeFiles(place.vault, tagged("new"));
  await eventually(async () => assert.deepEqual(await tagsOf(peer), { new: 20 }));

  // A lookup that misses walks the vault, and so regains the watchers without reading what changed.
  writeFiles(place.vault, tagged("last"));
  peer.shell("echo 500 > /proc/sys/user/max_inotify_watches");
  await refusal(peer, "read_note", { note: "missing" });
  await eventually(async () => assert.deepEqual(await tagsOf(peer), { last: 20 }));
});
