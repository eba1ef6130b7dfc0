import { forEachInSlices } from "../base/slices.ts";
import { counted, escapeRegExp } from "../base/text.ts";
import { fieldAlias, inlineFieldsNamed } from "../markdown/inline-fields.ts";
import { parseNote } from "../markdown/parse.ts";
import type { Query } from "../search/query/parse.ts";
import { type MatchMode, readingsOf } from "../search/query/readings.ts";
import type { Vault } from "../vault/vault.ts";

const MAX_NAMES = 10;

/** Names that some notes hold as inline fields, where only Dataview finds them. */
export interface InlineOnly {
  readonly notice: string;
  /** A Dataview query that lists their values. */
  readonly query: string;
}

/** For an empty result that asked for these properties. */
export async function inlineOnly(vault: Vault, names: Iterable<string>): Promise<InlineOnly | undefined> {
  const sought = [...names].filter((name) => fieldAlias(name) !== "").slice(0, MAX_NAMES);
  if (sought.length === 0) return undefined;
  const firstWords = sought.map((name) => escapeRegExp(fieldAlias(name).split("-", 1)[0]!));
  const mention = new RegExp(firstWords.join("|"), "i");
  const keys = new Set<string>();
  let notes = 0;
  await forEachInSlices(await vault.notes(), ({ text }) => {
    if (!text.includes("::") || !mention.test(text.normalize())) return;
    const fields = inlineFieldsNamed(parseNote(text), sought);
    if (fields.length > 0) notes++;
    for (const { key } of fields) if (keys.size < MAX_NAMES) keys.add(key.normalize());
  });
  if (notes === 0) return undefined;
  const fields = [...keys].map((key) =>
    /^\p{L}[\w\p{L}-]*$/u.test(key) ? key : `row[${JSON.stringify(key)}]`,
  );
  return {
    notice: `${[...keys].join(", ")}: written as an inline field (key:: value) in ${counted(notes, "note")}. Such fields are no properties, and only Dataview reads them.`,
    query: `TABLE ${fields.join(", ")} WHERE ${fields.map((field) => `${field} != null`).join(" OR ")}`,
  };
}

/** The names that a search asks for with `[name]` or `[name:value]`. */
export function propertiesSought(search: string, match: MatchMode | undefined): string[] {
  const namesIn = (query: Query): string[] => {
    if (query.type === "property") return query.key.type === "text" ? [query.key.text] : [];
    return "parts" in query ? query.parts.flatMap(namesIn) : [];
  };
  return search.includes("[") ? namesIn(readingsOf(search, match)[0]!.required) : [];
}
