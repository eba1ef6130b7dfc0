import { defineTool, localDate, MynoteError, type Vault, z } from "mynote-mcp";
import { type DayRequest, PERIODS } from "mynote-mcp/unstable";
import { limit, offset } from "./_arguments.ts";
import { recoveryRules } from "./_recovery.ts";

const MAX_NOTES = 50;

/** The path of a period's note, which must exist. */
async function findDailyNote(vault: Vault, request: DayRequest): Promise<{ path: string; warning?: string }> {
  const daily = await vault.dailyNote(request);
  const path = await daily.path();
  const file = await vault.file(path);
  const { warning } = daily;
  if (file) return { path: file.path, warning };
  const day = localDate(daily.date);
  const what = `the ${request.period ?? "day"} of ${day}`;
  const named = (await vault.notes()).filter(({ title }) => title.includes(day)).map((note) => note.path);
  throw new MynoteError("FILE_NOT_FOUND", `There is no note for ${what} yet; append_to_daily makes it.`, {
    path,
    notesWithThatDate: named.length > 0 ? named.sort().slice(0, MAX_NOTES) : undefined,
    warning,
  });
}

export default defineTool({
  name: "read_note",
  description:
    "Open and show what an Obsidian note, dashboard, image, PDF, Office file or canvas says; or a daily note by date. If truncated, repeat the call with the arguments in next.",
  toolset: "notes",
  effect: "read",
  instructions: "read_note takes a path, a name or an alias.",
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
    expandEmbeds: z.boolean().optional().describe("Also give its embeds and the results of its queries"),
  },
  hints: recoveryRules,
  async run({ note, notes, date, period, ...options }, { vault, memory }) {
    if ([note, notes, date ?? period].filter((given) => given !== undefined).length !== 1) {
      throw new MynoteError("INVALID_ARGUMENT", "Give exactly one of note, notes and date.");
    }
    if (notes) return vault.openSeveral(notes, options, memory.shown);
    if (note !== undefined) return vault.open(note, options, memory.shown);
    const { path, warning } = await findDailyNote(vault, { date, period });
    const reading = await vault.open(path, options, memory.shown);
    return warning ? { ...reading, warning: `${warning} ${reading.warning ?? ""}`.trim() } : reading;
  },
});
