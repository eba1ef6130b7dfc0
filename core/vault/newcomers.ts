import { getOrAdd } from "../base/collections.ts";
import { folderOf, isWithin } from "../base/paths.ts";
import type { HiddenRecords } from "../store/disk/hidden-records.ts";
import type { StepSummary } from "../store/types.ts";
import type { Catalogue } from "./catalogue.ts";
import type { VaultFile } from "./types.ts";

/** Syncthing holds a deletion back for up to a minute. */
const NEW_MS = 120_000;

/** Tells the files that another program has put in a new folder, as a sync tool does when it renames one. */
export class Newcomers {
  readonly #records: HiddenRecords;
  readonly #catalogue: Catalogue;
  readonly #stepsSince: (timeMs: number) => StepSummary[];
  readonly #onSettled: () => void;
  readonly #settled = new WeakSet<VaultFile>();
  readonly #timers = new Map<string, NodeJS.Timeout>();

  /** `onSettled` is called when a newcomer ceases to be one. */
  constructor(
    records: HiddenRecords,
    catalogue: Catalogue,
    stepsSince: (timeMs: number) => StepSummary[],
    onSettled: () => void,
  ) {
    this.#records = records;
    this.#catalogue = catalogue;
    this.#stepsSince = stepsSince;
    this.#onSettled = onSettled;
  }

  /** When a newcomer's folder was made. Undefined for any other path. */
  arrivalOf(path: string): number | undefined {
    const file = this.#catalogue.known(path);
    if (file && this.#settled.has(file)) return undefined;
    const bornMs = path.includes("/") ? this.#records.bornMs(folderOf(path)) : 0;
    const leftMs = NEW_MS - Math.abs(Date.now() - bornMs);
    if (leftMs > 0 && this.#records.idOf(path) !== undefined && !this.#isFromTool(path, bornMs)) {
      getOrAdd(this.#timers, path, () => setTimeout(() => this.#settle(path), leftMs + 1).unref());
      return bornMs;
    }
    if (file) this.#settled.add(file);
    this.#settle(path);
    return undefined;
  }

  /** If a tool's own file counted, a client could test a guess at a hidden name by writing it. */
  #isFromTool(path: string, bornMs: number): boolean {
    return this.#stepsSince(bornMs - NEW_MS).some((step) =>
      step.kind === "create" ? step.path === path : step.kind === "move" && isWithin(path, step.to!),
    );
  }

  #settle(path: string): void {
    clearTimeout(this.#timers.get(path));
    if (this.#timers.delete(path)) this.#onSettled();
  }
}
