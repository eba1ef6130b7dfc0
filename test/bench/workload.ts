// What the servers are asked, drawn from the vault's own files with no help from any server.
import fs from "node:fs";
import path from "node:path";
import glob from "fast-glob";
import { type Random, seeded } from "../support/random.ts";

const SAMPLE = 200;
const WARM_UP = 10;
const TRIES_PER_ITEM = 50;

export interface Workload {
  /** The vault's size, in words. */
  summary: string;
  /** All different, so that no server can answer from a cache of replies. */
  queries: string[];
  /** Other queries, for calls that are not timed. */
  warmUp: string[];
  /** Notes with some text. */
  notes: string[];
  /** Notes that another note links to. */
  linked: string[];
}

/** The item for a round, going round the list as often as needed. */
export const nth = <T>(items: readonly T[], round: number): T => items[round % items.length];

export function drawWorkload(vault: string, queryCount: number, seed: number): Workload {
  const entries = glob.sync("**/*.md", { cwd: vault, stats: true });
  if (entries.length === 0) throw new Error("The vault has no notes.");
  const paths = entries.map((entry) => entry.path).sort();
  const megabytes = entries.reduce((sum, entry) => sum + entry.stats!.size, 0) / 1e6;
  const random = seeded(seed);
  const body = (note: string) =>
    fs.readFileSync(path.join(vault, note), "utf8").replace(/^---\r?\n.*?\n---|%%.*?%%|```.*?```/gs, "");

  const byName = new Map<string, string | undefined>();
  for (const note of paths) {
    const name = path.basename(note, ".md");
    byName.set(name, byName.has(name) ? undefined : note);
  }
  const isNote = new Set(paths);
  const segmenter = new Intl.Segmenter("ja", { granularity: "word" });
  const queries = distinct("words", WARM_UP + queryCount, () =>
    drawQuery(random, segmenter, body(random.pick(paths))),
  );
  if (queries.length <= WARM_UP) throw new Error("The vault has too few words to draw queries from.");
  return {
    summary: `${paths.length.toLocaleString("en")} notes, ${megabytes.toFixed(1)} MB`,
    warmUp: queries.slice(0, WARM_UP),
    queries: queries.slice(WARM_UP),
    notes: distinct("notes with text", SAMPLE, () => {
      const note = random.pick(paths);
      return body(note).trim() ? note : undefined;
    }),
    linked: distinct("links", SAMPLE, () => {
      const source = random.pick(paths);
      const link = random.pick([...body(source).matchAll(/\[\[([^[\]|#]+)/g)]);
      if (!link) return undefined;
      // Of several namesakes, a link leads to the one beside it.
      const beside = path.posix.join(path.posix.dirname(source), `${link[1]}.md`);
      const target = byName.get(link[1]) ?? (isNote.has(beside) ? beside : undefined);
      return target === source ? undefined : target;
    }),
  };
}

function distinct(what: string, count: number, draw: () => string | undefined): string[] {
  const found = new Set<string>();
  for (let tries = 0; found.size < count && tries < count * TRIES_PER_ITEM; tries++) {
    const item = draw();
    if (item) found.add(item);
  }
  if (found.size === 0) throw new Error(`The vault has no ${what} to measure with.`);
  return [...found];
}

/** One to three neighbouring words of a line. Japanese is cut into words as a person would type them. */
function drawQuery(random: Random, segmenter: Intl.Segmenter, text: string): string | undefined {
  const lines = text.replace(/https?:\S+|<[^<>]*>/g, " ").split("\n");
  const line = random.pick(lines.filter((candidate) => /\p{L}/u.test(candidate))) ?? "";
  const words = Array.from(segmenter.segment(line.slice(0, 1000)), ({ segment }) => segment).filter(
    isKeyword,
  );
  const length = random.int(1, 3);
  const start = random.int(0, Math.max(0, words.length - length));
  return words
    .slice(start, start + length)
    .join(" ")
    .toLowerCase();
}

/** Leaves out particles, endings and the shortest words of alphabets, which nobody searches for. */
function isKeyword(word: string): boolean {
  if (!/^[\p{L}\p{M}]+$/u.test(word) || /^\p{sc=Hiragana}+$/u.test(word)) return false;
  return /\p{sc=Han}/u.test(word) || word.length >= (/[\p{sc=Katakana}\p{sc=Hangul}]/u.test(word) ? 2 : 3);
}
