import { isDeepStrictEqual } from "node:util";
import { MynoteError } from "../base/errors.ts";
import { nameKey } from "../base/paths.ts";
import { forEachInSlices, inOwnTurn } from "../base/slices.ts";
import { joinedLists, propertyKey, setProperties, writtenProperties } from "../edit/properties.ts";
import { editTags, usableTags } from "../edit/tags.ts";
import { asRead } from "../edit/yaml-splices.ts";
import { mayLinkTo } from "../links/may-link.ts";
import { linksIn } from "../links/references.ts";
import type { Relocation } from "../links/retarget.ts";
import { trimBlankLines, withEol, withoutBom } from "../markdown/lines.ts";
import { parseNote } from "../markdown/parse.ts";
import { tagNamesIn } from "../markdown/properties.ts";
import { headingChain } from "../markdown/section.ts";
import { applySplices } from "../markdown/spans.ts";
import { missingCloser } from "../markdown/structure.ts";
import type { ParsedNote } from "../markdown/types.ts";
import { find } from "../vault/find.ts";
import type { Gate } from "../vault/gate.ts";
import { tagStyleOf } from "../vault/habits.ts";
import type { DryRun, VaultFile } from "../vault/types.ts";
import { assertUnchanged } from "./file-edits.ts";
import { leftByMove } from "./move.ts";
import { filesNaming, shownOf } from "./naming.ts";
import { relocationOf } from "./relink.ts";
import { Renames } from "./renames.ts";
import { findFile } from "./subject.ts";
import {
  assertOutline,
  type Follow,
  headingsFollow,
  inStages,
  plainNote,
  relinkAround,
  rewriteNote,
} from "./transplant.ts";
import type { Merged, PropertyConflict } from "./types.ts";
import { refuseUnread } from "./unread.ts";

const ALWAYS_LISTS = ["aliases", "cssclasses"];

export function merge(gate: Gate, fromName: string, intoName: string, options: DryRun): Promise<Merged> {
  return inStages(gate, options, async () => {
    const source = plainNote(gate, (await findFile(gate, fromName)).path);
    const target = plainNote(
      gate,
      gate.locateForWrite((await find(gate, intoName, { forWrite: true })).path).path,
    );
    const [from, into] = [source.path, target.path];
    if (from === into) throw new MynoteError("INVALID_ARGUMENT", `${from} cannot be merged into itself.`);
    for (const { path, parsed } of [source, target]) {
      if (!parsed.yamlProblem) continue;
      const message = `The frontmatter of ${path} is not valid YAML at line ${parsed.yamlProblem.line}. Fix it first.`;
      throw new MynoteError("INVALID_YAML", message, { path });
    }
    const closer = missingCloser(target.text);
    if (closer) {
      const message = `${into} lacks a closing ${closer}, so it would swallow the merged text. Add that first.`;
      throw new MynoteError("UNSUPPORTED", message, { path: into });
    }

    const relocation = await relocationOf(gate, new Map([[from, into]]));
    await refuseUnread(gate, await gate.wholeView(), mayLinkTo(relocation.stems));
    const files = await filesNaming(gate, relocation.stems, (path) => path === from || path === into);
    const renames = await inOwnTurn(() => new Renames(source.parsed, target.parsed));
    const { headings } = source.parsed;
    const own = target.parsed.headings.length;
    const follow = (carried: string): Follow => {
      const outline = parseNote(withBody(target.parsed, parseNote(carried))).headings;
      assertOutline(into, outline, own + headings.length);
      const toHeading = headingsFollow(headings, outline, (index) => own + index);
      return (subpath) => ({
        goes: true,
        subpath: subpath && (renames.anchor(subpath) ?? toHeading(subpath)),
      });
    };
    const asItIs = await inOwnTurn(() => follow(source.text));
    await forEachInSlices(await linkedParts(shownOf(gate, files), relocation, from), (subpath) => {
      if (asItIs(subpath).subpath === null)
        renames.heading(headingChain(headings, subpath)!.at(-1)!, source.title);
    });

    const plan = { source, to: into, relocation, files, carried: renames.text, follow };
    const { carried, tally } = await relinkAround(gate, plan);
    const conflicts: PropertyConflict[] = [];
    await rewriteNote(gate, into, (note) => {
      const moved = parseNote(carried);
      const alias = nameKey(source.title) === nameKey(target.title) ? [] : [source.title];
      const joined = parseNote(withProperties(note!.parsed, moved, alias, conflicts));
      const text = withBody(withTags(joined, moved, tagStyleOf(gate)), moved);
      // Where one note embedded the other, the merged one would embed itself without end.
      const loops = parseNote(text).links.filter(
        (link) => link.embed && !link.subpath && relocation.after.pathOf(link.target, into) === into,
      );
      return applySplices(
        text,
        loops.map(({ start }) => ({ start, end: start + 1, text: "" })),
      );
    });
    await gate.runner.change(async (tx) => {
      assertUnchanged(source, gate.catalogue.open(from).file.text);
      tx.stage([{ kind: "trash", path: from, carried: source.text }]);
    });
    const stale = await leftByMove(
      gate,
      from,
      into,
      files.flatMap(({ path }) => gate.catalogue.known(path) ?? []),
    );
    return { from, into, conflicts, renamed: renames.list, ...tally, ...stale };
  });
}

