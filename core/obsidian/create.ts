import { numberedPath, tidyPath, titleOf, withNoteExtension } from "../base/paths.ts";
import { noteFilename } from "../base/stamped-names.ts";
import { compareText } from "../base/text.ts";
import type { Saved } from "../vault/types.ts";
import type { Vault } from "../vault/vault.ts";
import { composeNote, type NoteParts } from "./compose.ts";

/** Makes `<prefix> YYYY-MM-DD HHmm.md` at the root, or where the client may. A taken name gains a number. */
export async function createNote(
  vault: Vault,
  prefix: string,
  { date = new Date(), ...parts }: Omit<NoteParts, "title">,
): Promise<Saved> {
  const path = await writablePath(vault, noteFilename(prefix, date));
  // A template's `{{title}}` has to include the number.
  let number = 1;
  while (parts.template && (await vault.file(numberedPath(path, number)))) number++;
  const title = titleOf(numberedPath(path, number));
  return vault.create(path, await composeNote(vault, { ...parts, title, date }), { numbered: true });
}

/** At the root, or else in the first writable folder. With neither, the root's refusal says where to write. */
async function writablePath(vault: Vault, name: string): Promise<string> {
  if (vault.canWrite(name)) return name;
  const takes = (folder: string): boolean => folder !== "" && vault.canWrite(`${folder}/${name}`);
  const existing = (await vault.folders()).sort(compareText);
  for (const entry of vault.options.writePaths ?? []) {
    const folder = tidyPath(entry.trim()).replace(/\/?[^/]*[*?{].*/s, "");
    if (!takes(folder)) continue;
    // An entry may name a single file, and a note without its `.md`.
    const isFile =
      /\.md$/i.test(folder) || (await vault.file(folder)) || (await vault.file(withNoteExtension(folder)));
    if (!isFile || existing.includes(folder)) return `${folder}/${name}`;
  }
  const folder = existing.find(takes);
  return folder ? `${folder}/${name}` : name;
}
