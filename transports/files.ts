import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { userFolders } from "../core/config/folders.ts";
import { removeIfPresent } from "../core/store/disk/write.ts";

interface Options {
  /** For the owner alone by default. */
  readonly mode?: number;
  /** Who gets the file under sudo, and could not read it otherwise. */
  readonly owner?: { uid: number; gid: number };
  /** A fixed name, for a caller that holds a lock: the next save then clears what a crash left. */
  readonly temporary?: string;
}

/** Replaces a small file outside the vault in one step. */
export function replaceFile(file: string, text: string, options: Options = {}): void {
  const {
    mode = 0o600,
    owner,
    temporary = join(dirname(file), `.${basename(file)}.${randomUUID()}.tmp`),
  } = options;
  removeIfPresent(temporary);
  try {
    fs.writeFileSync(temporary, text, { mode: 0o600, flag: "wx", flush: true });
    if (owner && process.getuid?.() === 0) fs.chownSync(temporary, owner.uid, owner.gid);
    fs.chmodSync(temporary, mode);
    fs.renameSync(temporary, file);
  } finally {
    removeIfPresent(temporary);
  }
}

/** Clients strip the XDG variables when they start a server, so those must not move these files. */
export function privateFile(name: string): string {
  return join(userFolders({}).state, name);
}

/** A secret's text. One that another user wrote or could read is none. Windows goes by the folder's rights. */
export function readPrivate(file: string): string | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = fs.openSync(file, "r");
    const { uid, mode } = fs.fstatSync(descriptor);
    const isPrivate = !process.geteuid || (uid === process.geteuid() && (mode & 0o077) === 0);
    return isPrivate ? fs.readFileSync(descriptor, "utf8") : undefined;
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

export function writePrivate(file: string, text: string): void {
  fs.mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  replaceFile(file, text);
}
