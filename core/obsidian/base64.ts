import { MynoteError } from "../base/errors.ts";
import { MAX_ATTACHMENT_BYTES } from "../base/limits.ts";

/** Decodes base64, bare or as a `data:` URL. Node alone would skip what it cannot read and save a broken file. */
export function decodeBase64(input: string): Buffer {
  const text = input
    .trim()
    .replace(/^data:[^,]{0,200};base64,/i, "")
    .replace(/[\r\n]+[ \t]*/g, "");
  const digits = text.slice(0, text.endsWith("==") ? -2 : text.endsWith("=") ? -1 : undefined);
  if (Math.floor((digits.length * 3) / 4) > MAX_ATTACHMENT_BYTES) {
    throw new MynoteError("TOO_LARGE", "An attachment may have up to 64 MB.");
  }
  const stray = /[^A-Za-z0-9+/]/.exec(digits);
  const problem =
    (text === "" && "it is empty") ||
    (stray && `it holds ${JSON.stringify(stray[0])} at position ${stray.index + 1}`) ||
    (text.length % 4 !== 0 && "its length is not a multiple of 4, so it is cut short or lacks its = padding");
  if (problem) throw new MynoteError("INVALID_ARGUMENT", `base64 is not valid: ${problem}.`);
  return Buffer.from(digits, "base64");
}
