import { setTimeout as sleep } from "node:timers/promises";
import { folderOf } from "../base/paths.ts";

const MIN_REST_MS = 4000;
/** How many times as long as a round took the rest after it lasts, which bounds the cost while nobody asks. */
const REST_FACTOR = { watched: 100, silent: 30 };
/** On a silent drive, no answer rests on a look that is older. */
const MAX_AGE_MS = 8000;
/** A watched vault that nobody has asked about for this long is left alone. */
const IDLE_MS = 120_000;
/** How long the first query after that waits for a round. */
const WAKING_MS = 100;
/** A watcher may report a change just after a round has found it. */
const REPORT_DELAY_MS = 1000;

/**
 * Compares the catalogue with the disk now and then, since a watcher can fail without saying so: network drives
 * report nothing that another machine does, and macOS drops events.
 */
export class Patrol {
  /** Takes in what differs, and gives the files that had changed. */
  readonly #look: () => Promise<string[]>;
  readonly #isWatched: () => boolean;
  /** What the watcher has reported since the last round began. */
  #reported = new Set<string>();
  #hasMissed = false;
  #round: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #costMs = 0;
  #endedAt = Date.now();
  #askedAt = Date.now();
  #isClosed = false;

  constructor(look: () => Promise<string[]>, isWatched: () => boolean) {
    this.#look = look;
    this.#isWatched = isWatched;
  }

  /** True for a drive of a kind that may not report changes, and for any that has once failed to. */
  get isSilent(): boolean {
    return this.#hasMissed || !this.#isWatched();
  }

  /** Begins the rounds, for a catalogue that is complete as of now. A round costs at least what its walk did. */
  start(walkMs = 0): void {
    if (!this.isSilent) this.#costMs = walkMs;
    this.#endedAt = Date.now();
    this.#rest();
  }

  notice(paths: readonly string[]): void {
    if (this.#timer || this.#round) for (const path of paths) this.#reported.add(path);
  }

  /** What a query must wait for, if anything. */
  beforeQuery(): Promise<void> | undefined {
    this.#askedAt = Date.now();
    if (!this.isSilent)
      return this.#timer || this.#round ? undefined : Promise.race([this.#run(), sleep(WAKING_MS)]);
    // Where a round takes longer than the limit allows, queries must still get their turn.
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
    return (this.#round ??= this.#patrol().finally(() => {
      this.#round = undefined;
      this.#rest();
    }));
  }

  async #patrol(): Promise<void> {
    clearTimeout(this.#timer);
    const startedAt = performance.now();
    const wasSilent = this.isSilent;
    const reported = (this.#reported = new Set());
    // The next query meets the same fault, and reports it.
    const changed = await this.#look().catch(() => []);
    this.#costMs = performance.now() - startedAt;
    this.#endedAt = Date.now();
    if (wasSilent || changed.length === 0) return;
    const isReported = (path: string): boolean =>
      reported.has(path) || (path !== "" && isReported(folderOf(path)));
    setTimeout(() => (this.#hasMissed ||= !changed.every(isReported)), REPORT_DELAY_MS).unref();
  }

  #rest(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#isClosed || (!this.isSilent && Date.now() - this.#askedAt > IDLE_MS)) return;
    const restMs = Math.max(MIN_REST_MS, this.#costMs * REST_FACTOR[this.isSilent ? "silent" : "watched"]);
    this.#timer = setTimeout(() => void this.#run(), restMs).unref();
  }
}
