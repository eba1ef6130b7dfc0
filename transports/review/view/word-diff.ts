import { diffArrays } from "diff";

/** Lines that share less than this part of their text show as one removed and one added. */
const MIN_SHARED = 0.4;
/** How many added lines are tried as the new form of a removed one. */
const LOOK_AHEAD = 6;
const MAX_WORD_EDITS = 300;

export interface Piece {
  readonly kind: "same" | "removed" | "added";
  readonly text: string;
}

/** One line. A `gap` stands for unchanged lines, and its only piece is the number of the line that follows. */
export interface Row {
  readonly kind: Piece["kind"] | "edited" | "gap";
  readonly pieces: readonly Piece[];
}

const segmenter = new Intl.Segmenter("ja", { granularity: "word" });
const wordsOf = (line: string): string[] => Array.from(segmenter.segment(line), ({ segment }) => segment);
const whole = (kind: Piece["kind"], text: string): Row => ({ kind, pieces: [{ kind, text }] });

/** The hunks of a unified diff, with each reworded line as one row. */
export function rowsOf(hunks: string): Row[] {
  const rows: Row[] = [];
  let [removed, added] = [new Array<string>(), new Array<string>()];
  const flush = (): void => {
    let next = 0;
    for (const old of removed) {
      let pieces: Piece[] | undefined;
      const skipped = added
        .slice(next, next + LOOK_AHEAD)
        .findIndex((line) => (pieces = reworded(old, line)));
      for (const line of added.slice(next, next + Math.max(skipped, 0))) rows.push(whole("added", line));
      next += skipped + 1;
      rows.push(
        pieces
          ? { kind: pieces.every(({ kind }) => kind === "same") ? "same" : "edited", pieces }
          : whole("removed", old),
      );
    }
    for (const line of added.slice(next)) rows.push(whole("added", line));
    [removed, added] = [[], []];
  };
  for (const line of hunks.split(/\r?\n/)) {
    if (line[0] === "-") removed.push(line.slice(1));
    else if (line[0] === "+") added.push(line.slice(1));
    else if (line[0] === " " || line[0] === "@") {
      flush();
      const number = /^@@ \S+ \+(\d+)/.exec(line)?.[1];
      if (number === undefined) rows.push(whole("same", line.slice(1)));
      else if (Number(number) > 1) rows.push({ ...whole("same", number), kind: "gap" });
    }
  }
  flush();
  return rows;
}

function reworded(before: string, after: string): Piece[] | undefined {
  if (before === after) return [{ kind: "same", text: before }];
  const parts = diffArrays(wordsOf(before), wordsOf(after), { maxEditLength: MAX_WORD_EDITS }) ?? [];
  const pieces: Piece[] = [];
  let [removed, added, shared] = ["", "", 0];
  const flush = (): void => {
    const space = removed.endsWith(" ") && added.endsWith(" ") ? " " : "";
    if (space) [removed, added] = [removed.slice(0, -1), added.slice(0, -1)];
    if (removed) pieces.push({ kind: "removed", text: removed });
    if (added) pieces.push({ kind: "added", text: added });
    if (space) pieces.push({ kind: "same", text: space });
    removed = added = "";
  };
  parts.forEach((part, index) => {
    const text = part.value.join("");
    // A lone space or particle between two edits would cut one new phrase into bits.
    const isBridge = text.length === 1 && removed !== "" && index < parts.length - 1;
    if (part.removed || (isBridge && !part.added)) removed += text;
    if (part.added || (isBridge && !part.removed)) added += text;
    if (part.added || part.removed || isBridge) return;
    flush();
    pieces.push({ kind: "same", text });
    shared += text.length;
  });
  flush();
  return shared > 0 && shared * 2 >= MIN_SHARED * (before.length + after.length) ? pieces : undefined;
}
