import { folderOf, joinPath, nameOf } from "../base/paths.ts";
import { attachmentFilename } from "../base/stamped-names.ts";
import { formatLink, linkStyleOf } from "../links/generate.ts";
import { FileNames } from "../links/resolver.ts";
import type { Vault } from "../vault/vault.ts";
import { attachmentFolder } from "./settings.ts";

export interface SavedAttachment {
  readonly path: string;
  readonly filename: string;
  /** `![[name]]`, with as much of the path as it takes to reach this very file. */
  readonly wikilink: string;
  /** The same embed in the vault's own link style. */
  readonly link: string;
  readonly change: string;
}

/** Saves a file where the vault keeps attachments. `note` is the one that will embed it; a root note by default. */
export async function saveAttachment(
  vault: Vault,
  filename: string,
  bytes: Buffer,
  note?: string,
): Promise<SavedAttachment> {
  const from = note ? (await vault.find(note, { forWrite: true })).path : "";
  const folder = await attachmentFolder(vault, folderOf(from));
  const style = linkStyleOf(await vault.setting("app.json"));
  const resolver = await vault.index(FileNames);
  const { path, change } = await vault.attach(joinPath(folder, attachmentFilename(filename)), bytes);
  const wikilink = formatLink(resolver, path, from, { ...style, syntax: "wiki" }, { embed: true });
  const link = formatLink(resolver, path, from, style, { embed: true });
  return { path, filename: nameOf(path), wikilink, link, change };
}
