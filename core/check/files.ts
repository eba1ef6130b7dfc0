// The checks for whole files that are empty, repeated or unreadable.
import { isWithin, nameOf } from "../base/paths.ts";
import { awaitEachInSlices } from "../base/slices.ts";
import { compareText } from "../base/text.ts";
import { originalsOf } from "../config/path-entries.ts";
import type { Note, VaultFile } from "../vault/types.ts";
import type { VaultFiles } from "../vault/vault.ts";
import {
  type Check,
  groupByFile,
  type LazyFinding,
  MAX_NAMED,
  MAX_SOURCE_BYTES,
  type Scene,
  trash,
} from "./scene.ts";

function notesOf({ files }: Scene): Note[] {
  return files.filter((file) => file.kind === "note");
}

export const emptyNotes: Check = (scene) =>
  notesOf(scene)
    .filter(({ path }) => scene.facts.get(path)?.digest === undefined)
    .map(({ path }) => () => ({ path, mend: trash(scene, path) }));

/** The text of a secret is unknown, so two notes that have one are never known to be alike. */
function digestOf({ facts }: Scene, file: VaultFile): string | undefined {
  const known = facts.get(file.path);
  return file.kind === "note" && !known?.hasSecrets ? known?.digest : undefined;
}

export const duplicateNotes: Check = async (scene) =>
  (
    await groupByFile(
      scene.files,
      (file) => [file],
      (file) => digestOf(scene, file),
    )
  )
    .filter((group) => group.length > 1)
    .map((group) => () => {
      const paths = group.map(({ path }) => path).sort((a, b) => a.length - b.length || compareText(a, b));
      const [path = "", ...copies] = paths;
      // Notes such as days that still hold only their template are told apart by their names.
      const copy = copies.find((each) => nameOf(each) === nameOf(path) || originalsOf(each).includes(path));
      const more = copies.length - MAX_NAMED;
      const mend = copy === undefined ? undefined : trash(scene, copy);
      return { path, copies: copies.slice(0, MAX_NAMED), moreCopies: more > 0 ? more : undefined, mend };
    });

/** Only sync tools write these. `Plan 2` and `Plan (conflict resolution)` may be notes of their own. */
const SURE_MARK =
  /[-_]conflict-\d{8}|\.dup\.\w+$|-safeBackup-\d{4}|[(（[][^/]*(?:(?:[ck]onfli[ck]?t|競合|冲突|衝突|충돌|конфликт)[^/]*\d|\d[^/]*conflict|conflicted|競合コピー)/i;
const SHARED_LINES = 0.8;

async function isMostlyAlike(vault: VaultFiles, a: VaultFile, b: VaultFile): Promise<boolean> {
  if (a.kind === "attachment" || b.kind === "attachment") {
    if (a.size !== b.size || a.size > MAX_SOURCE_BYTES) return a.size === b.size;
    const [own, other] = await Promise.all(
      [a, b].map(({ path }) => vault.readBytes(path).catch(() => undefined)),
    );
    return !!own && !!other && own.equals(other);
  }
  const linesOf = (text: string): string[] =>
    text
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
  const [own, others] = [linesOf(a.text), new Set(linesOf(b.text))];
  const length = (lines: string[]): number => lines.reduce((sum, line) => sum + line.length, 0);
  return own.length > 0 && length(own.filter((line) => others.has(line))) >= SHARED_LINES * length(own);
}

export const conflictCopies: Check = async (scene) => {
  const findings: LazyFinding[] = [];
  await awaitEachInSlices(scene.files, async (file) => {
    const { path } = file;
    const originals = originalsOf(path);
    const original = originals.map((each) => scene.all.get(each)).find(Boolean);
    const isMarked = originals.length > 0 && SURE_MARK.test(path);
    if (!isMarked && !(original && (await isMostlyAlike(scene.vault, file, original)))) return;
    const digest = digestOf(scene, file);
    const identical = original && digest !== undefined ? digest === digestOf(scene, original) : undefined;
    findings.push(() => ({
      path,
      original: original?.path,
      identical,
      mend: identical ? trash(scene, path) : undefined,
    }));
  });
  return findings;
};

export const unreadable: Check = async ({ vault, files, facts, folder }) =>
  [
    ...(await vault.unreadable()).filter(({ path }) => isWithin(path, folder)),
    ...files.flatMap(({ path }) => {
      const problem = facts.get(path)?.problem;
      return problem ? [{ path, reason: `it is not JSON: ${problem}` }] : [];
    }),
  ]
    .sort((a, b) => compareText(a.path, b.path))
    .map((finding) => () => finding);
