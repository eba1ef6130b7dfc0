import { unlessEmpty } from "../base/collections.ts";
import { MynoteError } from "../base/errors.ts";
import { fitsInJson, jsonBytes, within } from "../base/json.ts";
import { pageBytes } from "../base/page.ts";
import { parseNoteName } from "../base/stamped-names.ts";
import { clip } from "../base/text.ts";
import { textStart } from "../markdown/lines.ts";
import { drawingOf } from "../markdown/plugin-notes.ts";
import { drawingText } from "../markdown/prose.ts";
import { findBlock, findSection, matchSections } from "../markdown/section.ts";
import type { Heading, Span } from "../markdown/types.ts";
import { withText } from "../vault/files.ts";
import { partAt, spanOf } from "../vault/find.ts";
import type { Found, Note } from "../vault/types.ts";
import type { VaultFiles } from "../vault/vault.ts";
import { queryNotice } from "./dashboards.ts";
import { EMBED_REPORT_BYTES, expandEmbeds, namesPart } from "./embeds.ts";
import type { Opened, Reading, ReadOptions } from "./types.ts";
import { windowOf } from "./window.ts";

/** Room for the small fields that are added last: line numbers, `next` and the names of the others. */
export const FRAME_BYTES = 260;
const MIN_TEXT_BYTES = 200;
const HEADING_LENGTH = 200;
const MAX_LISTED_LINES = 10;
/** The most of a reply that tags, frontmatter and outline may each take from a note that is read in pages. */
const SIDE_SHARE = 1 / 6;

export const NOT_UTF8_WARNING =
  "This note is not UTF-8, so some characters are garbled and it cannot be edited.";

const DRAWING_WARNING =
  "These are the labels and links of an Excalidraw drawing, not its file, which raw gives. To change a label, replace only its words.";

/** A note, or the part of it that was asked for, within `maxBytes` of JSON. */
export async function readNote(
  vault: VaultFiles,
  note: Note,
  found: Found,
  options: ReadOptions,
  maxBytes: number,
): Promise<Opened> {
  const isPart = (options.section ?? options.block) !== undefined || namesPart(note, found.subpath);
  const words = options.raw || isPart ? undefined : drawingText(note.parsed);
  if (words === undefined) return readWritten(vault, note, found, options, maxBytes);
  const room = maxBytes - DRAWING_WARNING.length;
  const { reading } = await readWritten(
    vault,
    withText(note, words),
    { ...found, subpath: undefined },
    options,
    room,
  );
  // None of the file counts as shown, since this is not its text.
  return {
    reading: { ...reading, kind: "drawing", hash: note.hash, warning: reading.warning ?? DRAWING_WARNING },
  };
}

async function readWritten(
  vault: VaultFiles,
  note: Note,
  { subpath, ambiguous }: Found,
  options: ReadOptions,
  maxBytes: number,
): Promise<Opened> {
  const { path, name, title, hash, text, parsed } = note;
  const { raw, offset, column, limit } = options;
  const part = requestedPart(note, options, subpath);
  const dated = parseNoteName(title);
  const identity = {
    path,
    filename: name,
    title,
    prefix: dated?.prefix,
    datetime: dated?.datetime,
    hash,
    ambiguous: ambiguous && within(ambiguous, maxBytes / 20),
    yamlProblem: parsed.yamlProblem,
    warning: note.isUtf8 ? part?.warning : NOT_UTF8_WARNING,
    queries: options.expandEmbeds
      ? undefined
      : await queryNotice(vault, note, part?.span ?? { start: 0, end: text.length }),
  };
  const room = maxBytes - jsonBytes(identity) - FRAME_BYTES - (options.expandEmbeds ? EMBED_REPORT_BYTES : 0);

  // `offset` counts the file's own lines, so with it the frontmatter is in reach too.
  const top = offset === undefined ? parsed.bodyStart : textStart(text);
  const range = part
    ? raw
      ? part.span
      : aboveScene(note, part.span)
    : { start: raw ? 0 : top, end: text.length };
  const isWindow = part !== undefined || offset !== undefined || column !== undefined;
  const all = text.slice(range.start, range.end);
  const fits = fitsInJson(all, Math.min(room, pageBytes()));

  const sideBytes = room * SIDE_SHARE;
  const head: Partial<Reading> = isWindow ? {} : headOf(note, fits ? room - jsonBytes(all) : 2 * sideBytes);
  const headSpans = isWindow || head.omitted ? [] : [{ start: 0, end: parsed.bodyStart }];
  if (fits && !isWindow && limit === undefined && !options.expandEmbeds) {
    const reading = raw ? { ...identity, ...head, content: all } : { ...identity, ...head, body: all };
    return { reading, shown: { note, spans: [...headSpans, range] } };
  }

  const isFirstPage = !fits && offset === undefined && limit === undefined;
  const headings = isFirstPage
    ? parsed.headings.filter(({ start }) => range.start <= start && start < range.end)
    : [];
  const outline = unlessEmpty(briefOutline(headings, sideBytes));
  const rest = Math.max(room - jsonBytes(head) - jsonBytes(outline), MIN_TEXT_BYTES);
  // A long note leaves half of each page to what it embeds.
  const textBytes = Math.min(options.expandEmbeds && !fits ? rest / 2 : rest, pageBytes());
  const { start, end, ...position } = windowOf(parsed, range, options, fits ? pageBytes() : textBytes);
  const page = text.slice(start, end);
  const embeds =
    options.expandEmbeds && (await expandEmbeds(vault, note, { start, end }, rest - jsonBytes(page)));
  const reading = {
    ...identity,
    ...head,
    ...(raw ? { content: page } : { body: page }),
    ...embeds,
    ...position,
    outline,
    totalHeadings: headings.length || undefined,
  };
  return { reading, shown: { note, spans: [...headSpans, { start, end }], wasCut: position.truncated } };
}

