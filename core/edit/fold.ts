import { countWhile } from "../base/collections.ts";

/** A text in the form in which it is compared, with the way back to the original's offsets. */
export interface Folded {
  readonly text: string;
  sourceOffset(offset: number): number;
}

/** Turns CRLF into LF and composes accents, voicing marks and Hangul, so that equal-looking text is equal. */
export function foldSpelling(source: string): Folded {
  const foldedEnds: number[] = [];
  const shifts: number[] = [];
  let shift = 0;
  const differences =
    source.normalize("NFC") === source ? /\r\n/g : /\r\n|[^\r\n][\p{M}\u1160-\u11ff]{1,30}/gu;
  const text = source.replace(differences, (found: string, start: number) => {
    const folded = found === "\r\n" ? "\n" : found.normalize("NFC");
    if (folded.length !== found.length) {
      shift += found.length - folded.length;
      foldedEnds.push(start + found.length - shift);
      shifts.push(shift);
    }
    return folded;
  });
  return {
    text,
    sourceOffset: (offset) => offset + (shifts[countWhile(foldedEnds, (end) => end <= offset) - 1] ?? 0),
  };
}

export const SPACE = 0x20;

export interface Loose {
  readonly codes: Uint16Array;
  /** Where each code starts in the text, and then the text's length. */
  readonly offsets: Uint32Array;
}

/** Makes each run of whitespace one space, and ASCII letters narrow and lower case. */
export function foldLoosely(text: string): Loose {
  const codes = new Uint16Array(text.length);
  const offsets = new Uint32Array(text.length + 1);
  let length = 0;
  for (let index = 0; index < text.length; index++) {
    let code = text.charCodeAt(index);
    if (code >= 0xff01 && code <= 0xff5e) code -= 0xfee0;
    if (code >= 0x41 && code <= 0x5a) code += 0x20;
    else if (code <= SPACE || code === 0xa0 || code === 0x3000 || code === 0xfeff) {
      if (length > 0 && codes[length - 1] === SPACE) continue;
      code = SPACE;
    }
    codes[length] = code;
    offsets[length++] = index;
  }
  offsets[length] = text.length;
  return { codes: codes.subarray(0, length), offsets };
}
