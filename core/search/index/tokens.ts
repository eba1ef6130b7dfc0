/** Between tokens: spaces, punctuation and symbols. */
const GAP = 1;
/** Letters and digits of scripts that put spaces between words. A run is one token. */
export const WORD = 2;
/** Katakana, whose runs are words in practice. */
export const KATAKANA = 3;
/** Scripts whose words cannot be told apart without a dictionary. Each position starts a two-unit token. */
export const DENSE = 4;

export type Script = typeof GAP | typeof WORD | typeof KATAKANA | typeof DENSE;

/** Thai, Lao, Tibetan, Myanmar, Khmer, kana, Han, Hangul, and all beyond the BMP. */
const DENSE_RANGES = /[\u0e00-\u109f\u1100-\u11ff\u1780-\u17ff\u3005-\u9fff\uac00-\udfff\uf900-\ufaff]/;
const KATAKANA_RANGES = /[\u30a1-\u30fa\u30fc-\u30fe]/;

/** Only remembers what `classify` returns. */
const scripts = new Uint8Array(0x10000);

export function scriptAt(text: string, offset: number): Script {
  return scriptOf(text.charCodeAt(offset));
}

export function scriptOf(unit: number): Script {
  return (scripts[unit] || (scripts[unit] = classify(unit))) as Script;
}

function classify(unit: number): Script {
  const character = String.fromCharCode(unit);
  if (unit < 0x80) return /[a-z\d]/i.test(character) ? WORD : GAP;
  if (!/[\p{L}\p{N}\p{M}\p{Cs}]/u.test(character)) return GAP;
  if (KATAKANA_RANGES.test(character)) return KATAKANA;
  return DENSE_RANGES.test(character) ? DENSE : WORD;
}

/** Where the run of one script that holds `offset` starts. */
export function runStart(text: string, offset: number, script: Script): number {
  while (offset > 0 && scriptAt(text, offset - 1) === script) offset--;
  return offset;
}

export function runEnd(text: string, offset: number, script: Script): number {
  while (offset < text.length && scriptAt(text, offset) === script) offset++;
  return offset;
}

/** The runs of one script in folded text, without the gaps. */
export function runsOf(text: string): { text: string; script: Script }[] {
  const runs = [];
  for (let start = 0; start < text.length;) {
    const script = scriptAt(text, start);
    const end = runEnd(text, start, script);
    if (script !== GAP) runs.push({ text: text.slice(start, end), script });
    start = end;
  }
  return runs;
}

/** Writes where each token of folded text starts and ends, and returns how many numbers that is: at most two a unit. */
export function findTokens(units: Uint16Array, bounds: Int32Array): number {
  let count = 0;
  for (let at = 0, length = units.length; at < length;) {
    const start = at;
    const script = scriptOf(units[at++]!);
    if (script === GAP) continue;
    bounds[count++] = start;
    if (script === DENSE) {
      // A run's last token has one unit.
      bounds[count++] = at < length && scriptOf(units[at]!) === DENSE ? at + 1 : at;
    } else {
      while (at < length && scriptOf(units[at]!) === script) at++;
      bounds[count++] = at;
    }
  }
  return count;
}
