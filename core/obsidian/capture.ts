import type moment from "moment";
import { localDate, parseDateArgument } from "../base/dates.ts";
import { clip, joinWarnings } from "../base/text.ts";
import { addEntry, type Appended } from "../edit/append.ts";
import { insertAtCursor } from "../edit/blanks.ts";
import { describeChange, describeEdit, type EditReport } from "../edit/edit-note.ts";
import { usableTags } from "../edit/tags.ts";
import { footerStart } from "../markdown/footer.ts";
import { parseNote } from "../markdown/parse.ts";
import type { ParsedNote } from "../markdown/types.ts";
import type { VaultFiles } from "../vault/vault.ts";
import { type CaptureRule, captureRules, inForm } from "./capture-rules.ts";
import { withTags } from "./compose.ts";
import { atThisTime, calendarOf, dailyNote, type DayRequest } from "./daily.ts";

export interface DailyEntry extends DayRequest {
  readonly content: string;
  readonly heading?: string;
  /** For a note that has to be made. */
  readonly tags?: readonly string[];
  readonly answers?: readonly string[];
}

export interface Captured extends Omit<EditReport, "created">, Pick<Appended, "heading" | "createdHeading"> {
  readonly filename: string;
  readonly title: string;
  readonly created: boolean;
  readonly date: string;
  readonly prefix?: string;
  /** Where the entry starts. */
  readonly line: number;
  /** What chose its place, if a plugin's settings or the template did. */
  readonly placedBy?: string;
  readonly warning?: string;
}

/** Adds an entry to a period's note, which is made from its template if it is missing. */
export async function appendToDaily(vault: VaultFiles, entry: DailyEntry): Promise<Captured> {
  const daily = await dailyNote(vault, entry);
  const template = await daily.template(entry.answers);
  const usable = usableTags(entry.tags ?? daily.defaultTags);
  const nowOf = async (): Promise<moment.Moment> => {
    const hasTime = entry.date && parseDateArgument(entry.date, "date").hasTime;
    return (await calendarOf(vault))(hasTime ? daily.date : atThisTime(daily.date));
  };
  const isPlaced = entry.heading?.trim() || entry.prefix || (entry.period ?? "day") !== "day";
  const rules = isPlaced ? [] : await captureRules(vault, daily.path, entry.content, nowOf);
  const rule = rules.length === 1 ? rules[0] : undefined;
  let added!: Appended & { placedBy?: string };
  let before!: string;
  const saved = await vault.write(daily.path, (note) => {
    const parsed = note?.parsed ?? parseNote(withTags(vault, template.text, usable.tags));
    before = parsed.text;
    added = placeEntry(parsed, entry, rule, note ? undefined : template.cursorFromEnd);
    return added.text;
  });
  const { createdHeading, placedBy } = added;
  const line = describeChange(before, added.text)?.line ?? 0;
  const heading = added.heading ?? saved.note.parsed.headings.findLast((it) => it.line < line)?.text;
  const names = rules.map((it) => it.heading ?? it.name).join(", ");
  const warning = joinWarnings(
    ...(saved.before ? [] : [template.warning, usable.warning]),
    daily.warning,
    added.warning,
    rules.length > 1
      ? `The vault captures to several places: ${clip(names, 300)}. Give heading to choose one.`
      : undefined,
  );
  const { path, ...edit } = describeEdit(saved);
  const { name: filename, title } = saved.note;
  const day = { date: localDate(daily.date), prefix: daily.prefix };
  const place = { line, heading, createdHeading, placedBy };
  return { path, filename, title, ...edit, created: !saved.before, ...day, ...place, warning };
}

/** The caller's heading decides, else a plugin's rule, else a new note's cursor. Else it goes above the footer. */
function placeEntry(
  parsed: ParsedNote,
  { content, heading }: DailyEntry,
  rule: CaptureRule | undefined,
  cursorFromEnd: number | undefined,
): Appended & { placedBy?: string } {
  const footer = footerStart(parsed);
  if (rule) {
    const place = { heading: rule.heading, isOnTop: rule.isOnTop, isOwnText: true, footer };
    return { ...addEntry(parsed, inForm(content, rule), place), placedBy: rule.name };
  }
  if (heading?.trim() || cursorFromEnd === undefined) return addEntry(parsed, content, { heading, footer });
  return {
    ...insertAtCursor(parsed, parsed.text.length - cursorFromEnd, content),
    placedBy: "the template's cursor",
  };
}
