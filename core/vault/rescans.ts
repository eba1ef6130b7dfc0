import { setTimeout as sleep } from "node:timers/promises";
import { folderOf } from "../base/paths.ts";

const MIN_REST_MS = 4000;
/** The pause after a rescan is this many times as long as the rescan, which bounds the idle cost. */
const REST_FACTOR = { watched: 100, unwatched: 30 };
/** Where the watcher misses changes, a query waits for a new rescan if the last one is older than this. */
const MAX_AGE_MS = 8000;
/** Rescans of a watched vault stop after this long without a query. */
const IDLE_MS = 120_000;
/** How long the first query after that waits for a rescan. */
const WAKING_MS = 100;
/** A watcher may report a change just after a rescan has found it. */
const REPORT_DELAY_MS = 1000;

/**
 * Compares the catalogue with the disk now and then, since a watcher can fail without saying so: network drives
 * report nothing that another machine does, and macOS drops events.
 */
export class Rescans {
  /** Takes in what differs, and gives the files that had changed. */
  readonly #compare: () => Promise<string[]>;
  readonly #isWatched: () => boolean;
  /** What the watcher has reported since the last rescan began. */
  #reported = new Set<string>();
  #hasMissed = false;
  #running: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #costMs = 0;
  #endedAt = Date.now();
  #askedAt = Date.now();
  #isClosed = false;

  constructor(compare: () => Promise<string[]>, isWatched: () => boolean) {
    this.#compare = compare;
    this.#isWatched = isWatched;
  }

  /** True for a drive of a kind that may not report changes, and for any that has once failed to. */
  get missesChanges(): boolean {
    return this.#hasMissed || !this.#isWatched();
  }

  /** Begins the rescans, for a catalogue that is complete as of now. The first walk tells what one will cost. */
  start(walkMs = 0): void {
    if (!this.missesChanges) this.#costMs = walkMs;
    this.#endedAt = Date.now();
    this.#schedule();
  }

  notice(paths: readonly string[]): void {
    if (this.#timer || this.#running) for (const path of paths) this.#reported.add(path);
  }

  /** What a query must wait for, if anything. */
  beforeQuery(): Promise<void> | undefined {
    this.#askedAt = Date.now();
    if (!this.missesChanges)
      return this.#timer || this.#running ? undefined : Promise.race([this.#run(), sleep(WAKING_MS)]);
    // Where a rescan takes longer than the limit allows, queries must still get their turn.
    const limit = Math.max(MAX_AGE_MS - this.#costMs, this.#costMs);
    const age = Math.abs(this.#askedAt - this.#endedAt);
    if (age > limit) return this.#run();
    // Begun early, so that the next query need not wait.
    if (age > Math.max(limit / 2, this.#costMs)) void this.#run();
    return undefined;
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
  }

  #run(): Promise<void> {
    return (this.#running ??= this.#rescan().finally(() => {
      this.#running = undefined;
      this.#schedule();
    }));
  }

  async #rescan(): Promise<void> {
    clearTimeout(this.#timer);
    const startedAt = performance.now();
    const missedBefore = this.missesChanges;
    const reported = (this.#reported = new Set());
    // The next query meets the same fault, and reports it.
    const changed = await this.#compare().catch(() => []);
    this.#costMs = performance.now() - startedAt;
    this.#endedAt = Date.now();
    if (missedBefore || changed.length === 0) return;
    const isReported = (path: string): boolean =>
      reported.has(path) || (path !== "" && isReported(folderOf(path)));
    setTimeout(() => (this.#hasMissed ||= !changed.every(isReported)), REPORT_DELAY_MS).unref();
  }

  #schedule(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#isClosed || (!this.missesChanges && Date.now() - this.#askedAt > IDLE_MS)) return;
    const restMs = this.#costMs * REST_FACTOR[this.missesChanges ? "unwatched" : "watched"];
    this.#timer = setTimeout(() => void this.#run(), Math.max(MIN_REST_MS, restMs)).unref();
  }
}
