// The secrets that the server keeps for its own user, and how one is checked.
import { timingSafeEqual } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { userFolders } from "../core/config/folders.ts";

/** Clients strip the XDG variables when they start a server, so those must not move these files. */
export function privateFile(name: string): string {
  return join(userFolders({}).state, name);
}

/** A secret's text, unless another user wrote it or could read it. On Windows, the folder's rights protect it. */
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

/** Takes a time that tells nothing of the secret but its length. */
export function isSameSecret(secret: string, given: string): boolean {
  const [a, b] = [Buffer.from(secret), Buffer.from(given)];
  return a.length === b.length && timingSafeEqual(a, b);
}
