// What merging and extracting share: text goes from one note to another, and every link keeps its meaning.
import { MynoteError } from "../base/errors.ts";
import { inOwnTurn } from "../base/slices.ts";
import { mayLinkTo } from "../links/may-link.ts";
import { indexIn, subpathsIn } from "../links/rename-heading.ts";
import { stemKey } from "../links/resolver.ts";
import type { Relocation } from "../links/retarget.ts";
import { nextLine } from "../markdown/lines.ts";
import { holdsPlaceholder } from "../markdown/placeholder.ts";
import { isBoard, isDrawing } from "../markdown/plugin-notes.ts";
import { headingChain, subpathKind } from "../markdown/section.ts";
import { maskSecrets } from "../markdown/secrets.ts";
import { applySplices } from "../markdown/spans.ts";
import { stillCited } from "../markdown/structure.ts";
import type { Heading, Splice } from "../markdown/types.ts";
import { withDownloads } from "../store/disk/evicted.ts";
import { kindOf, notUtf8 } from "../vault/files.ts";
import type { Gate } from "../vault/gate.ts";
import type { DryRun, Note, Previewed, VaultFile } from "../vault/types.ts";
import { changeBy, stageNote } from "../vault/writer.ts";
import { assertUnchanged, changeAcrossFiles } from "./file-edits.ts";
import { filesNaming } from "./naming.ts";
import { permitted } from "./relink.ts";
import { type LinkRepair, repairText, rewriteFiles } from "./rewrite-files.ts";
import type { Rewritten } from "./types.ts";
import { refuseUnread } from "./unread.ts";

/** Where a link into the source leads afterwards. The subpath is null when none can name that heading. */
export type Follow = (subpath: string | undefined) => { goes: boolean; subpath: string | null | undefined };

export interface Transplant {
  readonly source: Note;
  readonly to: string;
  readonly relocation: Relocation;
  /** The source and the files that may link to it or to `to`, where `refuseUnread` has passed and they have been found. */
  readonly files?: readonly VaultFile[];
  /** The text that goes, with its links as the source has them. */
  readonly carried: string;
  /** What stays of the source; undefined when all of it goes. */
  readonly rest?: string;
  /** Takes the carried text with its links rewritten, as a heading may hold one. */
  follow(carried: string): Follow;
}

/** Makes one change of the stages of `work`, each of which sees the last. */
export async function inStages<Result>(
  gate: Gate,
  options: DryRun,
  work: () => Promise<Result>,
): Promise<Result & Previewed> {
  gate.policy.assertNotReadOnly();
  // The first reading of a large vault is slow, and needs no lock.
  await gate.view();
  const run = async (): Promise<Result> => gate.wholeView().then(work);
  const { result, ...outcome } = await withDownloads(() => changeBy(gate, run, options));
  return { ...result, ...outcome };
}

/** A note whose text can be cut or added to. */
export function plainNote(gate: Gate, path: string): Note {
  if (kindOf(path) !== "note") throw new MynoteError("INVALID_PATH", `${path} is not a note.`, { path });
  const note = gate.policy.shown(gate.catalogue.open(path).file as Note);
  if (!note.isUtf8) throw notUtf8(path);
  if (!isBoard(note.parsed) && !isDrawing(note.parsed)) return note;
  const message = `${path} is a Kanban board or a drawing, whose layout its plugin depends on. Edit it instead.`;
  throw new MynoteError("UNSUPPORTED", message, { path });
}

export async function rewriteNote(gate: Gate, path: string, edit: (note?: Note) => string): Promise<void> {
  await gate.runner.change(async (tx) => stageNote(gate, tx, path, edit));
}

export function paragraphs(first: string, definitions: readonly { text: string }[], eol: string): string {
  return [first, ...definitions.map(({ text }) => text)].join(eol + eol);
}

/** The footnotes and link definitions of `rest` that `going` cites, and the removal of those that only it does. */
export function definitionsFor(
  going: string,
  rest: string,
): { borrowed: ReturnType<typeof stillCited>; unshared: (Splice & { label: string })[] } {
  const borrowed = stillCited(rest, going);
  const removals = borrowed.map(({ label, start, end }) => ({
    label,
    start,
    end: nextLine(rest, end),
    text: "",
  }));
  const cited = stillCited(paragraphs(going, borrowed, "\n"), applySplices(rest, removals));
  const shared = new Set(cited.map(({ label }) => label));
  return { borrowed, unshared: removals.filter(({ label }) => !shared.has(label)) };
}

