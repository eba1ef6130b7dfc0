import type { Policy } from "../config/schema.ts";
import { MynoteError } from "../errors.ts";
import { nameOf } from "../paths.ts";
import { kindOf } from "./files.ts";
import { isAgentInstructions } from "./instructions.ts";
import { comparable, covering, hiding, type PathTest } from "./path-entries.ts";

const SCRIPT = /\.(?:[cm]?[jt]s|json)$/i;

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
  readonly #isCovered: PathTest;
  readonly #rootOnly: boolean;
  readonly #holdsPlugins: PathTest;

  /** `pluginFolders` are the vault's folders, if any, that this server loads code from. */
  constructor(layers: readonly Policy[], scan: "recursive" | "root", pluginFolders: readonly string[]) {
    const hidden = [...new Set(layers.flatMap((layer) => layer.hiddenPaths ?? []))].sort();
    const writeLists = layers.flatMap(({ writePaths }) => (writePaths ? [writePaths] : []));
    this.#isCovered = hidden.length > 0 ? hiding(hidden) : () => false;
    this.#rootOnly = scan === "root";
    this.#writable = writeLists.map(covering);
    this.#holdsPlugins = covering(pluginFolders);
    this.readOnly = layers.some((layer) => layer.readOnly);
    this.viewKey = hidden.length > 0 || this.#rootOnly ? JSON.stringify(hidden) : "";
    this.isHidden = (path) => this.#isCovered(path) || this.#isBelowRoot(path);
    this.writePaths =
      writeLists.length > 0
        ? [...new Set(writeLists.flat())].filter((entry) => this.isInWritePaths(comparable(entry.trim())))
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
    const isHidden = this.#isCovered(comparable(path));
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

  #isBelowRoot(path: string): boolean {
    return this.#rootOnly && path.includes("/") && kindOf(path) !== "attachment";
  }
}
