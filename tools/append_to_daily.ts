import { defineTool, z } from "mynote-mcp";
import { PERIODS } from "mynote-mcp/unstable";
import { answers, tags } from "./_arguments.ts";

export default defineTool({
  name: "append_to_daily",
  description:
    "Append to the daily (or weekly, etc.) note, creating it by the vault's settings and template.",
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
