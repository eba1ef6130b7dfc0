import { randomBytes } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import { z } from "zod";
import { hasCode, MynoteError } from "../../base/errors.ts";
import { contentHash } from "../../base/hash.ts";
import { folderOf, isWithin, joinPath, nameKey, rebased } from "../../base/paths.ts";
import type { Containment } from "../disk/containment.ts";
import { isStorable } from "../disk/names.ts";
import { patiently } from "../disk/pacing.ts";
import { bytesAt } from "../disk/read.ts";
import type { Spellings } from "../disk/spellings.ts";
import { flushFile, removeIfPresent } from "../disk/write.ts";
import type { Journal } from "../journal/journal.ts";
import { type Operation, operationSchema, pathsOf } from "../journal/operations.ts";
import type { Latecomers } from "./latecomers.ts";
import { lockScope } from "./lock.ts";

/** What committing and recovering work with. */
export interface Site {
  readonly containment: Containment;
  readonly spellings: Spellings;
  readonly journal: Journal;
  readonly latecomers: Latecomers;
  readonly warn: (message: string) => void;
}

const VERSION = 1;
const NAME = ".mynote-intent.tmp";
const STARTED = ".";
const COMMITTED = "!";

interface Header {
  readonly version: number;
  readonly token: string;
  readonly scope: string;
  /** The inode and the path of the vault in which the commit ran. A copy that a sync tool made has neither. */
  readonly marks: readonly string[];
  /** The folder that holds the commit's temporary files. */
  readonly folder: string;
  readonly operations: Operation[];
}

/**
 * The record of a commit in progress: a line of JSON, then one character for each operation started, then one
 * for the commit. It lies in the vault, the only place that every process is sure to share, and holds no text.
 */
export class Intent {
  readonly header: Header;
  readonly place: string;
  started = 0;
  isCommitted = false;
  readonly #vault: Containment;
  readonly #headerBytes: number;

  private constructor(vault: Containment, place: string, header: Header, headerBytes: number) {
    this.#vault = vault;
    this.place = place;
    this.header = header;
    this.#headerBytes = headerBytes;
  }

  /** In the vault, or in the state folder if the top of the vault is read-only. */
  static places(vault: Containment, stateFolder: string): [string, string] {
    return [vault.placeOf(NAME), `${stateFolder}/${NAME}`];
  }

  static begin(vault: Containment, stateFolder: string, operations: Operation[]): Intent {
    const header: Header = {
      version: VERSION,
      token: newToken(),
      scope: lockScope(vault.root),
      marks: marksOf(vault),
      folder: commonFolder(operations),
      operations,
    };
    const line = Buffer.from(`${JSON.stringify(header)}\n`);
    const write = (place: string): Intent => {
      try {
        fs.writeFileSync(place, line, { flag: "wx", mode: 0o600 });
      } catch (error) {
        if (hasCode(error, "EEXIST"))
          throw new MynoteError("CONFLICT", "Another process is writing. Try again.");
        if (fs.existsSync(place)) fs.unlinkSync(place);
        throw error;
      }
      return new Intent(vault, place, header, line.length);
    };
    const [shared, own] = Intent.places(vault, stateFolder);
    try {
      return write(shared);
    } catch (error) {
      if (!hasCode(error, "EACCES", "EROFS", "EPERM")) throw error;
      return write(own);
    }
  }

  /** Undefined for a file that is cut short or damaged. */
  static read(vault: Containment, place: string): Intent | undefined {
    const bytes = bytesAt(place);
    const headerBytes = bytes.indexOf("\n") + 1;
    let json: { version?: unknown } | null;
    try {
      json = JSON.parse(bytes.toString("utf8", 0, headerBytes));
    } catch {
      return undefined;
    }
    if (typeof json?.version === "number" && json.version > VERSION) {
      const message = "A newer mynote-mcp left a change unfinished in this vault. Start that release once.";
      throw new MynoteError("UNSUPPORTED", message);
    }
    const { data: header } = z
      .object({
        version: z.literal(VERSION),
        token: z.string().regex(/^[0-9a-f]+$/),
        scope: z.string(),
        marks: z.array(z.string()),
        folder: z.string().refine((folder) => folder === "" || isStorable(folder)),
        operations: z.array(operationSchema()),
      })
      .safeParse(json);
    if (!header) return undefined;
    const intent = new Intent(vault, place, header, headerBytes);
    intent.isCommitted = bytes.includes(COMMITTED, headerBytes);
    intent.started = Math.min(bytes.length - headerBytes, header.operations.length);
    return intent;
  }

