import type { ParsedNote } from "../markdown/types.ts";
import type { Note, Saved } from "../vault/types.ts";
import type { Vault } from "../vault/vault.ts";

/** Saves the `text` that an edit returns, and hands back whatever else it said about the run that was saved. */
export async function editNote<Result extends { readonly text: string }>(
  vault: Vault,
  note: string,
  edit: (parsed: ParsedNote, note: Note) => Result,
  expectedHash?: string,
): Promise<{ saved: Saved; outcome: Omit<Result, "text"> }> {
  let outcome!: Omit<Result, "text">;
  const transform = (current: Note): string => {
    const { text, ...rest } = edit(current.parsed, current);
    outcome = rest;
    return text;
  };
  const saved = await vault.update(note, transform, { expectedHash });
  return { saved, outcome };
}
