// What check_vault's checks share. A finding is a function, so that only those shown cost a search for a mend.
import type { Note, Vault, VaultFile } from "mynote-mcp";
import { addItem, forEachInSlices, type LinkGraph } from "mynote-mcp/unstable";
import type { Facts } from "./_health.ts";

export interface Scene {
  readonly vault: Vault;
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

export interface Fix {
  readonly tool: string;
  readonly args: object;
}

export type Finding = () => { path: string; fix?: Fix | undefined; [detail: string]: unknown };
export type Check = (scene: Scene) => Finding[] | Promise<Finding[]>;

export const MAX_NAMED = 5;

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
