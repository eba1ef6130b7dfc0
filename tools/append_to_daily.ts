import { appendToNote, defineTool, describeEdit, parseNote, z } from "mynote-mcp";
import { dailyNote, joinWarnings, localDate, PERIODS, usableTags, withTags } from "mynote-mcp/unstable";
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
  async run(entry, { vault }) {
    const daily = await dailyNote(vault, entry);
    const template = await daily.template(entry.answers);
    const usable = usableTags(entry.tags ?? daily.defaultTags);
    let appended!: ReturnType<typeof appendToNote>;
    const saved = await vault.write(daily.path, (note) => {
      const parsed = note?.parsed ?? parseNote(withTags(vault, template.text, usable.tags));
      appended = appendToNote(parsed, entry.content, entry.heading);
      return appended.text;
    });
    const { heading, createdHeading } = appended;
    const warning = joinWarnings(
      ...(saved.before ? [] : [template.warning, usable.warning]),
      appended.warning,
    );
    const { path, ...edit } = describeEdit(saved);
    const { name: filename, title } = saved.note;
    const details = { date: localDate(daily.date), prefix: daily.prefix, heading, createdHeading, warning };
    return { path, filename, title, ...edit, created: !saved.before, ...details };
  },
});
