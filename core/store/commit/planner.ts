import fs from "node:fs";
import { unlessEmpty } from "../../base/collections.ts";
import { MynoteError } from "../../base/errors.ts";
import { contentHash } from "../../base/hash.ts";
import { MAX_ATTACHMENT_BYTES, MAX_NOTE_BYTES } from "../../base/limits.ts";
import { extensionOf, folderOf, isWithin, joinPath, nameOf } from "../../base/paths.ts";
import { assertPortable, placeholderFor, TRASH } from "../disk/names.ts";
import { bytesAt } from "../disk/read.ts";
import { alreadyExists, invalidPath, notDownloaded, notFound } from "../errors.ts";
import { reverseDelta } from "../journal/delta.ts";
import { contentOf, type Operation } from "../journal/operations.ts";
import { TEXT_EXTENSIONS } from "../journal/texts.ts";
import { Entry, type Tree } from "./tree.ts";

const MAX_REMOVED_BYTES = 2 * MAX_ATTACHMENT_BYTES;
const MAX_COPIED_BYTES = 4 * MAX_NOTE_BYTES;

/** An operation, with what it takes to carry it out and to journal it. */
export interface Planned {
  readonly operation: Operation;
  readonly entry: Entry;
  readonly before?: Buffer;
  readonly after?: Buffer;
  readonly literals?: readonly Buffer[];
  /** The bytes of a move's `copies`. */
  readonly copies?: readonly Buffer[];
  /** For a file that comes back after its removal. */
  readonly attributes?: { readonly mode: number; readonly mtimeMs: number };
}

/** Checks and collects the operations of one commit. It changes nothing on disk. */
export class Planner {
  readonly plan: Planned[] = [];
  readonly tree: Tree;
  /** An undo brings back names as they were, whatever the rules for new names say. */
  readonly #isRestoring: boolean;
  #removedBytes = 0;
  #copiedBytes = 0;

  constructor(tree: Tree, options: { isRestoring: boolean }) {
    this.tree = tree;
    this.#isRestoring = options.isRestoring;
  }

  existing(path: string, kind?: "file" | "folder"): Entry {
    const entry = this.tree.find(path);
    if (!entry) {
      this.refusePlaceholder(path);
      throw notFound(path);
    }
    if (kind && entry.kind !== kind) throw invalidPath(path, `it is not a ${kind}`);
    return entry;
  }

  sizeOf(file: Entry): number {
    return file.bytes?.length ?? file.origin!.stats.size;
  }

  bytesOf(file: Entry): Buffer {
    return (file.bytes ??= bytesAt(file.origin!.place));
  }

  /** Tells whether what was moved is still the same. Large files are known by their size alone. */
  fingerprintOf(entry: Entry): string {
    if (entry.kind === "folder") return "folder";
    try {
      if (this.sizeOf(entry) <= MAX_NOTE_BYTES)
        return contentHash(entry.bytes ?? bytesAt(entry.origin!.place));
    } catch {
      // A file that cannot be read can still be moved.
    }
    return `${this.sizeOf(entry)} bytes`;
  }

  /** A file that was known by its size when it moved may be readable now, and the other way round. */
  hasFingerprint(entry: Entry, fingerprint: string): boolean {
    if (entry.kind === "folder") return fingerprint === "folder";
    if (fingerprint === `${this.sizeOf(entry)} bytes`) return true;
    const isHash = /^[\da-f]+$/.test(fingerprint) && this.sizeOf(entry) <= MAX_NOTE_BYTES;
    return isHash && contentHash(entry.bytes ?? bytesAt(entry.origin!.place)) === fingerprint;
  }

  create(path: string, after: Buffer, attributes?: Planned["attributes"]): void {
    const entry = this.#place(new Entry("file"), path);
    entry.bytes = after;
    const operation: Operation = { kind: "create", path: entry.diskPath, after: contentOf(after) };
    this.plan.push({ operation, entry, after, attributes });
  }

  replace(entry: Entry, after: Buffer, options: { secrets: readonly Buffer[]; silent?: true }): void {
    assertWritable(entry);
    const before = this.bytesOf(entry);
    const { pieces, literals, secrets } = reverseDelta(before, after, options.secrets);
    const operation: Operation = {
      kind: "replace",
      path: entry.diskPath,
      before: contentOf(before),
      after: contentOf(after),
      restore: pieces,
      secrets: unlessEmpty(secrets),
      silent: options.silent,
    };
    entry.bytes = after;
    this.plan.push({ operation, entry, before, after, literals });
  }

