import { isWithin, nameKey, rebased, trimSlashes } from "../base/paths.ts";
import { parseNote } from "../markdown/parse.ts";
import { applySplices } from "../markdown/spans.ts";
import { cellsOf, cellText, escapeCell, isDivider, tableRow, unescapeCell } from "../markdown/tables.ts";
import type { ParsedNote, Span, Splice } from "../markdown/types.ts";
import type { VaultFiles } from "./vault.ts";

export const DESCRIPTIONS_PATH = "_directory_descriptions.md";

const HEADER = ["| パス | 説明 |", "| --- | --- |"];
const IN_BACKTICKS = /^`(.*)`$/;

/** Gives a folder's description, if it has one. */
export type Descriptions = (folder: string) => string | undefined;

interface Row extends Span {
  readonly line: number;
  /** Each between its pipes, padding included. */
  readonly cells: readonly Span[];
}

interface Table {
  readonly rows: readonly Row[];
  /** The end of its last line, before the line ending. */
  readonly end: number;
}

/** A file that cannot be read gives no descriptions, so that a listing does not fail over them. */
export async function readDescriptions(vault: Pick<VaultFiles, "file">): Promise<Descriptions> {
  const file = await vault.file(DESCRIPTIONS_PATH).catch(() => undefined);
  return file?.kind === "note" ? descriptionsIn(file.parsed) : () => undefined;
}

export function descriptionsIn(note: ParsedNote): Descriptions {
  const byFolder = new Map<string, string>();
  for (const row of findTable(note)?.rows.toReversed() ?? []) {
    byFolder.set(folderKeyOf(note, row), unescapeCell(cellText(note.text, row.cells[1])));
  }
  return (folder) => byFolder.get(folderKey(folder)) || undefined;
}

/**
 * The text of the descriptions file with one folder's row set or, for an empty description, removed.
 * `text` is empty when there is no such file yet. No other row changes.
 */
export function withDescription(text: string, folder: string, description: string): string {
  const note = parseNote(text);
  const { eol } = note;
  const table = findTable(note);
  const rows = table?.rows.filter((row) => folderKeyOf(note, row) === folderKey(folder)) ?? [];
  const cell = escapeCell(description.trim());
  if (cell === "") {
    return applySplices(
      text,
      rows.map((row) => removalOf(note, row)),
    );
  }
  const newRow = tableRow([`${escapeCell(trimSlashes(folder))}/`, cell]);
  const [row] = rows;
  if (row) {
    const old = row.cells[1];
    if (old && cellText(note.text, old) === cell) return text;
    return applySplices(text, [old ? { ...old, text: ` ${cell} ` } : { ...row, text: newRow }]);
  }
  if (table) return applySplices(text, [{ start: table.end, end: table.end, text: eol + newRow }]);
  const gap = text.trim() === "" || text.endsWith(eol + eol) ? "" : text.endsWith("\n") ? eol : eol + eol;
  return text + gap + [...HEADER, newRow, ""].join(eol);
}

/** The text with the rows of `from` and its subfolders moved to `to`, but for the folders that stay. */
export function withFolderMoved(
  text: string,
  from: string,
  to: string,
  stays: (folder: string) => boolean,
): string {
  const note = parseNote(text);
  const rows = findTable(note)?.rows ?? [];
  const moves = new Map<Row, string>();
  for (const row of rows) {
    const folder = folderIn(note, row);
    if (!isWithin(nameKey(folder), folderKey(from)) || stays(folder)) continue;
    moves.set(row, rebased(folder, trimSlashes(from), trimSlashes(to)));
  }
  const taken = new Set([...moves.values()].map(folderKey));
  const splices = rows.flatMap((row): Splice[] => {
    const folder = moves.get(row);
    if (folder === undefined) return taken.has(folderKeyOf(note, row)) ? [removalOf(note, row)] : [];
    const cell = row.cells[0]!;
    const written = cellText(note.text, cell).replace(IN_BACKTICKS, "$1");
    const start = text.indexOf(written, cell.start);
    return [{ start, end: start + written.length, text: `${escapeCell(folder)}/` }];
  });
  return applySplices(text, splices);
}

