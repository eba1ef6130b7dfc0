import { beforeBlockId } from "../../markdown/block-text.ts";
import type { Span } from "../../markdown/types.ts";

export type FieldName = (typeof FIELDS)[number]["name"];

/** A field of the Tasks plugin. Offsets are into the text that was searched. */
export interface Field extends Span {
  readonly name: FieldName;
  readonly value: string;
  readonly valueStart: number;
  readonly format: "emoji" | "dataview";
}

export const PRIORITIES = ["highest", "high", "medium", "none", "low", "lowest"] as const;
export type Priority = (typeof PRIORITIES)[number];

const DATE = /\d{4}-\d\d-\d\d/;
const PRIORITY_SIGNS: Readonly<Record<string, Priority>> = {
  "🔺": "highest",
  "⏫": "high",
  "🔼": "medium",
  "🔽": "low",
  "⏬": "lowest",
};

const FIELDS = [
  { name: "due", signs: ["📅", "📆", "🗓"], key: "due", value: DATE },
  { name: "scheduled", signs: ["⏳", "⌛"], key: "scheduled", value: DATE },
  { name: "start", signs: ["🛫"], key: "start", value: DATE },
  { name: "created", signs: ["➕"], key: "created", value: DATE },
  { name: "done", signs: ["✅"], key: "completion", value: DATE },
  { name: "cancelled", signs: ["❌"], key: "cancelled", value: DATE },
  { name: "recurrence", signs: ["🔁"], key: "repeat", value: /[a-z\d][a-z\d, !]*/i },
  { name: "onCompletion", signs: ["🏁"], key: "oncompletion", value: /[a-z]+/i },
  { name: "id", signs: ["🆔"], key: "id", value: /[\w-]+/ },
  { name: "dependsOn", signs: ["⛔"], key: "dependson", value: /[\w-]+(?: *, *[\w-]+)*/ },
  { name: "priority", signs: [], key: "priority", value: /^(?:highest|high|medium|lowest|low)\b/i },
] as const;

const SIGN = /[📅📆🗓⏳⌛🛫➕✅❌🔁🏁🆔⛔🔺⏫🔼🔽⏬]\uFE0F? */gu;
const INLINE_FIELD = /[[(] *(\w+):: *(?! )(\[\[[^[\]]*\]\]|[^[\]()]*)[\])]/g;

/** The fields in a task's text, in order. With `only`, just those that the plugin sees when set to that format. */
export function findFields(text: string, only?: Field["format"]): Field[] {
  const inline = only !== "emoji" && text.includes("::") ? inlineFields(text) : [];
  if (inline.length === 0 && text.search(SIGN) < 0) return inline;
  const emoji = only === "dataview" ? [] : emojiFields(text);
  const fields = [...inline, ...emoji].sort((a, b) => a.start - b.start);
  // The Tasks plugin peels emoji fields off the end, so an emoji with ordinary words after it is not a field.
  let end = endOfFields(text);
  let isAtEnd = true;
  return fields
    .toReversed()
    .filter((field) => {
      isAtEnd &&=
        field.end <= end &&
        text
          .slice(field.end, end)
          .split(/[\s,]+/)
          .every((word) => word === "" || word[0] === "#");
      end = field.start;
      return isAtEnd || (!only && field.format === "dataview");
    })
    .reverse();
}

/** Where a new field goes: at the end, but before a block id. */
export function endOfFields(text: string): number {
  return beforeBlockId(text.trimEnd()).trimEnd().length;
}

/** A field with the space that goes before it. Dataview needs two to tell neighbours from a link. */
export function spellField(name: FieldName, value: string, format: Field["format"]): string {
  const { signs, key } = FIELDS.find((field) => field.name === name)!;
  return format === "emoji" ? ` ${signs[0]} ${value}` : `  [${key}:: ${value}]`;
}

function emojiFields(text: string): Field[] {
  const signs = [...text.matchAll(SIGN)];
  return signs.flatMap(({ 0: found, index: start }, position): Field[] => {
    const sign = String.fromCodePoint(found.codePointAt(0)!);
    const priority = PRIORITY_SIGNS[sign];
    const format = "emoji";
    if (priority) {
      return [
        {
          name: "priority",
          value: priority,
          start,
          valueStart: start,
          end: start + found.trimEnd().length,
          format,
        },
      ];
    }
    const field = FIELDS.find((known) => known.signs.some((each) => each === sign))!;
    const valueStart = start + found.length;
    const match = field.value.exec(text.slice(valueStart, signs[position + 1]?.index));
    if (match?.index !== 0) return [];
    const value = match[0].trimEnd();
    return [{ name: field.name, value, start, valueStart, end: valueStart + value.length, format }];
  });
}

function inlineFields(text: string): Field[] {
  return [...text.matchAll(INLINE_FIELD)].flatMap(({ 0: found, 1: key, 2: raw, index: start }): Field[] => {
    const field = FIELDS.find((known) => known.key === key!.toLowerCase());
    const match = field?.value.exec(raw!);
    if (!field || !match) return [];
    const end = start + found.length;
    const value = field.name === "priority" ? match[0].toLowerCase() : match[0].trimEnd();
    return [
      {
        name: field.name,
        value,
        start,
        valueStart: end - 1 - raw!.length + match.index,
        end,
        format: "dataview",
      },
    ];
  });
}

/** The first field of a name, which is the one that the Tasks plugin keeps. */
export function valueOf(fields: readonly Field[], name: FieldName): string | undefined {
  return fields.find((field) => field.name === name)?.value;
}

/** Removes fields, each with the spaces before it. */
export function withoutFields(text: string, fields: readonly Field[]): string {
  let result = "";
  let copied = 0;
  for (const { start, end } of fields) {
    result += text.slice(copied, start).trimEnd();
    copied = end;
  }
  return result + text.slice(copied);
}
