import { hasCode, MynoteError } from "../../base/errors.ts";
import { extensionOf, nameKey, nameOf } from "../../base/paths.ts";
import type { LinkGraph } from "../../links/graph.ts";
import { fencesOf, unfenced } from "../../markdown/block-text.ts";
import { byNameOrLink, hasLinkParts } from "../../markdown/link-text.ts";
import { missingFile } from "../../vault/files.ts";
import type { Note, VaultFile } from "../../vault/types.ts";
import type { VaultFiles } from "../../vault/vault.ts";

export interface BaseRequest {
  /** A `.base` file, or a note that holds or embeds a base; `#View` may follow. */
  readonly base?: string;
  /** A base's YAML. */
  readonly source?: string;
  readonly view?: string;
  /** Which of a note's bases, from 1. */
  readonly block?: number;
  /** The file that `this` stands for. */
  readonly this?: string;
  readonly includeExcluded?: boolean;
  readonly offset?: number;
  readonly limit?: number;
}

export interface BaseSource {
  readonly text: string;
  /** The file that holds the YAML. */
  readonly path?: string;
  /** The view that a link or an embed asks for. */
  readonly view?: string;
  /** What `this` stands for, unless the caller says otherwise. */
  readonly host?: VaultFile;
}

export async function findFile(vault: VaultFiles, name: string): Promise<VaultFile> {
  const { path, ambiguous } = await vault.find(name, { anyKind: true });
  const file = await vault.file(path);
  if (!file) throw new MynoteError("FILE_NOT_FOUND", `${path} no longer exists.`, { path });
  if (!ambiguous?.length || name.includes("/") || [name, `${name}.md`].includes(path)) return file;
  // The reply names the file that was taken, but rows for the wrong namesake would look just as right.
  const candidates = [path, ...ambiguous];
  throw new MynoteError("AMBIGUOUS", `"${name}" fits several files. Give one's path.`, { candidates });
}

/** The bases that a request names: one, or all those in a note. */
export async function locateBases(
  vault: VaultFiles,
  graph: LinkGraph,
  request: BaseRequest,
): Promise<BaseSource[]> {
  const { base, source } = request;
  if (source !== undefined && base === undefined) {
    return [{ text: unfenced(source) }];
  }
  if (base === undefined || source !== undefined) {
    throw new MynoteError(
      "INVALID_ARGUMENT",
      "Give either `base` (a .base file or a note) or `source` (YAML).",
    );
  }
  const { file, view } = await byNameOrLink(base, async (name, link) => ({
    file: await findBase(vault, name),
    view: link?.subpath?.slice(1),
  }));
  if (file.kind === "base") return [{ text: file.text, path: file.path, view, host: file }];
  const sources = file.kind === "note" ? await basesIn(vault, graph, file) : [];
  if (sources.length > 0) return sources.map((found) => ({ ...found, view: view ?? found.view, host: file }));
  const message = `${file.path} is no readable .base file, and neither holds a base block nor embeds a base.`;
  throw new MynoteError("INVALID_ARGUMENT", message, { path: file.path });
}

/** Vaults often have both `Books.base` and a note `Books`. */
async function findBase(vault: VaultFiles, name: string): Promise<VaultFile> {
  if (hasLinkParts(name) && !(await isOwnName(vault, name))) throw missingFile(name);
  if (["base", "md"].includes(extensionOf(name))) return findFile(vault, name);
  return findFile(vault, `${name}.base`).catch((error: unknown) => {
    if (!hasCode(error, "FILE_NOT_FOUND")) throw error;
    return findFile(vault, name);
  });
}

/** Otherwise `find` would read the text as a link itself, and take the view for a heading. */
async function isOwnName(vault: VaultFiles, name: string): Promise<boolean> {
  const key = nameKey(nameOf(name));
  const files = await vault.list({ withExcluded: true });
  return files.some((file) => nameKey(file.name) === key || nameKey(file.title) === key);
}

async function basesIn(vault: VaultFiles, graph: LinkGraph, note: Note): Promise<BaseSource[]> {
  const found = fencesOf(note.parsed, "base").map(({ start, text }): BaseSource & { start: number } => ({
    start,
    path: note.path,
    text,
  }));
  for (const { embed, commented, target, subpath, start } of note.parsed.links) {
    if (!embed || commented || extensionOf(target) !== "base") continue;
    const path = graph.resolve(target, note.path)?.path;
    const file = path === undefined ? undefined : await vault.file(path);
    if (file?.kind === "base") found.push({ start, path, text: file.text, view: subpath?.slice(1) });
  }
  return found.sort((a, b) => a.start - b.start);
}
