import { defineTool, z } from "mynote-mcp";
import { PERIODS } from "mynote-mcp/unstable";
import { answers, tags } from "./_arguments.ts";

export default defineTool({
  name: "append_to_daily",
  description:
    "Add or log an entry in today's daily note (journal, diary), or the weekly or monthly one. Creates it by the vault's template.",
  toolset: "notes",
  effect: "write",
  instructions: "append_to_daily adds to today's note.",
  input: {
    content: z.string(),
    heading: z.string().optional(),
    date: z.string().optional().describe("YYYY-MM-DD; default today"),
    period: z.enum(PERIODS).optional(),
    prefix: z.string().optional().describe('Use root note "<prefix> <date> HHmm" instead'),
    tags: tags.describe("For a new note"),
    answers,
  },
  run: (entry, { vault }) => vault.appendToDaily(entry),
});