  get isFromThisVault(): boolean {
    return marksOf(this.#vault).some((mark) => this.header.marks.includes(mark));
  }

  /** Follows a rename of the folder that holds the whole commit, which its temporary files went along with. */
  async inRenamedFolder(): Promise<Intent> {
    const { folder, token, operations } = this.header;
    if (this.#vault.isRealFolder(folder)) return this;
    const { default: glob } = await import("fast-glob");
    const options = { cwd: this.#vault.root, followSymbolicLinks: false, suppressErrors: true };
    const [now, ...others] = new Set((await glob(`**/.mynote-${token}-*`, options)).map(folderOf));
    if (!now || others.length > 0) return this;
    const moved = operations.map((operation) => ({
      ...operation,
      path: rebased(operation.path, folder, now),
      ...(operation.kind === "move" && { to: rebased(operation.to, folder, now) }),
    }));
    const header = { ...this.header, folder: now, operations: moved };
    const intent = new Intent(this.#vault, this.place, header, this.#headerBytes);
    return Object.assign(intent, { started: this.started, isCommitted: this.isCommitted });
  }

  /** Where an operation's new content waits. */
  staged(index: number): string {
    return this.#temporary(`${index}-new`);
  }

  /** Where the file that an operation displaced waits until the commit is final. */
  aside(index: number): string {
    return this.#temporary(`${index}-old`);
  }

  markStarted(): void {
    this.#append(STARTED);
    this.started++;
  }

  markReverted(index: number): void {
    const size = this.#headerBytes + index;
    if (fs.statSync(this.place).size > size) fs.truncateSync(this.place, size);
    this.started = index;
    this.isCommitted = false;
  }

  markCommitted(): void {
    this.#append(COMMITTED);
    this.isCommitted = true;
  }

  flush(): Promise<void> {
    return flushFile(this.place);
  }

  end(): Promise<void> {
    return patiently(() => removeIfPresent(this.place));
  }

  #append(mark: string): void {
    const descriptor = fs.openSync(this.place, fs.constants.O_WRONLY | fs.constants.O_APPEND);
    try {
      fs.writeSync(descriptor, mark);
    } finally {
      fs.closeSync(descriptor);
    }
  }

  #temporary(name: string): string {
    return this.#vault.placeOf(joinPath(this.header.folder, `.mynote-${this.header.token}-${name}.tmp`));
  }
}

export function newToken(): string {
  return randomBytes(6).toString("hex");
}

function marksOf({ root }: Containment): string[] {
  return [
    `inode ${fs.lstatSync(root, { bigint: true }).ino}`,
    `path ${contentHash(`${os.hostname()} ${root}`)}`,
  ];
}

/** The deepest folder above everything that the commit touches, so one that it neither makes nor moves. */
function commonFolder(operations: Operation[]): string {
  return operations
    .flatMap(pathsOf)
    .map(folderOf)
    .reduce((common, folder) => {
      while (!isWithin(folder, common)) common = folderOf(common);
      return common;
    });
}

/**
 * The operations that take a name which an earlier one gave up. The disk alone cannot tell whether such an
 * operation ran, so all before it, and its own mark, are flushed first.
 */
export function reusingNames(operations: readonly Operation[]): Set<number> {
  const given = new Set<string>();
  const indexes = new Set<number>();
  for (const [index, operation] of operations.entries()) {
    const { kind, path } = operation;
    const takes = kind === "move" || kind === "create" || kind === "mkdir";
    if (takes && given.has(nameKey(pathsOf(operation).at(-1)!))) {
      indexes.add(index);
      given.clear();
    }
    if (kind === "move" || kind === "remove" || kind === "rmdir") given.add(nameKey(path));
  }
  return indexes;
}
