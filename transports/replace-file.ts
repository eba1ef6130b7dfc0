import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { basename, dirname, join } from "node:path";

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
  fs.rmSync(temporary, { force: true });
  try {
    fs.writeFileSync(temporary, text, { mode: 0o600, flag: "wx", flush: true });
    if (owner && process.getuid?.() === 0) fs.chownSync(temporary, owner.uid, owner.gid);
    fs.chmodSync(temporary, mode);
    fs.renameSync(temporary, file);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}
