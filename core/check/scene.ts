// What the checks share.
import { addItem } from "../base/collections.ts";
import { forEachInSlices } from "../base/slices.ts";
import type { LinkGraph } from "../links/graph.ts";
import type { Note, VaultFile } from "../vault/types.ts";
import type { VaultFiles } from "../vault/vault.ts";
import type { Facts } from "./facts.ts";

export interface Scene {
  readonly vault: VaultFiles;
  readonly graph: LinkGraph;
  readonly facts: ReadonlyMap<string, Facts>;
  /** Every file, by path. */
  readonly all: ReadonlyMap<string, VaultFile>;
  /** The files to report on, in order. */
  readonly files: readonly VaultFile[];
  readonly folder: string;
  /** The client may not see every link, so "nothing links to it" is not sure. */
  readonly isPartial: boolean;
}

/** The change that is sure to put a finding right. */
export type Mend =
  | { action: "delete"; note: string }
  | { action: "replace"; note: string; oldText: string; newText: string; count?: number }
  | { action: "setProperties"; note: string; set: Record<string, unknown> }
  | { action: "renameTag"; from: string; to: string };

export interface Finding {
  path: string;
  mend?: Mend;
  [detail: string]: unknown;
}

/** A finding is worked out only when it is shown, since the search for a mend is costly. */
export type LazyFinding = () => Finding;
export type Findings = Pick<LazyFinding[], "length" | "slice">;
export type Check = (scene: Scene) => Findings | Promise<Findings>;

export const MAX_NAMED = 5;
/** A larger attachment is not read. */
export const MAX_SOURCE_BYTES = 2_000_000;

/** Only what no visible or hidden link can lead to is offered for the trash. */
export function trash({ graph, isPartial }: Scene, path: string): Mend | undefined {
  return isPartial || graph.backlinks(path).length > 0 ? undefined : { action: "delete", note: path };
}

export function groupBy<Item>(
  items: Iterable<Item>,
  keyOf: (item: Item) => string | undefined,
  groups = new Map<string, Item[]>(),
): Map<string, Item[]> {
  for (const item of items) {
    const key = keyOf(item);
    if (key !== undefined) addItem(groups, key, item);
  }
  return groups;
}

/** `groupBy` for what every file has, letting other calls in. */
export async function groupByFile<Item>(
  files: readonly VaultFile[],
  itemsOf: (file: VaultFile) => readonly Item[],
  keyOf: (item: Item) => string | undefined,
): Promise<Item[][]> {
  const groups = new Map<string, Item[]>();
  await forEachInSlices(files, (file) => groupBy(itemsOf(file), keyOf, groups));
  return [...groups.values()];
}

export function noteAt({ all }: Scene, path: string | undefined): Note | undefined {
  const file = all.get(path ?? "");
  return file?.kind === "note" ? file : undefined;
}
