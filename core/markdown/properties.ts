import { detached } from "../base/text.ts";
import { Micromark } from "./constructs.ts";
import { sourceMapper } from "./escapes.ts";
import { type Inline, scanInline } from "./inline.ts";
import type { LinkDraft } from "./link-syntax.ts";
import { NONE, shift } from "./spans.ts";
import { codeTest } from "./template-code.ts";
import type { Frontmatter, Span, Tag } from "./types.ts";
import { readFullYaml } from "./yaml-full.ts";
import { readPlainYaml, type YamlReading } from "./yaml-plain.ts";

type Properties = Readonly<Record<string, unknown>>;

/** Offsets in the result count from the start of the YAML. */
export function readYaml(text: string, { yaml }: Frontmatter): YamlReading {
  const source = detached(text.slice(yaml.start, yaml.end));
  return readPlainYaml(source) ?? readFullYaml(source);
}

export function aliasesIn(properties: Properties): string[] {
  const aliases = new Set<string>();
  for (const value of itemsOf(properties, "aliases")) {
    if (typeof value === "string" || typeof value === "number") aliases.add(String(value).trim());
  }
  aliases.delete("");
  return [...aliases];
}

export function tagNamesIn(properties: Properties): string[] {
  const names: string[] = [];
  for (const value of itemsOf(properties, "tags")) {
    if (typeof value !== "string") continue;
    for (const { start, end } of splitTags(value)) names.push(value.slice(start, end));
  }
  return names;
}

export function propertyTags(text: string, frontmatter: Frontmatter): Tag[] {
  const base = frontmatter.yaml.start;
  return readYaml(text, frontmatter).strings.flatMap((string) => {
    if (string.depth > 1 || string.property.toLowerCase() !== "tags") return [];
    const toSource = sourceMapper(text, { ...string, ...shift(string, base) });
    return splitTags(string.value).map((span): Tag => {
      const name = string.value.slice(span.start, span.end);
      return { ...toSource(span), name, place: "frontmatter", commented: false };
    });
  });
}

/** A link counts when it is a whole string, at any depth. */
export function propertyLinks(text: string, frontmatter: Frontmatter): LinkDraft[] {
  const base = frontmatter.yaml.start;
  const links: LinkDraft[] = [];
  if (!/\[\[|\]\(/.test(text.slice(base, frontmatter.yaml.end))) return links;
  const micromark = new Micromark();
  for (const string of readYaml(text, frontmatter).strings) {
    const source = string.value.trim();
    if (!/^!?\[/.test(source)) continue;
    const start = string.value.indexOf(source[0]!);
    const found: Inline = { links: [], tags: [], regions: [] };
    scanInline({ start, source, isRow: false }, micromark, NONE, found);
    const [link] = found.links;
    if (!link || link.end - link.start !== source.length) continue;
    const toSource = sourceMapper(text, { ...string, ...shift(string, base) });
    Object.assign(link, toSource(link), { targetSpan: toSource(link.targetSpan), property: string.property });
    if (link.subpathSpan) link.subpathSpan = toSource(link.subpathSpan);
    link.commented = link.target.includes("<%");
    links.push(link);
  }
  return links;
}

/** The items of a property that holds a list or one value, whatever the case of its name. */
function itemsOf(properties: Properties, name: string): readonly unknown[] {
  let items: readonly unknown[] = NONE;
  for (const key in properties) {
    if (key.length === name.length && key.toLowerCase() === name) items = items.concat(properties[key]);
  }
  return items;
}

/** The names in `a`, `#a`, `a, b` or `#a #b`. Other text with spaces, or a template's `{{x}}`, gives none. */
export function splitTags(value: string): Span[] {
  const names: Span[] = [];
  const isCode = codeTest(value);
  let offset = 0;
  for (const part of value.split(",")) {
    const words = [...part.matchAll(/\S+/g)];
    if (words.length === 1 || words.every(([word]) => word.startsWith("#"))) {
      for (const { 0: word, index } of words) {
        if (!/^#?[^#{}[\]]+$/.test(word)) continue;
        names.push({
          start: offset + index + (word.startsWith("#") ? 1 : 0),
          end: offset + index + word.length,
        });
      }
    }
    offset += part.length + 1;
  }
  return names.filter((name) => !isCode(name));
}
