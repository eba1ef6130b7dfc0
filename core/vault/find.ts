import { distance } from "fastest-levenshtein";
import { unlessEmpty } from "../base/collections.ts";
import { MynoteError } from "../base/errors.ts";
import { nameKey, nameOf, titleOf, withNoteExtension } from "../base/paths.ts";
import { forEachInSlices } from "../base/slices.ts";
import { compareText } from "../base/text.ts";
import { byNameOrLink } from "../markdown/link-text.ts";
import { findBlock, findSection, resolveSubpath, subpathKind } from "../markdown/section.ts";
import type { Block, Heading, Span } from "../markdown/types.ts";
import { kindOf } from "./files.ts";
import type { Gate } from "./gate.ts";
import { KeyIndex } from "./key-index.ts";
import type { Found, Note, VaultFile } from "./types.ts";

const MAX_CANDIDATES = 20;
const MAX_SUGGESTIONS = 5;

class AliasIndex extends KeyIndex {
  protected keysOf({ parsed }: Note): string[] {
    return [...new Set(parsed.aliases.map(nameKey))];
  }
}

interface FindOptions {
  readonly anyKind?: boolean;
  readonly forWrite?: boolean;
  /** For a move or a delete, which must not pass through a symbolic link to its target. */
  readonly noLink?: boolean;
}

/** Finds a file by path, name, alias or link text. A missing one never resolves to a similar one. */
export function find(gate: Gate, request: string, options: FindOptions = {}): Promise<Found> {
  return byNameOrLink(request, async (name, link) => {
    const found = await findNamed(gate, name, options);
    if (!link) return found;
    const { path } = found;
    const { subpath, isBare } = link;
    // Deleting `[[Plan#Old]]` must not delete all of Plan, and a missing `Plan | 2027` is not Plan.
    if (options.forWrite && (subpath || isBare)) {
      const advice = "If that file is meant, give its path, and any heading or block in its own argument.";
      const message = `"${request}" is no whole file, though it leads into ${path}. ${advice}`;
      throw new MynoteError(isBare ? "FILE_NOT_FOUND" : "INVALID_ARGUMENT", message, { candidates: [path] });
    }
    // A missing `C# basics` is not the note C, unless that has such a heading.
    const file = isBare && subpath ? await gate.current(path) : undefined;
    if (file?.kind === "note") partAt(file, subpath);
    return subpath ? { ...found, subpath } : found;
  });
}

/** What a link's `#Heading` or `#^id` leads to. A miss throws, with what the note has instead. */
export function partAt({ parsed, path }: Note, subpath: string | undefined): Span | undefined {
  if (!subpath || subpath === "#") return undefined;
  const find = subpathKind(subpath) === "block" ? findBlock : findSection;
  return spanOf(resolveSubpath(parsed, subpath) ?? find(parsed, subpath.slice(1), { path }));
}

export function spanOf(part: Heading | Block): Span {
  return { start: part.start, end: "sectionEnd" in part ? part.sectionEnd : part.end };
}

async function findNamed(
  gate: Gate,
  name: string,
  { anyKind = false, forWrite = false, noLink = false }: FindOptions,
): Promise<Found> {
  if (name.trim() === "")
    throw new MynoteError("INVALID_ARGUMENT", "Name a note by its path, name or alias.");
  const spellings = [...new Set([...(anyKind ? [name] : []), withNoteExtension(name)])];
  const exists = (path: string): boolean => ["file", "placeholder"].includes(gate.locate(path).kind);

  let invalid: unknown;
  let exact: string | undefined;
  try {
    for (const spelling of spellings) {
      const { path, kind } = gate.locate(spelling);
      if (kind !== "file" && kind !== "placeholder") continue;
      if (noLink) gate.refuseLink(spelling, path);
      // A bare name is a root note's path too, but it may fit other notes as well.
      if (spelling === name || /[\\/]/.test(name) || !forWrite) return { path };
      exact = path;
      break;
    }
  } catch (error) {
    if (!(error instanceof MynoteError) || error.code !== "INVALID_PATH") throw error;
    // An alias such as ".NET" is not a valid path.
    invalid = error;
  }

  const byName = (): string[] => {
    for (const spelling of invalid ? [] : spellings) {
      const key = nameKey(spelling).replaceAll("\\", "/");
      const fits = (path: string): boolean => `/${path.toLowerCase()}`.endsWith(`/${key}`) && exists(path);
      const paths = gate.catalogue.named(nameOf(key)).filter(fits);
      if (paths.length > 0) return paths;
    }
    return [];
  };

  await gate.shared.scanner.listed();
  let paths = [...new Set([...(exact ? [exact] : []), ...byName()])];
  if (paths.length === 0)
    paths = (await (await gate.view()).index(AliasIndex)).pathsWith(nameKey(name)).filter(exists);
  if (paths.length === 0 && !invalid) {
    await gate.shared.scanner.relist();
    paths = byName();
  }

  const [path, ...others] = paths.sort((a, b) => a.length - b.length || compareText(a, b));
  if (path === undefined) throw invalid ?? (await notFound(gate, name, anyKind));
  if (others.length === 0) return { path };
  if (!forWrite) return { path, ambiguous: others.slice(0, MAX_CANDIDATES) };
  throw new MynoteError("AMBIGUOUS", `"${name}" fits ${paths.length} files. Give the full path of one.`, {
    candidates: paths.slice(0, MAX_CANDIDATES),
  });
}

async function notFound(gate: Gate, name: string, anyKind: boolean): Promise<MynoteError> {
  const other = gate.locate(name);
  if (other.kind === "folder" || other.kind === "file") {
    const what = other.kind === "folder" ? "a folder" : "not a note: only .md files are";
    return new MynoteError("INVALID_PATH", `${other.path || "/"} is ${what}. Name a note instead.`);
  }
  const pathOf = (text: string): string =>
    anyKind && kindOf(text) !== "note" && /\.\w+$/.test(text) ? text : withNoteExtension(text);
  const path = pathOf(name);
  const files = (await gate.view()).files().filter((file) => anyKind || file.kind === "note");
  const candidates = await similarPaths(nameKey(titleOf(pathOf(name.trim()))), files);
  const advice =
    candidates.length > 0 ? "If one of the candidates is meant, give its path." : "Search for it.";
  return new MynoteError("FILE_NOT_FOUND", `No note has the path, name or alias "${name}". ${advice}`, {
    path,
    candidates: unlessEmpty(candidates),
  });
}

async function similarPaths(title: string, files: readonly VaultFile[]): Promise<string[]> {
  const tolerance = Math.max(1, Math.floor(title.length / 3));
  const scored: { path: string; gap: number }[] = [];
  await forEachInSlices(files, ({ path, title: otherTitle }) => {
    const other = otherTitle.toLowerCase();
    const gap = Math.abs(other.length - title.length) <= tolerance ? distance(title, other) : Infinity;
    if (gap <= tolerance) scored.push({ path, gap });
    else if (other.includes(title)) scored.push({ path, gap: tolerance + other.length });
  });
  scored.sort((a, b) => a.gap - b.gap || compareText(a.path, b.path));
  return scored.slice(0, MAX_SUGGESTIONS).map(({ path }) => path);
}
