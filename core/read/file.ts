import { isUtf8 } from "node:buffer";
import { unlessEmpty } from "../base/collections.ts";
import { localDateTime } from "../base/dates.ts";
import { hasCode, messageOf, MynoteError } from "../base/errors.ts";
import { contentHash } from "../base/hash.ts";
import { withImages } from "../base/images.ts";
import { fitsInJson, jsonBytes, within } from "../base/json.ts";
import { MAX_NOTE_BYTES } from "../base/limits.ts";
import { replyBytes, pageBytes } from "../base/page.ts";
import type { Shown } from "../edit/truncation.ts";
import { parseNote } from "../markdown/parse.ts";
import { findSection } from "../markdown/section.ts";
import { mimeTypeOf } from "../media/file-types.ts";
import { MAX_IMAGE_BYTES } from "../media/image.ts";
import { missingFile, WITHHELD } from "../vault/files.ts";
import { spanOf } from "../vault/find.ts";
import type { Attachment, Found, Note } from "../vault/types.ts";
import type { VaultFiles } from "../vault/vault.ts";
import { readCanvas } from "./canvas.ts";
import { briefOutline, FRAME_BYTES, readNote } from "./note.ts";
import { pageRange, readPages } from "./pages.ts";
import type { Budget, Opened, Reading, ReadOptions } from "./types.ts";
import { windowOf } from "./window.ts";

/** Leaves room for hints, since a reply that is cut afterwards would hold less than was recorded as shown. */
export function readingBytes(): number {
  return replyBytes() - 1200;
}

/** Room for a warning as well as the small fields. */
const FILE_FRAME_BYTES = FRAME_BYTES + 300;

type Content = Omit<Reading, "path">;

/** SVG is XML, which clients do not take as a picture. */
export function isPicture(path: string): boolean {
  return /^image\/(?!svg)/.test(mimeTypeOf(path) ?? "");
}

/** Reads one file of any kind, by path, name, alias or link text. A picture rides along as image content. */
export async function readOne(
  vault: VaultFiles,
  name: string,
  options: ReadOptions,
  seen?: { add(note: Note, shown: Shown): void },
): Promise<Reading> {
  const budget = { textBytes: readingBytes(), imageBytes: MAX_IMAGE_BYTES };
  const { reading, image, shown } = await openFile(
    vault,
    await vault.find(name, { anyKind: true }),
    options,
    budget,
  );
  if (shown) seen?.add(shown.note, shown);
  return image ? withImages(reading, [image]) : reading;
}

/** Reads a file of any kind, in the form that a model can use. */
export async function openFile(
  vault: VaultFiles,
  target: Found,
  options: ReadOptions,
  budget: Budget,
): Promise<Opened> {
  const file = await vault.file(target.path);
  if (!file) throw missingFile(target.path);
  if (file.kind === "note") return readNote(vault, file, target, options, budget.textBytes);

  const { path, name, size } = file;
  const mayHaveSections =
    file.kind === "attachment" && vault.attachments.hasExtractor(path) && !isPicture(path);
  if (options.block !== undefined || (options.section !== undefined && !mayHaveSections))
    throw noSections(path);
  const facts = {
    path,
    filename: name,
    mimeType: mimeTypeOf(path),
    size,
    modified: localDateTime(file.mtimeMs),
    ambiguous: target.ambiguous && within(target.ambiguous, budget.textBytes / 20),
  };
  const room = Math.min(budget.textBytes - jsonBytes(facts) - FILE_FRAME_BYTES, pageBytes());
  if (file.kind !== "attachment") {
    const canvas = file.kind === "canvas" && !options.raw ? readCanvas(file.text, options, room) : undefined;
    const content =
      canvas?.totalNodes === undefined ? { ...readText(file.text, options, room), ...canvas } : canvas;
    return { reading: { ...facts, kind: file.kind, hash: contentHash(file.text), ...content } };
  }
  try {
    if (isPicture(path)) {
      const { image, ...dimensions } = await vault.attachments.image(path, budget.imageBytes);
      return { reading: { ...facts, kind: "image", ...dimensions }, image };
    }
    return {
      reading: { ...facts, kind: "binary", ...(await attachmentText(vault, file, target, options, room)) },
    };
  } catch (error) {
    if (!hasCode(error, "UNSUPPORTED", "TOO_LARGE")) throw error;
    return { reading: { ...facts, kind: "binary", warning: messageOf(error) } };
  }
}

async function attachmentText(
  vault: VaultFiles,
  { path, size }: Attachment,
  { subpath }: Found,
  options: ReadOptions,
  maxBytes: number,
): Promise<Content> {
  const mimeType = mimeTypeOf(path) ?? "";
  const hasExtractor = vault.attachments.hasExtractor(path);
  if (!hasExtractor && /^(audio|video)\//.test(mimeType)) return {};
  if (vault.options.hideSecrets) return { warning: WITHHELD };
  const isPdf = mimeType === "application/pdf";
  /** The file as it is, if it is text. */
  const source = async (): Promise<Content | undefined> => {
    if (isPdf || size > MAX_NOTE_BYTES || options.section !== undefined) return undefined;
    const bytes = await vault.readBytes(path);
    if (bytes.includes(0) || !isUtf8(bytes)) return undefined;
    return { kind: "text", ...readText(bytes.toString(), options, maxBytes) };
  };
  if (!hasExtractor) {
    const cause = size > MAX_NOTE_BYTES ? "is over 16 MB" : "is not UTF-8 text";
    return (await source()) ?? { warning: `This file ${cause}, so it is not shown.` };
  }
  const raw = options.raw && (await source());
  if (raw) return raw;
  try {
    const range = pageRange(subpath, options, maxBytes);
    const extract = await vault.attachments.text(path, range);
    const { format, texts, warning } = extract;
    if (format === "markdown")
      return { kind: "document", ...readDocument(path, texts[0]!, options, maxBytes), warning };
    if (options.section !== undefined) throw noSections(path);
    if (format === "plain") return { kind: "text", ...readText(texts[0]!, options, maxBytes) };
    return { kind: isPdf ? "pdf" : "document", ...readPages(extract, range, options, maxBytes) };
  } catch (error) {
    // A table or a page that is too large to convert can still be read as it is.
    const unconverted = hasCode(error, "TOO_LARGE") && (await source());
    if (!unconverted) throw error;
    return { ...unconverted, warning: `${messageOf(error)} So it is given as it is, and is not searched.` };
  }
}

function noSections(path: string): MynoteError {
  return new MynoteError("INVALID_ARGUMENT", `${path} is no note, so it has no sections or blocks.`, {
    path,
  });
}

/** A sheet, a slide or a chapter is a section, and the first page of a long text lists them. */
function readDocument(path: string, text: string, options: ReadOptions, maxBytes: number): Content {
  const parsed = parseNote(text);
  const { section, offset } = options;
  const range =
    section === undefined ? { start: 0, end: text.length } : spanOf(findSection(parsed, section, { path }));
  const isFirstPage = (section ?? offset) === undefined && !fitsInJson(text, maxBytes);
  const outline = isFirstPage ? unlessEmpty(briefOutline(parsed.headings, maxBytes / 6)) : undefined;
  const { start, end, ...position } = windowOf(parsed, range, options, maxBytes - jsonBytes(outline));
  return { content: text.slice(start, end), ...position, outline };
}

function readText(text: string, options: ReadOptions, maxBytes: number): Content {
  const { start, end, ...position } = windowOf(
    parseNote(text),
    { start: 0, end: text.length },
    options,
    maxBytes,
  );
  return { content: text.slice(start, end), ...position };
}
