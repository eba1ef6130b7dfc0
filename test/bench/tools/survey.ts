// Times every tool over every route, and the life of the process around them. One index is alive at a time.
import { spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { environment, closing, type Connection, newHome, type Server } from "../client.ts";
import { cpuMsOf, cpuPercentOf, median, memoryOf, percentile, settle, timed } from "../measure.ts";
import { figure, progress, table, verdict } from "../report.ts";
import { nth, type Workload } from "../workload.ts";
import { type Case, CASES, timeCase } from "./cases.ts";
import { HELD } from "./fixtures.ts";
import { approve, embed, startResident, startStdio } from "./routes.ts";

const ROUTES = ["stdio", "bridge", "http", "websocket", "embedded"] as const;
const MOST_WARM_CALLS = 30;
/** A case stops repeating on a route after this long. One whose warm call is longer is left out of later ones. */
const BUDGET_MS = 300;
const READ_INTERVAL_MS = 50;
const IDLE_MS = 5000;

type Route = (typeof ROUTES)[number];

const labelOf = ({ tool, variant }: Case) => (variant ? `${tool} (${variant})` : tool);

interface Choice {
  cases: Case[];
  routes: Route[];
}

/** What to time. An empty list of names stands for all. */
export function choose(tools: string[], routes: string[]): Choice {
  const pick = <T>(all: readonly T[], names: string[], nameOf: (item: T) => string) => {
    const unknown = names.find((name) => !all.some((item) => nameOf(item) === name));
    if (unknown) throw new Error(`${unknown} is none of ${[...new Set(all.map(nameOf))].join(", ")}.`);
    return all.filter((item) => names.length === 0 || names.includes(nameOf(item)));
  };
  return { cases: pick(CASES, tools, ({ tool }) => tool), routes: pick(ROUTES, routes, String) };
}

export class Survey {
  readonly failures: string[] = [];
  readonly #figures: string[][] = [];
  readonly #cells: Map<Case, Partial<Record<Route, string>>>;
  readonly #routes: Route[];
  readonly #slow = new Set<Case>();
  readonly #vault: string;
  readonly #workload: Workload;
  readonly #rounds: number;
  #serial = 0;

  constructor(vault: string, workload: Workload, rounds: number, { cases, routes }: Choice) {
    this.#cells = new Map(cases.map((each) => [each, {}]));
    this.#routes = routes;
    this.#vault = vault;
    this.#workload = workload;
    this.#rounds = rounds;
  }

  async run(): Promise<string> {
    if (this.#routes.includes("stdio")) await this.#overStdio();
    await this.#overResident(this.#routes.filter((route) => route !== "stdio" && route !== "embedded"));
    if (this.#routes.includes("embedded")) await this.#overEmbedded();
    const rows = [...this.#cells].map(([each, cells]) => [
      labelOf(each),
      ...this.#routes.map((route) => cells[route] ?? ""),
    ]);
    return [
      table(["Figure", "Measured", "At most", "Result"], this.#figures),
      "First call after indexing / warm p50, in ms; a slow tool is timed on the first route only. " +
        "The bridge, HTTP and WebSocket share one process, in that order.",
      table(["Tool", ...this.#routes], rows),
      ...this.failures.map((failure) => `- ${failure}`),
    ].join("\n\n");
  }

  /** The limits are those for 100,000 notes. */
  #note(label: string, value: number | undefined, unit: string, most?: number) {
    progress(`${label}: ${figure(value, unit)}`);
    this.#figures.push([label, figure(value, unit), most ? `${most} ${unit}` : "", verdict(value, most)]);
  }

  async #overStdio() {
    const start = (home = newHome()) => startStdio(this.#vault, home);
    const handshakes = [];
    for (let round = 0; round < this.#rounds; round++) {
      handshakes.push(await closing(start(), (server) => server.handshakeMs));
    }
    this.#note("spawn to handshake, in-process", median(handshakes), "ms");
    const home = newHome();
    await closing(start(home), async (server) => {
      await this.#watchIndexing(server);
      this.#note("resident memory, indexed", memoryOf(server.pid).steady, "MB", 1200);
      await this.#timeSeries("search p50", 15, this.#workload.queries, (query) =>
        server.call("search_notes", { query, limit: 10 }),
      );
      await this.#timeSeries("single-note write p50", 30, this.#workload.notes.slice(0, 40), (note) =>
        server.call("append_to_note", { note, content: "One more line." }),
      );
      const held = await server.call("write_note", { path: `${HELD}/Approved.md`, content: "Text" });
      const approval = await timed(() => approve(this.#vault, home, JSON.parse(held).pending));
      this.#note("`mynote-mcp approve`, from a shell", approval.ms, "ms");
      await this.#timeTools("stdio", server);
      await settle(server.pid);
      this.#note("idle CPU", await cpuPercentOf(server.pid, IDLE_MS), "%", 1);
      const { steady, peak } = memoryOf(server.pid);
      this.#note("resident memory, after every tool", steady, "MB", 1200);
      this.#note("resident memory, peak", peak, "MB", 1200);
    });
  }

  async #overResident(routes: Exclude<Route, "stdio" | "embedded">[]) {
    if (routes.length === 0) return;
    const resident = await startResident(this.#vault);
    try {
      await closing(resident.http(), (connection) => this.#index("resident", connection));
      await settle(resident.pid);
      const [bridged, bare]: number[][] = [[], []];
      for (let round = 0; round < this.#rounds; round++) {
        bridged.push(await closing(resident.bridge(), (server) => server.handshakeMs));
        // The bridge's own environment: a variable such as NODE_EXTRA_CA_CERTS can double Node's start-up.
        const env = environment(newHome());
        bare.push((await timed(() => spawnSync(process.execPath, ["-e", "0"], { env }))).ms);
      }
      this.#note("spawn to first reply, bridge", median(bridged), "ms");
      this.#note("`node -e 0`", median(bare), "ms");
      for (const route of routes) {
        await closing(resident[route](), (connection) => this.#timeTools(route, connection));
      }
    } finally {
      await resident.stop();
    }
  }

  async #overEmbedded() {
    await closing(embed(this.#vault), async (connection) => {
      await this.#index("embedded", connection);
      await settle(process.pid);
      await this.#timeTools("embedded", connection);
    });
  }

  /** Asks what needs each index, and tells `onAnswer` as each is ready. */
  async #index(name: string, { call }: Connection, onAnswer?: (what: string) => void) {
    progress(`${name}: indexing`);
    await call("search_notes", { query: this.#workload.warmUp[0], limit: 10 });
    onAnswer?.("search");
    await call("list_tags", {});
    onAnswer?.("list_tags");
    await call("get_backlinks", { note: this.#workload.linked[0] });
    onAnswer?.("backlinks");
  }

  /** Keeps reading notes from the handshake until the server has nothing left to do. */
  async #watchIndexing(server: Server) {
    let isIndexing = true;
    const index = async () => {
      try {
        await this.#index("stdio", server, (what) =>
          this.#note(`cold indexing: spawn to ${what}`, server.sinceSpawn(), "ms"),
        );
        await settle(server.pid);
      } finally {
        isIndexing = false;
      }
    };
    const reads: number[] = [];
    const read = async () => {
      while (isIndexing) {
        const note = nth(this.#workload.notes, reads.length);
        reads.push((await timed(() => server.call("read_note", { note }))).ms);
        await sleep(READ_INTERVAL_MS);
      }
    };
    await Promise.all([index(), read()]);
    this.#note("cold indexing: CPU time until idle", cpuMsOf(server.pid), "ms");
    this.#note("first read while indexing", reads[0], "ms", 100);
    this.#note("slowest later read while indexing", percentile(reads.slice(1), 100), "ms", 100);
  }

  async #timeSeries(
    label: string,
    most: number,
    subjects: string[],
    call: (subject: string) => Promise<string>,
  ) {
    const samples = [];
    for (const subject of subjects) samples.push((await timed(() => call(subject))).ms);
    this.#note(label, median(samples), "ms", most);
  }

  async #timeTools(route: Route, connection: Connection) {
    progress(`${route}: every tool`);
    for (const [each, cells] of this.#cells) {
      if (this.#slow.has(each)) continue;
      const once = () => timeCase(connection, each, this.#workload, this.#serial++);
      try {
        const first = await once();
        const warm = [];
        const deadline = performance.now() + BUDGET_MS;
        do warm.push(await once());
        while (warm.length < MOST_WARM_CALLS && performance.now() < deadline);
        cells[route] = `${figure(first)} / ${figure(median(warm))}`;
        if (median(warm)! > BUDGET_MS) this.#slow.add(each);
        if (first > BUDGET_MS) progress(`  ${labelOf(each)}: ${cells[route]} ms`);
      } catch (error) {
        cells[route] = "**failed**";
        this.failures.push(`${labelOf(each)} over ${route}: ${String(error)}`);
        progress(this.failures.at(-1)!);
      }
    }
  }
}
