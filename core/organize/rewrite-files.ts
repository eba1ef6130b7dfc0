import { MynoteError } from "../base/errors.ts";
import { forEachInSlices } from "../base/slices.ts";
import { mayLinkTo } from "../links/may-link.ts";
import { headingChange, type HeadingChange } from "../links/rename-heading.ts";
import { LinkResolver, stemKey } from "../links/resolver.ts";
import { type Reference, rewriteLinks, UnwritableLink } from "../links/rewrite.ts";
import { findFrontmatter, markdownStart } from "../markdown/head.ts";
import { MAY_LINK_IN_HEADING } from "../markdown/quick-tests.ts";
import { maskSecrets } from "../markdown/secrets.ts";
import { type Decoded, withText } from "../vault/files.ts";
import type { Gate } from "../vault/gate.ts";
import type { VaultFile } from "../vault/types.ts";
import type { FileEdits } from "./file-edits.ts";
import { filesNaming, namesakesIn } from "./naming.ts";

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
  /** A file that is not written, whatever it holds. */
  leaves?(path: string): boolean;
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
  const written = files.filter(({ path }) => !rewrite.leaves?.(path));
  await forEachInSlices(written, (file) => {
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
    // Looking for the headings of a long note costs more than rewriting it.
    const mayReshape =
      edited !== undefined ||
      MAY_LINK_IN_HEADING.test(text.slice(markdownStart(text, findFrontmatter(text))));
    const change = isRewritten && mayReshape && headingChange(text, repaired.shown);
    if (change) headings.set(path, change);
  });

  if (rewrite.links || headings.size > 0) gate.mendsLinks = true;
  if (headings.size > 0) {
    const resolver = new LinkResolver([], namesakesIn(gate));
    const stems = new Set([...headings.keys()].map(stemKey));
    const mayLink = mayLinkTo(stems);
    await forEachInSlices(await filesNaming(gate, stems, (path) => drafts.has(path)), (file) => {
      const { path } = file;
      if (rewrite.leaves?.(path)) return;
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

/** Reads a file afresh, as this client sees it, if it is wanted or has secrets, whose links the masked text lacks. */
function openIf(gate: Gate, file: VaultFile, isWanted: (file: TextFile) => boolean): Decoded | undefined {
  if (file.kind === "attachment") return undefined;
  const hasSecrets = gate.shared.config.hideSecrets && file.text.includes("[SECRET:");
  if (!hasSecrets && !isWanted(file)) return undefined;
  try {
    return gate.policy.opened(gate.catalogue.open(file.path));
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

/**
 * Gives what a link must say instead, or undefined to leave it. `isShown` is false for a link that may lie in a
 * secret or a hidden file. A link that `leadsToHidden` is not counted.
 */
export type LinkRepair = (
  link: Reference,
  isShown: boolean,
) => (Partial<Reference> & { readonly leadsToHidden?: boolean }) | undefined;

export interface Repaired {
  /** The real text. */
  readonly text: string;
  /** The masked text. */
  readonly shown: string;
  /** The rewritten links that the caller can see. */
  readonly count: number;
}

/** Rewrites the links of text that holds no secret, and that comes from the note at `path`. */
export function repairText(path: string, text: string, repair: LinkRepair): Edited {
  return repairWith({ path, kind: "note" }, text, repair, true);
}

/** Rewrites a file's links. `edited` is its masked text after some other edit, to start from. */
function repairLinks(gate: Gate, opened: Decoded, edited: string | undefined, repair: LinkRepair): Repaired {
  const { file, masked } = opened;
  const { text: shown, count } = repairWith(
    file,
    edited ?? file.text,
    repair,
    !gate.policy.isHidden(file.path),
  );
  let text = shown;
  if (masked && file.text !== opened.raw) {
    const real = edited === undefined ? opened.raw : masked.restore(edited);
    ({ text } = repairWith(file, real, repair, false));
  }
  // A `==` that comes or goes with a name would pair the markers differently.
  if (masked && text !== opened.raw && shownText(gate, file, text) !== shown) {
    const message = "That would change which text is secret, so nothing was changed. Avoid == in names.";
    throw new MynoteError("SECRET_CHANGED", message);
  }
  return { text, shown, count };
}

function shownText({ policy, shared }: Gate, file: TextFile, real: string): string {
  const text = shared.config.hideSecrets ? maskSecrets(real, file.kind).text : real;
  return file.kind === "note" ? policy.shown(withText(file, text)).text : text;
}

function repairWith(
  { path, kind }: Pick<TextFile, "path" | "kind">,
  text: string,
  repair: LinkRepair,
  isShown: boolean,
): Edited {
  let count = 0;
  try {
    const repaired = rewriteLinks(kind, text, (link) => {
      const next = repair(link, isShown);
      if (next && isShown && !next.leadsToHidden) count++;
      return next;
    });
    return { text: repaired, count };
  } catch (error) {
    if (!(error instanceof UnwritableLink)) throw error;
    throw new MynoteError(
      "INVALID_ARGUMENT",
      `A link${count > 0 ? ` in ${path}` : ""} would break, as Markdown would read a character of the new ` +
        "name or its folder, such as # ` $ or %, as markup. Choose another. Nothing was changed.",
      count > 0 ? { path } : {},
    );
  }
}
