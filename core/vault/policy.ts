import { existsSync } from "node:fs";
import { join } from "node:path";
import { MynoteError } from "../base/errors.ts";
import { folderOf, joinPath, nameOf, tidyPath, titleOf } from "../base/paths.ts";
import { comparable, covering, hiding, type PathTest } from "../config/path-entries.ts";
import type { Policy } from "../config/schema.ts";
import { realPath } from "../store/disk/drive.ts";
import { probe } from "../store/disk/probe.ts";
import { DESCRIPTIONS_PATH, withoutRows } from "./descriptions.ts";
import { type Decoded, kindOf, withText } from "./files.ts";
import type { HiddenPlaces } from "./hidden-places.ts";
import type { VaultFile } from "./types.ts";

const SCRIPT = /\.(?:[cm]?[jt]s|json)$/i;

const isDescriptions = hiding([DESCRIPTIONS_PATH]);
const DESCRIPTIONS_TITLE = titleOf(DESCRIPTIONS_PATH);

/** What one client may see and write. Each layer can only narrow the ones before it. */
export class PathPolicy {
  readonly readOnly: boolean;
  /** The entries that every layer allows and none hides; absent when no layer sets any. */
  readonly writePaths: readonly string[] | undefined;
  /** Equal for two policies that see the same files; empty when nothing is hidden. */
  readonly viewKey: string;
  /** The entries of `hiddenPaths` in every layer. */
  readonly hiddenPaths: readonly string[];
  /** Takes a vault path. */
  readonly isHidden: PathTest;
  /** The writes that wait for the owner: in these places, of more files than this, and of code. */
  readonly approval: {
    readonly covers?: PathTest | undefined;
    readonly over: number;
    readonly scripts: boolean;
  };
  /** This policy with one more layer. */
  readonly narrowed: (layer: Policy) => PathPolicy;
  readonly #writable: readonly PathTest[];
  readonly #isCovered: PathTest;
  readonly #places: HiddenPlaces;
  readonly #rootOnly: boolean;
  readonly #holdsPlugins: PathTest;

  /** `pluginFolders` are the vault's folders, if any, that this server loads code from. `places` follows renames. */
  constructor(
    layers: readonly Policy[],
    scan: "recursive" | "root",
    pluginFolders: readonly string[],
    places: HiddenPlaces,
  ) {
    const hidden = [...new Set(layers.flatMap((layer) => layer.hiddenPaths ?? []))].sort();
    const writeLists = layers.flatMap(({ writePaths }) => (writePaths ? [writePaths] : []));
    this.#isCovered = hidden.length > 0 ? places.hiding(hidden) : () => false;
    this.hiddenPaths = hidden;
    this.#places = places;
    this.#rootOnly = scan === "root";
    this.#writable = writeLists.map(covering);
    this.#holdsPlugins = covering(pluginFolders);
    const approvePaths = layers.flatMap((layer) => layer.approvePaths ?? []);
    this.approval = {
      covers: approvePaths.length > 0 ? covering(approvePaths) : undefined,
      over: Math.min(...layers.map(({ approveOver = Infinity }) => approveOver)),
      scripts: !layers[0]?.trustScripts || layers.some(({ trustScripts }) => trustScripts === false),
    };
    this.narrowed = (layer) => new PathPolicy([...layers, layer], scan, pluginFolders, places);
    this.readOnly = layers.some((layer) => layer.readOnly);
    this.viewKey = hidden.length > 0 || this.#rootOnly ? JSON.stringify(hidden) : "";
    this.isHidden = (path) => this.#isCovered(path) || this.#isBelowRoot(path);
    this.writePaths =
      writeLists.length > 0
        ? [...new Set(writeLists.flat())].filter(
            (entry) =>
              this.isInWritePaths(comparable(entry.trim())) &&
              !this.#isCovered(tidyPath(entry.trim().normalize("NFC"))),
          )
        : undefined;
  }

  /** Throws while hidden files are unaccounted for. `isHidden` is then true of every path. */
  assertNoneMissing(): void {
    this.#places.assertNoneMissing(this.hiddenPaths);
  }

  /** Like `isHidden`, for a path as a caller wrote it. */
  hidesRequest(path: string): boolean {
    this.assertNoneMissing();
    return this.viewKey !== "" && this.isHidden(tidyPath(path.normalize("NFC")));
  }

  /** The file as this client sees it: the folder descriptions lack the rows of hidden folders. */
  shown<File extends VaultFile | undefined>(file: File): File {
    const rest = this.#withoutHiddenRows(file);
    return rest && file?.kind === "note" ? (withText(file, rest.text) as File) : file;
  }

  /** Like `shown`, for a file that is to be written back. */
  opened(decoded: Decoded): Decoded {
    const rest = this.#withoutHiddenRows(decoded.file);
    if (!rest) return decoded;
    const inner = decoded.masked;
    const restore = (text: string): string => inner?.restore(rest.restore(text)) ?? rest.restore(text);
    const masked = { text: rest.text, secrets: inner?.secrets ?? [], restore };
    return { ...decoded, file: this.shown(decoded.file), masked };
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
    const isHidden = this.#isCovered(tidyPath(path.normalize("NFC")));
    const refuse = (reason: string): never => {
      // By way of a link or an absolute path, `path` has the spelling of the hidden file that is there.
      if (isHidden) throw new MynoteError("FORBIDDEN", `That path cannot be written: ${reason}`);
      throw new MynoteError("FORBIDDEN", `${path} cannot be written: ${reason}`, { path });
    };
    if (isAgentInstructions(path)) refuse("files of that name instruct agents, so only people edit them.");
    if (SCRIPT.test(path) && (this.#holdsPlugins(path) || /^mynote\.config\./i.test(nameOf(path)))) {
      refuse("this server would run it as code.");
    }
    if (!this.isInWritePaths(path)) {
      refuse(`this client may write only in: ${this.writePaths?.join(", ") || "(nowhere)"}.`);
    }
    if (this.#isBelowRoot(path)) refuse('with scan: "root", notes live at the top of the vault.');
    if (isHidden) refuse("that place is closed to this client.");
  }

  #withoutHiddenRows(file: VaultFile | undefined): ReturnType<typeof withoutRows> {
    if (this.viewKey === "" || file?.kind !== "note" || !file.path.startsWith(DESCRIPTIONS_TITLE))
      return undefined;
    return isDescriptions(file.path)
      ? withoutRows(file.parsed, (folder) => this.#isCovered(tidyPath(folder)))
      : undefined;
  }

  #isBelowRoot(path: string): boolean {
    return this.#rootOnly && path.includes("/") && kindOf(path) !== "attachment";
  }
}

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
      const target = realPath(place).normalize();
      if (!links.has(target)) links.set(target, name);
    }
    return links;
  }
}