  remove(entry: Entry): void {
    assertWritable(entry);
    const path = entry.diskPath;
    this.#removedBytes += this.sizeOf(entry);
    if (this.#removedBytes > MAX_REMOVED_BYTES) {
      const message = `Removing more than ${MAX_REMOVED_BYTES} bytes for good could not be undone. Use the trash.`;
      throw new MynoteError("TOO_LARGE", message, { path: path.normalize("NFC") });
    }
    const before = this.bytesOf(entry);
    const { mode = 0o644, mtimeMs = Date.now() } = entry.origin?.stats ?? {};
    const operation: Operation = {
      kind: "remove",
      path,
      before: contentOf(before),
      mode: mode & 0o777,
      mtimeMs,
    };
    this.tree.detach(entry);
    this.plan.push({ operation, entry, before, literals: [before] });
  }

  move(entry: Entry, to: string, fingerprint = this.fingerprintOf(entry)): void {
    const path = entry.diskPath;
    if (path.normalize("NFC") === to.normalize("NFC")) throw alreadyExists(to);
    if (isWithin(folderOf(to).normalize("NFC"), path.normalize("NFC"))) {
      throw invalidPath(to, "nothing can be moved into itself");
    }
    const texts = this.#textsIn(entry, isWithin(to, TRASH));
    const copies = unlessEmpty(texts.map(([inner, bytes]) => ({ inner, ...contentOf(bytes) })));
    this.tree.detach(entry);
    // A name that only changes folder keeps its Unicode form.
    const keepsName = !this.#isRestoring && entry.name.normalize("NFC") === nameOf(to);
    this.#place(entry, keepsName ? joinPath(folderOf(to), entry.name) : to);
    const operation: Operation = { kind: "move", path, to: entry.diskPath, fingerprint, copies };
    this.plan.push({ operation, entry, copies: texts.map(([, bytes]) => bytes) });
  }

  /** The notes that the journal copies when they move, by their paths within `entry`. */
  #textsIn(entry: Entry, withInner: boolean, inner = ""): [inner: string, bytes: Buffer][] {
    try {
      if (entry.kind === "folder") {
        const children = withInner ? this.tree.childrenOf(entry) : [];
        return children.flatMap((child) =>
          child.name.startsWith(".") ? [] : this.#textsIn(child, true, `${inner}/${child.name}`),
        );
      }
      if (entry.kind !== "file" || !TEXT_EXTENSIONS.includes(extensionOf(entry.name))) return [];
      const size = this.sizeOf(entry);
      if (size > MAX_NOTE_BYTES || (this.#copiedBytes += size) > MAX_COPIED_BYTES) return [];
      return [[inner, this.bytesOf(entry)]];
    } catch {
      // What cannot be read can still be moved.
      return [];
    }
  }

  mkdir(path: string, options: { mode?: number; implied?: true } = {}): Entry {
    const entry = this.#place(new Entry("folder"), path);
    this.plan.push({ operation: { kind: "mkdir", path: entry.diskPath, ...options }, entry });
    return entry;
  }

  rmdir(entry: Entry, implied?: true): void {
    const path = entry.diskPath;
    if (!this.tree.isEmpty(entry)) {
      const shown = path.normalize("NFC");
      const message = `The folder "${shown}" is not empty; it may hold hidden files.`;
      throw new MynoteError("INVALID_ARGUMENT", message, { path: shown });
    }
    this.tree.detach(entry);
    const mode = entry.origin && entry.origin.stats.mode & 0o7777;
    this.plan.push({ operation: { kind: "rmdir", path, mode, implied }, entry });
  }

  /** The folder at a path, made if need be. */
  folder(path: string): Entry {
    const folder = this.tree.find(path) ?? this.mkdir(path, { implied: true });
    if (folder.kind !== "folder") throw invalidPath(path, "it is a file, so nothing can be put inside it");
    return folder;
  }

  #place(entry: Entry, path: string): Entry {
    const name = nameOf(path);
    const isNewName = !this.#isRestoring && name !== entry.name && !isWithin(path, TRASH);
    if (isNewName) assertPortable(name, path);
    const folder = this.folder(folderOf(path));
    const taken = this.tree.namesakes(folder, name).find((other) => !this.#isRestoring || other === name);
    if (taken !== undefined) throw alreadyExists(joinPath(folder.diskPath, taken).normalize("NFC"));
    this.refusePlaceholder(path);
    return this.tree.attach(entry, folder, name);
  }

  refusePlaceholder(path: string): void {
    const folder = this.tree.find(folderOf(path));
    if (folder?.kind === "folder" && this.tree.namesakes(folder, placeholderFor(nameOf(path))).length > 0) {
      throw notDownloaded(path.normalize("NFC"));
    }
  }
}

/** A rename needs no right to the file that it replaces, so the file's own protection is honoured here. */
function assertWritable({ origin, diskPath }: Entry): void {
  if (!origin) return;
  if ((origin.stats.mode & 0o222) === 0) {
    const path = diskPath.normalize("NFC");
    throw new MynoteError("FORBIDDEN", `"${path}" is marked read-only. Its owner can lift the mark.`, {
      path,
    });
  }
  fs.accessSync(origin.place, fs.constants.W_OK);
}
