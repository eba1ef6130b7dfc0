import { isWithin, nameKey, rebased } from "../base/paths.ts";
import { forEachInSlices } from "../base/slices.ts";
import { clip } from "../base/text.ts";
import { type FileLink, linksInCanvas, linksInNote } from "../links/file-links.ts";
import { graphAround } from "../links/graph.ts";
import { lacksPart, nearestFile, nearestPart } from "../links/nearest.ts";
import { LinkResolver, stemKey } from "../links/resolver.ts";
import { parseNote } from "../markdown/parse.ts";
import { isUnfilled } from "../markdown/placeholder.ts";
import { MAY_HIDE_LINKS, MAY_LINK, MAY_SHAPE } from "../markdown/quick-tests.ts";
import { maskSecrets } from "../markdown/secrets.ts";
import type { ParsedNote } from "../markdown/types.ts";
import { commonHead, commonTail, startsWith } from "../store/journal/delta.ts";
import type { Step } from "../store/types.ts";
import { kindOf } from "../vault/files.ts";
import type { Gate } from "../vault/gate.ts";
import { namesakesIn } from "./naming.ts";

const MAX_LISTED = 10;
const MAX_LINK_LENGTH = 200;

export interface BrokenLink {
  readonly path: string;
  readonly line: number;
  /** Its target, with any subpath. */
  readonly link: string;
  /** A file's path, or a subpath of the note that it leads to. */
  readonly nearest?: string | undefined;
}

export interface BrokenLinks {
  readonly total: number;
  readonly items: readonly BrokenLink[];
}

/** A file that was written, by the path that it has now. */
interface Written {
  readonly path: string;
  readonly before: Buffer | undefined;
  readonly after: Buffer;
}

interface Linking extends Written {
  /** The lines that changed. */
  readonly lines: string;
}

/**
 * The links that a call's writes left leading nowhere, or that its dry run would: new ones, and those to a heading or
 * block that is gone. Only the second kind looks at other notes' links, once such a part has gone.
 */
export async function brokenBy(
  gate: Gate,
  steps: readonly Step[],
  isSaved: boolean,
): Promise<BrokenLinks | undefined> {
  if (isSaved) return brokenIn(gate, steps);
  // A file that comes back from the trash brings no bytes with which to stage it.
  if (steps.some((step) => step.kind === "create" && !step.bytes)) return undefined;
  return gate.runner.asIfSaved(steps, () => brokenIn(gate, steps));
}

async function brokenIn(gate: Gate, steps: readonly Step[]): Promise<BrokenLinks | undefined> {
  const linking: Linking[] = [];
  const reshaped: Written[] = [];
  await forEachInSlices(writtenFiles(gate, steps), (file) => {
    const [before, after] = changedLines(file);
    if (MAY_LINK.test(after)) linking.push({ ...file, lines: after });
    if (!file.before || kindOf(file.path) !== "note") return;
    // Text added at the end can only spoil the line that it follows.
    if (MAY_SHAPE.test(startsWith(file.after, file.before) ? before : `${before}\n${after}`))
      reshaped.push(file);
  });
  const found = new Map<string, Finding>();
  for (const each of [
    ...(await newDeadLinks(gate, linking, steps)),
    ...(await linksToLostParts(gate, reshaped)),
  ])
    found.set(JSON.stringify([each.path, each.link.line, each.link.target, each.link.subpath]), each);
  if (found.size === 0) return undefined;

  let fileNear: ReturnType<typeof nearestFile> | undefined;
  const shownPaths = (): string[] =>
    gate.shared.catalogue.paths().filter((path) => !gate.policy.isHidden(path));
  const items: BrokenLink[] = [];
  await forEachInSlices([...found.values()].slice(0, MAX_LISTED), ({ path, link, into }) => {
    const { line, target, subpath = "" } = link;
    const near = into ? nearestPart(into, subpath) : (fileNear ??= nearestFile(shownPaths()))(target);
    items.push({ path, line, link: clip(target + subpath, MAX_LINK_LENGTH), nearest: near?.name });
  });
  return { total: found.size, items };
}

interface Finding {
  readonly path: string;
  readonly link: Pick<FileLink, "line" | "target" | "subpath">;
  /** The note that lacks the heading or block; absent when the file itself is missing. */
  readonly into?: ParsedNote;
}

function writtenFiles(gate: Gate, steps: readonly Step[]): Written[] {
  const files = new Map<string, Omit<Written, "path">>();
  for (const step of steps) {
    const { path } = step;
    if ("bytes" in step) {
      if (step.kind === "replace" && step.silent) continue;
      const { before } = files.get(path) ?? { before: step.kind === "replace" ? step.before : undefined };
      files.set(path, { before, after: step.bytes });
      continue;
    }
    if (step.kind === "mkdir" || step.kind === "rmdir") continue;
    const gone = files.has(path) || kindOf(path) === "note" ? [path] : [...files.keys()];
    for (const each of gone.filter((other) => isWithin(other, path) && files.has(other))) {
      if (step.kind === "move") files.set(rebased(each, path, step.to), files.get(each)!);
      files.delete(each);
    }
  }
  return [...files]
    .map(([path, texts]) => ({ path, ...texts }))
    .filter(({ path }) => ["note", "canvas"].includes(kindOf(path)) && !gate.policy.isHidden(path));
}

