import { MynoteError } from "../base/errors.ts";
import { withNoteExtension } from "../base/paths.ts";
import { formatLink } from "../links/generate.ts";
import { leftoversIn } from "../links/references.ts";
import { indexIn } from "../links/rename-heading.ts";
import { filledLines, nextLine } from "../markdown/lines.ts";
import { parseNote } from "../markdown/parse.ts";
import { findSection, resolveSubpath, subpathKind } from "../markdown/section.ts";
import { applySplices } from "../markdown/spans.ts";
import { stillCited } from "../markdown/structure.ts";
import type { Heading, ParsedNote } from "../markdown/types.ts";
import type { Gate } from "../vault/gate.ts";
import type { DryRun } from "../vault/types.ts";
import { assertGoodNames } from "./move.ts";
import { linkStyleIn, relocationOf } from "./relink.ts";
import { endsWithSlash, findFile } from "./subject.ts";
import {
  assertOutline,
  definitionsFor,
  type Follow,
  headingsFollow,
  inStages,
  paragraphs,
  plainNote,
  relinkAround,
  rewriteNote,
} from "./transplant.ts";
import type { Extracted } from "./types.ts";

/** How Dataview, Bases and Tasks name the note that holds a query. */
const OWN_NOTE = /\bthis(?:\.\p{L}|[[)])|\bdv\.current\b|\[\[#?\]\]|\bquery\.file\b/u;

export function extract(
  gate: Gate,
  note: string,
  name: string,
  destination: string,
  options: DryRun,
): Promise<Extracted> {
  return inStages(gate, options, async () => {
    const source = plainNote(gate, (await findFile(gate, note)).path);
    const { path: from, parsed } = source;
    const heading = findSection(parsed, name, { forWrite: true, path: from });
    const to = newNotePath(gate, destination);
    const { carried, rest } = cut(parsed, heading);

    const { headings } = parsed;
    const first = indexIn(headings, heading);
    const size = headings.filter(({ start }) => start >= heading.start && start < heading.sectionEnd).length;
    const left = parseNote(rest);
    assertOutline(from, left.headings, headings.length - size + 1);
    const toStaying = headingsFollow(headings, left.headings, (index) =>
      index < first ? index : index - size + 1,
    );
    const follow = (text: string): Follow => {
      const made = parseNote(text);
      assertOutline(to, made.headings, size);
      const toGoing = headingsFollow(headings, made.headings, (index) => index - first);
      const holds = (each: ParsedNote, subpath: string): boolean =>
        subpathKind(subpath) === "footnote"
          ? each.text.toLowerCase().includes(`${subpath.slice(1).toLowerCase()}:`)
          : resolveSubpath(each, subpath) !== undefined;
      return (subpath) => {
        if (!subpath) return { goes: false, subpath };
        if (subpathKind(subpath) !== "heading")
          return { goes: holds(made, subpath) && !holds(left, subpath), subpath };
        const going = toGoing(subpath);
        return going === undefined
          ? { goes: false, subpath: toStaying(subpath) }
          : { goes: true, subpath: going };
      };
    };

    const relocation = await relocationOf(gate, new Map(), { split: { from, to } });
    const relinked = await relinkAround(gate, { source, to, relocation, carried, rest, follow });
    const link = formatLink(relocation.after, to, from, linkStyleIn(gate));
    await rewriteNote(gate, to, () => relinked.carried);
    await rewriteNote(gate, from, (now) => {
      const { end } = now!.parsed.headings[first]!;
      return applySplices(now!.text, [{ start: end, end, text: parsed.eol.repeat(2) + link }]);
    });
    const warning = usesThis(gate, carried, (target) => relocation.leadsTo(target, from))
      ? `The section has a query that uses \`this\`, which now means ${to} and no longer ${from}. Check its results.`
      : undefined;
    return { from, to, link, ...relinked.tally, warning };
  });
}

/** Whether a query in the text, or in a base that it embeds, depends on the note that holds it. */
function usesThis(gate: Gate, text: string, pathOf: (target: string) => string | undefined): boolean {
  const embedded = parseNote(text).links.flatMap(({ embed, target }) => {
    const path = embed ? pathOf(target) : undefined;
    const file = path && !gate.policy.isHidden(path) ? gate.catalogue.known(path) : undefined;
    return file?.kind === "base" ? file.text : [];
  });
  const queries = leftoversIn("note", text).flatMap(({ isQuery, text }) => (isQuery ? text : []));
  return [...queries, ...embedded].some((query) => OWN_NOTE.test(query));
}

function newNotePath(gate: Gate, request: string): string {
  if (request.trim() === "" || endsWithSlash(request))
    throw new MynoteError("INVALID_ARGUMENT", "Give the new note's path from the vault root, with its name.");
  const { path, kind } = gate.locateForWrite(withNoteExtension(request));
  if (kind !== "missing") {
    const message = `${path} already exists. Extract to a new note, which can then be merged into it.`;
    throw new MynoteError("ALREADY_EXISTS", message, { path });
  }
  assertGoodNames(gate, path, false, "");
  return path;
}

/** Parts a section from its note, which keeps the heading. Each side has the definitions that it cites. */
function cut({ text, eol }: ParsedNote, heading: Heading): { carried: string; rest: string } {
  const content = filledLines(text, { start: nextLine(text, heading.end), end: heading.sectionEnd });
  if (!content) throw new MynoteError("INVALID_ARGUMENT", `The section "${heading.text}" is empty.`);
  const section = text.slice(heading.start, content.end);
  const [above, below] = [text.slice(0, heading.end), text.slice(content.end)];
  const outside = above + below;
  const { borrowed, unshared } = definitionsFor(section, outside);
  const kept = stillCited(section, applySplices(outside, unshared));
  // The link that will stand here must not run into a heading that is underlined.
  const gap = /^\r?\n[ \t]*\S/.test(below) ? eol : "";
  const rest = applySplices(outside, [
    { start: above.length, end: above.length, text: paragraphs("", kept, eol) + gap },
    ...unshared,
  ]);
  return { carried: paragraphs(section, borrowed, eol) + eol, rest };
}
