import { isDeepStrictEqual } from "node:util";
import { MynoteError } from "../base/errors.ts";
import { nameKey } from "../base/paths.ts";
import { forEachInSlices } from "../base/slices.ts";
import { joinedLists, propertyKey, setProperties, writtenProperties } from "../edit/properties.ts";
import { editTags } from "../edit/tags.ts";
import { asRead } from "../edit/yaml-splices.ts";
import { mayLinkTo } from "../links/may-link.ts";
import { linksIn } from "../links/references.ts";
import type { Relocation } from "../links/retarget.ts";
import { beforeBlockId } from "../markdown/block-text.ts";
import { trimBlankLines, withEol, withoutBom } from "../markdown/lines.ts";
import { parseNote } from "../markdown/parse.ts";
import { tagNamesIn } from "../markdown/properties.ts";
import { headingChain, headingKey } from "../markdown/section.ts";
import { applySplices } from "../markdown/spans.ts";
import { citationsIn, definitionsIn, missingCloser } from "../markdown/structure.ts";
import type { Heading, ParsedNote, Splice } from "../markdown/types.ts";
import { find } from "../vault/find.ts";
import type { Gate } from "../vault/gate.ts";
import { tagStyleOf } from "../vault/habits.ts";
import type { DryRun } from "../vault/types.ts";
import { assertUnchanged } from "./file-edits.ts";
import { leftByMove } from "./move.ts";
import { relocationOf } from "./relink.ts";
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

const ALWAYS_LISTS = ["aliases", "cssclasses"];

export function merge(gate: Gate, fromName: string, intoName: string, options: DryRun): Promise<Merged> {
  return inStages(gate, options, async (files) => {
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

    const paths = files.map(({ path }) => path);
    const relocation = await relocationOf(gate, paths, new Map([[from, into]]));
    const renames = new Renames(source.parsed, target.parsed);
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
    const asItIs = follow(source.text);
    for (const subpath of await linkedParts(gate, relocation, from))
      if (asItIs(subpath).subpath === null)
        renames.heading(headingChain(headings, subpath)!.at(-1)!, source.title);

    const plan = { source, to: into, relocation, carried: renames.text, follow };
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
    const stale = await leftByMove(gate, from, into);
    return { from, into, conflicts, renamed: renames.list, ...tally, ...stale };
  });
}

/** The subpaths by which the files that this client sees link to a note. */
async function linkedParts(gate: Gate, relocation: Relocation, path: string): Promise<Set<string>> {
  const mayLink = mayLinkTo(relocation.stems);
  const subpaths = new Set<string>();
  await forEachInSlices((await gate.view()).files(), (file) => {
    if (file.kind === "attachment" || !(file.path === path || mayLink(file.text))) return;
    for (const { target, subpath } of linksIn(file.kind, file.text))
      if (subpath && relocation.leadsTo(target, file.path) === path) subpaths.add(subpath);
  });
  return subpaths;
}

/** New names for the block ids, footnotes, link definitions and headings that both notes have. */
class Renames {
  readonly list: { from: string; to: string }[] = [];
  readonly #source: ParsedNote;
  readonly #splices: Splice[] = [];
  readonly #anchors = new Map<string, string>();
  readonly #headings = new Set<Heading>();
  readonly #headingKeys: Set<string>;

  constructor(source: ParsedNote, target: ParsedNote) {
    this.#source = source;
    const both = [source, target];
    this.#headingKeys = new Set(both.flatMap(({ headings }) => headings.map(({ text }) => headingKey(text))));

    const idsOf = ({ blocks }: ParsedNote): string[] => blocks.map(({ id }) => id.toLowerCase());
    const ids = this.#apart(idsOf(source), idsOf(target), (id) => `^${id}`);
    for (const { id, idSpan } of source.blocks) {
      const next = ids.get(id.toLowerCase());
      if (next) this.#splices.push({ ...idSpan, text: `^${next}` });
    }

    // A label that one note cites without defining must not gain the other's meaning.
    const defined = (note: ParsedNote): string[] => definitionsIn(note.text).map(({ label }) => label);
    const cited = citationsIn(target).flatMap(({ label }) => (label.startsWith("^") ? [label] : []));
    const labels = this.#apart(defined(source), [...defined(target), ...cited], (label) => `[${label}]`);
    for (const { label, shown, start, end } of labels.size > 0 ? citationsIn(source) : []) {
      const next = labels.get(label);
      if (next) this.#splices.push({ start, end, text: `${shown}[${next}]` });
    }
  }

