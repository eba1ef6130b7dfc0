/** Marks that NFC may join to the character before them; those of historic scripts beyond the BMP are left apart. */
const JOINING =
  // oxlint-disable-next-line no-misleading-character-class -- each mark is meant by itself
  /^[\u0300-\u036f\u0653-\u0655\u093c\u09be\u09d7\u0b3e\u0b56\u0b57\u0bbe\u0bd7\u0c56\u0cc2\u0cd5\u0cd6\u0d3e\u0d57\u0dca\u0dcf\u0ddf\u102e\u1161-\u1175\u11a8-\u11c2\u1b35\u3099\u309a]$/;
/** What a reader does not see (CR, BOM, joiners, variation selectors), and Hebrew and Arabic vowel points. */
const IGNORED =
  /[\r\u0640\p{Default_Ignorable_Code_Point}]|(?=\p{Mn})[\u0591-\u05c7]|\u0670|[\u064b-\u0652]/gu;
const ACCENTED = /(?<=[a-z\u00df-\u024f\u0370-\u03ff])[\u0300-\u036f]+/g;
/** An accent that makes no letter with what it follows. */
const LOOSE_ACCENT = /(?<=.)[\u0300-\u036f]+/g;
const ACCENT = /^[\u0300-\u036f]$/;
/** Letters and signs that Unicode does not take apart, though people type them as these. */
const SPELLINGS: Readonly<Record<string, string>> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  đ: "d",
  ħ: "h",
  ı: "i",
  ł: "l",
  ς: "σ",
  ё: "е",
  أ: "ا",
  إ: "ا",
  آ: "ا",
  // The Persian and Arabic keyboards give these different numbers.
  ک: "ك",
  ی: "ي",
  ى: "ي",
  ۀ: "ه",
  ة: "ه",
  "‘": "'",
  "’": "'",
  "“": '"',
  "”": '"',
};
/** Decided at once for a string of bytes, and soon for any other, whose UTF-8 length is slow to count. */
const WIDE = /[\u0100-\uffff]/;
const SCRATCH_UNITS = 1 << 18;

// These tables only remember what foldCharacter returns, so sharing them shares no state.
/** The one unit that a UTF-16 unit always folds to; 0 when that is not known or not so simple. */
const simpleFolds = new Uint16Array(0x10000);
const otherFolds = new Map<number, string>();
const scratch = { source: unitBuffer(SCRATCH_UNITS), target: unitBuffer(SCRATCH_UNITS) };

export interface Folded {
  readonly text: string;
  /** The offset in the original text of an offset in the folded one. */
  sourceOffset(offset: number): number;
  /** The reverse. */
  foldedOffset(offset: number): number;
}

/** The form in which search compares text: without case, width or Latin accents. が stays unlike か. */
export function fold(text: string): string {
  return foldInto(text, undefined);
}

export function foldWithOffsets(source: string): Folded {
  const shifts: number[] = [];
  const text = foldInto(source, shifts);
  /** `from` is 0 for an offset in the folded text, and 1 for one in the original. */
  const convert = (offset: number, from: number, length: number): number => {
    const to = 1 - from;
    let [low, high] = [0, shifts.length / 2];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (shifts[middle * 2 + from]! <= offset) low = middle + 1;
      else high = middle;
    }
    const shifted = low === 0 ? offset : offset - shifts[low * 2 - 2 + from]! + shifts[low * 2 - 2 + to]!;
    return Math.min(shifted, shifts[low * 2 + to] ?? length);
  };
  return {
    text,
    sourceOffset: (offset) => convert(offset, 0, source.length),
    foldedOffset: (offset) => convert(offset, 1, text.length),
  };
}

/** A quick way to learn that `fold(text)` holds `folded`. False proves nothing. */
export function plainlyHolds(text: string, folded: string): boolean {
  const at = text.indexOf(folded);
  if (at < 0) return false;
  const end = at + folded.length;
  return standsAlone(text.charCodeAt(at)) && (end === text.length || standsAlone(text.charCodeAt(end)));
}

function standsAlone(unit: number): boolean {
  if (simpleFolds[unit] === 0) foldOf(unit);
  return simpleFolds[unit] !== 0;
}

/** `shifts` gains a pair of folded and original offsets after each character that changed its length. */
function foldInto(text: string, shifts: number[] | undefined): string {
  const length = text.length;
  if (!WIDE.test(text) && Buffer.byteLength(text) === length && !text.includes("\r"))
    return text.toLowerCase();
  const source = unitsOf(text);
  let output = length <= SCRATCH_UNITS ? scratch.target : unitBuffer(length);
  let target = output.units;
  let written = 0;
  for (let read = 0; ;) {
    const run = foldSimpleRun(source, read, length, target, written);
    read += run;
    written += run;
    if (read === length) break;

    const point = text.codePointAt(read)!;
    const drift = written - read;
    read += point > 0xffff ? 2 : 1;
    let folded = foldOf(point);
    if (folded.length === 1 && JOINING.test(folded)) {
      const joined = written > 0 ? (String.fromCharCode(target[written - 1]!) + folded).normalize() : "";
      if (joined.length === 1) {
        written--;
        folded = foldOf(joined.charCodeAt(0));
      } else if (ACCENT.test(folded)) folded = "";
    }
    if (written + folded.length + length - read > target.length) {
      output = unitBuffer(target.length * 2);
      output.units.set(target);
      target = output.units;
    }
    for (let index = 0; index < folded.length; index++) target[written++] = folded.charCodeAt(index);
    if (written - read !== drift) shifts?.push(written, read);
  }
  return output.bytes.toString("utf16le", 0, written * 2);
}

/** The UTF-16 units of a text, valid until the next call of this or of `fold`. */
export function unitsOf(text: string): Uint16Array {
  const { units, bytes } = text.length <= SCRATCH_UNITS ? scratch.source : unitBuffer(text.length);
  bytes.write(text, "utf16le");
  return units.subarray(0, text.length);
}

/** Copying a string in and out through bytes is much quicker than reading it unit by unit. */
function unitBuffer(length: number): { units: Uint16Array; bytes: Buffer } {
  const units = new Uint16Array(length);
  return { units, bytes: Buffer.from(units.buffer) };
}

function foldSimpleRun(
  source: Uint16Array,
  start: number,
  end: number,
  target: Uint16Array,
  at: number,
): number {
  const folds = simpleFolds;
  let read = start;
  for (; read < end; read++) {
    const unit = folds[source[read]!]!;
    if (unit === 0) break;
    target[at++] = unit;
  }
  return read - start;
}

function foldOf(point: number): string {
  if (point <= 0xffff && simpleFolds[point] !== 0) return String.fromCharCode(simpleFolds[point]!);
  let folded = otherFolds.get(point);
  if (folded !== undefined) return folded;
  folded = foldCharacter(String.fromCodePoint(point));
  const isSurrogateOrAstral = point > 0xffff || (point & 0xf800) === 0xd800;
  if (folded.length === 1 && !isSurrogateOrAstral && !JOINING.test(folded)) {
    simpleFolds[point] = folded.charCodeAt(0);
  } else otherFolds.set(point, folded);
  return folded;
}

function foldCharacter(character: string): string {
  const bare = character.normalize("NFKD").toLowerCase().replace(IGNORED, "").replace(ACCENTED, "");
  return Array.from(bare.normalize().replace(LOOSE_ACCENT, ""), (letter) => SPELLINGS[letter] ?? letter).join(
    "",
  );
}
