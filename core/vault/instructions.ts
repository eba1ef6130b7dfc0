import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { MynoteError } from "../base/errors.ts";
import { folderOf, joinPath, nameOf } from "../base/paths.ts";
import { probe } from "../store/disk/probe.ts";

const LINK_NAMES = ["CLAUDE.md", "AGENTS.md", "GEMINI.md"];

/** Agents obey these files, so an agent must not be able to change them. `Gemini.md` is a note about it. */
export function isAgentInstructions(path: string): boolean {
  const name = nameOf(path);
  return /^(?:claude(?:\.local)?|agents(?:\.override)?)\.md$/iu.test(name) || name === "GEMINI.md";
}

/**
 * Tells which files of a vault instruct agents. CLAUDE.md is often a symbolic link to a note of another name, at
 * the top of the vault or beside it. Each folder is looked at once, so make one of these for each change.
 */
export class Instructions {
  readonly #root: string;
  /** For each folder, its links' names by the real place that they lead to. */
  readonly #links = new Map<string, Map<string, string>>();

  constructor(root: string) {
    this.#root = root;
  }

  includes(path: string): boolean {
    return isAgentInstructions(path) || this.#linkTo(path) !== undefined;
  }

  /** The policy refuses the files that their name gives away; this refuses the others. */
  assertNotLinked(path: string): void {
    const link = this.#linkTo(path);
    if (link === undefined) return;
    const message = `${path} cannot be written: agents obey it as ${link}, so only people edit it.`;
    throw new MynoteError("FORBIDDEN", message, { path });
  }

  #linkTo(path: string): string | undefined {
    const place = join(this.#root, path).normalize();
    return this.#linksIn("").get(place) ?? this.#linksIn(folderOf(path)).get(place);
  }

  #linksIn(folder: string): Map<string, string> {
    let links = this.#links.get(folder);
    if (links) return links;
    this.#links.set(folder, (links = new Map()));
    for (const name of LINK_NAMES) {
      const place = join(this.#root, joinPath(folder, name));
      if (!probe(place)?.isSymbolicLink() || !existsSync(place)) continue;
      const target = realpathSync.native(place).normalize();
      if (!links.has(target)) links.set(target, name);
    }
    return links;
  }
}
