import type { Vault } from "mynote-mcp";
import { inlineOnly } from "mynote-mcp/unstable";

/** The part of an empty reply that says which of the properties asked for are inline fields. */
export async function inlinePart(vault: Vault, names: Iterable<string>): Promise<{ inlineFields?: string }> {
  const found = await inlineOnly(vault, names);
  return found ? { inlineFields: `${found.notice} Call query_dataview with: ${found.query}` } : {};
}
