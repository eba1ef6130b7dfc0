// Measures every server on its own copy of one vault. They take turns, so a slow minute falls on all alike.
import fs from "node:fs";
import path from "node:path";
import { closing, newHome, type Server, spawnServer } from "../client.ts";
import { memoryOf, settle, timed } from "../measure.ts";
import { progress } from "../report.ts";
import { copyVault } from "../vaults.ts";
import { nth, type Workload } from "../workload.ts";
import { type Adapter, LIMIT, type Question } from "./adapters.ts";

const CALLS_PER_TURN = 20;
const CALLS = 200;
const APPENDS = 40;
/** A server stops repeating a call other than search once it has spent this long on it. */
const BUDGET_MS = 10_000;

export type Series =
  | "search"
  | "replyKb"
  | "tags"
  | "read"
  | "backlinks"
  | "append"
  | "handshake"
  | "coldSearch"
  | "restartSearch"
  | "coldBacklinks"
  | "restartTags"
  | "steady"
  | "peak";

export class Contestant {
  readonly samples: Partial<Record<Series, number[]>> = {};
  /** How many queries found a note. */
  answered = 0;
  readonly adapter: Adapter;
  readonly vault: string;
  server!: Server;

  constructor(adapter: Adapter, source: string) {
    this.adapter = adapter;
    this.vault = copyVault(source);
  }

  record(series: Series, value: number | undefined): void {
    if (value !== undefined) (this.samples[series] ??= []).push(value);
  }

  spawn(home: string): Promise<Server> {
    return spawnServer(this.adapter.launch(this.vault), home);
  }
}

export async function compare(adapters: Adapter[], vault: string, workload: Workload, rounds: number) {
  const contestants = adapters.map((adapter) => new Contestant(adapter, vault));
  for (let round = 1; round <= rounds; round++) {
    for (const contestant of contestants) {
      progress(`${contestant.adapter.name}: start-up, round ${round} of ${rounds}`);
      await measureStartUp(contestant, workload);
    }
  }
  try {
    for (const contestant of contestants) {
      progress(`${contestant.adapter.name}: warming up`);
      contestant.server = await contestant.spawn(newHome());
      await warmUp(contestant.server, contestant.adapter, workload);
    }
    await measureSearch(contestants, workload);
    await measureQuestion(contestants, "tags", [""]);
    await measureQuestion(contestants, "read", workload.notes);
    await measureQuestion(contestants, "backlinks", workload.linked);
    await measureAppend(contestants, workload);
    for (const contestant of contestants) {
      await settle(contestant.server.pid);
      const { steady, peak } = memoryOf(contestant.server.pid);
      contestant.record("steady", steady);
      contestant.record("peak", peak);
    }
  } finally {
    for (const { server } of contestants) await server?.close();
  }
  return contestants;
}

async function ask(server: Server, question: Question, subject = "") {
  const call = question.ask(subject);
  const { ms, value } = await timed(() => server.call(...call));
  const count = question.count(JSON.parse(value));
  if (!Number.isInteger(count))
    throw new Error(`${call[0]} gave an unexpected reply: ${value.slice(0, 400)}`);
  return { ms, count, bytes: Buffer.byteLength(value) };
}

async function warmUp(server: Server, { search, tags, read, backlinks }: Adapter, workload: Workload) {
  for (const query of workload.warmUp) await ask(server, search, query);
  await ask(server, tags);
  await ask(server, read, workload.notes.at(-1));
  if (backlinks) await ask(server, backlinks, workload.linked.at(-1));
  await settle(server.pid);
}

/** Each figure has a process of its own, whose first call it is. */
async function measureStartUp(contestant: Contestant, { queries, linked }: Workload) {
  const { name, search, tags, backlinks } = contestant.adapter;
  const first = (series: Series, home: string, question: Question, subject?: string, stay = false) =>
    closing(contestant.spawn(home), async (server) => {
      const { count } = await ask(server, question, subject);
      contestant.record(series, server.sinceSpawn());
      contestant.record("handshake", server.handshakeMs);
      if (stay) await settle(server.pid);
      return count;
    });
  // Not every peer can find a Japanese word, and an empty answer would prove nothing.
  const query = queries.find((candidate) => /^[a-z]{5,}$/.test(candidate)) ?? queries[0];
  const home = newHome();
  // This one stays until it is idle, so that it can write whatever cache it keeps.
  const cold = await first("coldSearch", home, search, query, true);
  const again = await first("restartSearch", home, search, query);
  if (cold === 0 || again !== cold)
    throw new Error(`${name} found ${cold}, then ${again}, notes for "${query}".`);
  await first("restartTags", home, tags);
  if (backlinks && (await first("coldBacklinks", newHome(), backlinks, linked[0])) === 0) {
    throw new Error(`${name} found no link to ${linked[0]}.`);
  }
}

async function takeTurns(
  contestants: Contestant[],
  series: Series,
  { calls, budgetMs = BUDGET_MS }: { calls: number; budgetMs?: number },
  call: (contestant: Contestant, round: number) => Promise<number>,
) {
  progress(series);
  const spent = ({ samples }: Contestant) => samples[series]?.reduce((sum, ms) => sum + ms) ?? 0;
  for (let start = 0; start < calls; start += CALLS_PER_TURN) {
    for (const contestant of contestants) {
      const end = Math.min(start + CALLS_PER_TURN, calls);
      for (let round = start; round < end && spent(contestant) < budgetMs; round++) {
        contestant.record(series, await call(contestant, round));
      }
    }
  }
}

async function measureSearch(contestants: Contestant[], { queries }: Workload) {
  const fullPages = queries.map(() => new Map<Contestant, number>());
  const turns = { calls: queries.length, budgetMs: Infinity };
  await takeTurns(contestants, "search", turns, async (contestant, round) => {
    const { ms, count, bytes } = await ask(contestant.server, contestant.adapter.search, queries[round]);
    if (count > 0) contestant.answered++;
    if (count === LIMIT) fullPages[round].set(contestant, bytes);
    return ms;
  });
  // Sizes are compared on the queries for which every server filled the page.
  for (const sizes of fullPages.filter(({ size }) => size === contestants.length)) {
    for (const [contestant, bytes] of sizes) contestant.record("replyKb", bytes / 1000);
  }
}

async function measureQuestion(
  contestants: Contestant[],
  series: "tags" | "read" | "backlinks",
  subjects: string[],
) {
  const able = contestants.filter(({ adapter }) => adapter[series]);
  const answering = new Set<Contestant>();
  await takeTurns(able, series, { calls: CALLS }, async (contestant, round) => {
    const { ms, count } = await ask(contestant.server, contestant.adapter[series]!, nth(subjects, round));
    if (count > 0) answering.add(contestant);
    return ms;
  });
  const silent = able.find((contestant) => !answering.has(contestant));
  // A vault may have no tags at all.
  if (silent && (series !== "tags" || answering.size > 0)) {
    throw new Error(`${silent.adapter.name} gave only empty replies for ${series}.`);
  }
}

async function measureAppend(contestants: Contestant[], { notes }: Workload) {
  await takeTurns(contestants, "append", { calls: APPENDS }, async ({ server, adapter, vault }, round) => {
    const note = nth(notes, round);
    const line = `Appended in round ${round}.`;
    const { ms } = await timed(() => server.call(...adapter.append(note, line)));
    if (!fs.readFileSync(path.join(vault, note), "utf8").includes(line)) {
      throw new Error(`${adapter.name} acknowledged a write that is not in ${note}.`);
    }
    return ms;
  });
}
