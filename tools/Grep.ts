import { defineTool, z } from "mynote-mcp";
import { grep, GREP_MODES, GREP_TYPES } from "mynote-mcp/unstable";
import { offset } from "./_arguments.ts";
import { includeExcluded } from "./_excluded.ts";

const lines = z.int().min(0).optional();

export default defineTool({
  name: "Grep",
  description: "Search the text of the vault's notes, canvases and bases with a regular expression.",
  toolset: "claude-code",
  effect: "read",
  input: {
    pattern: z.string(),
    path: z.string().optional().describe("File or folder"),
    glob: z.string().optional(),
    type: z.enum(GREP_TYPES).optional(),
    output_mode: z.enum(GREP_MODES).optional().describe("Default: files_with_matches"),
    "-i": z.boolean().optional().describe("Ignore case"),
    "-n": z.boolean().optional().describe("Line numbers; on by default"),
    "-A": lines.describe("Lines after"),
    "-B": lines.describe("Lines before"),
    "-C": lines.describe("Lines around"),
    multiline: z.boolean().optional(),
    includeExcluded,
    head_limit: lines,
    offset,
  },
  aliases: { context: "-C" },
  run: (args, { vault, signal }) =>
    grep(vault, {
      ...args,
      mode: args.output_mode,
      ignoreCase: args["-i"],
      lineNumbers: args["-n"],
      before: args["-B"] ?? args["-C"],
      after: args["-A"] ?? args["-C"],
      limit: args.head_limit || undefined,
      signal,
    }),
});
