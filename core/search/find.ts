import type { Vault } from "../vault/vault.ts";
import type { Document } from "./document.ts";
import { type SearchFilters, fileTest, tagQuery } from "./filters.ts";
import type { Plan } from "./plan.ts";
import { Probes } from "./probes.ts";
import { allOf, soughtLeaves } from "./query.ts";
import { type Scores, scoreDocuments } from "./score.ts";
import { SearchIndex } from "./search-index.ts";
import { probesFor, select } from "./select.ts";

export interface Matches extends Scores {
  /** The reading of the query that gave them. */
  readonly plan: Plan;
  /** In no set order. */
  readonly ids: readonly number[];
  readonly documents: readonly (Document | undefined)[];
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
  const index = await vault.index(SearchIndex, { wait: false });
  const probes = new Probes();
  const prepared = plans.map((plan) => {
    const sought = soughtLeaves(plan.required).flatMap((leaf) =>
      leaf.type === "text" ? probes.within(leaf.folded) : [],
    );
    const wanted = plan.wanted.flatMap((word) => probes.around(word.folded));
    return {
      plan,
      wanted,
      scored: [...wanted, ...sought],
      needed: [...wanted, ...probesFor(plan.required, probes)],
    };
  });

  let none: Matches | undefined;
  let corpus;
  for (const { plan, wanted, scored, needed } of prepared) {
    const known = corpus?.mentions;
    if (!corpus || needed.some((probe) => !known?.has(probe))) corpus = await index.lookUp(needed, signal);
    const { documents } = corpus;
    const scores = scoreDocuments(corpus, scored);
    const telling = new Set(wanted.filter((probe) => probe.isTelling)).size;
    const isWanted = (id: number): boolean =>
      telling === 0 ? scores.scores[id]! > 0 : scores.telling[id]! >= (plan.isLoneWord ? telling : 1);
    const accepts =
      wanted.length > 0 || test
        ? (id: number) => (wanted.length === 0 || isWanted(id)) && (!test || test(documents[id]!))
        : undefined;
    const ids = await select(tags ? allOf([tags, plan.required]) : plan.required, corpus, probes, {
      accepts,
      signal,
    });
    const matches = { ...scores, plan, ids, documents };
    if (ids.length > 0) return matches;
    none ??= matches;
  }
  return none!;
}