/** The subpaths by which some files link to a note. */
async function linkedParts(
  files: readonly VaultFile[],
  relocation: Relocation,
  path: string,
): Promise<Set<string>> {
  const mayLink = mayLinkTo(relocation.stems);
  const subpaths = new Set<string>();
  await forEachInSlices(files, (file) => {
    if (file.kind === "attachment" || !(file.path === path || mayLink(file.text))) return;
    for (const { target, subpath } of linksIn(file.kind, file.text))
      if (subpath && relocation.leadsTo(target, file.path) === path) subpaths.add(subpath);
  });
  return subpaths;
}

function withBody({ text, eol }: ParsedNote, moved: ParsedNote): string {
  const body = withEol(trimBlankLines(moved.text.slice(moved.bodyStart)), eol);
  if (body === "") return text;
  const isEmpty = withoutBom(text) === "";
  // At the very top, a rule would open frontmatter.
  const missing = isEmpty
    ? +body.startsWith("---")
    : 2 - /(?:\r?\n){0,2}$/.exec(text.slice(-4))![0].replaceAll("\r", "").length;
  return text + eol.repeat(missing) + body + eol;
}

/** Lists are joined. Where single values differ, the note's own stays and the other is a conflict. */
function withProperties(
  note: ParsedNote,
  moved: ParsedNote,
  alias: readonly string[],
  conflicts: PropertyConflict[],
): string {
  const isEmpty = (value: unknown): boolean => (value ?? "") === "";
  const own = writtenProperties(note);
  const set = new Map<string, unknown>();
  const incoming = [
    ...Object.entries(writtenProperties(moved)),
    ...alias.map((name) => ["aliases", [name]] as const),
  ];
  for (const [name, given] of incoming) {
    // The other tags go where the note keeps its own.
    const isTags = nameKey(name) === "tags";
    const odd = isTags
      ? itemsOfTags(given).filter((item) => !isEmpty(item) && !isPlainTag(asRead(item)))
      : [];
    if (isTags && odd.length === 0) continue;
    const value = isTags ? odd : given;
    const key = [...set.keys()].find((each) => nameKey(each) === nameKey(name)) ?? propertyKey(note, name);
    const has = set.has(key) || Object.hasOwn(note.properties, key);
    const old = set.has(key) ? set.get(key) : own[key];
    if (has && (isEmpty(value) || isDeepStrictEqual(reported(old), reported(value)))) continue;
    if (!has || isEmpty(old)) set.set(key, value);
    else if (Array.isArray(old) || Array.isArray(value) || ALWAYS_LISTS.includes(nameKey(key))) {
      const items = joinedLists(isTags ? itemsOfTags(old) : old, value, spellingOf);
      if (items.length > [old].flat().length) set.set(key, items);
    } else conflicts.push({ property: key, kept: reported(old), dropped: reported(value) });
  }
  return setProperties(note, Object.fromEntries(set)).text;
}

/** Equal for values that mean the same. The version `1.10` is not `1.1`, though YAML reads one number. */
function spellingOf(value: unknown): string {
  return typeof asRead(value) === "number" ? String(value) : JSON.stringify(value);
}

/** A number that JSON would spell otherwise, such as `00123`, is given as text. */
function reported(value: unknown): unknown {
  return spellingOf(value) === JSON.stringify(value) ? asRead(value) : spellingOf(value);
}

/** Old notes write several tags as one text. */
function itemsOfTags(value: unknown): unknown[] {
  return [value].flat().flatMap((item) => {
    const names = tagNamesIn({ tags: item });
    return names.length > 1 ? names : [item];
  });
}

/** False for an item such as `2024`, `c++` or `two words`, which adding it as a tag would change or refuse. */
function isPlainTag(item: unknown): boolean {
  const names = tagNamesIn({ tags: item });
  return names.length > 0 && usableTags(names).warning === undefined;
}

function withTags(note: ParsedNote, moved: ParsedNote, style: "line" | "frontmatter"): ParsedNote {
  const add = moved.tags.filter(
    ({ place, name }) => place === "line" || (place !== "body" && isPlainTag(name)),
  );
  if (add.length === 0) return note;
  // A note with no tags of its own keeps the new ones where the other had them.
  const hasOwn = note.tags.some(({ place }) => place !== "body");
  const place = hasOwn ? style : add[0]!.place === "line" ? "line" : "frontmatter";
  return parseNote(editTags(note, { add: add.map(({ name }) => name) }, place).text);
}
