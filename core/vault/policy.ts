import { MynoteError } from "../base/errors.ts";
import { nameOf, tidyPath, titleOf } from "../base/paths.ts";
import { comparable, covering, hiding, type PathTest } from "../config/path-entries.ts";
import type { Policy } from "../config/schema.ts";
import { DESCRIPTIONS_PATH, withoutRows } from "./descriptions.ts";
import { type Decoded, kindOf, withText } from "./files.ts";
import type { HiddenPlaces } from "./hidden-places.ts";
import { isAgentInstructions } from "./instructions.ts";
import type { VaultFile } from "./types.ts";

const SCRIPT = /\.(?:[cm]?[jt]s|json)$/i;

const isDescriptions = hiding([DESCRIPTIONS_PATH]);
const DESCRIPTIONS_TITLE = titleOf(DESCRIPTIONS_PATH);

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
