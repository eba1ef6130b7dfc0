import fs from "node:fs";
import path from "node:path";
import { scratch, writeFiles } from "../support/scratch.ts";
import { generateNotes } from "./generate/notes.ts";

export function generateVault(folder: string, count: number, seed: number): string {
  for (const note of generateNotes(count, seed)) {
    writeFiles(folder, { [note.path]: note.text });
    fs.utimesSync(path.join(folder, note.path), note.modified, note.modified);
  }
  return folder;
}

/** A copy that is safe to write to. Symbolic links are left out, since they could lead back to real notes. */
export function copyVault(source: string): string {
  const copy = scratch();
  fs.cpSync(fs.realpathSync(source), copy, {
    recursive: true,
    preserveTimestamps: true,
    filter: (file) => path.basename(file) !== ".git" && !fs.lstatSync(file).isSymbolicLink(),
  });
  return copy;
}
