import type { Vault } from "../vault/vault.ts";
import type { Document } from "./document.ts";
import { type SearchFilters, fileTest, tagQuery } from "./filters.ts";
import type { Plan } from "./plan.ts";
import { type Probe, Probes, telling } from "./probes.ts";
import { allOf, soughtLeaves } from "./query.ts";
import { type Scores, scoreDocuments } from "./score.ts";
import { type Corpus, SearchIndex } from "./search-index.ts";
import { probesFor, select } from "./select.ts";

const MOST_PROBES_TO_SCAN = 4;

export interface Matches extends Scores {
  /** The reading of the query that gave them. */
  readonly plan: Plan;
  /** In no set order. */
  readonly ids: readonly number[];
  readonly documents: readonly (Document | undefined)[];
  /** How many excluded files were left out, by the first plan that any of them matches. */
  readonly excluded: number | undefined;
}

/** The matches of the first plan that has any, or else the first plan's none. */
export async function findMatches(
  vault: Vault,
  plans: readonly Plan[],
  options: SearchFilters & { readonly signal?: AbortSignal },
): Promise<Matches> {
  const { signal } = options;
  const tags = tagQuery(options);
  const test = await fileTest(vault, options);
  const probes = new Probes();
  let none: Matches | undefined;
  let excluded: number | undefined;
  let corpus: Corpus | undefined;
  for (const plan of plans) {
    const wanted = plan.wanted.flatMap((word) => probes.around(word.folded));
    const required = tags ? allOf([tags, plan.required]) : plan.required;
    const needed = [...wanted, ...probesFor(required, probes)];
    if (!corpus || hasUnknown(needed, corpus)) corpus = await lookUp(vault, new Set(needed), signal);
    const { documents } = corpus;
    const all = await select(required, corpus, probes, {
      among: wanted.length > 0 ? touchedBy(wanted, corpus, plan.needs) : undefined,
      accepts: test,
      signal,
    });
    const ids = options.includeExcluded ? all : all.filter((id) => !documents[id]!.file.excluded);
    excluded ??= all.length - ids.length || undefined;
    const sought = soughtLeaves(plan.required).flatMap((leaf) =>
      leaf.type === "text" ? probes.within(leaf.folded) : [],
    );
    const matches = {
      ...scoreDocuments(corpus, ids, [...wanted, ...sought]),
      plan,
      ids,
      documents,
      excluded,
    };
    if (ids.length > 0) return matches;
    none ??= matches;
  }
  return { ...none!, excluded };
}

/** A scan costs about half of what the index does, so it pays only for the first search, and a short one. */
async function lookUp(vault: Vault, probes: ReadonlySet<Probe>, signal?: AbortSignal): Promise<Corpus> {
  const index = await vault.index(SearchIndex, { wait: false });
  const shouldFinish = probes.size > (index.isInUse ? 0 : MOST_PROBES_TO_SCAN);
  return (shouldFinish ? await vault.index(SearchIndex) : index).lookUp(probes, signal);
}

function hasUnknown(probes: readonly Probe[], { mentions }: Corpus): boolean {
  return probes.some((probe) => !mentions.has(probe));
}

/** Marks the documents that have enough of the wanted probes. */
function touchedBy(wanted: readonly Probe[], corpus: Corpus, needs: Plan["needs"]): Uint8Array {
  const probes = telling(wanted, needs !== undefined);
  const counts = new Uint16Array(corpus.states.length);
  const touched = new Uint8Array(counts.length);
  const enough = needs === "every word" ? probes.size : 1;
  for (const probe of probes) {
    const { size, ids, worth, title } = corpus.mentions.get(probe)!;
    for (let index = 0; index < size; index++) {
      if (worth[index]! + title[index]! > 0 && ++counts[ids[index]!]! === enough) touched[ids[index]!] = 1;
    }
  }
  return touched;
}
