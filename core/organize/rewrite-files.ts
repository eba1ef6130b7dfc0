import { MynoteError } from "../base/errors.ts";
import { forEachInSlices } from "../base/slices.ts";
import { mayLinkTo } from "../links/may-link.ts";
import { headingChange, type HeadingChange } from "../links/rename-heading.ts";
import { resolverOf, stemKey } from "../links/resolver.ts";
import type { Decoded } from "../vault/files.ts";
import type { Gate } from "../vault/gate.ts";
import type { VaultFile } from "../vault/types.ts";
import type { FileEdits } from "./plan.ts";
import { type LinkRepair, type Repaired, repairLinks } from "./repair.ts";

type TextFile = Decoded["file"];

interface Edited {
  readonly text: string;
  readonly count: number;
}

/** What one change does to the text of files. */
export interface Rewrite {
  /** A quick test that spares reading most files afresh. */
  concerns(file: TextFile): boolean;
  /** Edits the masked text of a file that the caller can see. */
  edit?(file: TextFile): Edited | undefined;
  /** Rewrites the links of the file at a path. */
  links?(path: string): LinkRepair;
  newPath?(path: string): string;
}

/** The new masked text of each file that changes. */
export type NewTexts = ReadonlyMap<string, { readonly shown: string }>;

interface NewText extends Repaired {
  readonly opened: Decoded;
  readonly edited: Edited | undefined;
}

/**
 * Adds a rewrite to the edits. Where it changes a heading, by renaming it or a link or tag in it, the links to that
 * heading follow.
 */
export async function rewriteFiles(
  gate: Gate,
  files: readonly VaultFile[],
  edits: FileEdits,
  rewrite: Rewrite,
): Promise<NewTexts> {
  const drafts = new Map<string, NewText>();
  const headings = new Map<string, HeadingChange>();
  await forEachInSlices(files, (file) => {
    const opened = openIf(gate, file, (each) => rewrite.concerns(each));
    if (!opened) return;
    const { path, kind, text } = opened.file;
    const isShown = !gate.policy.isHidden(path);
    const edited = isShown ? rewrite.edit?.(opened.file) : undefined;
    const repaired = repairLinks(gate, opened, edited?.text, rewrite.links?.(path) ?? (() => undefined));
    // A common name is in many files that need no change, and a draft holds a file twice over.
    if (repaired.text !== opened.raw) drafts.set(path, { opened, edited, ...repaired });
    const isRewritten =
      kind === "note" && isShown && repaired.shown !== text && !edits.instructions.includes(path);
    const change = isRewritten && headingChange(text, repaired.shown);
    if (change) headings.set(path, change);
  });

  if (headings.size > 0) {
    const resolver = await resolverOf(files.map(({ path }) => path));
    const mayLink = mayLinkTo(new Set([...headings.keys()].map(stemKey)));
    await forEachInSlices(files, (file) => {
      const { path } = file;
      const { opened = openIf(gate, file, ({ text }) => mayLink(text)), edited } = drafts.get(path) ?? {};
      if (!opened) return;
      const repair = withHeadings(rewrite.links?.(path), headings, (target) => resolver.pathOf(target, path));
      const repaired = repairLinks(gate, opened, edited?.text, repair);
      if (drafts.has(path) || repaired.text !== opened.raw) drafts.set(path, { opened, edited, ...repaired });
    });
  }

  await forEachInSlices(drafts, ([path, { opened, edited, text, count: links }]) => {
    const count = links + (edited?.count ?? 0);
    const silent = count === 0 && (edited === undefined || edited.text === opened.file.text);
    edits.edit(opened, text, { count, silent, listedAs: rewrite.newPath?.(path) });
  });
  return drafts;
}

/** Reads a file afresh if it is wanted or has secrets, whose links the masked text lacks. */
function openIf(gate: Gate, file: VaultFile, isWanted: (file: TextFile) => boolean): Decoded | undefined {
  if (file.kind === "attachment") return undefined;
  const hasSecrets = gate.vault.config.hideSecrets && file.text.includes("[SECRET:");
  if (!hasSecrets && !isWanted(file)) return undefined;
  try {
    return gate.catalogue.open(file.path);
  } catch (error) {
    if (gate.policy.isHidden(file.path)) return undefined;
    throw error;
  }
}

function withHeadings(
  repair: LinkRepair | undefined,
  headings: ReadonlyMap<string, HeadingChange>,
  pathOf: (target: string) => string | undefined,
): LinkRepair {
  return (link, isShown) => {
    const next = repair?.(link, isShown);
    const path = link.subpath && pathOf(link.target);
    const subpath = path ? headings.get(path)?.(link.subpath) : undefined;
    // Refusing for a link that the caller cannot see would confirm a guess at it.
    if (subpath === null && isShown) {
      throw new MynoteError(
        "AMBIGUOUS",
        `No link could lead to the heading ${link.subpath} of ${path} any more: it would share its name with ` +
          "another, or have no words. Choose another name.",
        { path },
      );
    }
    return subpath ? { ...next, subpath } : next;
  };
}
