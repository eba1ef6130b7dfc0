import { unlessEmpty } from "../base/collections.ts";
import { isWithin, nameKey, withoutNoteExtension } from "../base/paths.ts";
import { forEachInSlices } from "../base/slices.ts";
import { compareText, escapeRegExp } from "../base/text.ts";
import { linesMentioning, mayHold } from "../links/may-link.ts";
import { keptLinks } from "../links/note-links.ts";
import { oldPathPattern } from "../links/queries.ts";
import { type Leftover, leftoversIn, mentionsIn, withoutLinks } from "../links/references.ts";
import type { Relocation } from "../links/retarget.ts";
import { withoutWebAddresses } from "../markdown/link-syntax.ts";
import { spanAt } from "../markdown/spans.ts";
import type { Span, TextKind } from "../markdown/types.ts";
import type { Gate } from "../vault/gate.ts";
import type { Shift } from "./relink.ts";
import type { NewTexts } from "./rewrite-files.ts";
import type { Stale, StaleFile } from "./types.ts";

const SETTINGS_WITH_PATHS = [
  "app.json",
  "bookmarks.json",
  "daily-notes.json",
  "templates.json",
  "plugins/periodic-notes/data.json",
];
const PATH_SETTING = /"(?:\w*(?:folder|template)\w*|path)"\s*:\s*"\/?([^"]+)"/gi;
const SAVED_SEARCH = /"query"\s*:\s*"((?:[^"\\]|\\.)*)"/g;

export type FileText =
  | { readonly kind: "attachment"; readonly path: string }
  | { readonly kind: TextKind; readonly path: string; readonly text: string };

/** What one change leaves out of date. */
interface Staleness {
  /** A quick test that spares parsing most files. */
  concerns(path: string, text: string): boolean;
  /** The only lines in which it may be. */
  readonly linesIn?: ((text: string) => Span[]) | undefined;
  isStale(leftover: Leftover, path: string): boolean;
  newPath?(path: string): string;
}

/** The files that still give an old name, outside their links, once the drafts are saved. */
export async function staleFiles(
  files: readonly FileText[],
  drafts: NewTexts,
  staleness: Staleness,
): Promise<StaleFile[]> {
  const stale: StaleFile[] = [];
  await forEachInSlices(files, (file) => {
    if (file.kind === "attachment") return;
    const { path } = file;
    const text = drafts.get(path)?.shown ?? file.text;
    if (!staleness.concerns(path, file.kind === "note" ? suspectPart(text, staleness) : text)) return;
    const found = leftoversIn(file.kind, text, (leftover) => staleness.isStale(leftover, path));
    if (found[0])
      stale.push({ path: staleness.newPath?.(path) ?? path, count: found.length, line: found[0].line });
  });
  return stale.sort((a, b) => compareText(a.path, b.path));
}

/** A long index mostly has the name only in a link. Where its links are known, that spares reading it further. */
function suspectPart(text: string, { linesIn }: Staleness): string {
  const links = keptLinks(text);
  if (!links || !linesIn) return text;
  const lines = linesIn(text);
  const rest = withoutLinks(
    text,
    links.filter(({ start }) => spanAt(lines, start)),
  );
  return lines.map(({ start, end }) => rest.slice(start, end)).join("");
}

/** What a move leaves for a person to mend. `files` are those that the caller sees, by their paths before it. */
export async function staleAfter(
  gate: Gate,
  files: readonly FileText[],
  drafts: NewTexts,
  relocation: Relocation,
  shifts: readonly Shift[],
): Promise<Stale> {
  const oldPath = oldPathPattern(shifts.map(({ from }) => from));
  // A query may give a path in the midst of words, where `mayAffect` sees no name.
  const mayName = shifts.map(({ from }) => mayHold(withoutNoteExtension(nameKey(from))));
  const isBroken = (target: string, path: string): boolean => {
    const next = relocation.retarget(target, path);
    return next !== undefined && !gate.policy.isHidden(next.leadsTo);
  };
  const queriesToCheck = await staleFiles(files, drafts, {
    linesIn: shifts.some(({ isFolder }) => isFolder) ? undefined : linesMentioning([...relocation.stems]),
    concerns: (path, text) =>
      relocation.newPath(path) !== path ||
      relocation.mayAffect(text) ||
      mayName.some(
        (holds) => holds(text.normalize("NFC")) && holds(withoutWebAddresses(text).normalize("NFC")),
      ),
    isStale: (leftover, path) =>
      (leftover.isQuery && oldPath.test(leftover.text)) ||
      ((relocation.newPath(path) !== path || relocation.mayAffect(leftover.text)) &&
        mentionsIn(leftover).some((target) => isBroken(target, path))),
    newPath: (path) => relocation.newPath(path),
  });
  return { queriesToCheck, settingsToCheck: unlessEmpty(staleSettings(gate, shifts, oldPath)) };
}

/** Obsidian's settings files that name a path which is moving. They are never written, so a person must. */
function staleSettings(gate: Gate, shifts: readonly Shift[], oldPath: RegExp): string[] {
  const moves = (path: string): boolean =>
    !gate.policy.isHidden(path) &&
    shifts.some(
      ({ from }) => isWithin(nameKey(path), nameKey(from)) || nameKey(`${path}.md`) === nameKey(from),
    );
  return SETTINGS_WITH_PATHS.filter((name) => {
    const json = (gate.store.readSetting(name) ?? "").normalize("NFC");
    return (
      [...json.matchAll(PATH_SETTING)].some(([, path]) => moves(path!)) ||
      [...json.matchAll(SAVED_SEARCH)].some(([, query]) => oldPath.test(query!.replaceAll("\\", "")))
    );
  }).map((name) => `.obsidian/${name}`);
}

/** The bases and the notes whose queries name a property. Dataview also spells it in lower case, with hyphens. */
export function queriesUsing(files: readonly FileText[], property: string): Promise<StaleFile[]> {
  const key = nameKey(property);
  const names = [...new Set([key, key.replace(/\s+/g, "-").replace(/[^\p{L}\p{N}\p{M}_-]/gu, "") || key])];
  const word = "[\\p{L}\\p{N}_-]";
  const pattern = new RegExp(
    `(?<!${word}|#|file\\.)(?:${names.map(escapeRegExp).join("|")})(?!${word})`,
    "u",
  );
  return staleFiles(files, new Map(), {
    concerns: (_, text) => pattern.test(nameKey(text)),
    isStale: ({ isQuery, text }) => isQuery && pattern.test(nameKey(text)),
  });
}