  get text(): string {
    return applySplices(this.#source.text, this.#splices);
  }

  /** The new subpath of a renamed block or footnote. */
  anchor(subpath: string): string | undefined {
    return this.#anchors.get(subpath.toLowerCase());
  }

  heading(heading: Heading, title: string): void {
    if (this.#headings.has(heading)) return;
    this.#headings.add(heading);
    const words = beforeBlockId(heading.text);
    let suffix = ` (${title})`;
    for (let number = 2; this.#headingKeys.has(headingKey(words + suffix)); number++)
      suffix = ` (${title} ${number})`;
    this.#headingKeys.add(headingKey(words + suffix));
    const end = heading.textSpan.start + words.length;
    this.#splices.push({ start: end, end, text: suffix });
    this.list.push({ from: words, to: words + suffix });
  }

  /** A free name for each of `names` that is `taken`. */
  #apart(names: string[], taken: string[], spell: (name: string) => string): Map<string, string> {
    const [clashing, used] = [new Set(taken), new Set([...names, ...taken])];
    const renamed = new Map<string, string>();
    for (const name of new Set(names.filter((each) => clashing.has(each)))) {
      let number = 2;
      while (used.has(`${name}-${number}`)) number++;
      const next = `${name}-${number}`;
      used.add(next);
      renamed.set(name, next);
      this.#anchors.set(`#${spell(name)}`, `#${spell(next)}`);
      this.list.push({ from: spell(name), to: spell(next) });
    }
    return renamed;
  }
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
  for (const [name, value] of incoming) {
    if (nameKey(name) === "tags") {
      // Tags are added apart from this, which leaves those that Obsidian does not take for one.
      const dropped = [asRead(value)]
        .flat()
        .filter((tag) => !isEmpty(tag) && tagNamesIn({ tags: tag }).length === 0);
      if (dropped.length > 0)
        conflicts.push({ property: name, kept: note.properties[propertyKey(note, name)], dropped });
      continue;
    }
    const key = [...set.keys()].find((each) => nameKey(each) === nameKey(name)) ?? propertyKey(note, name);
    const has = set.has(key) || Object.hasOwn(note.properties, key);
    const old = set.has(key) ? set.get(key) : own[key];
    if (has && (isEmpty(value) || isDeepStrictEqual(asRead(old), asRead(value)))) continue;
    if (!has || isEmpty(old)) set.set(key, value);
    else if (Array.isArray(old) || Array.isArray(value) || ALWAYS_LISTS.includes(nameKey(key))) {
      const items = joinedLists(old, value);
      if (items.length > [old].flat().length) set.set(key, items);
    } else conflicts.push({ property: key, kept: asRead(old), dropped: asRead(value) });
  }
  return setProperties(note, Object.fromEntries(set)).text;
}

function withTags(note: ParsedNote, moved: ParsedNote, style: "line" | "frontmatter"): ParsedNote {
  const add = moved.tags.filter(({ place }) => place !== "body");
  if (add.length === 0) return note;
  // A note with no tags of its own keeps the new ones where the other had them.
  const hasOwn = note.tags.some(({ place }) => place !== "body");
  const place = hasOwn ? style : add[0]!.place === "line" ? "line" : "frontmatter";
  return parseNote(editTags(note, { add: add.map(({ name }) => name) }, place).text);
}
