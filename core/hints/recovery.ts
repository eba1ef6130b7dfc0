import { titleOf } from "../paths.ts";
import { faceOf, isSemantic } from "./calls.ts";
import type { Hint, HintEvent, HintRule } from "./types.ts";

const CANDIDATES_SHOWN = 2;

interface Details {
  readonly path?: string;
  readonly folder?: string;
  readonly draft?: string;
  readonly candidates?: readonly (string | { readonly text: string })[];
}

function onError(codes: string[], rule: (details: Details, event: HintEvent) => Hint[]): HintRule {
  return (event) => (event.error && codes.includes(event.error.code) ? rule(event.error.details, event) : []);
}

function readCandidates({ candidates = [] }: Details, event: HintEvent): Hint[] {
  return candidates
    .filter((candidate) => typeof candidate === "string")
    .slice(0, CANDIDATES_SHOWN)
    .map((path) => ({ description: `Read ${path}`, ...faceOf(event).read(path) }));
}

/** The rules for errors, by the name that replaces one in the config. */
export const recoveryRules: Record<string, HintRule> = {
  missingNote: onError(["FILE_NOT_FOUND"], (details, event) => {
    const { path } = details;
    const face = faceOf(event);
    if (path === undefined) return [{ description: "See what is there", ...face.list() }];
    const search = { description: "Search for similar notes", ...face.search(titleOf(path)) };
    const canCreate = path.endsWith(".md") && event.vault.canWrite(path);
    const create = canCreate ? [{ description: "Create this note, empty", ...face.create(path) }] : [];
    return [...readCandidates(details, event), search, ...create];
  }),

  ambiguousName: onError(["AMBIGUOUS"], readCandidates),

  retryFromBuffer: onError(["TEXT_NOT_FOUND"], ({ path, draft, candidates: [nearest] = [] }, event) => {
    // A candidate that was cut short would replace only its start.
    if (!path || !draft || typeof nearest !== "object" || nearest.text.endsWith("…")) return [];
    const description = "Replace the nearest text instead, without sending the new text again";
    const oldText = nearest.text;
    if (isSemantic(event))
      return [{ description, tool: "edit", args: { action: "from_buffer", path, draft, oldText } }];
    if (event.tool === "Edit")
      return [{ description, tool: "Edit", args: { file_path: path, old_string: oldText, draft } }];
    return [{ description, tool: "replace_in_note", args: { note: path, oldText, draft } }];
  }),

  readAgain: onError(
    [
      "TEXT_NOT_FOUND",
      "HEADING_NOT_FOUND",
      "BLOCK_NOT_FOUND",
      "CONFLICT",
      "ALREADY_EXISTS",
      "WOULD_TRUNCATE",
      "INVALID_YAML",
    ],
    ({ path }, event) =>
      path?.endsWith(".md")
        ? [{ description: "Read the note as it is now", ...faceOf(event).read(path) }]
        : [],
  ),
};
