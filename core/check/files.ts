// The checks for whole files that are unused, empty, repeated or unreadable.
import { folderOf, isWithin, nameKey, nameOf, tidyPath } from "../base/paths.ts";
import { awaitEachInSlices, forEachInSlices } from "../base/slices.ts";
import { compareText } from "../base/text.ts";
import { originalsOf } from "../config/path-entries.ts";
import { mayHold, mayLinkTo } from "../links/may-link.ts";
import { stemKey } from "../links/resolver.ts";
import { decodePath } from "../markdown/loose-links.ts";
import type { Note, VaultFile } from "../vault/types.ts";
import type { VaultFiles } from "../vault/vault.ts";
import { IS_MEDIA, mediaNamesIn, referencesOf } from "./facts.ts";
import { type Check, groupByFile, type LazyFinding, MAX_NAMED, type Mend, type Scene } from "./scene.ts";

const MAX_SOURCE_BYTES = 2_000_000;
/** Files that are no notes, and may still show an image. */
const IS_SOURCE = /\.(?:css|html?|[cm]?[jt]sx?|mdx|json|ya?ml|toml|tex|txt|svg|excalidraw|xml)$/i;

function notesOf({ files }: Scene): Note[] {
  return files.filter((file) => file.kind === "note");
}

/** Only what no visible or hidden link can lead to is offered for the trash. */
function trash({ graph, isPartial }: Scene, path: string): Mend | undefined {
  return isPartial || graph.backlinks(path).length > 0 ? undefined : { action: "delete", note: path };
}

/** A quick test that spares parsing. It is false only for a text that links to none of the files or their folders. */
function mayUseAny(files: readonly VaultFile[]): (text: string) => boolean {
  const mayLink = mayLinkTo(new Set(files.map(({ path }) => stemKey(path))));
  const folders = new Set(files.map(({ path }) => nameKey(folderOf(path))).filter(Boolean));
  const mayShow = Array.from(folders, mayHold);
  return (text) => {
    if (mayLink(text)) return true;
    const decoded = decodePath(text);
    return mayShow.some((holds) => holds(decoded));
  };
}

/** A wrong finding leads to a deletion, so anything that may be a use counts as one, in any file. */
export const unusedAttachments: Check = async (scene) => {
  const { vault, graph, facts, all } = scene;
  const unlinked: VaultFile[] = [];
  await forEachInSlices(scene.files, (file) => {
    if (IS_MEDIA.test(file.path) && graph.backlinks(file.path).length === 0) unlinked.push(file);
  });
  if (unlinked.length === 0) return [];

  const mayUse = mayUseAny(unlinked);
  const used = new Set<string | undefined>();
  const names: string[] = mediaNamesIn(
    JSON.stringify((await vault.setting("bookmarks.json").catch(() => {})) ?? ""),
  );
  const mentioned = new Set<string>();
  await forEachInSlices(facts, ([path, each]) => {
    const file = all.get(path);
    if (!file || file.kind === "attachment" || (each.names.length === 0 && !each.hasBlock)) return;
    const { attached = [], mentions = [] } =
      each.references || mayUse(file.text) ? referencesOf(each, file) : {};
    for (const target of attached) {
      const found = graph.pathOf(target, path);
      // Other programs read an HTML path from the note's folder, and it may lead to a namesake there.
      if (!found) names.push(...mediaNamesIn(target));
      const others = target.includes("/") ? graph.resolve(target, path)?.ambiguous : undefined;
      for (const leadsTo of [found, ...(others ?? [])]) used.add(leadsTo);
      used.add(graph.pathOf(`./${target}`, path));
    }
    // Where its links account for every name, those have been followed.
    if (each.names.length > attached.length) for (const name of each.names) names.push(name);
    for (const mention of mentions) mentioned.add(nameKey(tidyPath(mention)));
  });
  const isInGallery = (path: string): boolean =>
    folderOf(path) !== "" && mentioned.has(nameKey(folderOf(path)));
  const left = unlinked.filter(({ path }) => !used.has(path) && !isInGallery(path));
  if (left.length === 0) return [];

  await awaitEachInSlices([...all.values()], async ({ path, size }) => {
    if (!IS_SOURCE.test(path) || size > MAX_SOURCE_BYTES) return;
    const bytes = await vault.readBytes(path).catch(() => "");
    for (const name of mediaNamesIn(bytes.toString())) names.push(name);
  });
  const unnamed = new Set(left.map(({ name }) => nameKey(name)));
  await forEachInSlices(new Set(names), (lead) => {
    for (let start = 0; start < lead.length; start++)
      if (!/[a-z\d]/.test(lead[start - 1] ?? "")) unnamed.delete(lead.slice(start));
  });
  return left
    .filter(({ name }) => unnamed.has(nameKey(name)))
    .map(({ path, size }) => () => ({ path, size, mend: trash(scene, path) }));
};

export const emptyNotes: Check = (scene) =>
  notesOf(scene)
    .filter(({ path }) => scene.facts.get(path)?.digest === undefined)
    .map(({ path }) => () => ({ path, mend: trash(scene, path) }));

/** The text of a secret is unknown, so two notes that have one are never known to be alike. */
function digestOf({ facts }: Scene, file: VaultFile): string | undefined {
  return file.kind === "note" && !file.text.includes("[SECRET:") ? facts.get(file.path)?.digest : undefined;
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
  /[-_]conflict-\d{8}|[(（[][^/]*(?:(?:[ck]onfli[ck]?t|競合|冲突|衝突|충돌|конфликт)[^/]*\d|\d[^/]*conflict|conflicted|競合コピー)/i;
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
