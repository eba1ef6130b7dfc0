// Turns the places where prose names a note into links to it. Whatever may be more than prose is left.
import { MynoteError } from "../base/errors.ts";
import { nameKey } from "../base/paths.ts";
import { formatLink, linkStyleOf } from "../links/generate.ts";
import { namesOf, namesPattern } from "../links/mentions.ts";
import { FileNames } from "../links/resolver.ts";
import { parseNote } from "../markdown/parse.ts";
import { isDrawing } from "../markdown/plugin-notes.ts";
import { linkableProse, mayLinkBetween } from "../markdown/linkable.ts";
import { applySplices, shift } from "../markdown/spans.ts";
import { escapePipes } from "../markdown/tables.ts";
import type { ParsedNote, Span, Splice } from "../markdown/types.ts";
import { findFields } from "../obsidian/tasks/fields.ts";
import type { VaultFiles } from "../vault/vault.ts";

export type MentionLinker = (parsed: ParsedNote, path: string) => { text: string; count: number };

/** How much text on each side decides where a word ends. */
const CONTEXT = 24;
const UNSPACED = /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]/u;
const HANGUL = /\p{sc=Hang}/u;
const KOREAN_PARTICLE = /^(?:은|는|이|가|을|를|의|에|에서|에게|와|과|도|로|으로|부터|까지)(?!\p{L})/u;
/** A sign that makes a word part of something else, as in `a-b`, `a?b=c`, `mailto:a`, `~/a`, `.md` or `@a`. */
const JOINED_BEFORE = /[a-z\d][-_./?=:]$|(?:^|[\s(*])(?:[~.]*\/|[.:])$|[@&]$/i;
const JOINED_AFTER = /^[-_./\\@][a-z\d]/i;

let segmenter: Intl.Segmenter | undefined;

/** Gives an edit that links the name and aliases of a note, in the vault's style. The reader sees the same words. */
export async function mentionLinker(vault: VaultFiles, name: string): Promise<MentionLinker> {
  const note = await vault.read((await vault.find(name, { forWrite: true })).path);
  const style = linkStyleOf(await vault.setting("app.json"));
  const resolver = await vault.index(FileNames);
  const names = namesOf(note).filter((each) => !/[[\]|]/.test(each));
  // `IT` is not `it`.
  const spellings = new Set(names.map((each) => (/\p{Ll}/u.test(each) ? nameKey(each) : each.normalize())));
  const keys = new Set(names.map(nameKey));
  const anyName = namesPattern(names);
  // `Goal` does not count as a mention inside another note's name, such as `Goal Setting`.
  const longer = (await vault.notes({ withExcluded: true }))
    .map(({ title }) => title)
    .filter((title) => title.search(anyName) >= 0 && !keys.has(nameKey(title)));
  const pattern = namesPattern([...names, ...longer]);

  return (parsed, path) => {
    const { text } = parsed;
    if (path === note.path || text.search(anyName) < 0 || isDrawing(parsed)) return { text, count: 0 };
    const fields = parsed.tasks.flatMap(({ start, end }) =>
      findFields(text.slice(start, end)).map((field) => shift(field, start)),
    );
    const splices: Splice[] = [];
    for (const { start: base, end, isRow } of linkableProse(parsed, fields)) {
      for (const { 0: label, index } of text.slice(base, end).matchAll(pattern)) {
        const span = { start: base + index, end: base + index + label.length };
        if (!(spellings.has(nameKey(label)) || spellings.has(label.normalize())) || !standsAlone(text, span))
          continue;
        const link = formatLink(resolver, note.path, path, style, { label });
        splices.push({ ...span, text: isRow ? escapePipes(link) : link });
      }
    }
    if (splices.length === 0) return { text, count: 0 };
    const linked = applySplices(text, splices);
    if (parseNote(linked).links.length !== parsed.links.length + splices.length)
      throw new MynoteError(
        "UNSUPPORTED",
        "A new link would not be read as one. Link its mentions one by one.",
      );
    return { text: linked, count: splices.length };
  };
}

/** Whether a mention is whole words, and a link there would stay a link. The pattern has seen to spaced scripts. */
function standsAlone(text: string, { start, end }: Span): boolean {
  const [before, name, after] = [
    text.slice(Math.max(start - CONTEXT, 0), start),
    text.slice(start, end),
    text.slice(end, end + CONTEXT),
  ];
  if (!mayLinkBetween(before, after)) return false;
  if (JOINED_BEFORE.test(before) || JOINED_AFTER.test(after)) return false;
  const [first, last] = [name[0]!, name.at(-1)!];
  if (HANGUL.test(first) && HANGUL.test(before.slice(-1))) return false;
  if (HANGUL.test(last) && HANGUL.test(after.slice(0, 1)) && !KOREAN_PARTICLE.test(after)) return false;
  const around = before + name + after;
  return (
    (!UNSPACED.test(first) || isWordEdge(around, before.length)) &&
    (!UNSPACED.test(last) || isWordEdge(around, before.length + name.length))
  );
}

/** For scripts without spaces. In Japanese, a run of kanji or of katakana is one word, though it can be split. */
function isWordEdge(text: string, at: number): boolean {
  const joint = text.slice(Math.max(at - 1, 0), at + 1);
  if (/[\p{sc=Kana}ー]{2}/u.test(joint) || (/\p{sc=Han}{2}/u.test(joint) && /\p{sc=Hira}/u.test(text)))
    return false;
  segmenter ??= new Intl.Segmenter(undefined, { granularity: "word" });
  return (segmenter.segment(text).containing(at)?.index ?? at) === at;
}
