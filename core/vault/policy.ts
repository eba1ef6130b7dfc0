import picomatch from "picomatch";
import type { Policy } from "../config/schema.ts";
import { MynoteError } from "../errors.ts";
import { folderOf, isWithin, nameKey, nameOf } from "../paths.ts";
import { kindOf } from "./files.ts";

type PathTest = (path: string) => boolean;

/** Agents obey these files, so an agent must not be able to change them. */
export function isAgentInstructions(path: string): boolean {
  return /^(?:claude|agents)\.md$/i.test(nameOf(path));
}

/** A path as a person would type it, in the form that patterns are compared in. */
function comparable(path: string): string {
  const segments = nameKey(path.trim()).split(/[\\/]/);
  return segments.filter((segment) => segment !== "" && segment !== ".").join("/");
}

/** An entry covers the folder, file or note that it names, or whatever it matches as a glob. */
function covering(entries: readonly string[]): PathTest {
  const literals = entries.map(comparable);
  const globs = literals.filter((entry) => /[*?{]/.test(entry));
  const matchesGlob = globs.length > 0 ? picomatch(globs, { dot: true, nonegate: true }) : undefined;
  return (path) => {
    const key = path.toLowerCase();
    if (literals.some((entry) => isWithin(key, entry) || key === `${entry}.md`)) return true;
    for (let part = key; matchesGlob && part; part = folderOf(part)) if (matchesGlob(part)) return true;
    return false;
  };
}

/** What one client may see and write. Each layer can only narrow the ones before it. */
export class PathPolicy {
  readonly readOnly: boolean;
  /** The entries that every layer allows; absent when no layer sets any. */
  readonly writePaths: readonly string[] | undefined;
  /** Equal for two policies that see the same files; empty when nothing is hidden. */
  readonly viewKey: string;
  /** Takes a vault path. */
  readonly isHidden: PathTest;
  readonly #writable: readonly PathTest[];
  readonly #rootOnly: boolean;

  constructor(layers: readonly Policy[], scan: "recursive" | "root") {
    const hidden = [...new Set(layers.flatMap((layer) => layer.hiddenPaths ?? []))].sort();
    const writeLists = layers.flatMap(({ writePaths }) => (writePaths ? [writePaths] : []));
    const isCovered = hidden.length > 0 ? covering(hidden) : () => false;
    this.#rootOnly = scan === "root";
    this.#writable = writeLists.map(covering);
    this.readOnly = layers.some((layer) => layer.readOnly);
    this.viewKey = hidden.length > 0 || this.#rootOnly ? JSON.stringify(hidden) : "";
    this.isHidden = (path) => isCovered(path) || this.#isBelowRoot(path);
    this.writePaths =
      writeLists.length > 0
        ? [...new Set(writeLists.flat())].filter((entry) => this.isInWritePaths(comparable(entry)))
        : undefined;
  }

  /** Like `isHidden`, for a path as a caller wrote it. */
  hidesRequest(path: string): boolean {
    return this.viewKey !== "" && this.isHidden(comparable(path));
  }

  isInWritePaths(path: string): boolean {
    return this.#writable.every((covers) => covers(path));
  }

  assertNotReadOnly(): void {
    if (this.readOnly) throw new MynoteError("FORBIDDEN", "This client has read-only access to the vault.");
  }

  /** The answer depends on the path alone, so it does not tell whether a hidden file exists. */
  assertWritable(path: string): void {
    this.assertNotReadOnly();
    const refuse = (reason: string): never => {
      throw new MynoteError("FORBIDDEN", `${path} cannot be written: ${reason}`, { path });
    };
    if (isAgentInstructions(path))
      refuse("CLAUDE.md and AGENTS.md instruct agents, so only people edit them.");
    if (!this.isInWritePaths(path)) {
      refuse(`this client may write only in: ${this.writePaths?.join(", ") || "(nowhere)"}.`);
    }
    if (this.#isBelowRoot(path)) refuse('with scan: "root", notes live at the top of the vault.');
    if (this.hidesRequest(path)) refuse("that place is closed to this client.");
  }

  #isBelowRoot(path: string): boolean {
    return this.#rootOnly && path.includes("/") && kindOf(path) !== "attachment";
  }
}
