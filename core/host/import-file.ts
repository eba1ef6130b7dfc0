import { constants } from "node:fs";
import fs from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { hasCode, MynoteError } from "../base/errors.ts";
import { MAX_ATTACHMENT_BYTES } from "../base/limits.ts";
import { isInFolder } from "../config/folders.ts";
import { isMediaFile } from "../media/file-types.ts";
import { realPath } from "../store/disk/drive.ts";

const MAX_PATH_LENGTH = 4096;

export interface ImportPolicy {
  /** The client is on this machine and came without a token. */
  readonly local: boolean;
  readonly importDirs: readonly string[];
  /** Real paths. */
  readonly vaultRoots: readonly string[];
}

/** Reads a file from outside the vault. Permission is judged by real path, before existence is told. */
export async function importFile(sourcePath: string, policy: ImportPolicy): Promise<Buffer> {
  const expanded = sourcePath.replace(/^~(?=[/\\])/, () => os.homedir());
  if (!path.isAbsolute(expanded) || expanded.includes("\0") || expanded.length > MAX_PATH_LENGTH) {
    throw new MynoteError("INVALID_ARGUMENT", "sourcePath must be a valid absolute path, or start with ~/.");
  }
  // Merely looking up a Windows network path sends the user's credentials to that host.
  const isNetworkPath = /^[/\\]{2}/.test(expanded) && process.platform === "win32";
  const mayLook = !isNetworkPath || policy.importDirs.some((folder) => isInFolder(expanded, folder));
  const real = mayLook ? await realPathSoFar(path.resolve(expanded)) : undefined;
  if (real === undefined || !(await mayImport(real, policy))) {
    const allowed = policy.local
      ? "an image, audio or video file outside dot-folders and vaults, or a file under"
      : "a file under";
    throw new MynoteError(
      "FORBIDDEN",
      `sourcePath must be ${allowed} a folder listed in the importDirs setting. Add its folder to importDirs, or send the file as base64.`,
    );
  }
  try {
    return await readRegularFile(real);
  } catch (error) {
    if (error instanceof MynoteError) throw error;
    if (hasCode(error, "ENOENT", "ENOTDIR")) {
      throw new MynoteError("FILE_NOT_FOUND", `There is no file at sourcePath ${sourcePath}.`);
    }
    const cause = (error as NodeJS.ErrnoException).code;
    throw new MynoteError("IO_ERROR", `The file at sourcePath could not be read (${cause}).`);
  }
}

async function mayImport(file: string, { local, importDirs, vaultRoots }: ImportPolicy): Promise<boolean> {
  const inOwnVault = vaultRoots.filter((root) => isInFolder(file, root));
  for (const folder of await Promise.all(importDirs.map(realPathSoFar))) {
    if (folder === undefined) continue;
    // Listing a folder above a served vault must not open a way round that vault's hidden paths and secrets.
    if (isInFolder(file, folder) && inOwnVault.every((root) => root !== folder && isInFolder(folder, root))) {
      return true;
    }
  }
  if (!local || inOwnVault.length > 0 || !isMediaFile(path.basename(file))) return false;
  return !file.split(path.sep).some((segment) => segment.startsWith(".")) && !(await isInAnyVault(file));
}

/** Follows links in the part of a path that exists, so that a missing file is judged like a present one. */
async function realPathSoFar(file: string): Promise<string | undefined> {
  const missing: string[] = [];
  for (let known = file; known !== path.dirname(known); known = path.dirname(known)) {
    if (await fs.stat(known).catch(() => undefined)) return path.join(realPath(known), ...missing);
    // A link that leads nowhere is refused like one that leads somewhere closed.
    if ((await fs.lstat(known).catch(() => undefined))?.isSymbolicLink()) return undefined;
    missing.unshift(path.basename(known));
  }
  return file;
}

async function isInAnyVault(file: string): Promise<boolean> {
  const folder = path.dirname(file);
  if (folder === file) return false;
  const settings = await fs.stat(path.join(folder, ".obsidian")).catch(() => undefined);
  return settings?.isDirectory() === true || isInAnyVault(folder);
}

async function readRegularFile(file: string): Promise<Buffer> {
  // Without O_NONBLOCK, opening a named pipe would wait for ever.
  const handle = await fs.open(file, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  try {
    const stat = await handle.stat();
    if (!stat.isFile()) throw new MynoteError("INVALID_ARGUMENT", "sourcePath is not a regular file.");
    if (stat.size > MAX_ATTACHMENT_BYTES) {
      throw new MynoteError(
        "TOO_LARGE",
        `The file has ${stat.size} bytes; an attachment may have up to 64 MB.`,
      );
    }
    return await handle.readFile();
  } finally {
    await handle.close();
  }
}
