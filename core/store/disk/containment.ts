import fs from "node:fs";
import nodePath from "node:path";
import { hasCode, MynoteError } from "../../base/errors.ts";
import { folderOf, isWithin, joinPath, nameOf } from "../../base/paths.ts";
import { explain, invalidPath, isAbsent, vaultUnavailable } from "../errors.ts";
import type { Location } from "../types.ts";
import { type Drive, driveOf, realPath } from "./drive.ts";
import { behindPlaceholder, placeholderFor } from "./names.ts";
import { probe } from "./probe.ts";
import type { Spellings } from "./spellings.ts";

const MAX_PATH_LENGTH = 4096;

/**
 * Keeps every path inside the vault. A "disk path" is a vault path in the spelling that the disk has, and a "place" is
 * the absolute form of one.
 */
export class Containment {
  readonly root: string;
  readonly #spellings: Spellings;
  /** The root as configured and as it really is, in the form of callers' paths. */
  readonly #prefixes: string[];
  #ignoresCase: boolean | undefined;
  #device: number | undefined;
  #drive: Drive | undefined;

  constructor(configuredRoot: string, spellings: Spellings) {
    try {
      this.root = realPath(configuredRoot);
    } catch {
      throw vaultUnavailable();
    }
    this.assertAvailable();
    this.#spellings = spellings;
    this.#prefixes = [this.root, nodePath.resolve(configuredRoot)].map(withSlashes);
  }

  get drive(): Drive {
    return this.#drive!;
  }

  placeOf(diskPath: string): string {
    return diskPath ? `${this.root}/${diskPath}` : this.root;
  }

  /** Undefined for a place outside the vault. */
  diskPathOf(place: string): string | undefined {
    const relative = nodePath.relative(this.root, place).replaceAll(nodePath.sep, "/");
    return isWithin(relative, "..") || nodePath.isAbsolute(relative) ? undefined : relative;
  }

  assertAvailable(): void {
    const stats = probe(this.root);
    if (!stats?.isDirectory()) throw vaultUnavailable();
    // An unmounted disk leaves an empty folder behind, and what is written there is hidden when it returns.
    const isOtherDisk = stats.dev !== (this.#device ?? stats.dev);
    if (isOtherDisk && fs.readdirSync(this.root).length === 0) throw vaultUnavailable();
    if (stats.dev !== this.#device) this.#drive = driveOf(this.root);
    this.#device = stats.dev;
  }

  /** True for a folder that is reached through no link. */
  isRealFolder(diskPath: string): boolean {
    const isFolder = probe(this.placeOf(diskPath))?.isDirectory() ?? false;
    return isFolder && (diskPath === "" || this.isRealFolder(folderOf(diskPath)));
  }

  locate(input: string): Location {
    try {
      const names = this.#split(input);
      return this.#exactHit(names.join("/")) ?? this.#follow(names, input);
    } catch (error) {
      this.assertAvailable();
      throw hasCode(error, "ELOOP")
        ? invalidPath(input, "its links form a loop")
        : explain(error, "reach", input);
    }
  }

  isLink(input: string): boolean {
    const names = this.#split(input);
    const name = names.pop();
    const folder = this.spell(this.locate(names.join("/")).path);
    if (name === undefined || folder === undefined) return false;
    const spelled = this.#choose(folder, name) ?? name;
    return probe(this.placeOf(joinPath(folder, spelled)))?.isSymbolicLink() ?? false;
  }

  /** The disk path of an existing vault path, with no link followed and letter case as given. */
  spell(path: string): string | undefined {
    let diskPath = "";
    let stats: fs.Stats | undefined;
    for (const name of path ? path.split("/") : []) {
      const folder = this.placeOf(diskPath);
      if (!(stats ?? probe(folder))?.isDirectory()) return undefined;
      stats = probe(`${folder}/${name}`);
      const spelled = stats ? name : this.#otherForm(folder, name);
      if (spelled === undefined) return undefined;
      diskPath = joinPath(diskPath, spelled);
    }
    return diskPath;
  }

  #otherForm(folder: string, name: string): string | undefined {
    if (/^[ -~]*$/.test(name)) return undefined;
    const decomposed = name.normalize("NFD");
    if (probe(`${folder}/${decomposed}`)) return decomposed;
    return preferredForm(this.#spellings.of(folder, name), name);
  }

  #split(input: string): string[] {
    if (input.length > MAX_PATH_LENGTH) throw invalidPath(`${input.slice(0, 80)}…`, "it is too long");
    if (input.includes("\0")) throw invalidPath(input, "it holds a NUL character");
    const path = withSlashes(input);
    const prefix = this.#prefixes.find((root) => isWithin(path, root));
    const names = path
      .slice(prefix?.length)
      .split("/")
      .filter((name) => name !== "" && name !== ".");
    if (names.includes("..")) throw invalidPath(input, `".." could lead out of the vault`);
    if (names.some((name) => name.startsWith("."))) {
      throw invalidPath(input, "files and folders whose names start with a dot are closed");
    }
    if (prefix === undefined && this.#isElsewhere(path, names)) {
      throw invalidPath(input, "it is outside the vault. Give a path relative to the vault");
    }
    return names;
  }

  /** A leading slash means the vault's root, unless the path goes on with a folder that only the system has. */
  #isElsewhere(path: string, [first, ...rest]: string[]): boolean {
    if (/^[a-z]:\//i.test(path)) return true;
    if (!path.startsWith("/") || first === undefined || rest.length === 0) return false;
    return this.#spellings.of(this.root, first).length === 0 && fs.readdirSync("/").includes(first);
  }

  #exactHit(path: string): Location | undefined {
    const place = this.placeOf(path);
    const stats = probe(place);
    if (!stats || stats.isSymbolicLink() || this.#needsListing(path)) return undefined;
    const real = realPath(place);
    return {
      path: real === place ? path : this.#admit(real, path).normalize("NFC"),
      kind: kindOf(stats, path),
    };
  }

  /** On Linux and on virtual drives, realpath does not give a name's own letter case where case is ignored. */
  #needsListing(path: string): boolean {
    if (path === "") return false;
    if (process.platform !== "linux") return this.drive.kind === "virtual";
    if (this.#ignoresCase === undefined) {
      const [folder, name] = [this.placeOf(folderOf(path)), nameOf(path)];
      const swapped = name.replace(/[a-z]/gi, (letter) =>
        letter < "a" ? letter.toLowerCase() : letter.toUpperCase(),
      );
      if (swapped === name) return true;
      this.#ignoresCase =
        probe(`${folder}/${swapped}`) !== undefined && this.#spellings.of(folder, name).length < 2;
    }
    return this.#ignoresCase;
  }

