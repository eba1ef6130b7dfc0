import { DESCRIPTIONS_PATH, readDescriptions, withDescription } from "../vault/descriptions.ts";
import type { Vault } from "../vault/vault.ts";

/** Sets a folder's description or, given none, removes it. Returns the change's id, if there was one. */
export async function describeFolder(
  vault: Vault,
  folder: string,
  description: string,
): Promise<string | undefined> {
  if (description.trim() === "" && (await readDescriptions(vault))(folder) === undefined) return undefined;
  const saved = await vault.write(DESCRIPTIONS_PATH, (note) =>
    withDescription(note?.text ?? "", folder, description),
  );
  return saved.change;
}
