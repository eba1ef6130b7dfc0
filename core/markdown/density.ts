import { MynoteError } from "../base/errors.ts";

/** Each mark can become a block, link, tag or secret that is kept in memory, at a few hundred bytes. */
export const MAX_MARKS = 1_500_000;

const MARK = /[\n>#]|\[\[|\]\(|==|%%|[`$]+|[-+*.)][ \t]/g;

/** True for a text with more lines and Markdown marks than should be parsed. Only a huge text is looked at. */
export function isTooDense(text: string): boolean {
  if (text.length <= MAX_MARKS) return false;
  let marks = 0;
  for (MARK.lastIndex = 0; MARK.test(text);) if (++marks > MAX_MARKS) return true;
  return false;
}

export function refuseTooDense(path: string, text: string): void {
  if (!isTooDense(text)) return;
  const message = `${path} has more than ${MAX_MARKS} lines and Markdown marks. Split it into smaller notes.`;
  throw new MynoteError("TOO_LARGE", message, { path });
}