/** The text comes first, so tags and frontmatter give way; `raw` pages through them in full. */
export function headOf(note: Note, maxBytes: number): Pick<Reading, "tags" | "frontmatter" | "omitted"> {
  const { tags, properties: frontmatter } = note;
  const whole = { tags, frontmatter };
  if (jsonBytes(whole) <= maxBytes) return whole;
  const fitsFrontmatter = jsonBytes(frontmatter) <= maxBytes / 2;
  const someTags = within(tags, maxBytes / 2);
  return {
    tags: someTags,
    frontmatter: fitsFrontmatter ? frontmatter : undefined,
    omitted: unlessEmpty([
      ...(someTags.length < tags.length ? ["tags"] : []),
      ...(fitsFrontmatter ? [] : ["frontmatter"]),
    ]),
  };
}

function aboveScene({ parsed, path }: Note, { start, end }: Span): Span {
  const drawing = drawingOf(parsed);
  const scene = drawing?.parts.find(({ name }) => name === "Drawing");
  if (!scene || end <= scene.start || start >= (drawing?.scene?.end ?? scene.end)) return { start, end };
  if (start < scene.start) return { start, end: scene.start };
  throw new MynoteError("INVALID_ARGUMENT", "This is the drawing's scene data, which only raw gives.", {
    path,
  });
}

/** The section or block that the arguments name, or else the link's subpath. Undefined for the whole note. */
function requestedPart(
  note: Note,
  { section, block }: ReadOptions,
  subpath: string | undefined,
): { span: Span; warning?: string } | undefined {
  const { parsed, path } = note;
  if (section !== undefined && block !== undefined) {
    throw new MynoteError("INVALID_ARGUMENT", "Give section or block, not both.", { path });
  }
  if (block !== undefined) return { span: spanOf(findBlock(parsed, block, { path })) };
  if (section === undefined) {
    const span = partAt(note, subpath);
    return span && { span };
  }
  const [first = findSection(parsed, section, { path }), ...others] = matchSections(parsed, section);
  const lines = others.slice(0, MAX_LISTED_LINES).map(({ line }) => line);
  const warning = `This is the first of ${others.length + 1} such headings; others are at line ${lines.join(", ")}.`;
  return { span: spanOf(first), warning: others.length > 0 ? warning : undefined };
}

export interface OutlineEntry {
  readonly level: number;
  readonly text: string;
  readonly line: number;
}

export function outlineEntry({ level, text, line }: Heading): OutlineEntry {
  return { level, text: clip(text, HEADING_LENGTH), line };
}

/** As many headings as fit, in order. Deeper levels are the first to go, so that it still spans the note. */
export function briefOutline(headings: readonly Heading[], maxBytes: number): OutlineEntry[] {
  function* shallowestFirst(): Iterable<OutlineEntry> {
    for (let level = 1; level <= 6; level++) {
      for (const heading of headings) if (heading.level === level) yield outlineEntry(heading);
    }
  }
  return within(shallowestFirst(), maxBytes).sort((a, b) => a.line - b.line);
}
