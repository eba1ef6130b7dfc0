import { escapeRegExp, type Hint, type HintEvent, type HintRule, titleOf } from "mynote-mcp";

type Call = Pick<Hint, "tool" | "args">;

/** One intent as each face of the product spells it. */
interface Face {
  read(path: string): Call;
  search(query: string, folder?: string): Call;
  list(): Call;
  create(path: string): Call;
}

const ORDINARY: Face = {
  read: (note) => ({ tool: "read_note", args: { note } }),
  search: (query, folder) => ({ tool: "search_notes", args: { query, folder } }),
  list: () => ({ tool: "list_notes", args: {} }),
  create: (path) => ({ tool: "write_note", args: { path, content: "" } }),
};

const SEMANTIC: Face = {
  read: (path) => ({ tool: "vault", args: { action: "read", path } }),
  search: (query, directory) => ({ tool: "vault", args: { action: "search", query, directory } }),
  list: () => ({ tool: "vault", args: { action: "list" } }),
  create: (path) => ({ tool: "vault", args: { action: "create", path } }),
};

const CLAUDE_CODE: Face = {
  read: (path) => ({ tool: "Read", args: { file_path: path } }),
  search: (query, path) => ({
    tool: "Grep",
    args: { pattern: escapeRegExp(query), "-i": true, path },
  }),
  list: () => ({ tool: "Glob", args: { pattern: "*" } }),
  create: (path) => ({ tool: "Write", args: { file_path: path, content: "" } }),
};

function isSemantic({ tool }: HintEvent): boolean {
  return ["vault", "edit", "view", "workflow", "system"].includes(tool);
}

/** Hints stay with the face that the agent is using. */
export function faceOf(event: HintEvent): Face {
  if (isSemantic(event)) return SEMANTIC;
  return /^(?:Read|Write|Edit|Glob|Grep|mv|mkdir|rm|rmdir)$/.test(event.tool) ? CLAUDE_CODE : ORDINARY;
}

const CANDIDATES_SHOWN = 2;

interface Details {
  readonly path?: string;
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
    // An empty daily note would keep its template from ever being used.
    const isDaily = "date" in event.args || "period" in event.args;
    const canCreate = !isDaily && path.endsWith(".md") && event.vault.canWrite(path);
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
    ["TEXT_NOT_FOUND", "HEADING_NOT_FOUND", "BLOCK_NOT_FOUND", "CONFLICT", "ALREADY_EXISTS", "INVALID_YAML"],
    ({ path, draft }, event) => {
      // A failed read already lists what the note has.
      if (!path?.endsWith(".md") || event.tool === "read_note") return [];
      const isBuffered = isSemantic(event) && event.error?.code === "TEXT_NOT_FOUND";
      const resend = isBuffered ? "from_buffer with a new oldText applies it" : "pass draft in its place";
      const reason = draft && `Your new text is kept: ${resend}`;
      return [{ description: "Read the note as it is now", reason, ...faceOf(event).read(path) }];
    },
  ),
};