/**
 * The text without the rows of hidden folders, and how to put them back into an edit of it. Any table counts, so
 * that no edit of the header brings them to light.
 */
export function withoutRows(
  note: ParsedNote,
  isHidden: (folder: string) => boolean,
): { text: string; restore(edited: string): string } | undefined {
  const removals: Splice[] = [];
  /** The hidden text below each line that is shown, by that line's number in the shown text. */
  const below = new Map<number, string>();
  for (let line = 2; line <= note.lineCount; line++) {
    const row = rowAt(note, line);
    if (!row || !isHidden(folderIn(note, row))) continue;
    const removal = removalOf(note, row);
    const above = line - removals.push(removal);
    below.set(above, (below.get(above) ?? "") + note.text.slice(removal.start, removal.end));
  }
  if (removals.length === 0) return undefined;
  const text = applySplices(note.text, removals);
  const restore = (edited: string): string => {
    const [before, after] = [text.split(/\r?\n/), edited.split(/\r?\n/)];
    const parsed = parseNote(edited);
    const rows = new Map<number, string>();
    for (const [line, hidden] of below) {
      const stays = after.length === before.length || after[line - 1] === before[line - 1];
      const index = stays ? line - 1 : after.indexOf(before[line - 1]!);
      const isKept = index >= 0 && index < parsed.lineCount;
      const at = isKept ? parsed.lineSpan(index + 1).end : (findTable(parsed)?.end ?? edited.length);
      rows.set(at, (rows.get(at) ?? "") + hidden);
    }
    const splices = [...rows].map(([at, hidden]) => ({ start: at, end: at, text: hidden }));
    return applySplices(
      edited,
      splices.sort((a, b) => a.start - b.start),
    );
  };
  return { text, restore };
}

/** Takes the line ending above the row with it, so the table's last line keeps its own. */
function removalOf(note: ParsedNote, { line, end }: Row): Splice {
  return { start: note.lineSpan(line - 1).end, end, text: "" };
}

function findTable(note: ParsedNote): Table | undefined {
  const isExample = ({ start }: Span): boolean =>
    note.regions.some((region) => region.start <= start && start < region.end);
  for (let line = 1; line < note.lineCount; line++) {
    const header = rowAt(note, line);
    if (
      !header ||
      cellText(note.text, header.cells[0]) !== "パス" ||
      cellText(note.text, header.cells[1]) !== "説明"
    )
      continue;
    const divider = rowAt(note, line + 1);
    if (!divider || !isDivider(note.text, divider.cells) || isExample(header)) continue;
    const rows: Row[] = [];
    for (let row = rowAt(note, line + 2); row; row = rowAt(note, row.line + 1)) rows.push(row);
    return { rows, end: (rows.at(-1) ?? divider).end };
  }
  return undefined;
}

function rowAt(note: ParsedNote, line: number): Row | undefined {
  if (line > note.lineCount) return undefined;
  const span = note.lineSpan(line);
  const cells = cellsOf(note.text, span);
  return cells && { ...span, line, cells };
}

function folderIn(note: ParsedNote, row: Row): string {
  return trimSlashes(unescapeCell(cellText(note.text, row.cells[0]).replace(IN_BACKTICKS, "$1"))).normalize(
    "NFC",
  );
}

function folderKeyOf(note: ParsedNote, row: Row): string {
  return nameKey(folderIn(note, row));
}

function folderKey(folder: string): string {
  return nameKey(trimSlashes(folder));
}

/** Saves a folder's description. An empty one removes its row. */
export async function describeFolder(
  vault: Pick<VaultFiles, "file" | "write">,
  folder: string,
  description: string,
): Promise<{ change?: string }> {
  if (!description.trim() && (await readDescriptions(vault))(folder) === undefined) return {};
  const { change } = await vault.write(DESCRIPTIONS_PATH, (note) =>
    withDescription(note?.text ?? "", folder, description),
  );
  return { change };
}
