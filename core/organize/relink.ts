import { MynoteError } from "../base/errors.ts";
import { folderOf } from "../base/paths.ts";
import { forEachInSlices } from "../base/slices.ts";
import { type LinkStyle, linkStyleOf } from "../links/generate.ts";
import { keptLinks } from "../links/note-links.ts";
import { mayHoldBase, movePathsInBases } from "../links/queries.ts";
import { hasLink } from "../links/references.ts";
import { type Namesakes, stemKey } from "../links/resolver.ts";
import { Relocation, type Retargeted, type Split } from "../links/retarget.ts";
import type { Reference } from "../links/rewrite.ts";
import { DESCRIPTIONS_PATH, withFolderMoved } from "../vault/descriptions.ts";
import type { Gate } from "../vault/gate.ts";
import { parseSetting } from "../vault/settings.ts";
import type { DataFile, Note, VaultFile } from "../vault/types.ts";
import type { FileEdits } from "./file-edits.ts";
import { allFiles, filesNaming, namesakesIn } from "./naming.ts";
import { type LinkRepair, type NewTexts, rewriteFiles } from "./rewrite-files.ts";

/** A file or folder that goes from one path to another. */
export interface Shift {
  readonly from: string;
  readonly to: string;
  readonly isFolder: boolean;
}

/** `named` gives the files before they move, where that is not how they are now. */
export async function relocationOf(
  gate: Gate,
  moves: ReadonlyMap<string, string>,
  { split, named = namesakesIn(gate) }: { split?: Split; named?: Namesakes } = {},
): Promise<Relocation> {
  const { format } = linkStyleIn(gate);
  // Knowing which folders go whole spares work only where many files move.
  if (moves.size <= 1) return new Relocation(named, moves, { format, split });
  const kept = new Set([""]);
  const arrivals = new Set(moves.values());
  await forEachInSlices(allFiles(gate), ({ path }) => {
    if (!moves.has(path) && !arrivals.has(path)) kept.add(folderOf(path));
  });
  return new Relocation(named, moves, { format, kept });
}

/** The files whose links, filters or queries a move may affect. They include those that move. */
export function filesAffected(
  gate: Gate,
  { stems }: Relocation,
  shifts: readonly Shift[],
  isMoved: (path: string) => boolean,
): Promise<VaultFile[]> {
  const names = [...stems, ...shifts.map(({ from }) => stemKey(from))];
  return filesNaming(gate, names, (path) => path === DESCRIPTIONS_PATH || isMoved(path));
}

export function linkStyleIn(gate: Gate): LinkStyle {
  return linkStyleOf(parseSetting("app.json", gate.store.readSetting("app.json")));
}

/** Adds the edits that make links, bases and folder descriptions follow the files that move. */
export function relink(
  gate: Gate,
  files: readonly VaultFile[],
  edits: FileEdits,
  relocation: Relocation,
  shifts: readonly Shift[],
  mayChange: (path: string) => boolean = () => true,
): Promise<NewTexts> {
  // Finding a file's links costs less than reading it afresh. Links that are kept need no finding.
  const mustChange = ({ kind, path, text }: Note | DataFile): boolean =>
    keptLinks(text) !== undefined ||
    (relocation.mayAffect(text) &&
      hasLink(kind, text, (target, isUrl) => relocation.retarget(target, path, isUrl) !== undefined));
  const mayFilter = ({ kind, text }: Note | DataFile): boolean =>
    mayHoldBase(kind, text) && /inFolder\(|file\.(?:folder|path)/.test(text);
  const folders = shifts.filter(({ isFolder }) => isFolder);
  const isTable = (file: VaultFile): boolean => folders.length > 0 && isWritableDescriptions(gate, file);
  return rewriteFiles(gate, files, edits, {
    concerns: (file) =>
      mayChange(file.path) &&
      (isTable(file) || relocation.newPath(file.path) !== file.path || mayFilter(file) || mustChange(file)),
    edit(file) {
      if (!mayChange(file.path) || !(isTable(file) || mayFilter(file))) return undefined;
      let { text } = file;
      let count = 0;
      for (const { from, to } of isTable(file) ? folders : shifts) {
        const edited = isTable(file)
          ? { text: withFolderMoved(text, from, to, gate.policy.isHidden), count: 0 }
          : movePathsInBases(file.kind, text, from, to);
        text = edited.text;
        count += edited.count;
      }
      return { text, count };
    },
    links: (path) => (mayChange(path) ? repairFor(gate, relocation, path) : () => undefined),
    newPath: (path) => relocation.newPath(path),
  });
}

function isWritableDescriptions({ policy }: Gate, file: VaultFile): boolean {
  const { path } = file;
  const isTable = path === DESCRIPTIONS_PATH && file.kind === "note" && file.isUtf8;
  return isTable && policy.isInWritePaths(path) && !policy.isHidden(path);
}

function repairFor(gate: Gate, relocation: Relocation, path: string): LinkRepair {
  return (link, isShown) =>
    permitted(gate, link, path, relocation.retarget(link.target, path, link.isUrl), isShown);
}

/** Passes on what a link in the file at `path` must now say, unless that would show a hidden path. */
export function permitted(
  gate: Gate,
  { target }: Reference,
  path: string,
  next: Retargeted | undefined,
  isShown: boolean,
): ReturnType<LinkRepair> {
  if (!next) return undefined;
  const leadsToHidden = gate.policy.isHidden(next.leadsTo);
  if (isShown && leadsToHidden && next.wasPartial) {
    const message = `This move would change where the link to "${target}" in ${path} leads. Choose another name or folder.`;
    throw new MynoteError("FORBIDDEN", message, { path });
  }
  return { target: next.target, leadsToHidden };
}
