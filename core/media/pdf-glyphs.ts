// Mends what a PDF draws apart from the word that it belongs to: accents, and furigana.
import { countWhile } from "../base/collections.ts";

/** A glyph's origin, and the size of its font. `y` grows upwards. */
interface Place {
  readonly x: number;
  readonly y: number;
  readonly size: number;
}

/** Where each glyph is, by its index. */
export interface Geometry {
  box(index: number): Readonly<Record<"left" | "top" | "right" | "bottom", number>>;
  place(index: number): Place;
}

const SPACING_ACCENTS = "`´ˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛";
const COMBINING_ACCENTS =
  "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328";
const ACCENTS = new Map(Array.from(SPACING_ACCENTS, (accent, index) => [accent, COMBINING_ACCENTS[index]!]));
const KANA = /[\u3041-\u30ff]/;
const IDEOGRAPH = /[\u3005\u3400-\u9fff\uf900-\ufaff\u2f00-\u2fdf]/;
/** Furigana are about half as large as their word. */
const BASE_SCALE = { least: 1.45, most: 3.1 };
/** No page of prose has more, and the search for furigana grows faster than the glyphs. */
const MAX_GLYPHS_WITH_FURIGANA = 30_000;

/** A page's text, from its glyphs in PDFium's order, which include its spaces and line breaks. */
export function textOfGlyphs(given: readonly string[], geometry: Geometry): string {
  const glyphs = [...given];
  joinAccents(glyphs, geometry);
  const mayHaveFurigana = glyphs.length <= MAX_GLYPHS_WITH_FURIGANA && KANA.test(glyphs.join(""));
  const readings = mayHaveFurigana ? takeFurigana(glyphs, geometry) : [];
  const text = glyphs.join("");
  return readings.length > 0 ? `${text.trim()}\n[Furigana] ${readings.join(" ")}` : text;
}

function isBlank(glyph: string | undefined): boolean {
  return glyph?.trim() === "";
}

/** TeX draws an accent as a glyph of its own, over the letter before or after it. */
function joinAccents(glyphs: string[], geometry: Geometry): void {
  glyphs.forEach((glyph, index) => {
    const mark = ACCENTS.get(glyph);
    if (!mark) return;
    const accent = geometry.box(index);
    const [x, y] = [(accent.left + accent.right) / 2, (accent.top + accent.bottom) / 2];
    for (const step of [1, -1]) {
      let at = index + step;
      while (isBlank(glyphs[at]) && Math.abs(at - index) < 3) at += step;
      if (!/^\p{L}/u.test(glyphs[at] ?? "") || ACCENTS.has(glyphs[at]!)) continue;
      const { left, top, right, bottom } = geometry.box(at);
      if (x <= left || x >= right || y <= bottom || y >= top) continue;
      // An accent takes the place of the dot.
      glyphs[at] = (glyphs[at]!.replace("ı", "i").replace("ȷ", "j") + mark).normalize();
      for (let between = index; between !== at; between += step) glyphs[between] = "";
      return;
    }
  });
}

interface Glyph extends Place {
  readonly index: number;
  readonly text: string;
}

/** Takes the furigana out of the lines, and gives them. They are runs of small kana beside larger ideographs. */
function takeFurigana(glyphs: string[], geometry: Geometry): string[] {
  const printed = glyphs.flatMap((text, index): Glyph | [] =>
    isBlank(text) ? [] : { ...geometry.place(index), index, text },
  );
  const runs: Glyph[][] = [];
  for (const glyph of printed) {
    const run = runs.at(-1);
    if (run && Math.abs(run[0]!.size / glyph.size - 1) < 0.1) run.push(glyph);
    else runs.push([glyph]);
  }
  const isKana = (run: Glyph[]): boolean => run.every(({ text }) => KANA.test(text));
  const isReading = readingTest(printed);
  const readings = runs.filter((run) => isKana(run) && run.some(isReading));
  const taken = new Set(readings.flat());
  let previous: Glyph | undefined;
  let isAfterReading = false;
  for (const glyph of printed) {
    if (taken.has(glyph)) {
      glyphs[glyph.index] = "";
      isAfterReading = true;
      continue;
    }
    // A column that is joined only at its furigana would no longer be known for one.
    if (previous && (isAfterReading || (taken.size > 0 && isUnder(glyph, previous)))) {
      const isOneLine = Math.hypot(glyph.x - previous.x, glyph.y - previous.y) < 2.5 * glyph.size;
      glyphs.fill("", previous.index + 1, glyph.index);
      if (!isOneLine) glyphs[previous.index + 1] = "\n";
    }
    [previous, isAfterReading] = [glyph, false];
  }
  return readings.map((run) => run.map(({ text }) => text).join(""));
}

/** Whether `glyph` could follow `other` in vertical writing. */
function isUnder(glyph: Place, other: Place): boolean {
  const down = other.y - glyph.y;
  return Math.abs(other.x - glyph.x) < glyph.size / 4 && down > 0 && down < glyph.size * 1.4;
}

/** Gives a test for "this glyph stands above a larger ideograph or, in vertical writing, to its right". */
function readingTest(printed: readonly Glyph[]): (glyph: Glyph) => boolean {
  const bases = printed
    .flatMap((glyph, at) => {
      if (!IDEOGRAPH.test(glyph.text)) return [];
      // Its own furigana may come between it and the next glyph of its line.
      const isVertical = printed
        .slice(Math.max(at - 8, 0), at + 9)
        .some((other) => other.size > glyph.size * 0.9 && (isUnder(glyph, other) || isUnder(other, glyph)));
      return { ...glyph, isVertical };
    })
    .sort((a, b) => a.y - b.y);
  return ({ x, y, size }) => {
    const below = (limit: number): number => countWhile(bases, (base) => base.y < limit);
    return bases.slice(below(y - 4.2 * size), below(y + 3.1 * size)).some((base) => {
      const scale = base.size / size;
      const [aside, along] = base.isVertical ? [x - base.x, y - base.y] : [y - base.y, x - base.x];
      const isBeside = aside > base.size * 0.6 && aside < base.size * 1.35 && Math.abs(along) < base.size;
      return isBeside && scale > BASE_SCALE.least && scale < BASE_SCALE.most;
    });
  };
}
