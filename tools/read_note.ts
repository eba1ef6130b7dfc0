import { defineTool, MynoteError, z } from "mynote-mcp";
import { findDailyNote, PERIODS, readOne, readSeveral } from "mynote-mcp/unstable";
import { limit, offset } from "./_arguments.ts";
import { recoveryRules } from "./_recovery.ts";

const MAX_NOTES = 50;

export default defineTool({
  name: "read_note",
  description:
    "Read a note, image, PDF, canvas or text file; or a daily note by date. If truncated, repeat the call with the arguments in next.",
  toolset: "notes",
  effect: "read",
  input: {
    note: z.string().optional().describe("Path, name, alias or [[link]]"),
    notes: z.array(z.string()).min(1).max(MAX_NOTES).optional(),
    date: z.string().optional().describe("YYYY-MM-DD or today"),
    period: z.enum(PERIODS).optional(),
    section: z.string().optional().describe("Heading"),
    block: z.string().optional(),
    offset: offset.describe("File line or PDF page, from 1"),
    column: offset,
    limit,
    raw: z.boolean().optional().describe("Whole text, with frontmatter"),
    expandEmbeds: z.boolean().optional(),
  },
  hints: recoveryRules,
  async run({ note, notes, date, period, ...options }, { vault, memory }) {
    if ([note, notes, date ?? period].filter((given) => given !== undefined).length !== 1) {
      throw new MynoteError("INVALID_ARGUMENT", "Give exactly one of note, notes and date.");
    }
    if (notes) return readSeveral(vault, notes, options, memory.shown);
    return readOne(vault, note ?? (await findDailyNote(vault, { date, period })), options, memory.shown);
  },
});
