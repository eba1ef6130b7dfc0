import { localDate } from "../base/dates.ts";
import { joinWarnings } from "../base/text.ts";
import { appendToNote } from "../edit/append.ts";
import { describeEdit, type EditReport } from "../edit/edit-note.ts";
import { usableTags } from "../edit/tags.ts";
import { parseNote } from "../markdown/parse.ts";
import type { VaultFiles } from "../vault/vault.ts";
import { withTags } from "./compose.ts";
import { dailyNote, type DayRequest } from "./daily.ts";

export interface DailyEntry extends DayRequest {
  readonly content: string;
  readonly heading?: string;
  /** For a note that has to be made. */
  readonly tags?: readonly string[];
  readonly answers?: readonly string[];
}

export interface Captured
  extends EditReport, Pick<ReturnType<typeof appendToNote>, "heading" | "createdHeading"> {
  readonly filename: string;
  readonly title: string;
  readonly date: string;
  readonly prefix?: string;
  readonly warning?: string;
}

/** Adds an entry to a period's note, which is made from its template if it is missing. */
export async function appendToDaily(
  vault: VaultFiles,
  entry: DailyEntry,
): Promise<Omit<Captured, "created"> & { created: boolean }> {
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
  const warning = joinWarnings(...(saved.before ? [] : [template.warning, usable.warning]), appended.warning);
  const { path, ...edit } = describeEdit(saved);
  const { name: filename, title } = saved.note;
  const details = { date: localDate(daily.date), prefix: daily.prefix, heading, createdHeading, warning };
  return { path, filename, title, ...edit, created: !saved.before, ...details };
}
