import { MynoteError } from "../base/errors.ts";
import { appendToNote } from "../edit/append.ts";
import { setProperties } from "../edit/properties.ts";
import { editTags } from "../edit/tags.ts";
import { parseNote } from "../markdown/parse.ts";
import type { Vault } from "../vault/vault.ts";
import { fromTemplate } from "./templates.ts";

export interface NoteParts {
  /** The new note's name, without `.md`. */
  readonly title: string;
  readonly content: string;
  readonly template?: string;
  readonly tags?: readonly string[];
  /** What the template's `{{date}}` and `{{time}}` stand for; now by default. */
  readonly date?: Date;
}

/** The text of a new note: the template filled in, then `content`, with `tags` added. */
export async function composeNote(vault: Vault, parts: NoteParts): Promise<string> {
  const { content, template, tags = [] } = parts;
  const text = template ? mergeInto(vault, await fromTemplate(vault, template, parts), content) : content;
  return withTags(vault, text, tags);
}

export function withTags(vault: Vault, text: string, tags: readonly string[]): string {
  if (tags.length === 0) return text;
  return editTags(parseNote(text), { add: [...tags] }, vault.options.tagStyle).text;
}

/** The content's properties win over the template's, but lists are joined, as when Obsidian inserts one. */
function mergeInto(vault: Vault, template: string, content: string): string {
  const own = parseNote(content);
  if (own.yamlProblem) {
    const { line, message } = own.yamlProblem;
    throw new MynoteError(
      "INVALID_YAML",
      `The frontmatter of content is invalid at line ${line}: ${message}`,
    );
  }
  const base = parseNote(template);
  const merged = Object.entries(own.properties).map(([key, value]): [string, unknown] => {
    const inherited = base.properties[key];
    const isList = Array.isArray(inherited) && value !== null && (Array.isArray(value) || key === "tags");
    return [key, isList ? [...new Set([...inherited, ...[value].flat()])] : value];
  });
  const head = merged.length > 0 ? setProperties(base, Object.fromEntries(merged)).text : template;
  const body = content.slice(own.bodyStart);
  const text = body.trim() === "" ? head : appendToNote(parseNote(head), body).text;
  const lineTags = own.tags.filter(({ place }) => place === "line").map(({ name }) => name);
  return withTags(vault, text, lineTags);
}
