import type { Span } from "../markdown/types.ts";
import { foldLoosely, SPACE } from "./fold.ts";

const MAX_MATCHES = 5;

export interface SimilarText extends Span {
  /** Single-character edits between this stretch and the wanted text. */
  readonly edits: number;
  /** One less the share of the wanted text that those edits make up. */
  readonly similarity: number;
}

interface Valley {
  end: number;
  edits: number;
}

/**
 * The few stretches of `text` that are most like `wanted`, best first. None starts or ends in whitespace.
 * One that had to grow to the edge of a word may fall below `threshold`.
 */
export function findSimilar(text: string, wanted: string, threshold: number): SimilarText[] {
  const pattern = foldLoosely(wanted.trim()).codes;
  if (pattern.length === 0) return [];
  const { codes, offsets } = foldLoosely(text);
  const limit = Math.floor((1 - threshold) * pattern.length + 1e-9);
  return findValleys(editDistances(pattern, codes, limit), pattern.length, limit)
    .sort((a, b) => a.edits - b.edits)
    .slice(0, MAX_MATCHES)
    .map((valley) => {
      const { start, end } = settleEdges(pattern, codes, valley);
      const edits = editDistances(pattern, codes.subarray(start, end), pattern.length, true).at(-1)!;
      return { start: offsets[start]!, end: offsets[end]!, edits, similarity: 1 - edits / pattern.length };
    })
    .sort((a, b) => a.edits - b.edits);
}

/** Neighbouring ends belong to one match: keeps the best of each group. */
function findValleys(distances: Uint16Array, length: number, limit: number): Valley[] {
  const valleys: Valley[] = [];
  let last: Valley | undefined;
  for (let end = 1; end < distances.length; end++) {
    const edits = distances[end]!;
    if (edits > limit) continue;
    const gap = last ? end - last.end : Infinity;
    // In text that repeats itself, an equally good match can overlap the last one.
    if (!last || gap >= length - limit || (edits === last.edits && gap > 2 * edits)) {
      valleys.push((last = { end, edits }));
    } else if (edits < last.edits) {
      last.end = end;
      last.edits = edits;
    }
  }
  return valleys;
}

function settleEdges(pattern: Uint16Array, codes: Uint16Array, { end, edits }: Valley): Span {
  const reach = 2 * pattern.length + 32;
  const before = codes.subarray(Math.max(end - reach, 0), end).toReversed();
  const start = end - bestLength(pattern.toReversed(), before, edits);
  return { start, end: start + bestLength(pattern, codes.subarray(start, start + reach), edits) };
}

/** How much of the start of `text` the pattern stands for. Edit distance alone often leaves a choice. */
function bestLength(pattern: Uint16Array, text: Uint16Array, edits: number): number {
  const distances = editDistances(pattern, text, pattern.length, true);
  const cutsWord = (length: number): boolean => isSpelled(text[length - 1]) && isSpelled(text[length]);
  const lastKind = kindOf(pattern.at(-1)!);
  let best = 1;
  let bestCost = Infinity;
  for (let length = 1; length <= Math.min(text.length, pattern.length + edits + 1); length++) {
    const last = text[length - 1]!;
    if (last === SPACE) continue;
    const unlike = last === pattern.at(-1) ? 0 : kindOf(last) === lastKind ? 1 : 5;
    const flaws = 8 * distances[length]! + unlike + (cutsWord(length) ? 2 : 0);
    const cost = flaws * text.length + Math.abs(length - pattern.length);
    if (cost < bestCost) [best, bestCost] = [length, cost];
  }
  // Part of a word is meant only where the pattern spells that part exactly.
  const lastWord = pattern.subarray(pattern.findLastIndex((code) => !isSpelled(code)) + 1);
  if (!lastWord.every((code, index) => code === text[best - lastWord.length + index])) {
    while (cutsWord(best)) best++;
  }
  let surrogates = 0;
  while (isSurrogate(text[best - 1 - surrogates])) surrogates++;
  return surrogates % 2 === 1 && isSurrogate(text[best]) ? best + 1 : best;
}

