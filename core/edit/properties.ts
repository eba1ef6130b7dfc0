import { isDeepStrictEqual } from "node:util";
import { isCollection, isMap, isScalar, parseDocument, type YAMLMap } from "yaml";
import { distinctBy } from "../base/collections.ts";
import { MynoteError } from "../base/errors.ts";
import { isDeeperThan, isRecord } from "../base/json.ts";
import { nameKey } from "../base/paths.ts";
import { textStart } from "../markdown/lines.ts";
import { parseNote } from "../markdown/parse.ts";
import { applySplices } from "../markdown/spans.ts";
import { afterLeadingCode } from "../markdown/template-code.ts";
import type { ParsedNote, Splice } from "../markdown/types.ts";
import { findYamlExcess, shield } from "../markdown/yaml-full.ts";
import type { Edited } from "./place.ts";
import { asRead, spliceKeyName, spliceKeys, WrittenScalar, type YamlSource } from "./yaml-splices.ts";

export const MAX_NESTING = 32;
/** With or without quotes, which decide whether Obsidian takes it for text. */
const NUMBER_OR_DATE = /^(["']?)[-+.]?\d[\w.:+ /-]*\1$/;

/** Sets and removes top-level properties, and keeps every other character of the note. */
export function setProperties(
  parsed: ParsedNote,
  set: Readonly<Record<string, unknown>>,
  remove: readonly string[] = [],
): Edited {
  refuseInvalidYaml(parsed);
  const keyFor = (name: string): string => {
    const key = propertyKey(parsed, name);
    return remove.includes(key) || Object.hasOwn(set, key) ? name : key;
  };
  const changes = new Map(Object.entries(set).map(([name, value]) => [keyFor(name), value]));
  if (changes.has("")) throw new MynoteError("INVALID_ARGUMENT", "A property's name cannot be empty.");
  refuseDeepNesting(set);
  const both = remove.find((key) => changes.has(key));
  if (both !== undefined) {
    throw new MynoteError("INVALID_ARGUMENT", `"${both}" is both set and removed. Name it only once.`);
  }
  const expected = new Map(Object.entries(parsed.properties));
  for (const [key, value] of changes) expected.set(key, asRead(value));
  for (const key of remove) expected.delete(key);
  return edited(parsed, expected, (source) => spliceKeys(source, changes, new Set(remove)));
}

/** Gives a property another name. Its place, its value and its comments stay as written. */
export function renameProperty(parsed: ParsedNote, from: string, to: string): Edited {
  refuseInvalidYaml(parsed);
  const { properties } = parsed;
  const [key, taken] = [propertyKey(parsed, from), propertyKey(parsed, to)];
  if (!Object.hasOwn(properties, key)) return { text: parsed.text };
  if (taken !== key && Object.hasOwn(properties, taken)) {
    if (isDeepStrictEqual(properties[key], properties[taken])) return setProperties(parsed, {}, [key]);
    throw new MynoteError("ALREADY_EXISTS", `It has both "${key}" and "${taken}", with different values.`);
  }
  const expected = new Map(
    Object.entries(properties).map(([name, value]) => [name === key ? to : name, value]),
  );
  return edited(parsed, expected, (source) => [spliceKeyName(source, key, to)]);
}

/** Splices the frontmatter, and refuses a result that does not hold the `expected` properties. */
function edited(
  parsed: ParsedNote,
  expected: ReadonlyMap<string, unknown>,
  splice: (source: YamlSource) => Splice[],
): Edited {
  const holdsExpected = ({ properties }: ParsedNote): boolean =>
    isDeepStrictEqual(new Map(Object.entries(properties)), expected);
  if (holdsExpected(parsed)) return { text: parsed.text };

  const span = parsed.frontmatter?.yaml;
  if (!span && parseNote(afterLeadingCode(parsed.text)).frontmatter) {
    const message =
      "Its properties stand below a template's script, and so cannot be read. Edit them as text.";
    throw new MynoteError("UNSUPPORTED", message);
  }
  const yaml = span ? parsed.text.slice(span.start, span.end) : "";
  // Flat frontmatter of any size can be read, but editing takes the full parser.
  const excess = findYamlExcess(yaml);
  if (excess) throw new MynoteError("TOO_LARGE", `${excess.message}. Edit this frontmatter as text instead.`);
  const map = mapOf(yaml);
  const source = { text: yaml, eol: parsed.eol, map, values: parsed.properties };
  const result = parseNote(withYaml(parsed, applySplices(yaml, splice(source))));
  if (result.yamlProblem || !holdsExpected(result)) {
    throw new MynoteError(
      "UNSUPPORTED",
      `The properties would not read back as given (${result.yamlProblem?.message ?? "YAML anchors may tie them together"}). Edit the frontmatter as text instead.`,
    );
  }
  return { text: result.text };
}

function mapOf(yaml: string): YAMLMap | undefined {
  const options = { keepSourceTokens: true, uniqueKeys: false, resolveKnownTags: false };
  const { contents } = parseDocument(shield(yaml), options);
  return isMap(contents) ? contents : undefined;
}

/** A note's properties for `setProperties` on another note, where numbers and dates are then spelled as here. */
export function writtenProperties({ text, frontmatter, properties }: ParsedNote): Record<string, unknown> {
  const yaml = frontmatter ? text.slice(frontmatter.yaml.start, frontmatter.yaml.end) : "";
  const written = (value: unknown, node: unknown): unknown => {
    const source = isScalar(node) && !node.tag ? yaml.slice(node.range![0], node.range![1]) : "";
    if (NUMBER_OR_DATE.test(source)) return new WrittenScalar(value, source);
    if (!isCollection(node)) return value;
    if (Array.isArray(value)) return value.map((item, index) => written(item, node.items[index]));
    if (!isMap(node) || !isRecord(value)) return value;
    const nodes = new Map(node.items.map((pair) => [String(pair.key), pair.value]));
    return Object.fromEntries(
      Object.entries(value).map(([key, field]) => [key, written(field, nodes.get(key))]),
    );
  };
  return written(properties, findYamlExcess(yaml) ? undefined : mapOf(yaml)) as Record<string, unknown>;
}

/** The items of two lists, or single values, without those of the second that the first holds. */
export function joinedLists(
  first: unknown,
  second: unknown,
  keyOf: (item: unknown) => string = JSON.stringify,
): unknown[] {
  const items: unknown[] = [first].flat();
  const held = new Set(items.map((item) => keyOf(item)));
  const added = [second].flat().filter((item) => !held.has(keyOf(item)));
  return [...items, ...distinctBy(added, (item) => keyOf(item))];
}

/** The note's own spelling of a property's name. To Obsidian, `Status` and `status` are one property. */
export function propertyKey({ properties }: Pick<ParsedNote, "properties">, name: string): string {
  if (Object.hasOwn(properties, name)) return name;
  return Object.keys(properties).find((key) => nameKey(key) === nameKey(name)) ?? name;
}

export function refuseInvalidYaml({ yamlProblem }: ParsedNote): void {
  if (!yamlProblem) return;
  throw new MynoteError(
    "INVALID_YAML",
    `The frontmatter is not valid YAML at line ${yamlProblem.line}: ${yamlProblem.message}. Fix that line as text first.`,
    { line: yamlProblem.line },
  );
}

export function refuseDeepNesting(set: object): void {
  if (Object.values(set).some((value) => isDeeperThan(value, MAX_NESTING)))
    throw new MynoteError("TOO_LARGE", `A property may nest ${MAX_NESTING} levels deep.`);
}

function withYaml({ text, frontmatter, eol }: ParsedNote, yaml: string): string {
  if (!frontmatter) {
    const start = textStart(text);
    return applySplices(text, [{ start, end: start, text: `---${eol}${yaml}---${eol}` }]);
  }
  if (yaml === "") {
    const bare = applySplices(text, [{ start: frontmatter.start, end: frontmatter.end, text: "" }]);
    // The empty block stays where the body's own `---` lines would take its place.
    if (!parseNote(bare).frontmatter) return bare;
  }
  return applySplices(text, [{ ...frontmatter.yaml, text: yaml }]);
}
