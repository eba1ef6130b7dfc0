import { isUtf8 } from "node:buffer";
import { MynoteError } from "../base/errors.ts";
import { contentHash } from "../base/hash.ts";
import { extensionOf, nameOf, titleOf } from "../base/paths.ts";
import { textOf, type TextSource } from "../base/text.ts";
import { parseNote, refuseTooDense } from "../markdown/parse.ts";
import { maskSecrets } from "../markdown/secrets.ts";
import type { Masked, ParsedNote, TextKind } from "../markdown/types.ts";
import type { FileStat, Snapshot } from "../store/types.ts";
import { MAX_STORED_BYTES, type TextStore } from "./stored-text.ts";
import type { Attachment, DataFile, Note, VaultFile } from "./types.ts";

export const WITHHELD = "Secret mode is on and cannot inspect this kind of file, so its text is withheld.";

export function kindOf(path: string): VaultFile["kind"] {
  const extension = extensionOf(path);
  if (extension === "md") return "note";
  return extension === "canvas" || extension === "base" ? extension : "attachment";
}

export function isDataFile(path: string): boolean {
  return ["canvas", "base"].includes(kindOf(path));
}

export function missingFile(path: string): MynoteError {
  return new MynoteError("FILE_NOT_FOUND", `${path} does not exist.`, { path });
}

export function missingFolder(name: string): MynoteError {
  return new MynoteError("FILE_NOT_FOUND", `There is no folder "${name}".`, { folder: name });
}

export function staleHash(path: string): MynoteError {
  const message = `${path} has changed since that hash was read. Read it again, then repeat the edit.`;
  return new MynoteError("CONFLICT", message, { path });
}

export function notUtf8(path: string): MynoteError {
  return new MynoteError(
    "NOT_UTF8",
    `${path} is not UTF-8 text, so it was left as it is. Save it as UTF-8 in a text editor first.`,
    { path },
  );
}

/** What could not be parsed as it was meant is neither read nor written. */
export function refuseUnparsable(path: string, text: string): void {
  refuseTooDense(path, text);
  // Classic Mac OS line ends would make the whole note one line, with no frontmatter or headings.
  if (text.includes("\n") || !text.trimEnd().includes("\r")) return;
  throw new MynoteError("UNSUPPORTED", `${path} ends its lines with CR alone. Use LF or CRLF.`, { path });
}

class Facts {
  readonly path: string;
  readonly size: number;
  readonly mtimeMs: number;
  readonly birthtimeMs: number;
  readonly excluded: boolean;

  constructor(path: string, stat: Omit<FileStat, "version">, excluded: boolean) {
    this.path = path;
    this.size = stat.size;
    this.mtimeMs = stat.mtimeMs;
    this.birthtimeMs = stat.birthtimeMs;
    this.excluded = excluded;
  }

  get name(): string {
    return nameOf(this.path);
  }

  get title(): string {
    return titleOf(this.path);
  }
}

export class AttachmentFile extends Facts implements Attachment {
  readonly kind = "attachment";
  declare readonly evicted?: true;

  constructor(path: string, stat: Omit<FileStat, "version">, excluded: boolean) {
    super(path, stat, excluded);
    if (stat.evicted) this.evicted = true;
  }
}

class NoteFile extends Facts implements Note {
  readonly kind = "note";
  readonly isUtf8: boolean;
  readonly #source: TextSource;
  #parsed: ParsedNote | undefined;
  #hash: string | undefined;

  constructor(path: string, stat: FileStat, excluded: boolean, source: TextSource, isUtf8: boolean) {
    super(path, stat, excluded);
    this.#source = source;
    this.isUtf8 = isUtf8;
  }

  get text(): string {
    return textOf(this.#source);
  }

  get parsed(): ParsedNote {
    return (this.#parsed ??= parseNote(this.#source));
  }

  /** Of the masked text, so that it cannot confirm a guess at a secret. */
  get hash(): string {
    return (this.#hash ??= contentHash(this.text));
  }

  get body(): string {
    return this.text.slice(this.parsed.bodyStart);
  }

  get tags(): readonly string[] {
    return this.parsed.tagNames;
  }

  get properties(): Readonly<Record<string, unknown>> {
    return this.parsed.properties;
  }
}

/** A text file as tools see it, with what is needed to write it back. */
export interface Decoded {
  readonly file: Note | DataFile;
  readonly bytes: Buffer;
  /** The real text, secrets included. */
  readonly raw: string;
  readonly isUtf8: boolean;
  /** Present in secret mode. */
  readonly masked: Masked | undefined;
}

/** Decodes a version of a file that is not on disk, such as a past or a planned one. */
export function decodeVersion(path: string, kind: TextKind, bytes: Buffer, hideSecrets: boolean): Decoded {
  const snapshot = { bytes, size: bytes.length, mtimeMs: 0, birthtimeMs: 0, version: 0 };
  return decode(path, kind, snapshot, { hideSecrets, excluded: false });
}

export function decode(
  path: string,
  kind: TextKind,
  snapshot: Snapshot,
  { hideSecrets, excluded, checked }: { hideSecrets: boolean; excluded: boolean; checked?: string },
): Decoded {
  const { bytes } = snapshot;
  const valid = isUtf8(bytes);
  // In another encoding the masker cannot see the markers.
  if (hideSecrets && !valid) throw notUtf8(path);
  const raw = bytes.toString();
  // `checked` is a text that has passed before, as the note mostly has when it is opened to be written.
  if (raw !== checked) refuseUnparsable(path, raw);
  const masked = hideSecrets ? maskSecrets(raw, kind) : undefined;
  const text = masked?.text ?? raw;
  // The real size would give away a secret's length.
  const stat = masked ? { ...snapshot, size: Buffer.byteLength(text) } : snapshot;
  const file =
    kind === "note"
      ? new NoteFile(path, stat, excluded, text, valid)
      : Object.assign(new Facts(path, stat, excluded), { kind, text });
  return { file, bytes, raw, isUtf8: valid, masked };
}

/** The file that `decode` gives, with a short note's text left as bytes in `texts`. */
export function storedNote(
  path: string,
  snapshot: Snapshot,
  options: { hideSecrets: boolean; excluded: boolean },
  texts: TextStore,
): VaultFile {
  let { bytes } = snapshot;
  // Only decoding can tell whether these have to be masked or refused.
  if (options.hideSecrets || bytes.length > MAX_STORED_BYTES || !bytes.includes(0x0a) || !isUtf8(bytes)) {
    const { file, masked } = decode(path, "note", snapshot, options);
    if (!masked || file.size > MAX_STORED_BYTES) return file;
    bytes = Buffer.from(file.text);
    snapshot = { ...snapshot, size: bytes.length };
  }
  return new NoteFile(path, snapshot, options.excluded, texts.add(bytes), true);
}

/** The note as it is shown to a client that may not see all of it. */
export function withText(note: Note, text: string): Note {
  const stat = { ...note, size: Buffer.byteLength(text), version: 0 };
  return new NoteFile(note.path, stat, note.excluded, text, note.isUtf8);
}

export function isUnchanged(a: VaultFile, b: VaultFile): boolean {
  return (
    a.kind === b.kind &&
    a.size === b.size &&
    a.mtimeMs === b.mtimeMs &&
    a.excluded === b.excluded &&
    (a.kind === "attachment" ? a.evicted === (b as Attachment).evicted : a.text === (b as typeof a).text)
  );
}
