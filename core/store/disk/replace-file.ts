import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { removeIfPresent } from "./write.ts";

interface Options {
  /** For the owner alone by default. */
  readonly mode?: number;
  /** Who gets the file under sudo, and could not read it otherwise. */
  readonly owner?: { uid: number; gid: number };
  /** A fixed name, for a caller that holds a lock: the next save then clears what a crash left. */
  readonly temporary?: string;
  /** False for a cache, which need not wait for the disk. */
  readonly flush?: boolean;
}

/** Replaces a file outside the vault in one step. A missing folder is made, for the owner alone. */
export function replaceFile(file: string, text: string | Uint8Array, options: Options = {}): void {
  const {
    mode = 0o600,
    owner,
    flush = true,
    temporary = join(dirname(file), `.${basename(file)}.${randomUUID()}.tmp`),
  } = options;
  fs.mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  removeIfPresent(temporary);
  try {
    fs.writeFileSync(temporary, text, { mode: 0o600, flag: "wx", flush });
    if (owner && process.getuid?.() === 0) fs.chownSync(temporary, owner.uid, owner.gid);
    fs.chmodSync(temporary, mode);
    fs.renameSync(temporary, file);
  } finally {
    removeIfPresent(temporary);
  }
}
