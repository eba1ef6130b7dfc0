import { numberedPath, titleOf } from "../paths.ts";
import type { Saved } from "../vault/types.ts";
import type { Vault } from "../vault/vault.ts";
import { composeNote, type NoteParts } from "./compose.ts";
import { noteFilename } from "./naming.ts";

/** Makes `<prefix> YYYY-MM-DD HHmm.md` at the vault's root. A taken name gains `-2`, `-3` and so on. */
export async function createNote(
  vault: Vault,
  prefix: string,
  { date = new Date(), ...parts }: Omit<NoteParts, "title">,
): Promise<Saved> {
  const path = noteFilename(prefix, date);
  // A template's `{{title}}` has to include the number.
  let number = 1;
  while (parts.template && (await vault.file(numberedPath(path, number)))) number++;
  const title = titleOf(numberedPath(path, number));
  return vault.create(path, await composeNote(vault, { ...parts, title, date }), { numbered: true });
}
