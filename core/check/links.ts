// The checks for links that lead nowhere, or may lead to the wrong file.
import { getOrAdd, memo } from "../base/collections.ts";
import { orNothing } from "../base/errors.ts";
import { nameKey, nameOf, withoutNoteExtension } from "../base/paths.ts";
import { forEachInSlices } from "../base/slices.ts";
import type { OutgoingLink } from "../links/graph.ts";
import { lacksPart, type Near, nearestFile, nearestPart } from "../links/nearest.ts";
import { rewriteLinks } from "../links/rewrite.ts";
import { parseNote } from "../markdown/parse.ts";
import { isUnfilled } from "../markdown/placeholder.ts";
import { subpathKind } from "../markdown/section.ts";
import { isTableRow } from "../markdown/structure.ts";
import { type Check, type Findings, groupBy, MAX_NAMED, type Mend, noteAt, type Scene } from "./scene.ts";

/** The change that rewrites one link of a note. */
function respelled(
  scene: Scene,
  path: string,
  { line, target, subpath }: Pick<OutgoingLink, "line" | "target" | "subpath">,
  next: { target?: string; subpath?: string },
  keepsWords = false,
): Mend | undefined {
  const note = noteAt(scene, path);
  const link = note?.parsed.links.find(
    (each) => each.line === line && each.target === target && each.subpath === subpath,
  );
  // A new name in a property might need other quotes.
  if (!note || !link || (link.property && /['"\\]/.test(Object.values(next).join()))) return undefined;
  const oldText = note.text.slice(link.start, link.end);
  const rewritten = orNothing(() =>
    rewriteLinks("note", oldText, (each) => (each.target === target ? next : undefined)),
  );
  if (rewritten === undefined) return undefined;
  // The reader still sees the same words. A label's bar would split the cell of a table.
  const isLabelled = link.syntax !== "wiki" || link.embed || link.label !== undefined;
  const bar = isTableRow(note.text.slice(note.parsed.lineSpan(line).start, link.start)) ? "\\|" : "|";
  const newText = keepsWords && !isLabelled ? `${rewritten.slice(0, -2)}${bar}${target}]]` : rewritten;
  const count = note.text.split(oldText).length - 1;
  return { action: "replace", note: path, oldText, newText, count: count > 1 ? count : undefined };
}

/** A path as a link gives it: by name alone where that is enough. */
function asTarget({ graph }: Scene, path: string, from: string): string {
  const full = withoutNoteExtension(path);
  const name = nameOf(full);
  return graph.pathOf(name, from) === path && !graph.isAmbiguous(name, from) ? name : full;
}

/** A link by its file and its place among that file's links. */
interface Suspect {
  readonly path: string;
  readonly index: number;
  /** Its target, with any subpath. */
  readonly written: string;
}

type Suspects = Record<"missing" | "headings" | "blocks" | "ambiguous", Suspect[]>;

const suspectsOf = new WeakMap<Scene, Promise<Suspects>>();

/** One pass over the vault's links serves all their checks. */
async function findSuspects(scene: Scene): Promise<Suspects> {
  const { files, graph } = scene;
  const missing: Suspect[] = [];
  const ambiguous: Suspect[] = [];
  const intoParts: (Suspect & { leadsTo: string; subpath: string })[] = [];
  await forEachInSlices(files, ({ path }) => {
    let count = 0;
    graph.forEachOutgoing(path, ({ target: written }, leadsTo) => {
      const index = count++;
      if (isUnfilled(written)) return;
      if (leadsTo === undefined) return void missing.push({ path, index, written });
      const hash = written.indexOf("#");
      const target = hash < 0 ? written : written.slice(0, hash);
      if (hash >= 0) intoParts.push({ path, index, written, leadsTo, subpath: written.slice(hash) });
      // A note at the top of the vault has no longer path to give, and a path from the note's folder is plain.
      if (!leadsTo.includes("/") || !graph.isAmbiguous(target, path)) return;
      if (!target.includes("/") || graph.pathOf(`./${target}`, path) !== leadsTo)
        ambiguous.push({ path, index, written });
    });
  });

  const lacking = new Set<Suspect>();
  await forEachInSlices(
    groupBy(intoParts, ({ leadsTo }) => leadsTo),
    ([path, links]) => {
      // A parse of its own is dropped at once, where `file.parsed` would stay in memory.
      const note = noteAt(scene, path);
      const parsed = note && parseNote(note.text);
      for (const link of links) if (parsed && lacksPart(parsed, link.subpath)) lacking.add(link);
    },
  );
  const lost = intoParts.filter((link) => lacking.has(link));
  const isToBlock = ({ subpath }: (typeof lost)[number]): boolean => subpathKind(subpath) === "block";
  return {
    missing,
    ambiguous,
    headings: lost.filter((link) => !isToBlock(link)),
    blocks: lost.filter(isToBlock),
  };
}

/** Only the files whose links are shown are parsed again, for the lines. */
async function linkFindings(
  scene: Scene,
  kind: keyof Suspects,
  describe: (link: OutgoingLink, from: string) => object,
): Promise<Findings> {
  const outgoing = memo((path) => scene.graph.outgoing(path));
  const suspects = (await getOrAdd(suspectsOf, scene, findSuspects))[kind];
  const finding =
    ({ path, index, written }: Suspect) =>
    () => {
      const link = outgoing(path)[index];
      return { path, line: link?.line, link: written, ...(link && describe(link, path)) };
    };
  return { length: suspects.length, slice: (start, end) => suspects.slice(start, end).map(finding) };
}

export const missingFiles: Check = (scene) => {
  let nearest: ReturnType<typeof nearestFile> | undefined;
  let aliases: Map<string, { path: string }[]> | undefined;
  // Obsidian does not follow a link that gives an alias.
  const byAlias = (target: string): Near | undefined => {
    aliases ??= groupBy(
      [...scene.facts].flatMap(([path, facts]) => facts.aliases.map((alias) => ({ path, alias }))),
      ({ alias }) => nameKey(alias),
    );
    const [first, second] = aliases.get(nameKey(target)) ?? [];
    return first && { name: first.path, isSure: !second };
  };
  return linkFindings(scene, "missing", (link, from) => {
    const aliased = byAlias(link.target);
    const near = aliased ?? (nearest ??= nearestFile(scene.all.keys()))(link.target);
    const next = near?.isSure && !scene.isPartial && { target: asTarget(scene, near.name, from) };
    return {
      nearest: near?.name,
      mend: next ? respelled(scene, from, link, next, aliased !== undefined) : undefined,
    };
  });
};

export const missingParts =
  (kind: "headings" | "blocks"): Check =>
  (scene) =>
    linkFindings(scene, kind, (link, from) => {
      const note = noteAt(scene, link.path);
      const near = note && nearestPart(note.parsed, link.subpath ?? "");
      const mend = near?.isSure ? respelled(scene, from, link, { subpath: near.name }) : undefined;
      return { nearest: near?.name, mend };
    });

/** How many leading folders two paths share. */
function closeness(a: string, b: string): number {
  const [own, other] = [a.split("/"), b.split("/")];
  return own.findIndex((name, depth) => name !== other[depth]);
}

export const ambiguousLinks: Check = (scene) =>
  linkFindings(scene, "ambiguous", (link, from) => {
    const { path: leadsTo = from, ambiguous = [] } = link;
    // Where another is as near, the link may be meant for that one, and no call should settle it.
    const isLikely = ambiguous.every((other) => closeness(other, from) < closeness(leadsTo, from));
    const next = { target: asTarget(scene, leadsTo, from) };
    const mend = isLikely ? respelled(scene, from, link, next, true) : undefined;
    return { leadsTo, others: ambiguous.slice(0, MAX_NAMED), mend };
  });
