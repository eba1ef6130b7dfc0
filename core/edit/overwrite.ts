import { MynoteError } from "../base/errors.ts";
import { inPlaceOf, textStart, withEol, withoutBom } from "../markdown/lines.ts";
import { parseNote } from "../markdown/parse.ts";
import { drawingOf } from "../markdown/plugin-notes.ts";
import type { ParsedNote } from "../markdown/types.ts";
import type { Edited } from "./place.ts";
import { keepingCards, keepingData, withBoardData } from "./plugin-data.ts";
import { refuseInvalidYaml } from "./properties.ts";
import { refuseTruncation, type Shown } from "./truncation.ts";

export interface OverwriteOptions {
  /** `content` is the whole file, to the byte. */
  readonly raw?: boolean;
  /** What the client has seen of the note; by default, nothing. */
  readonly shown?: Shown;
  /** Lets unseen text of a long note be dropped, and a plugin's data. */
  readonly force?: boolean;
}

/** Replaces a note's text. Its frontmatter and its tag line each stay, unless `content` brings its own. */
export function overwriteNote(
  parsed: ParsedNote,
  content: string,
  { raw, shown, force }: OverwriteOptions = {},
): Edited {
  const text = raw ? content : withBoardData(parsed, underHead(parsed, withoutBom(content)));
  const bringsHead = raw || parseNote(content).bodyStart > textStart(content);
  const replaced = { start: bringsHead ? 0 : parsed.bodyStart, end: parsed.text.length };
  refuseLostScene(parsed, text, force);
  if (force) return { text };
  refuseTruncation(parsed, replaced, text, "note", shown);
  return keepingData(parsed, raw ? { text } : keepingCards(parsed, { text }));
}

/** A drawing is read as its labels, which must never take the place of the picture. `force` can only make it a plain note. */
function refuseLostScene(old: ParsedNote, text: string, force = false): void {
  if (!drawingOf(old)?.scene) return;
  const drawing = drawingOf(parseNote(text));
  if (drawing ? drawing.scene : force) return;
  throw new MynoteError(
    "WOULD_TRUNCATE",
    "This note is an Excalidraw drawing, and the new text lacks its scene, so the picture would be lost. Replace only the words that change, or append your text.",
  );
}

function underHead(old: ParsedNote, content: string): string {
  const { text, eol } = old;
  const bom = textStart(text);
  const given = partsOf(parseNote(content), old);
  const propertiesEnd = old.frontmatter?.end ?? bom;
  const frontmatter = text.slice(bom, propertiesEnd);
  const tagLine = text.slice(propertiesEnd, old.bodyStart);
  const parts = [
    given.frontmatter ? inPlaceOf(frontmatter, given.frontmatter, eol) : frontmatter,
    given.tagLine ? inPlaceOf(tagLine, given.tagLine, eol) : tagLine,
    inPlaceOf(text.slice(old.bodyStart), given.body, eol),
  ];
  return (
    text.slice(0, bom) +
    parts
      .filter(Boolean)
      .reduce((above, part) => (above === "" || above.endsWith("\n") ? above : above + eol) + part, "")
  );
}

function partsOf(
  given: ParsedNote,
  old: ParsedNote,
): { frontmatter?: string; tagLine?: string; body: string } {
  const { text, frontmatter, bodyStart } = given;
  // A body can itself open with lines that look like a head. Written back, they are still the body.
  const head = withEol(text.slice(0, bodyStart), "\n");
  if (withEol(old.text.slice(old.bodyStart, old.bodyStart + 2 * head.length), "\n").startsWith(head))
    return { body: text };
  if (old.frontmatter && !old.yamlProblem) refuseInvalidYaml(given);
  const end = frontmatter?.end ?? 0;
  return {
    frontmatter: text.slice(0, end),
    tagLine: text.slice(end, bodyStart),
    body: text.slice(bodyStart),
  };
}

/** A whole new text, with the note's own BOM and line endings. */
export function withSameForm({ text, eol }: ParsedNote, content: string): string {
  const start = textStart(text);
  return text.slice(0, start) + inPlaceOf(text.slice(start), withoutBom(content), eol);
}
