// Where, and in what form, Thino and QuickAdd put an entry in the daily note.
import type moment from "moment";
import { nameKey, tidyPath, withNoteExtension } from "../base/paths.ts";
import { asItem, itemParts } from "../markdown/block-text.ts";
import { trimBlankLines, withEol } from "../markdown/lines.ts";
import { splitLevel } from "../markdown/section.ts";
import { isHeading, isTableRow, topNodes } from "../markdown/structure.ts";
import type { VaultFiles } from "../vault/vault.ts";
import { fieldsOf, listOf, pluginData, textOf } from "./settings.ts";

type Settings = Record<string, unknown>;

const QUICKADD_DATE = /\{\{(DATE|TIME)(?::([^{}]+))?\}\}/gi;
const QUICKADD_VALUE = /\{\{(?:VALUE|NAME)(?:[:|][^{}]*)?\}\}/i;
const STARTS_WITH_TIME = /^\d\d?:\d\d\b/;
/** QuickAdd's choices can be grouped this deep. */
const MAX_DEPTH = 8;

export interface CaptureRule {
  /** The plugin, and the name of its choice. */
  readonly name: string;
  readonly heading?: string;
  /** New entries go above the older ones. */
  readonly isOnTop?: boolean;
  /** It is meant for tasks alone. */
  readonly isForTasks?: boolean;
  /** An entry's list marker, if it is a list item, and its box. */
  readonly marker: string;
  readonly checkbox: string;
  /** What stands around the entry's own words. */
  readonly before: string;
  readonly after: string;
}

/** The rules that could be meant for an entry. The choice is certain only if there is just one. */
export async function captureRules(
  vault: VaultFiles,
  path: () => Promise<string>,
  content: string,
  nowOf: () => Promise<moment.Moment>,
): Promise<CaptureRule[]> {
  // Broken settings of another plugin must not cost the entry.
  const read = (id: string): Promise<Settings | undefined> => pluginData(vault, id).catch(() => undefined);
  const [thino, quickAdd] = await Promise.all([read("obsidian-memos"), read("quickadd")]);
  // Text with headings of its own is more than a memo.
  if ((!thino && !quickAdd) || topNodes(content).some(isHeading)) return [];
  const now = await nowOf();
  const isTask = itemParts(trimBlankLines(content)).checkbox !== "";
  if (thino && (thino.MemoSaveLocation ?? "DAILY") === "DAILY") return [thinoRule(thino, now, isTask)];
  const note = nameKey(await path());
  const rules = choicesOf(quickAdd).flatMap((choice) => quickAddRule(choice, now, note) ?? []);
  const forTasks = rules.filter(({ isForTasks }) => isForTasks);
  return isTask && forTasks.length > 0 ? forTasks : rules.filter(({ isForTasks }) => !isForTasks);
}

function thinoRule(data: Settings, now: moment.Moment, isTask: boolean): CaptureRule {
  const time = now.format(textOf(data.DefaultTimePrefix) ?? "HH:mm");
  const form = textOf(data.DefaultMemoComposition) ?? "{TIME} {CONTENT}";
  const [before = "", after = ""] = form.replaceAll("{TIME}", time).split("{CONTENT}");
  const line =
    textOf(isTask && data.DifferentInsertTarget && data.InsertAfterForTask) ?? textOf(data.InsertAfter);
  const checkbox = data.DefaultPrefix === "Task" ? "[ ] " : "";
  return { name: "Thino", heading: headingIn(line), marker: "- ", checkbox, before, after };
}

function choicesOf(group: Settings | undefined, depth = 0): Settings[] {
  return depth > MAX_DEPTH ? [] : listOf(group?.choices).flatMap((it) => [it, ...choicesOf(it, depth + 1)]);
}

/** Undefined unless the choice captures into the note, and adds no more than a marker and the time to the text. */
function quickAddRule(choice: Settings, now: moment.Moment, note: string): CaptureRule | undefined {
  const dated = (text: string): string =>
    text.replace(QUICKADD_DATE, (_, name: string, format?: string) =>
      now.format(format ?? (/date/i.test(name) ? "YYYY-MM-DD" : "HH:mm")),
    );
  const target = choice.type === "Capture" && !choice.captureToActiveFile && textOf(choice.captureTo);
  if (!target || nameKey(withNoteExtension(tidyPath(dated(target)))) !== note) return undefined;
  const [format, place] = [fieldsOf(choice.format), fieldsOf(choice.insertAfter)];
  const form = (textOf(format.enabled && format.format) ?? "{{VALUE}}").replaceAll("\\n", "\n").trim();
  // A form with words, tags or pictures of its own is for one kind of entry, such as an expense.
  const own = form.replace(QUICKADD_DATE, "").replace(QUICKADD_VALUE, "");
  if (!QUICKADD_VALUE.test(form) || /[^-\s*+_:：|()[\]–—]/.test(own)) return undefined;
  const { marker, checkbox, words } = itemParts(choice.task ? `- [ ] ${form}` : form);
  const [before = "", after = ""] = dated(words).split(QUICKADD_VALUE);
  const heading = place.enabled && !choice.prepend ? headingIn(dated(textOf(place.after) ?? "")) : undefined;
  // Despite its name, `prepend` means the bottom of the note.
  const isAtEnd =
    choice.prepend || (place.enabled ? !heading || place.insertAtEnd : fieldsOf(choice.insertBefore).enabled);
  const name = `QuickAdd: ${textOf(choice.name) ?? ""}`;
  return { name, heading, isOnTop: !isAtEnd, isForTasks: checkbox !== "", marker, checkbox, before, after };
}

function headingIn(line = ""): string | undefined {
  const { level, text } = splitLevel(line);
  return level && text && !text.includes("{{") ? line : undefined;
}

/** Content in a rule's form. Each item of a list is an entry, and one that brings its own time gets no second. */
export function inForm(content: string, { marker, checkbox, before, after }: CaptureRule): string {
  const block = withEol(trimBlankLines(content), "\n");
  const nodes = topNodes(block);
  const isList = nodes.every(({ kind }) => kind === "item");
  const entries = isList
    ? nodes.map(({ start }, index) => block.slice(start, nodes[index + 1]?.start).trimEnd())
    : [block];
  const formed = entries.map((entry) => {
    const own = isList ? itemParts(entry) : { marker: "", checkbox: "", words: entry };
    // A fence, a quote or a table cannot start behind the time.
    const gap = isList || (nodes[0]!.kind === "paragraph" && !isTableRow(block)) ? "" : "\n";
    const lead = STARTS_WITH_TIME.test(own.words) && /\d:\d\d/.test(before) ? "" : before;
    const words = (gap ? lead.trimEnd() : lead) + gap + own.words + after;
    if (own.marker) return own.marker + (own.checkbox || checkbox) + words;
    return marker ? asItem(words, { quote: "", indent: "", marker, checkbox }) : words;
  });
  return formed.join("\n");
}
