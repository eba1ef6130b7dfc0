import fs from "node:fs";
import os from "node:os";
import nodePath from "node:path";
import { MynoteError } from "../errors.ts";

/** An owner-only folder that all of a user's processes agree on, whatever their environment says. */
export function runtimeFolder(): string {
  const uid = process.getuid?.();
  const folder = placeFor(uid);
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = fs.lstatSync(folder);
  if (!stats.isDirectory() || (uid !== undefined && (stats.uid !== uid || (stats.mode & 0o077) !== 0))) {
    throw new MynoteError(
      "IO_ERROR",
      `${folder} must be a folder that only you can open. Remove it and try again.`,
    );
  }
  return folder;
}

function placeFor(uid: number | undefined): string {
  if (uid === undefined) return nodePath.join(os.userInfo().homedir, "AppData", "Local", "mynote-mcp", "run");
  // A systemd user unit shares this one with the desktop even when it has a /tmp of its own.
  return fs.existsSync(`/run/user/${uid}`) ? `/run/user/${uid}/mynote-mcp` : `/tmp/mynote-mcp-${uid}`;
}
