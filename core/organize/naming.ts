// Narrows a change across files to those that it may concern, so that its cost does not follow the vault's size.
import { nameOf } from "../base/paths.ts";
import { inSlices } from "../base/slices.ts";
import { mayMention } from "../links/may-link.ts";
import type { Namesakes } from "../links/resolver.ts";
import { WordFilter } from "../links/word-filter.ts";
import type { Gate } from "../vault/gate.ts";
import type { Transaction } from "../vault/transaction.ts";
import type { DataFile, Note, VaultFile } from "../vault/types.ts";
import { NOTHING_HIDDEN } from "../vault/view.ts";

/** Making the filters costs about as much as this many searches of every text. */
const SEARCHES_BEFORE_FILTERS = 4;
/** A change to more names than this concerns most files anyway. */
const MAX_STEMS = 64;
const BYTES_PER_STEP = 100_000;

interface Learned {
  searches: number;
  /** By path, each with the last version of the file that it has read. */
  readonly filters: Map<string, { file: Note | DataFile; filter: WordFilter }>;
}

/** Kept only as long as one change of many steps. */
const learned = new WeakMap<Transaction, Learned>();

/** Every file, hidden ones too, as the change under way has them. */
export function allFiles(gate: Gate): VaultFile[] {
  return (gate.runner.transaction ?? gate.shared).view(NOTHING_HIDDEN).files();
}

/** Finds the vault's files by name, hidden ones too, for a resolver that learns only the names it is asked for. */
export function namesakesIn(gate: Gate): Namesakes {
  const { catalogue } = gate;
  let greek: string[] | undefined;
  return (name) => {
    if (!name.includes("σ")) return catalogue.named(name);
    // The catalogue tells the two small forms of Σ apart, and links do not.
    greek ??= [...gate.shared.catalogue.paths(), ...allFiles(gate).map(({ path }) => path)]
      .map((path) => nameOf(path).toLowerCase())
      .filter((each) => /[σς]/.test(each));
    const spellings = new Set(greek.filter((each) => each.replaceAll("ς", "σ") === name));
    return [...spellings].flatMap((each) => catalogue.named(each));
  };
}

/** Those of some files that the caller may see, as it sees them. */
export function shownOf(gate: Gate, files: readonly VaultFile[]): VaultFile[] {
  return files.filter(({ path }) => !gate.policy.isHidden(path)).map((file) => gate.policy.shown(file));
}

/**
 * The files, hidden ones too, whose text may hold one of the stems in a link, a query or a secret, and those that
 * `isWanted` anyway. The caller has checked the vault against the disk.
 */
export async function filesNaming(
  gate: Gate,
  stems: Iterable<string>,
  isWanted: (path: string) => boolean = () => false,
): Promise<VaultFile[]> {
  const all = allFiles(gate);
  const names = [...new Set(stems), ...(gate.shared.config.hideSecrets ? ["[secret:"] : [])];
  if (names.length > MAX_STEMS) return all;
  const found: VaultFile[] = [];
  const mayHold = textTest(gate, names);
  let at = 0;
  await inSlices(() => {
    // Reading the clock after every small file would cost more than testing it.
    for (let bytes = 0; bytes < BYTES_PER_STEP && at < all.length; at++) {
      const file = all[at]!;
      if (file.kind !== "attachment") bytes += file.size;
      if (isWanted(file.path) || (file.kind !== "attachment" && mayHold(file))) found.push(file);
    }
    return at < all.length;
  });
  return found;
}

function textTest(gate: Gate, names: readonly string[]): (file: Note | DataFile) => boolean {
  let tx = gate.runner.transaction;
  while (tx?.outer) tx = tx.outer;
  const known: Learned = (tx && learned.get(tx)) ?? { searches: 0, filters: new Map() };
  if (tx) learned.set(tx, known);
  if (known.searches++ < SEARCHES_BEFORE_FILTERS) {
    const mentions = mayMention(names);
    return ({ text }) => mentions(text);
  }
  const words = names.map((name) => WordFilter.wordsOf(name));
  return (file) => {
    let last = known.filters.get(file.path);
    if (last?.file !== file) {
      const filter = last?.filter.edited(last.file.text, file.text) ?? new WordFilter(file.text);
      known.filters.set(file.path, (last = { file, filter }));
    }
    for (const each of words) if (last.filter.hasAll(each)) return true;
    return false;
  };
}
