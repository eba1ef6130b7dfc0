import { escapeRegExp } from "../../base/text.ts";
import type { Hint, HintEvent } from "./types.ts";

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

export function isSemantic({ tool }: HintEvent): boolean {
  return ["vault", "edit", "view", "workflow", "system"].includes(tool);
}

/** Hints stay with the face that the agent is using. */
export function faceOf(event: HintEvent): Face {
  if (isSemantic(event)) return SEMANTIC;
  return /^(?:Read|Write|Edit|Glob|Grep|mv|mkdir|rm|rmdir)$/.test(event.tool) ? CLAUDE_CODE : ORDINARY;
}
