// Keeps a resident server busy and prints its memory and handles over time. Fails if they grow.
// Usage: node --import tsx test/faults/soak.ts [SECONDS]
import assert from "node:assert/strict";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, connectOver, plugin, type Sdk, serve, shared, site } from "../support/process.ts";
import { seeded } from "../support/random.ts";
import { eventually, writeFiles } from "../support/scratch.ts";
import { VITALS } from "./_support.ts";

const NOTES = 300;
const SAMPLES = 20;
const ALLOWED_GROWTH = { heapUsed: 4e6, external: 4e6, descriptors: 10, handles: 10 };

const durationMs = Number(process.argv[2] ?? 600) * 1000;
const random = seeded(1);
let serial = 0;
let calls = 0;

// Words, tags and link targets never repeat, so an index that forgets nothing shows as growth.
const word = () => `w${(serial++).toString(36)}`;
const someNote = () => `n${random.int(0, NOTES - 1)}`;
const text = () =>
  `---\naliases: [${word()}]\n---\n# 予算 ${word()}\n#soak #t/${word()} [[${someNote()}]] [[${word()}]]\n- [ ] ${word()}\n${random.some(80, 80, word).join(" ")}\n`;
const echo = (version: number) => plugin("echo", "read", `return { version: ${version} };`);

const notes = Object.fromEntries(Array.from({ length: NOTES }, (_, index) => [`n${index}.md`, text()]));
const place = site(notes, { tools: { "vitals.ts": VITALS, "echo.ts": echo(0) } });
const run = shared();
const resident = await serve(run, place, ["serve"], { NODE_OPTIONS: "--expose-gc" });
const observer = await connect(run, "1.x", { url: resident.url });

async function session(route: string, sdk: Sdk) {
  const scope = shared();
  const peer = await connectOver(scope, sdk, route, place, resident);
  const call = async (tool: string, args = {}, mayFail = false) => {
    calls++;
    await (mayFail ? peer.callTool(tool, args) : peer.call(tool, args));
    await sleep(50);
  };
  const note = someNote();
  await call("read_note", { note });
  await call("write_note", { path: note, content: text(), overwrite: true, raw: true }, true);
  await call("append_to_note", { note, content: word() });
  await call("replace_in_note", { note, oldText: "not there", newText: text() }, true);
  await call("search_notes", { query: word() });
  await call("search_notes", { query: `予算 ${word()}`, match: "ranked" });
  await call("search_fragments", { query: "予算" });
  await call("get_backlinks", { note });
  await call(random.pick(["list_tags", "list_tasks", "vault_overview", "find_unresolved_links"]));
  await call("query_base", { source: `filters: 'file.hasTag("t/${word()}")'\nviews: [{ type: table }]` });
  if (random.chance(0.2)) {
    const [from, to] = [word(), word()];
    await call("write_note", { path: `${from}.md`, content: text() });
    await call("move_note", { from, to: `${to}.md` });
    await call("delete_note", { note: to, permanent: true });
  }
  // Half of the HTTP clients leave without a word, as real ones do.
  if (random.chance(0.5)) await peer.client.transport.terminateSession?.();
  await scope.end();
}

let isOver = false;
async function every(pauseMs: number, work: (round: number) => unknown) {
  for (let round = 1; !isOver; round++) await Promise.all([work(round), sleep(pauseMs)]);
}

const load = Promise.all([
  every(1000, (round) =>
    round % 15 === 0
      ? session("bridge", "1.x")
      : session(random.pick(["http", "websocket"]), random.pick(["1.x", "2.x", "2.x modern"] as const)),
  ),
  every(250, () => writeFiles(place.vault, { [`${someNote()}.md`]: text() })),
  every(2000, (round) => {
    writeFiles(place.vault, { [`folder ${round}/inner/${word()}.md`]: text() });
    fs.rmSync(`${place.vault}/folder ${round - 1}`, { recursive: true, force: true });
  }),
  // Old versions stay in the search index until a few megabytes have gathered, which this hastens.
  every(2000, () => writeFiles(place.vault, { "large.md": `${word()} `.repeat(100_000) })),
  every(5000, async (round) => {
    writeFiles(place.toolsFolder, { "echo.ts": echo(round) });
    await eventually(async () => assert.equal((await observer.call("echo")).version, round));
  }),
]);

const samples = [];
try {
  console.log("seconds\tcalls\theap MB\texternal MB\tRSS MB\tdescriptors\thandles");
  for (let sample = 1; sample <= SAMPLES; sample++) {
    await Promise.race([sleep(durationMs / SAMPLES), load]);
    const vitals = await observer.call("vitals");
    samples.push(vitals);
    const megabytes = [vitals.heapUsed, vitals.external, vitals.rss].map((bytes) => (bytes / 1e6).toFixed(1));
    const seconds = (sample * durationMs) / SAMPLES / 1000;
    console.log([seconds, calls, ...megabytes, vitals.descriptors, vitals.handles].join("\t"));
  }
  isOver = true;
  await load;
} finally {
  await run.end();
}

// The first half is warm-up. Lows are compared, since indexes are compacted only now and then.
const [earlier, later] = [samples.slice(SAMPLES / 2, -SAMPLES / 4), samples.slice(-SAMPLES / 4)];
for (const [key, allowed] of Object.entries(ALLOWED_GROWTH)) {
  const low = (part: any[]) => Math.min(...part.map((vitals) => vitals[key]));
  assert.ok(low(later) - low(earlier) <= allowed, `${key} grew from ${low(earlier)} to ${low(later)}`);
}
