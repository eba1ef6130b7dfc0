import { unlessEmpty } from "../base/collections.ts";
import { MynoteError } from "../base/errors.ts";
import { fitsInJson, jsonBytes, within } from "../base/json.ts";
import { extensionOf } from "../base/paths.ts";
import { clip } from "../base/text.ts";
import { FileNames } from "../links/resolver.ts";
import { isDrawing } from "../markdown/plugin-notes.ts";
import { drawingText } from "../markdown/prose.ts";
import type { Link, Span } from "../markdown/types.ts";
import { queryBase } from "../query/bases/load.ts";
import { markdownTable } from "../query/table.ts";
import { withText } from "../vault/files.ts";
import { partAt } from "../vault/find.ts";
import type { Note } from "../vault/types.ts";
import type { Vault } from "../vault/vault.ts";
import type { Expansion, Reading } from "./types.ts";

const MAX_DEPTH = 6;
const MAX_EMBEDS = 200;
/** A base goes through the whole vault, so it counts as this many embeds. */
const BASE_COST = 20;
const LINK_LENGTH = 120;
const MAX_ROWS = 20;

/** What the lists of embeds may add to a reply. */
export const EMBED_REPORT_BYTES = 1200;

/** An embed that is being expanded, by where it is written. */
interface Site {
  readonly path: string;
  readonly offset: number;
}

/** The notes and bases that a span embeds, and those that they embed, for as long as they fit in `maxBytes` of JSON. */
export async function expandEmbeds(
  vault: Vault,
  note: Note,
  span: Span,
  maxBytes: number,
): Promise<Pick<Reading, "expansions" | "embedded" | "unexpanded" | "totalUnexpanded">> {
  const resolver = await vault.index(FileNames);
  const expansions: Expansion[] = [];
  const unexpanded = new Map<string, string>();
  let spareBytes = maxBytes;
  let spareEmbeds = MAX_EMBEDS;

  async function expand(source: Note, { start, end }: Span, sites: readonly Site[]): Promise<void> {
    for (const link of source.parsed.links) {
      if (!link.embed || link.commented || link.property || link.start < start || link.end > end) continue;
      try {
        await follow(link, source, [...sites, { path: source.path, offset: link.start }]);
      } catch (error) {
        if (!(error instanceof MynoteError)) throw error;
        const written = writtenAs(link, source);
        if (!unexpanded.has(written)) unexpanded.set(written, error.code);
      }
      if (spareEmbeds < 0) break;
    }
  }

  /** Passes over a picture or another file that is neither note nor base. */
  async function follow(link: Link, source: Note, sites: readonly Site[]): Promise<void> {
    const path = resolver.resolve(link.target, source.path)?.path;
    const isBase = path !== undefined && extensionOf(path) === "base";
    if (path !== undefined && extensionOf(path) !== "md" && !isBase) return;
    spareEmbeds -= isBase ? BASE_COST : 1;
    if (spareEmbeds < 0) throw new MynoteError("TOO_MANY", "Too many embeds");
    if (isBase) {
      const view = link.subpath?.slice(1) || undefined;
      return admit(link, source, path, await baseTable(vault, { base: path, view, this: source.path }));
    }
    const file = path === source.path ? source : path && (await vault.file(path));
    if (!file || file.kind !== "note") throw new MynoteError("FILE_NOT_FOUND", "No such note");
    const { target, part } = embeddedPart(file, link.subpath);
    if (sites.some((site) => site.path === path && part.start <= site.offset && site.offset < part.end)) {
      throw new MynoteError("CYCLE", "It embeds itself");
    }
    if (sites.length > MAX_DEPTH) throw new MynoteError("TOO_DEEP", "Embeds nest too deeply");
    admit(link, source, target.path, target.text.slice(part.start, part.end));
    await expand(target, part, sites);
  }

  function admit(link: Link, host: Note, path: string, text: string): void {
    const place = { in: host === note ? undefined : host.path, line: host.parsed.lineAt(link.start) };
    const expansion = { source: writtenAs(link, host), ...place, path, text };
    const bytes = fitsInJson(text, spareBytes) ? jsonBytes(expansion) + 1 : Infinity;
    if (bytes > spareBytes) throw new MynoteError("TOO_LARGE", "It does not fit in this reply");
    spareBytes -= bytes;
    expansions.push(expansion);
  }

  await expand(note, span, []);
  const reasons = [...unexpanded].map(([link, reason]) => ({ link, reason }));
  const listed = within(reasons, EMBED_REPORT_BYTES / 2);
  const embedded = new Set(expansions.flatMap(({ path }) => path ?? []));
  return {
    expansions: unlessEmpty(expansions),
    embedded: unlessEmpty(within(embedded, EMBED_REPORT_BYTES / 2)),
    unexpanded: unlessEmpty(listed),
    totalUnexpanded: listed.length < reasons.length ? reasons.length : undefined,
  };
}

/** False too for `#^group=…` and the like, with which Excalidraw crops its picture. */
export function namesPart(note: Note, subpath: string | undefined): boolean {
  return subpath !== undefined && !(isDrawing(note.parsed) && /^#\^?(?:\w+=|$)/.test(subpath));
}

/** Of a drawing, the same lines of its labels and links. */
function embeddedPart(note: Note, subpath: string | undefined): { target: Note; part: Span } {
  const part = namesPart(note, subpath) ? partAt(note, subpath) : undefined;
  const words = drawingText(note.parsed);
  const target = words === undefined ? note : withText(note, words);
  const { parsed, text } = target;
  if (!part || target === note)
    return { target, part: part ?? { start: parsed.bodyStart, end: text.length } };
  const lineOf = (offset: number): Span => parsed.lineSpan(note.parsed.lineAt(offset));
  return { target, part: { start: lineOf(part.start).start, end: lineOf(part.end - 1).end } };
}

function writtenAs({ start, end }: Link, { text }: Note): string {
  return clip(text.slice(start, end), LINK_LENGTH);
}

/** The first rows of a base's view, as a Markdown table that starts with each row's file. */
async function baseTable(
  vault: Vault,
  request: { base: string; view?: string; this: string },
): Promise<string> {
  const { rows, columns, displayNames, total, problems } = await queryBase(vault, {
    ...request,
    limit: MAX_ROWS,
  });
  const shown = ["path", ...columns.filter((column) => column !== "file.name")];
  const table = markdownTable(
    shown.map((column) => displayNames?.[column] ?? column),
    rows.map((row) => shown.map((column) => row[column])),
  );
  const faults = problems ? `; problems: ${problems.total}` : "";
  const caption = `(${rows.length} of ${total} rows of ${request.base}${faults})`;
  return rows.length > 0 ? [...table, "", caption].join("\n") : caption;
}
