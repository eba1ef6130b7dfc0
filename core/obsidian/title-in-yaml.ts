import { escapeFor } from "../markdown/escapes.ts";
import { applySplices } from "../markdown/spans.ts";
import type { Splice } from "../markdown/types.ts";

/** Stands for the title while the YAML around it is parsed. Private-use characters are plain text to YAML. */
export const TITLE_MARK = "\u{f8f0}title\u{f8f1}";

/** Replaces each TITLE_MARK so that the title reads back as text, quoting a value only where it must. */
export async function putTitleInYaml(yaml: string, title: string): Promise<string> {
  if (!yaml.includes(TITLE_MARK)) return yaml;
  const { parseDocument, visit } = await import("yaml");
  const fill = (text: string, filling: string): string => text.split(TITLE_MARK).join(filling);
  const readsBack = (text: string): boolean => {
    const document = parseDocument(`key: ${text}`);
    return document.errors.length === 0 && document.get("key") === text;
  };
  const splices: Splice[] = [];
  visit(parseDocument(yaml), {
    Scalar(_key, { range, type, value }, ancestors) {
      if (!range || typeof value !== "string" || !value.includes(TITLE_MARK)) return;
      const [start, end] = range;
      const source = yaml.slice(start, end);
      const filled = fill(value, title);
      const inBrackets = ancestors.some((node) => "flow" in node && node.flow);
      if (type === "QUOTE_SINGLE") {
        splices.push({ start, end, text: fill(source, escapeFor("'", title)) });
      } else if (type === "QUOTE_DOUBLE") {
        splices.push({ start, end, text: fill(source, escapeFor('"', title)) });
      } else if (type === "PLAIN" && (!readsBack(filled) || (inBrackets && /[,[\]{}]/.test(filled)))) {
        splices.push({ start, end, text: JSON.stringify(filled) });
      }
    },
  });
  return fill(applySplices(yaml, splices), title);
}
