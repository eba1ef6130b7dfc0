import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import glob from "fast-glob";

export type Files = Record<string, string | Uint8Array>;

export const isWindows = process.platform === "win32";
export const isWine = isWindows && "WINEPREFIX" in process.env;
export const needsFetch = { skip: isWine && "fetch cannot connect under Wine" };
export const needsBuildTools = {
  skip: isWine && "esbuild, TypeScript and npm are this system's, not Wine's",
};

/** The native one also spells out Windows' short names. It is taken now, as some tests make it fail. */
const realPath = fs.realpathSync.native;

const made: string[] = [];
process.on("exit", () => {
  for (const folder of made) {
    try {
      fs.rmSync(folder, { recursive: true, force: true });
    } catch (error) {
      // Windows keeps a folder that a process is still in.
      if (!isWindows) throw error;
    }
  }
});

/** A new folder that holds `files` and is removed when the test process ends. */
export function scratch(files: Files = {}) {
  const folder = realPath(fs.mkdtempSync(path.join(os.tmpdir(), "mynote-test-")));
  made.push(folder);
  writeFiles(folder, files);
  return folder;
}

export function writeFiles(folder: string, files: Files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content);
  }
}

/** Every file below a folder, dot-files included: text where it is UTF-8, else bytes. */
export function readFiles(folder: string): Files {
  const files: Files = {};
  // Node 24's recursive readdir follows links to folders.
  for (const name of glob.sync("**", { cwd: folder, dot: true, followSymbolicLinks: false })) {
    const bytes = fs.readFileSync(path.join(folder, name));
    files[name] = Buffer.from(bytes.toString()).equals(bytes) ? bytes.toString() : bytes;
  }
  return files;
}

/** Copies a file, or the files below a folder. `cpSync` aborts on Windows for a path that is not ASCII. */
export function copyFiles(from: string, to: string) {
  if (fs.statSync(from).isFile()) fs.copyFileSync(from, to);
  else writeFiles(to, readFiles(from));
}

/** For a test that makes symbolic links, which Windows allows only in Developer Mode, and Wine only pretends to. */
export const needsLinks = { skip: isWindows && !canLink() && "symbolic links cannot be made here" };

/** For a test that asks a process to stop. On Windows, that kills it. */
export const needsSignals = { skip: isWindows && "Windows has no such signal" };

function canLink() {
  const folder = scratch({ file: "" });
  try {
    fs.symlinkSync("file", path.join(folder, "link"));
    return fs.lstatSync(path.join(folder, "link")).isSymbolicLink();
  } catch {
    return false;
  }
}

/** Retries an assertion until it holds, for things that happen in the background. */
export async function eventually<T>(check: () => T | Promise<T>, timeoutMs = isWindows ? 60_000 : 15_000) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  }
}
