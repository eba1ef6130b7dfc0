import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, connectOver, serve, site } from "../support/process.ts";
import { eventually } from "../support/scratch.ts";
import { found, SCALE, saveByRename } from "./_support.ts";

const sortedLines = (text: unknown) => String(text).split("\n").filter(Boolean).sort();

test("50 clients of three processes, beside an editor, lose and repeat nothing", async (t) => {
  const place = site({ "log.md": "start\n", "in place.md": "start\n", "by rename.md": "start\n" });
  const resident = await serve(t, place);
  // Another home, so another journal, and no variable in common but the vault's path.
  const elsewhere = site({}, { env: { MYNOTE_VAULT_PATH: `${place.vault}/`, TMPDIR: place.home, PATH: "" } });
  const peers = await Promise.all([
    connectOver(t, "1.x", "stdio", place, resident),
    connectOver(t, "2.x", "stdio", elsewhere, resident),
    connectOver(t, "1.x", "bridge", place, resident),
    ...Array.from({ length: 47 }, (_, index) =>
      connectOver(t, index % 3 ? "1.x" : "2.x modern", index % 2 ? "http" : "websocket", place, resident),
    ),
  ]);
  const expected = { "log.md": ["start"], "in place.md": ["start"], "by rename.md": ["start"] };
  const created = new Map<string, string>();

  const clients = Promise.all(
    peers.map(async (peer, index) => {
      for (let round = 0; round < 2 * SCALE; round++) {
        const content = `client ${index} 行 ${round}`;
        await peer.call("append_to_note", { note: "log", content });
        expected["log.md"].push(content);
      }
      const args = { prefix: "same", content: `made by ${index}`, datetime: "2027-01-01T00:00:00" };
      created.set((await peer.call("create_note", args)).path, args.content);
    }),
  );
  let isBusy = true;
  const end = () => (isBusy = false);
  clients.then(end, end);

  async function appendOutside() {
    for (let round = 0; isBusy; round++) {
      fs.appendFileSync(`${place.vault}/log.md`, `editor ${round}\n`);
      expected["log.md"].push(`editor ${round}`);
      await sleep(200);
    }
  }

  // An editor that saves a whole note from a stale copy would itself erase a write, so these take turns.
  async function editOutside(note: string, save: (file: string, text: string) => void) {
    const file = `${place.vault}/${note}`;
    for (let round = 0; isBusy; round++) {
      save(file, `${fs.readFileSync(file, "utf8")}editor ${round}\n`);
      await peers[round % 4].call("append_to_note", { note, content: `client ${round}` });
      expected[note].push(`editor ${round}`, `client ${round}`);
    }
  }

  await Promise.all([
    clients,
    appendOutside(),
    editOutside("in place.md", fs.writeFileSync),
    editOutside("by rename.md", saveByRename),
  ]);
  await eventually(() => {
    const files = place.files();
    for (const [note, lines] of Object.entries(expected)) {
      assert.deepEqual(sortedLines(files[note]), lines.toSorted());
    }
    for (const [note, content] of created) assert.deepEqual(sortedLines(files[note]), [content]);
    assert.equal(Object.keys(files).length, 3 + peers.length);
  });
  for (const peer of peers.slice(0, 4)) {
    await eventually(async () => assert.equal(await found(peer, '"made by"'), peers.length));
  }
  t.diagnostic(`${Object.values(expected).flat().length} lines`);
});

test("servers on a vault and on vaults inside it lose and repeat nothing", async (t) => {
  const place = site({ "work/仕事/log.md": "start\n" });
  const notes = { "": "work/仕事/log.md", work: "仕事/log.md", "work/仕事": "log.md" };
  const servers = await Promise.all(
    Object.entries(notes).map(async ([folder, note]) => {
      const own = site({}, { env: { MYNOTE_VAULT_PATH: `${place.vault}/${folder}` } });
      return { note, peer: await connect(t, "1.x", { place: own, args: ["stdio", "--port", "0"] }) };
    }),
  );
  const expected = ["start"];
  await Promise.all(
    servers.map(async ({ note, peer }) => {
      for (let round = 0; round < 60 * SCALE; round++) {
        await peer.call("append_to_note", { note, content: `${note} ${round}` });
        expected.push(`${note} ${round}`);
      }
    }),
  );
  const { [notes[""]]: log, ...debris } = place.files();
  assert.deepEqual([sortedLines(log), debris], [expected.sort(), {}]);
});

test("an edit does not land in the midst of an editor's save", async (t) => {
  const place = site({ "a.md": "old\n" });
  const peer = await connectOver(t, "1.x", "stdio", place, { url: "", port: "0" });
  await peer.call("append_to_note", { note: "a", content: "first" });
  // Saving in place empties the file first. The editor goes on once the server has begun to write.
  const descriptor = fs.openSync(`${place.vault}/a.md`, "w");
  const appended = peer.call("append_to_note", { note: "a", content: "from the client" });
  await Promise.race([appended, sleep(100)]);
  fs.writeSync(descriptor, "---\nsaved: true\n---\n");
  fs.closeSync(descriptor);
  await appended;
  assert.match(place.files()["a.md"] as string, /^---\nsaved: true\n---\n+from the client\n$/);
});
