// Edits of canvases and bases as text.
import { MynoteError } from "../base/errors.ts";
import { contentHash } from "../base/hash.ts";
import { parseCanvas } from "../markdown/canvas.ts";
import { parseNote } from "../markdown/parse.ts";
import { applySplices } from "../markdown/spans.ts";
import { missingFile, staleHash } from "../vault/files.ts";
import type { DataFile } from "../vault/types.ts";
import type { VaultFiles } from "../vault/vault.ts";
import { describeChange, type EditReport } from "./edit-note.ts";
import { type Replaced, replaceEvery, type ReplaceOptions, replaceText } from "./replace.ts";

/** Saves the `text` that an edit returns. Replies as for a note, with whatever else the edit said. */
export async function editData<Result extends { readonly text: string }>(
  vault: VaultFiles,
  request: string,
  edit: (file: DataFile | undefined) => Result,
  expectedHash?: string,
): Promise<EditReport & Omit<Result, "text">> {
  let before: string | undefined;
  let result!: Result;
  const { path, change } = await vault.writeData(request, (file) => {
    before = file?.text;
    if (expectedHash !== undefined && expectedHash !== (file && contentHash(file.text)))
      throw staleHash(request);
    result = edit(file);
    return result.text;
  });
  const { text, ...outcome } = result;
  const diff = before === undefined ? undefined : describeChange(before, text);
  const state =
    before === undefined ? { created: true as const } : diff ? { diff } : { changed: false as const };
  return { path, hash: contentHash(text), change, ...state, ...outcome };
}

/** In a canvas, looks first in the cards and labels as they read, and only then in the JSON. */
export function replaceInData(
  path: string,
  file: DataFile | undefined,
  oldText: string,
  newText: string,
  options: ReplaceOptions,
): Replaced {
  if (!file) throw missingFile(path);
  const { nodes, edges } = parseCanvas(
    file.kind === "canvas" && oldText && oldText.isWellFormed() ? file.text : "",
  );
  const strings = [...nodes.flatMap(({ text, label }) => [text, label]), ...edges.map(({ label }) => label)];
  let count = 0;
  const splices = strings.flatMap((string) => {
    const replaced = string && replaceEvery(string.value, oldText, newText);
    if (!string || !replaced?.count) return [];
    count += replaced.count;
    return { start: string.start, end: string.end, text: JSON.stringify(replaced.text).slice(1, -1) };
  });
  if (count === 0) return replaceText(parseNote(file.text), oldText, newText, options);
  const { count: wanted = 1 } = options;
  if (wanted === "all" || wanted === count) return { text: applySplices(file.text, splices), count };
  throw new MynoteError(
    count > wanted ? "AMBIGUOUS" : "TEXT_NOT_FOUND",
    `The count of that text in the cards and labels is ${count}, not ${wanted}. Quote more of its surroundings, or ask for as many as there are.`,
    { count },
  );
}