/** A digit, or a letter of the Latin, Greek or Cyrillic scripts, which put spaces between words. */
function isSpelled(code: number | undefined): boolean {
  return code !== undefined && code < 0x530 && kindOf(code) === "letter";
}

function isSurrogate(code: number | undefined): boolean {
  return code !== undefined && code >= 0xd800 && code <= 0xdfff;
}

function kindOf(code: number): "letter" | "sign" {
  return /[\p{L}\p{N}]/u.test(String.fromCharCode(code)) ? "letter" : "sign";
}

const WORD = 32;

/**
 * For each prefix length of `text`, the fewest edits that turn `pattern` into a stretch ending there,
 * or `limit + 1` where that is more than `limit`. With `anchored`, the stretch is the whole prefix.
 *
 * This is Myers' bit-parallel algorithm with Ukkonen's cut-off. Ready-made searches return the best
 * match alone, and an edit must also know whether that match has a rival.
 */
export function editDistances(
  pattern: Uint16Array,
  text: Uint16Array,
  limit: number,
  anchored = false,
): Uint16Array {
  const blocks = Math.ceil(pattern.length / WORD);
  const { rowOf, masks } = matchMasks(pattern, blocks);
  const heightOf = (block: number): number => Math.min(WORD, pattern.length - block * WORD);
  const rises = new Int32Array(blocks).fill(-1);
  const falls = new Int32Array(blocks);
  const scores = Int32Array.from(rises, (_, block) => block * WORD + heightOf(block));
  const lastBit = heightOf(blocks - 1) - 1;
  const distances = new Uint16Array(text.length + 1).fill(limit + 1);
  distances[0] = Math.min(pattern.length, limit + 1);

  let active = Math.min(Math.floor(limit / WORD), blocks - 1);
  for (let index = 0; index < text.length; index++) {
    if (active < blocks - 1 && scores[active]! <= limit) {
      active++;
      rises[active] = -1;
      falls[active] = 0;
      scores[active] = scores[active - 1]! + heightOf(active);
    }
    const row = rowOf[text[index]!]! * blocks;
    let carryUp = anchored ? 1 : 0;
    let carryDown = 0;
    for (let block = 0; block <= active; block++) {
      const rise = rises[block]!;
      const fall = falls[block]!;
      const mask = masks[row + block]!;
      const vertical = mask | fall;
      const equal = mask | carryDown;
      const horizontal = ((((equal & rise) + rise) | 0) ^ rise) | equal;
      const up = fall | ~(horizontal | rise);
      const down = rise & horizontal;
      const shiftedUp = (up << 1) | carryUp;
      rises[block] = (down << 1) | carryDown | ~(vertical | shiftedUp);
      falls[block] = shiftedUp & vertical;
      const bit = block === blocks - 1 ? lastBit : WORD - 1;
      carryUp = (up >>> bit) & 1;
      carryDown = (down >>> bit) & 1;
      scores[block]! += carryUp - carryDown;
    }
    if (active === blocks - 1 && scores[active]! <= limit) distances[index + 1] = scores[active]!;
    while (active > 0 && scores[active]! >= limit + WORD) active--;
  }
  return distances;
}

/** One row of bits for each distinct character of the pattern; row 0 is for all other characters. */
function matchMasks(pattern: Uint16Array, blocks: number): { rowOf: Uint16Array; masks: Int32Array } {
  const rowOf = new Uint16Array(0x10000);
  const masks = new Int32Array((pattern.length + 1) * blocks);
  let rows = 0;
  pattern.forEach((code, index) => {
    rowOf[code] ||= ++rows;
    masks[rowOf[code]! * blocks + Math.floor(index / WORD)]! |= 1 << (index % WORD);
  });
  return { rowOf, masks };
}
