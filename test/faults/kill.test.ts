import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { connect, site } from "../support/process.ts";
import { seeded } from "../support/random.ts";
import { eventually, type Files } from "../support/scratch.ts";
import { notes, SCALE } from "./_support.ts";

const FILLER = "本文 text\n".repeat(500);
const args = ["stdio", "--port", "0"];

const linked = (folder: string, name: string): Files => ({
  [`${folder}/${name}.md`]: FILLER,
  ...notes(30, (index) => [`f${index % 3}/n${index}.md`, `[[${name}]]\n${FILLER}`]),
});

/** Repeats `work` until the server has been killed, some time after it next begins to write. */
async function killDuring(peer, vault: string, delayMs: number, work: () => Promise<unknown>) {
  const { pid } = peer.client.transport;
  const watcher = fs.watch(vault);
  watcher.once("change", () => void sleep(delayMs).then(() => process.kill(pid, "SIGKILL")));
  await assert
    .rejects(async () => {
      for (;;) await work();
    }, /Connection closed|Not connected|EPIPE/)
    .finally(() => watcher.close());
}

test("a kill during saves keeps every acknowledged one, once", async (t) => {
  const place = site({ "log.md": FILLER });
  const random = seeded(1);
  const added = () => (place.files()["log.md"] as string).replace(FILLER, "").split("\n").filter(Boolean);
  const upTo = (count: number) => Array.from({ length: count }, (_, index) => `line ${index}`);
  for (let round = 0; round < 2 * SCALE; round++) {
    const peer = await connect(t, "1.x", { place, args });
    const seen = added().length;
    await peer.call("list_notes");
    await peer.call("append_to_note", { note: "log", content: `line ${seen}` });
    assert.deepEqual([added(), Object.keys(place.files())], [upTo(seen + 1), ["log.md"]]);
    let acknowledged = seen + 1;
    await killDuring(peer, place.vault, random.int(0, 40), async () => {
      await peer.call("append_to_note", { note: "log", content: `line ${acknowledged}` });
      acknowledged++;
    });
    assert.deepEqual(added(), upTo(Math.max(acknowledged, Math.min(added().length, acknowledged + 1))));
  }
});

test("a kill during moves and undos tears no note, and a running process sets the vault right", async (t) => {
  const states = [linked("f0", "Old"), linked("new", "New")];
  const whole = new Set(states.flatMap(Object.values));
  const place = site(states[0]);
  const random = seeded(2);
  const bystander = await connect(t, "1.x", { place: site({}, { env: place.env }), args });
  await bystander.call("list_notes");
  let interrupted = 0;
  for (let round = 0; round < 2 * SCALE; round++) {
    const peer = await connect(t, "1.x", { place, args });
    if ("new/New.md" in place.files()) await peer.call("move_note", { from: "new/New.md", to: "f0/Old.md" });
    const move = () => peer.call("move_note", { from: "Old", to: "new/New.md" });
    const steps = [move, () => peer.call("undo")];
    let step = 0;
    if (round % 2) await steps[step++]();
    await killDuring(peer, place.vault, random.int(0, 60), () => steps[step++ % 2]());
    const left = Object.entries(place.files());
    for (const [name, text] of left) assert.ok(name.endsWith(".tmp") || whole.has(text), name);
    if (left.some(([name]) => name.endsWith(".tmp"))) interrupted++;
    await eventually(async () => {
      const files = place.files();
      assert.ok(
        states.some((state) => isDeepStrictEqual(files, state)),
        Object.keys(files).join(),
      );
      const note = "new/New.md" in files ? "New" : "Old";
      assert.equal((await bystander.call("get_backlinks", { note })).total, 30);
    });
  }
  t.diagnostic(`${interrupted} of ${2 * SCALE} kills interrupted a commit`);
});
