import { readFileSync } from "node:fs";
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

/** Lies beside the bundled program, and holds a hash of it. */
export const BUILD_FILE = "build-id.txt";

/** Tells apart two builds of one version. It is empty for the sources and the binary, which no upgrade changes. */
export const BUILD: string = installedBuild();

/** What to say once an upgrade has replaced the files that this process loads on demand. */
export function restartAdvice(): string | undefined {
  if (installedBuild() === BUILD) return undefined;
  return "mynote-mcp was upgraded while it was running. Restart it: reconnect it in the client, or restart `mynote-mcp serve` if that is in use.";
}

function installedBuild(): string {
  try {
    return readFileSync(new URL(BUILD_FILE, import.meta.url), "utf8");
  } catch {
    return "";
  }
}

function rootOfBinary(): string {
  const folder = dirname(process.execPath);
  return basename(folder) === "dist" ? dirname(folder) : process.execPath;
}
