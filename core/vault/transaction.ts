import { setImmediate as nextTurn } from "node:timers/promises";
import pLimit from "p-limit";
import { getOrAdd, MultiMap } from "../base/collections.ts";
import { MynoteError } from "../base/errors.ts";
import { MAX_NOTE_BYTES } from "../base/limits.ts";
import { folderOf, isWithin, joinPath, nameKey, nameOf, rebased } from "../base/paths.ts";
import type { Location, Snapshot, Step } from "../store/types.ts";
import type { FileSource } from "./catalogue.ts";
import { AttachmentFile, decode, type Decoded, kindOf, missingFile } from "./files.ts";
import type { OpenVault } from "./open.ts";
import { Instructions } from "./policy.ts";
import type { VaultFile } from "./types.ts";
import { type Visibility, View } from "./view.ts";

const TURN_MS = 8;

type Write = Extract<Step, { bytes: Buffer }>;

/** A file that the change has written, or else has moved from the path where it still lies on disk. */
interface PendingFile {
  readonly kind: "file";
  readonly content: Buffer | string;
  file?: VaultFile;
}

type Pending = PendingFile | { readonly kind: "folder" | "missing" };

/** The catalogue as it will be, for lists and indexes. */
interface Future {
  readonly files: Map<string, VaultFile>;
  readonly folders: Set<string>;
  readonly problems: Map<string, string>;
  readonly views: Map<string, View>;
}

/**
 * The steps of a change that is not yet committed, and the vault as they would leave it. It writes nothing. A change
 * within another has its own, whose steps pass to the outer one only if it succeeds.
 */
export class Transaction implements FileSource {
  readonly vault: OpenVault;
  readonly outer: Transaction | undefined;
  /** Absent in a dry run. */
  readonly id: string | undefined;
  readonly instructions: Instructions;
  /** Each takes back something that the server remembered of the change, should it not be saved. */
  readonly reverts: (() => void)[] = [];
  isOver = false;

  readonly #steps: Step[] = [];
  /** Where in the steps each file is written, by the path that it has now. */
  readonly #writes = new Map<string, number>();
  readonly #pending = new Map<string, Pending>();
  readonly #namesakes = new MultiMap<string, string>();
  readonly #spellings = new Map<string, string>();
  /** Shared with the outer change, so that each version that is written is decoded once. */
  readonly #decoded: WeakMap<Buffer, Decoded>;
  #future: Future | undefined;
  #verified: Promise<void> | undefined;
  readonly #queue = pLimit(1);
  #restedAt = performance.now();

  constructor(vault: OpenVault, id: string | undefined, outer?: Transaction) {
    this.vault = vault;
    this.id = id;
    this.outer = outer;
    this.#decoded = outer ? outer.#decoded : new WeakMap();
    this.instructions = outer?.instructions ?? new Instructions(vault.store.root);
  }

  /** Each file is written at most once, and not at all if it ends as it began. */
  get steps(): Step[] {
    return this.#steps.filter((step) => step.kind !== "replace" || !step.before.equals(step.bytes));
  }

  hasWritten(path: string): boolean {
    return this.#writes.has(path);
  }

  /** Takes steps that have been checked against the policy. */
  stage(steps: readonly Step[]): void {
    this.assertOpen();
    for (const step of steps) {
      if ("bytes" in step) this.#write(step);
      else {
        this.#steps.push(step);
        if (step.kind === "mkdir") this.#put(step.path, { kind: "folder" });
        else if (step.kind === "rmdir") this.#put(step.path, { kind: "missing" });
        else this.#take(step.path, step.kind === "move" ? step.to : undefined);
      }
    }
  }

