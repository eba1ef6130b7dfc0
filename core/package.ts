import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import manifest from "../package.json" with { type: "json" };

export const VERSION: string = manifest.version;

/** Whether this is the single binary, whose modules lie in a file system inside it. */
export const isBinary: boolean = /^file:\/\/\/(?:\$bunfs|B:\/(?:~|%7E)BUN)\//.test(import.meta.url);

/**
 * The folder above dist/. Settings and code load from here, so a binary that was copied elsewhere, such as
 * to ~/Downloads, must not trust the folder above it: its root is the file itself, which holds nothing.
 */
export const packageRoot: string = isBinary ? rootOfBinary() : fileURLToPath(new URL("..", import.meta.url));

/** The binary carries its own copy, which can be listed and read but not copied with `fs.cp`. */
export const sampleVault: string = join(
  isBinary ? dirname(fileURLToPath(import.meta.url)) : packageRoot,
  "sample-vault",
);

function rootOfBinary(): string {
  const folder = dirname(process.execPath);
  return basename(folder) === "dist" ? dirname(folder) : process.execPath;
}