/** Stages the rewriting of links everywhere, and gives the carried text with its own rewritten. */
export async function relinkAround(
  gate: Gate,
  plan: Transplant,
): Promise<{ carried: string; tally: Omit<Rewritten, keyof Previewed> }> {
  const { source, to, relocation, rest } = plan;
  const { hideSecrets } = gate.shared.config;
  if (
    hideSecrets &&
    (holdsPlaceholder(plan.carried) || maskSecrets(plan.carried, "note").secrets.length > 0)
  ) {
    const message = `That text of ${source.path} holds secrets, so only a person can move it to another note.`;
    throw new MynoteError("SECRET_CHANGED", message, { path: source.path });
  }
  const carry = (follow: Follow): { text: string; count: number } =>
    repairText(source.path, plan.carried, repairOf(gate, plan, follow, source.path, to));
  const asItIs = await inOwnTurn(() => plan.follow(plan.carried));
  const { text: relinked } = await inOwnTurn(() => carry(asItIs));
  const follow = await inOwnTurn(() => plan.follow(relinked));
  const carried = await inOwnTurn(() => carry(follow));
  const mayLink = mayLinkTo(relocation.stems);
  const { count, updated, notUpdated } = await changeAcrossFiles(gate, {}, async (whole, edits) => {
    if (!plan.files) await refuseUnread(gate, whole, mayLink);
    const files = plan.files ?? (await filesNaming(gate, relocation.stems, (path) => path === source.path));
    await rewriteFiles(gate, files, edits, {
      leaves: (path) => path === source.path && rest === undefined,
      concerns: ({ path, text }) => path === source.path || mayLink(text),
      edit({ path, text }) {
        if (path !== source.path) return undefined;
        assertUnchanged(source, text);
        return { text: rest!, count: 0 };
      },
      links: (path) => repairOf(gate, plan, follow, path, path),
    });
    return edits.tally;
  });
  const own = carried.count + (updated.find(({ path }) => path === to)?.count ?? 0);
  const all = [...(own > 0 ? [{ path: to, count: own }] : []), ...updated.filter(({ path }) => path !== to)];
  return { carried: carried.text, tally: { count: count + carried.count, updated: all, notUpdated } };
}

/** Repairs the links of text that stood in the file `holder` and will stand in `from`. */
function repairOf(gate: Gate, plan: Transplant, follow: Follow, holder: string, from: string): LinkRepair {
  const { source, to, relocation } = plan;
  return (link, isShown) => {
    if (holder === from && link.target !== "" && !relocation.stems.has(stemKey(link.target)))
      return undefined;
    const leadsTo = relocation.leadsTo(link.target, holder);
    if (leadsTo === undefined) return undefined;
    const { goes = false, subpath = link.subpath } = leadsTo === source.path ? follow(link.subpath) : {};
    // Refusing for a link that the caller cannot see would confirm a guess at it.
    if (subpath === null && isShown) {
      const message = `No link could lead to ${link.subpath} of ${source.path} any more, as it would share its name with another heading. Rename it first.`;
      throw new MynoteError("AMBIGUOUS", message, { path: source.path });
    }
    const ends = { from, to: goes ? to : leadsTo };
    const next = permitted(gate, link, holder, relocation.redirect(link, holder, ends), isShown);
    return subpath && subpath !== link.subpath ? { ...next, subpath } : next;
  };
}

/** Follows a subpath from `headings` to `outline`, where `place` gives each one's index. Undefined if it is not there. */
export function headingsFollow(
  headings: readonly Heading[],
  outline: readonly Heading[],
  place: (index: number) => number,
): (subpath: string) => string | null | undefined {
  const subpathTo = subpathsIn(outline);
  return (subpath) => {
    const old = subpathKind(subpath) !== "heading" ? undefined : headingChain(headings, subpath)?.at(-1);
    const target = old && outline[place(indexIn(headings, old))];
    return target && subpathTo(target, subpath);
  };
}

/** A fence, comment or formula that one part leaves open would swallow the other. */
export function assertOutline(path: string, outline: readonly Heading[], expected: number): void {
  if (outline.length === expected) return;
  const message = `The text would be read differently in ${path}. Close any open code block, comment or formula first.`;
  throw new MynoteError("UNSUPPORTED", message, { path });
}