  #follow(names: string[], input: string): Location {
    let diskPath = "";
    let kind: Location["kind"] = "folder";
    for (const [index, name] of names.entries()) {
      const folder = this.placeOf(diskPath);
      const spelled: string | undefined = kind === "folder" ? this.#choose(diskPath, name) : undefined;
      if (spelled === undefined) {
        // Windows knows `.obsidian` as OBSIDI~1 too, and lists only the first.
        if (kind === "folder" && /~\d/.test(name) && probe(`${folder}/${name}`))
          throw invalidPath(input, "it holds a short name of Windows. Give the full name");
        const isLast = kind === "folder" && index === names.length - 1;
        const [placeholder] = isLast ? this.#spellings.of(folder, placeholderFor(name)) : [];
        const rest = placeholder ? behindPlaceholder(placeholder) : undefined;
        const path = joinPath(diskPath, rest ?? names.slice(index).join("/")).normalize("NFC");
        return { path, kind: rest ? "placeholder" : "missing" };
      }
      diskPath = joinPath(diskPath, spelled);
      let stats = probe(this.placeOf(diskPath));
      if (stats?.isSymbolicLink()) {
        diskPath = this.#admit(targetOf(this.placeOf(diskPath), input), input);
        stats = probe(this.placeOf(diskPath));
      }
      kind = stats ? kindOf(stats, input) : "missing";
    }
    return { path: diskPath.normalize("NFC"), kind };
  }

  #choose(diskFolder: string, name: string): string | undefined {
    const folder = this.placeOf(diskFolder);
    if (process.platform === "linux" && this.#ignoresCase === false && probe(`${folder}/${name}`))
      return name;
    const spellings = this.#spellings.of(folder, name);
    const forms = [...new Set(spellings.map((spelling) => spelling.normalize("NFC")))].sort();
    if (forms.length > 1 && !forms.includes(name)) {
      const candidates = forms.map((form) => joinPath(diskFolder.normalize("NFC"), form));
      const message = `"${name}" fits several names that differ only in letter case. Give one exactly.`;
      throw new MynoteError("AMBIGUOUS", message, { candidates });
    }
    return preferredForm(spellings, forms.length === 1 ? forms[0]! : name);
  }

  #admit(real: string, input: string): string {
    const diskPath = this.diskPathOf(real);
    if (diskPath === undefined) throw invalidPath(input, "it is a link that leads outside the vault");
    if (/(?:^|\/)\./.test(diskPath)) throw invalidPath(input, "it is a link that leads to a dot-name");
    return diskPath;
  }
}

/** Of the Unicode forms of one name that a folder holds, the one that its vault path stands for. */
export function preferredForm(spellings: string[], name: string): string | undefined {
  const forms = spellings.filter((spelling) => spelling.normalize("NFC") === name).sort();
  return [name, name.normalize("NFD")].find((form) => forms.includes(form)) ?? forms[0];
}

function withSlashes(path: string): string {
  return path.replaceAll("\\", "/").normalize("NFC");
}

function targetOf(link: string, input: string): string {
  try {
    return realPath(link);
  } catch (error) {
    throw isAbsent(error) ? invalidPath(input, "it is a link whose target is missing") : error;
  }
}

function kindOf(stats: fs.Stats, input: string): "file" | "folder" {
  if (stats.isFile()) return "file";
  if (stats.isDirectory()) return "folder";
  throw invalidPath(input, "it is neither a regular file nor a folder");
}
