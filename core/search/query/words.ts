import { fold } from "../fold.ts";
import type { Mentions } from "../index/mentions.ts";
import { Probes, wordsOfRun } from "../index/probes.ts";
import { DENSE, KATAKANA, runsOf } from "../index/tokens.ts";
import type { Matches } from "./find.ts";

const MAX_MISSING = 8;

export function isUnspaced(folded: string): boolean {
  return runsOf(folded).some(({ script }) => script === DENSE || script === KATAKANA);
}

/** The words of what was typed without a space, with the signs between them. They join up to it again. */
export function wordsIn(folded: string): string[] {
  return isUnspaced(folded) ? wordsOfRun(folded).map(({ segment }) => segment) : [folded];
}

/** Whether a folded word names a subject, unlike those that any question may have. */
export function isTelling(folded: string): boolean {
  return new Probes().within(folded).some(({ kind }) => kind !== "grammar" && kind !== "light");
}

/** Gives the subject words of a ranked query that a match lacks in every form and spelling. */
export function wordsLacked(
  { reading, corpus, strictIds, timeliness }: Matches,
  spellings: ReadonlyMap<string, string>,
): (id: number) => string[] {
  if (reading.wanted.length === 0) return () => [];
  const mentions = new Map<string, Mentions>(
    Array.from(corpus.mentions, ([probe, found]) => [probe.word, found]),
  );
  const piecesOf = (word: string): Mentions[] =>
    new Probes().within(word).flatMap((probe) => mentions.get(probe.word) ?? []);
  const holds = (id: number, pieces: readonly Mentions[]): boolean =>
    pieces.every(({ ids, size }) => ids.subarray(0, size).includes(id));

  const typed = reading.wanted.filter(({ text }) => !spellings.has(text));
  const words = [...new Set(typed.flatMap(({ folded }) => wordsIn(folded)))].filter(isTelling).map((word) => {
    const original = [...spellings].find(([, spelling]) => spelling === word)?.[0];
    const shown = word.replace(/^\p{P}+|[,.;:!?)]+$/gu, "");
    return { shown, forms: [word, ...(original ? [fold(original)] : [])].map(piecesOf) };
  });
  const strict = new Set(strictIds);
  return (id) => {
    if (strict.has(id)) return [];
    // A note of that time need not name it.
    const date = timeliness?.[id] === 1 ? reading.period!.text : "";
    return words
      .filter(({ shown, forms }) => !date.includes(shown) && !forms.some((pieces) => holds(id, pieces)))
      .slice(0, MAX_MISSING)
      .map(({ shown }) => shown);
  };
}
