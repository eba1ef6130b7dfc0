// Real file systems, mounted on scratch folders. Each test is skipped where its programs or FUSE are missing.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import { assertEverydayWork, NOTES } from "../core/store/_everyday.ts";
import { eventually, readFiles, scratch, writeFiles } from "../support/scratch.ts";
import { openVault } from "../support/vault.ts";

const succeeds = (command: string, ...args: string[]) =>
  spawnSync(command, args, { stdio: "ignore", timeout: 20_000 }).status === 0;

/** Each mounts at `at`. What is written in `behind` is another machine's doing. */
const MOUNTS = {
  bindfs: (behind: string, at: string) => succeeds("bindfs", behind, at),
  sshfs(behind: string, at: string, cache = "dcache_timeout=1") {
    // In the place of ssh, so that there is no network.
    const server = join(scratch(), "sftp");
    fs.writeFileSync(server, "#!/bin/sh\nexec /usr/lib/openssh/sftp-server\n", { mode: 0o700 });
    return succeeds("sshfs", "-o", `ssh_command=${server},${cache}`, `local:${behind}`, at);
  },
  exfat(behind: string, at: string) {
    const image = join(behind, "image");
    fs.writeFileSync(image, Buffer.alloc(8 << 20));
    return succeeds("mkfs.exfat", image) && succeeds("mount", "-t", "exfat-fuse", "-o", "loop", image, at);
  },
};

async function mounted(t: TestContext, mount: (behind: string, at: string) => boolean) {
  const [behind, at] = [scratch(), scratch()];
  if (process.platform !== "linux" || !mount(behind, at)) return t.skip("It cannot be mounted here");
  t.after(() => assert.ok(succeeds("umount", "--lazy", at) || succeeds("fusermount3", "-uz", at)));
  return { behind, v: await openVault(t, NOTES, { vault: at }) };
}

for (const [name, mount] of Object.entries(MOUNTS)) {
  test(`${name}: notes are found, edited, moved and restored`, async (t) => {
    const drive = await mounted(t, mount);
    if (drive) await assertEverydayWork(drive.v);
  });

  if (name === "exfat") continue;
  test(`${name}: another machine's changes show in searches and backlinks`, async (t) => {
    const { behind, v } = (await mounted(t, mount)) ?? {};
    if (!behind || !v) return;
    assert.equal((await v.call("get_backlinks", { note: "plan" })).total, 1);
    writeFiles(behind, { "far/new.md": "quince [[plan]]", "plan.md": "quince" });
    await eventually(async () => assert.equal((await v.call("search_notes", { query: "quince" })).total, 2));
    assert.equal((await v.call("get_backlinks", { note: "plan" })).total, 2);
  });
}

for (const [name, mount] of Object.entries({
  bindfs: MOUNTS.bindfs,
  sshfs: (behind: string, at: string) => MOUNTS.sshfs(behind, at, "dcache_timeout=20"),
})) {
  test(`${name}: an edit keeps what another machine has just appended`, async (t) => {
    const { behind, v } = (await mounted(t, mount)) ?? {};
    if (!behind || !v) return;
    for (let round = 0; round < 5; round++) {
      await v.call("read_note", { note: "plan" });
      fs.appendFileSync(join(behind, "plan.md"), `theirs${round}\n`);
      await v.call("append_to_note", { note: "plan", content: `ours${round}` });
    }
    assert.equal(String(readFiles(behind)["plan.md"]).match(/theirs|ours/g)?.length, 10);
  });
}