  /** What the lock does for whole changes: those within this one take turns, and let other requests in between. */
  inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#queue(async () => {
      if (performance.now() - this.#restedAt > TURN_MS)
        this.#restedAt = await nextTurn().then(() => performance.now());
      this.assertOpen();
      return work();
    });
  }

  async drained(): Promise<void> {
    while (this.#queue.activeCount > 0) await this.#queue(() => {});
  }

  assertOpen(): void {
    this.outer?.assertOpen();
    if (!this.isOver) return;
    throw new MynoteError(
      "CANCELLED",
      "The change that this write belongs to has ended. Await each write in it.",
    );
  }

  end(): void {
    this.isOver = true;
    this.#dropFuture();
  }

  /** Checks the catalogue against the disk, once for the whole change. */
  async verify(): Promise<void> {
    await (this.#verified ??= (this.outer ?? this.vault.scanner).verify().then(() => this.#dropFuture()));
  }

  /** Corrects what the disk says of a path. */
  locate(onDisk: Location): Location {
    const { path } = onDisk;
    const kind = this.#at(path)?.kind ?? onDisk.kind;
    if (kind !== "missing") return { path, kind };
    const spelled = this.#spelled(path);
    return { path: spelled, kind: this.#at(spelled)?.kind ?? kind };
  }

  named(key: string): readonly string[] {
    const paths = [...(this.outer ?? this.vault.catalogue).named(key), ...this.#namesakes.get(key)];
    return [...new Set(paths)].filter((path) => this.#at(path)?.kind !== "missing");
  }

  open(path: string): Decoded {
    const kind = kindOf(path);
    const pending = this.#at(path);
    if (!pending || kind === "attachment") return this.vault.catalogue.open(path);
    const written = pending.kind === "file" && typeof pending.content !== "string" && pending.content;
    const known = written && this.#decoded.get(written);
    if (known && known.file.path === path) return known;
    const { config, catalogue } = this.vault;
    const options = { hideSecrets: config.hideSecrets, excluded: catalogue.isExcluded(path) };
    const decoded = decode(path, kind, this.read(path, MAX_NOTE_BYTES), options);
    if (written) this.#decoded.set(written, decoded);
    return decoded;
  }

  read(path: string, maxBytes: number): Snapshot {
    const pending = this.#at(path);
    if (pending && pending.kind !== "file") throw missingFile(path);
    const content = pending?.content ?? path;
    if (typeof content === "string") return this.vault.store.read(content, maxBytes);
    const mtimeMs = Date.now();
    const birthtimeMs = this.vault.catalogue.known(path)?.birthtimeMs ?? mtimeMs;
    return { bytes: content, size: content.length, mtimeMs, birthtimeMs, version: 0 };
  }

  current(path: string): VaultFile | undefined {
    return this.#at(path) ? this.known(path) : this.vault.catalogue.current(path);
  }

  known(path: string): VaultFile | undefined {
    const pending = this.#at(path);
    if (!pending) return this.vault.catalogue.known(path);
    return pending.kind === "file" ? (pending.file ??= this.#fileOf(path, pending)) : undefined;
  }

  /** The shared view until something is staged. After that, each index that is asked for is fed anew. */
  view(visibility: Visibility): View {
    if (this.#pending.size === 0) return (this.outer ?? this.vault).view(visibility);
    const { views, ...contents } = (this.#future ??= this.#foresee());
    const make = (): View => new View(contents, visibility, this.vault.warn, { isBrief: true });
    return getOrAdd(views, visibility.viewKey, make);
  }

  #at(path: string): Pending | undefined {
    return this.#pending.get(path) ?? (this.outer && this.outer.#at(path));
  }

  #pendingPaths(): string[] {
    return [...(this.outer ? this.outer.#pendingPaths() : []), ...this.#pending.keys()];
  }

  /** A path in the letter case of the files and folders that the change brings, as the disk would give it. */
  #spelled(path: string): string {
    const spelled = this.#spellingOf(nameKey(path));
    if (spelled !== undefined && this.#at(spelled)?.kind !== "missing") return spelled;
    return path.includes("/") ? joinPath(this.#spelled(folderOf(path)), nameOf(path)) : path;
  }

  #spellingOf(key: string): string | undefined {
    return this.#spellings.get(key) ?? (this.outer && this.outer.#spellingOf(key));
  }

  #fileOf(path: string, { content }: PendingFile): VaultFile {
    const { catalogue } = this.vault;
    const moved = typeof content === "string" ? catalogue.known(content) : undefined;
    if ((moved?.kind ?? kindOf(path)) !== "attachment") return this.open(path).file;
    return new AttachmentFile(path, moved ?? this.read(path, Infinity), catalogue.isExcluded(path));
  }

  #write(step: Write): void {
    let index = this.#writes.get(step.path) ?? this.#steps.length;
    const earlier = this.#steps[index] as Write | undefined;
    let write = earlier ? joined(earlier, step) : step;
    if (earlier?.kind === "replace" && earlier.silent && step.kind === "replace" && !step.silent) {
      // In the silent step's place, the write would show that a concealed link was mended there.
      this.#steps[index] = { ...earlier, bytes: earlier.before };
      [index, write] = [this.#steps.length, { ...write, path: step.path }];
    }
    this.#steps[index] = write;
    this.#writes.set(step.path, index);
    this.#put(step.path, { kind: "file", content: step.bytes });
  }

  /** Takes a file, or a folder with all that it holds, from its place to another or to none. */
  #take(from: string, to: string | undefined): void {
    const { files, folders } = this.vault.catalogue;
    const kindAt = (path: string): Pending["kind"] =>
      this.#at(path)?.kind ?? (folders.has(path) ? "folder" : "file");
    const all = kindAt(from) === "folder" ? [...folders, ...files.keys(), ...this.#pendingPaths()] : [from];
    for (const path of new Set(all.filter((each) => isWithin(each, from) && kindAt(each) !== "missing"))) {
      const pending = this.#at(path);
      const content = pending?.kind === "file" ? pending.content : path;
      const moved: Pending = kindAt(path) === "folder" ? { kind: "folder" } : { kind: "file", content };
      const index = this.#writes.get(path);
      this.#writes.delete(path);
      this.#put(path, { kind: "missing" });
      if (to === undefined) continue;
      this.#put(rebased(path, from, to), moved);
      if (index !== undefined) this.#writes.set(rebased(path, from, to), index);
    }
  }

  #put(path: string, pending: Pending): void {
    this.#pending.set(path, pending);
    if (pending.kind !== "missing") {
      this.#spellings.set(nameKey(path), path);
      if (pending.kind === "file") this.#namesakes.add(nameOf(path).toLowerCase(), path);
      const folder = folderOf(path);
      if (folder && this.#pending.get(folder)?.kind !== "folder") this.#put(folder, { kind: "folder" });
    }
    if (this.#future) this.#show(this.#future, path);
  }

  #foresee(): Future {
    const { files, folders, problems } = this.vault.catalogue;
    const future: Future = {
      files: new Map(files),
      folders: new Set(folders),
      problems: new Map(problems),
      views: new Map(),
    };
    for (const path of this.#pendingPaths()) this.#show(future, path);
    return future;
  }

  #show({ files, folders, problems, views }: Future, path: string): void {
    const [before, file] = [files.get(path), this.known(path)];
    if (this.#at(path)?.kind === "folder") folders.add(path);
    else folders.delete(path);
    if (file) files.set(path, file);
    else if (files.delete(path)) problems.delete(path);
    if (file !== before) for (const view of views.values()) view.notice(path, file);
  }

  #dropFuture(): void {
    for (const view of this.#future?.views.values() ?? []) view.close();
    this.#future = undefined;
  }
}

/** Two writes to one file, as one. */
function joined(earlier: Write, later: Write): Write {
  const { bytes } = later;
  if (earlier.kind === "create" || later.kind === "create") return { ...earlier, bytes };
  const secrets = [...new Set([...(earlier.secrets ?? []), ...(later.secrets ?? [])])];
  return { ...earlier, bytes, secrets, silent: earlier.silent && later.silent };
}
