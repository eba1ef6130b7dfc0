import { addCount, addItem, getOrAdd } from "../../base/collections.ts";
import { withoutWebAddresses } from "../../markdown/link-syntax.ts";
import type { Document } from "../document.ts";
import type { TextQuery } from "./parse.ts";

const SAMPLE = { notes: 120, chars: 600, guessedChars: 2000 };
/** A script or language of fewer notes than this is rare. */
const RARE_SHARE = 0.1;
/** Notes in other scripts are full of Latin code, names and addresses, so this many letters of another outweigh it. */
const LETTERS_OVER_LATIN = 10;
const SCRIPTS =
  "Hiragana Katakana Hangul Han Cyrillic Arabic Hebrew Greek Thai Devanagari Bengali Tamil Khmer Latin"
    .split(" ")
    .map((name) => ({
      name: name.endsWith("ana") ? "Kana" : name,
      letters: new RegExp(`\\p{sc=${name}}`, "gu"),
    }));
const LANGUAGE_OF_SCRIPT: Readonly<Record<string, string>> = {
  Kana: "ja",
  Han: "zh",
  Hangul: "ko",
  Hebrew: "he",
  Greek: "el",
  Khmer: "km",
};

/** A few words fit too many languages, so they are tried only against these. */
const LIKELIEST = "eng spa fra deu por rus ukr arb pes hin tha ben tam".split(" ");

/** Only remembers what `sampleOf` returns. */
const samples = new WeakMap<object, Map<string, string[]>>();

/** The names of the vault's languages, commonest first, if few notes are in the script of the query's words. */
export async function languagesUnlike(
  words: readonly TextQuery[],
  documents: readonly (Document | undefined)[],
): Promise<string[] | undefined> {
  const script = scriptOf(words.map(({ folded }) => folded).join(" "), 1);
  if (!script) return undefined;
  const sample = getOrAdd(samples, documents, () => sampleOf(documents));
  const enough = RARE_SHARE * [...sample.values()].flat().length;
  // Japanese can be asked for in ideographs alone.
  const alike = (script === "Han" ? ["Han", "Kana"] : [script]).flatMap((name) => sample.get(name) ?? []);
  if (alike.length >= enough) return undefined;

  const { franc } = await import("franc-min");
  const counts = new Map<string, number>();
  for (const [name, texts] of sample) {
    const prose = texts.map((text) => (name === "Latin" ? text : text.replace(/[a-z]+/gi, "")));
    // A few notes together are guessed more surely than one.
    const step = Math.ceil(SAMPLE.guessedChars / SAMPLE.chars);
    for (let at = 0; at < prose.length && texts.length >= enough; at += step) {
      const group = prose.slice(at, at + step);
      const text = group.join(" ");
      const only = text.length < SAMPLE.chars ? LIKELIEST : undefined;
      addCount(counts, LANGUAGE_OF_SCRIPT[name] ?? franc(text, { only }), group.length);
    }
  }
  const names = new Intl.DisplayNames("en", { type: "language" });
  const common = [...counts]
    .filter(([code, count]) => code !== "und" && count >= enough)
    .sort((a, b) => b[1] - a[1]);
  return common.length > 0 ? common.map(([code]) => names.of(code)!) : undefined;
}

/** The openings of some notes, by script. The choice does not depend on the order in which they were indexed. */
function sampleOf(documents: readonly (Document | undefined)[]): Map<string, string[]> {
  const notes = documents.filter(
    (document) => document?.file.kind === "note" && !document.file.excluded,
  ) as Document[];
  const step = Math.ceil(notes.length / SAMPLE.notes);
  const chosen = notes.filter(({ file }) => (file.size + file.path.length) % step === 0);
  const sample = new Map<string, string[]>();
  for (const { parsed } of chosen
    .sort((a, b) => (a.file.path < b.file.path ? -1 : 1))
    .slice(0, SAMPLE.notes * 2)) {
    const { text, bodyStart } = parsed;
    const opening = withoutWebAddresses(text.slice(bodyStart, bodyStart + SAMPLE.chars));
    const script = scriptOf(opening, LETTERS_OVER_LATIN) ?? scriptOf(opening, 1);
    if (script) addItem(sample, script, opening);
  }
  return sample;
}

/** The first script of which the text has `least` letters. */
function scriptOf(text: string, least: number): string | undefined {
  const scripts = /[\u0370-\u1fff\u3040-\ud7ff]/.test(text) ? SCRIPTS : SCRIPTS.slice(-1);
  const script = scripts.find(({ letters }) => (text.match(letters)?.length ?? 0) >= least)?.name;
  return script === "Han" && /[\u3041-\u30fa]/.test(text) ? "Kana" : script;
}
