import { isWithin, nameKey, rebased, withoutNoteExtension } from "../base/paths.ts";
import { escapeRegExp } from "../base/text.ts";
import { mayHoldFence } from "../markdown/block-text.ts";
import { applySplices } from "../markdown/spans.ts";
import { TAG_CHARACTER } from "../markdown/tag-names.ts";
import type { TextKind } from "../markdown/types.ts";
import { fileSplices } from "./rewrite.ts";
import type { Literal } from "./rewrite-base.ts";

const TAKES_A_FULL_PATH = /\binFolder\($|\bfile\.(?:folder|path) *[!=]=$/;

/** A quick test that spares searching most notes: only a fenced block of theirs can be a query. */
export function mayHoldBase(kind: TextKind, text: string): boolean {
  return kind !== "note" || mayHoldFence(text);
}

/** Makes the `inFolder("…")`, `file.folder == "…"` and `file.path == "…"` of a file's bases follow a move. */
export function movePathsInBases(
  kind: TextKind,
  text: string,
  from: string,
  to: string,
): { text: string; count: number } {
  let count = 0;
  const splices = fileSplices(kind, text, ({ value, lead }: Literal) => {
    const root = value.startsWith("/") ? "/" : "";
    const path = value.slice(root.length);
    if (!TAKES_A_FULL_PATH.test(lead) || !isWithin(nameKey(path), nameKey(from))) return undefined;
    count++;
    return root + rebased(path, from, to);
  });
  return { text: applySplices(text, splices), count };
}

/** Finds the full path of any of some files and folders, or a path below one, as a query would give it. */
export function oldPathPattern(paths: readonly string[]): RegExp {
  const path = `(?:${paths.map((each) => escapeRegExp(withoutNoteExtension(each.normalize("NFC")))).join("|")})`;
  const delimited = String.raw`(?<=(?:^|["'\x60\s:[(=,@]|vault:/)/?)${path}(?=["'\x60/\]|#]|\.md|\s*$)`;
  return new RegExp(String.raw`${delimited}|(?:path|folder)s?: ?${path}[\s,)]`, "i");
}

export function oldTagPattern(tag: string): RegExp {
  return new RegExp(`(?:#|tag:)${escapeRegExp(tag.normalize("NFC"))}(?:/|(?!${TAG_CHARACTER}))`, "i");
}
