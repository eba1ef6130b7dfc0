// Reads the text in pictures and scanned pages, on the decoder's thread.
import { pixelsOf } from "../image.ts";
import { openPdf } from "../pdf.ts";
import { Engine, type Word } from "./engine.ts";
import { greyOf, withMargin, withoutBackground } from "./grey.ts";

/** Letters on a screen are too small for Tesseract. More pixels cost time, and help little. */
const ENLARGED = { times: 2, pixels: 5_000_000 };
const SURE = 60;
/** A long vowel mark is how a rule or an edge is often read. */
const REAL_WORD = /(?:(?!ー)[\p{L}\p{N}][ー\p{M}]*){3}|[\p{sc=Han}\p{sc=Hangul}]{2}/u;
const SPACE_IN_JAPANESE = /(?<=[\u3001-\u9fff\uff01-\uff60]) (?=[\u3001-\u9fff\uff01-\uff60])/g;

let loaded: { key: string; engine: Engine } | undefined;

/** Loading takes half a second, so the engine is kept for as long as the thread lives. */
export async function engineFor(languages: readonly string[]): Promise<Engine> {
  const key = languages.join();
  if (loaded?.key !== key) loaded = { key, engine: await Engine.load(languages) };
  return loaded.engine;
}

/** The text of a picture or, with `page` from 0, of that page of a PDF. */
export async function recognise(
  bytes: Uint8Array,
  languages: readonly string[],
  page?: number,
): Promise<string> {
  const engine = await engineFor(languages);
  if (page !== undefined) {
    const sheet = (await openPdf(bytes)).getPage(page);
    const { originalWidth, originalHeight } = sheet.getOriginalSize();
    const scale = Math.sqrt(ENLARGED.pixels / (originalWidth * originalHeight));
    const { data: pixels, width, height } = await sheet.render({ scale, render: "bitmap" });
    const paper = greyOf({ pixels, width, height });
    const lines = legible(engine.read(paper, "page"));
    // A few words on a tinted ground are not seen as a paragraph.
    return lines.join("\n") || legible(engine.read(withoutBackground(paper), "scattered")).join("\n");
  }
  const grey = greyOf(
    await pixelsOf(bytes, (area) => Math.min(ENLARGED.times, Math.sqrt(ENLARGED.pixels / area))),
  );
  // Each of the two forms gives words that the other misses.
  const lines = [grey, withoutBackground(grey)].flatMap((form) =>
    legible(engine.read(withMargin(form), "scattered")),
  );
  return [...new Set(lines)].join("\n");
}

/** A photograph's textures come out as stray letters. So a line needs one real word that the engine is sure of. */
function legible(lines: readonly Word[][]): string[] {
  const joined = (words: readonly string[]): string => words.join(" ").replace(SPACE_IN_JAPANESE, "");
  return lines
    .filter((line) =>
      REAL_WORD.test(joined(line.map(({ text, confidence }) => (confidence >= SURE ? text : "-")))),
    )
    .map((line) => joined(line.map(({ text }) => text)));
}
