import { escapeRegExp, forEachInSlices, parseNote, type Vault } from "mynote-mcp";
import { counted, fieldAlias, inlineFieldsNamed } from "mynote-mcp/unstable";

const MAX_NAMES = 10;

/** The part of an empty reply that says which of the properties asked for are inline fields. */
export async function inlinePart(vault: Vault, names: Iterable<string>): Promise<{ inlineFields?: string }> {
  const sought = [...names].filter((name) => fieldAlias(name) !== "").slice(0, MAX_NAMES);
  if (sought.length === 0) return {};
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
  if (notes === 0) return {};
  const fields = [...keys].map((key) =>
    /^\p{L}[\w\p{L}-]*$/u.test(key) ? key : `row[${JSON.stringify(key)}]`,
  );
  const notice = `${[...keys].join(", ")}: written as an inline field (key:: value) in ${counted(notes, "note")}. Such fields are no properties, and only Dataview reads them.`;
  const query = `TABLE ${fields.join(", ")} WHERE ${fields.map((field) => `${field} != null`).join(" OR ")}`;
  return { inlineFields: `${notice} Call query_dataview with: ${query}` };
}
