import { defineTool, describeEdit, z } from "mynote-mcp";
import { appendToDaily, PERIODS } from "mynote-mcp/unstable";

export default defineTool({
  name: "append_to_daily",
  description:
    "Append to the daily (or weekly, etc.) note, creating it by the vault's settings and template.",
  toolset: "notes",
  effect: "write",
  input: {
    content: z.string(),
    heading: z.string().optional(),
    date: z.string().optional().describe("YYYY-MM-DD; default today"),
    period: z.enum(PERIODS).optional(),
    prefix: z.string().optional().describe('Use root note "<prefix> <date> HHmm" instead'),
    tags: z.array(z.string()).optional().describe("For a new note"),
  },
  async run(entry, { vault }) {
    const { saved, ...details } = await appendToDaily(vault, entry);
    const { path, ...edit } = describeEdit(saved);
    const { name: filename, title } = saved.note;
    return { path, filename, title, ...edit, created: !saved.before, ...details };
  },
});