/** The stretch that differs, in whole lines and with the line on either side, which it may join or split. */
function changedLines({ before = Buffer.alloc(0), after }: Written): [before: string, after: string] {
  const head = commonHead(before, after);
  const tail = commonTail(before.subarray(head), after.subarray(head));
  const start = head < 2 ? 0 : after.lastIndexOf("\n", head - 2) + 1;
  const linesOf = (bytes: Buffer): string => {
    const end = bytes.indexOf("\n", bytes.length - tail + 1);
    return bytes.toString("utf8", start, end < 0 ? bytes.length : end);
  };
  return [linesOf(before), linesOf(after)];
}

function masked(gate: Gate, path: string, bytes: Buffer | undefined): string {
  const text = bytes?.toString() ?? "";
  return gate.shared.config.hideSecrets
    ? maskSecrets(text, kindOf(path) === "note" ? "note" : "canvas").text
    : text;
}

function linksIn(path: string, text: string): FileLink[] {
  return kindOf(path) === "note" ? linksInNote(parseNote(text)) : linksInCanvas(text);
}

/** Needs the names of the files, and the text of none but those that a link leads into. */
async function newDeadLinks(
  gate: Gate,
  files: readonly Linking[],
  steps: readonly Step[],
): Promise<Finding[]> {
  if (files.length === 0) return [];
  await gate.shared.scanner.listed();
  const { catalogue } = gate;
  const named = namesakesIn(gate);
  const resolver = new LinkResolver([], (name) => named(name).filter((path) => !gate.policy.isHidden(path)));
  const refreshed = new Set<string>();
  const noteAt = (path: string): ParsedNote | undefined => {
    // A note that was just saved is read afresh each time, and may have thousands of links into it.
    if (!refreshed.has(path)) gate.shared.catalogue.refresh(path);
    refreshed.add(path);
    const file = gate.policy.shown(catalogue.known(path));
    return file?.kind === "note" ? file.parsed : undefined;
  };

  const deadIn = (path: string, text: string): Finding[] =>
    linksIn(path, text).flatMap((link) => {
      if (isUnfilled(link.target + (link.subpath ?? ""))) return [];
      const target = resolver.pathOf(link.wanted, path);
      const into = target !== undefined && link.subpath ? noteAt(target) : undefined;
      return target === undefined || (into && lacksPart(into, link.subpath)) ? [{ path, link, into }] : [];
    });

  const dead: Finding[] = [];
  await forEachInSlices(files, ({ path, lines }) => {
    // Mostly, all that looks like a link in the changed lines is sound, which spares parsing a long note.
    if (kindOf(path) === "note" && deadIn(path, lines.replace(MAY_HIDE_LINKS, "")).length === 0) return;
    const known = gate.policy.shown(catalogue.known(path));
    if (known && known.kind !== "attachment") for (const each of deadIn(path, known.text)) dead.push(each);
  });
  if (dead.length === 0) return dead;

  // A link that was broken before is not reported, even if it came from another file of the change or a move respelled it.
  const carried = steps.flatMap((step) => ("carried" in step && step.carried) || []);
  const hasMoved = carried.length > 0 || steps.some(({ kind }) => kind === "move");
  const keyOf = ({ target, subpath }: Finding["link"]): string =>
    hasMoved ? (subpath ?? stemKey(target)) : nameKey(target + (subpath ?? ""));
  const had = new Set(carried.flatMap((text) => linksInNote(parseNote(text)).map(keyOf)));
  await forEachInSlices(files, ({ path, before }) => {
    for (const link of linksIn(path, masked(gate, path, before))) had.add(keyOf(link));
  });
  return dead.filter(({ link }) => !had.has(keyOf(link)));
}

async function linksToLostParts(gate: Gate, files: readonly Written[]): Promise<Finding[]> {
  const found: Finding[] = [];
  const losing: { path: string; old: ParsedNote; into: ParsedNote }[] = [];
  await forEachInSlices(files, ({ path, before }) => {
    const note = gate.policy.shown(gate.catalogue.known(path));
    if (note?.kind !== "note") return;
    const [old, into] = [parseNote(masked(gate, path, before)), note.parsed];
    if (!keepsParts(old, into)) losing.push({ path, old, into });
  });
  if (losing.length === 0) return found;
  const graph = await graphAround(
    await gate.view(),
    losing.map(({ path }) => path),
  );
  await forEachInSlices(losing, ({ path, old, into }) => {
    const others = graph
      .backlinks(path)
      .flatMap(({ path: from, line, wanted: target, subpath }) =>
        subpath ? [{ path: from, link: { line, target, subpath } }] : [],
      );
    const own = graph.outgoing(path).flatMap((link) => (link.path === path ? [{ path, link }] : []));
    for (const each of [...own, ...others]) {
      const { subpath } = each.link;
      if (lacksPart(into, subpath) && !lacksPart(old, subpath)) found.push({ ...each, into });
    }
  });
  return found;
}

/** True if every heading is still there, in order and at its level, and every block id. */
function keepsParts(old: ParsedNote, now: ParsedNote): boolean {
  let kept = 0;
  for (const { level, text } of now.headings)
    if (old.headings[kept]?.level === level && old.headings[kept]!.text === text) kept++;
  const ids = new Set(now.blocks.map(({ id }) => id));
  return kept === old.headings.length && old.blocks.every(({ id }) => ids.has(id));
}
