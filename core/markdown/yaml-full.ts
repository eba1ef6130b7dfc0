import {
  isAlias,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  type ParsedNode,
  parseDocument,
  Parser,
  type Scalar,
} from "yaml";
import { messageOf } from "../base/errors.ts";
import { nextLine } from "./lines.ts";
import { PLACEHOLDER } from "./placeholder.ts";
import { isLongInteger, type PropertyString, type YamlReading } from "./yaml-plain.ts";

const MAX_LENGTH = 1024 * 1024;
/** Marks, spaces and values all count: a `name: value` line has seven. */
const MAX_TOKENS = 50_000;
const MAX_DEPTH = 64;
const TOO_DEEP = `YAML may nest ${MAX_DEPTH} levels deep`;
/** The most values and characters that aliases may expand to. */
const MAX_EXPANSION = 2 * MAX_LENGTH;

/** A template's `{{date}}` and a secret's placeholder are text, though YAML reads their brackets as collections. */
const TEXT_IN_BRACKETS = new RegExp(String.raw`\{\{[^{}"'\n]*\}\}|${PLACEHOLDER.source}`, "g");
const SHIELDED = "{}[],:#";
/** The first of Unicode's noncharacters, which are set aside for a program's own use. */
const SHIELD = 0xfdd0;

class Problem extends Error {
  readonly offset: number;

  constructor(offset: number, message: string) {
    super(message);
    this.offset = offset;
  }
}

/** Reads any frontmatter as YAML 1.2. */
export function readFullYaml(source: string): YamlReading {
  try {
    const excess = findYamlExcess(source);
    if (excess) return { properties: {}, strings: [], problem: excess };
    // The package's own checks of keys and aliases take quadratic time, so `convert` does them.
    const options = { uniqueKeys: false, prettyErrors: false, resolveKnownTags: false, schema: "core" };
    const { contents, errors } = parseDocument(shield(source), options);
    if (errors[0]) throw new Problem(errors[0].pos[0], errors[0].message);
    if (contents === null || (isScalar(contents) && contents.value === null))
      return { properties: {}, strings: [] };
    if (!isMap(contents)) throw new Problem(contents.range[0], "Frontmatter must be `name: value` pairs");
    return convert(source, contents);
  } catch (error) {
    const offset = error instanceof Problem ? error.offset : 0;
    return { properties: {}, strings: [], problem: { offset, message: unshield(messageOf(error)) } };
  }
}

/**
 * The limit, if any, that YAML passes. Ask before parsing: the package is slow on many small tokens, and it
 * recurses until the stack runs out, which aborts the process if V8 is then compiling a regular expression.
 */
export function findYamlExcess(source: string): YamlReading["problem"] {
  if (source.length > MAX_LENGTH)
    return { offset: 0, message: `YAML is limited to ${MAX_LENGTH} characters` };
  // Every level takes at least one of these characters.
  if (source.length < MAX_TOKENS / 2 && (source.match(/[-:?[{]/g)?.length ?? 0) <= MAX_DEPTH)
    return undefined;
  const parser = new Parser();
  let tokens = 0;
  for (const lexeme of new Lexer().lex(source)) {
    Array.from(parser.next(lexeme));
    // The stack also holds the document and the current scalar.
    if (parser.stack.length > MAX_DEPTH + 2) return { offset: parser.offset, message: TOO_DEEP };
    if (++tokens > MAX_TOKENS)
      return { offset: parser.offset, message: `YAML is limited to ${MAX_TOKENS} tokens` };
  }
  return undefined;
}

/** The source with those brackets replaced, at the same offsets. */
export function shield(source: string): string {
  return source.replace(TEXT_IN_BRACKETS, (text) =>
    text.replace(/[{}[\],:#]/g, (char) => String.fromCharCode(SHIELD + SHIELDED.indexOf(char))),
  );
}

export function unshield(text: string): string {
  return text.replace(/[\ufdd0-\ufdd6]/g, (char) => SHIELDED[char.charCodeAt(0) - SHIELD]!);
}

function convert(source: string, root: ParsedNode): YamlReading {
  const strings: PropertyString[] = [];
  const anchors = new Map<string, { value: unknown; size: number; height: number }>();
  let size = 0;
  let deepest = 0;

  /** `property` is undefined for the root and within keys. */
  function visit(
    node: ParsedNode | null,
    property: string | undefined,
    depth: number,
    level: number,
  ): unknown {
    if (!node) return null;
    const [offset] = node.range;
    if (isAlias(node)) {
      const anchor = anchors.get(node.source);
      if (!anchor) throw new Problem(offset, `The alias *${node.source} names no finished anchor above it`);
      size += anchor.size;
      deepest = Math.max(deepest, level + anchor.height);
      if (deepest > MAX_DEPTH) throw new Problem(offset, TOO_DEEP);
      if (size > MAX_EXPANSION) throw new Problem(offset, "Aliases expand to too much data");
      return anchor.value;
    }
    const sizeBefore = size++;
    const deepestBefore = deepest;
    deepest = level;
    let value: unknown;
    if (isSeq(node)) {
      value = node.items.map((item) => visit(item, property, depth + 1, level + 1));
    } else if (isMap(node)) {
      const entries = new Map<string, unknown>();
      for (const pair of node.items) {
        const key = visit(pair.key, undefined, 0, level + 1) ?? "";
        const name = typeof key === "string" ? key : JSON.stringify(key);
        if (entries.has(name))
          throw new Problem(pair.key?.range[0] ?? offset, `The name "${name}" is used twice`);
        const isRoot = node === root;
        entries.set(name, visit(pair.value, isRoot ? name : property, isRoot ? 0 : depth + 2, level + 1));
      }
      value = Object.fromEntries(entries);
    } else if (typeof node.value === "string") {
      const text = unshield(node.value);
      if (property !== undefined) strings.push({ ...writtenAs(source, node), value: text, property, depth });
      size += text.length;
      value = text;
    } else value = scalarValue(node);
    if (node.anchor) anchors.set(node.anchor, { value, size: size - sizeBefore, height: deepest - level });
    deepest = Math.max(deepest, deepestBefore);
    return value;
  }

  return { properties: visit(root, undefined, 0, 0) as Record<string, unknown>, strings };
}

export function scalarValue({ value, source }: Scalar): unknown {
  return typeof value === "number" && source && isLongInteger(source) ? source : value;
}

function writtenAs(
  source: string,
  { type, range }: Scalar.Parsed,
): Pick<PropertyString, "start" | "end" | "quote"> {
  const [start, end] = range;
  if (type === "PLAIN") return { start, end, quote: "" };
  if (type === "QUOTE_DOUBLE") return { start: start + 1, end: end - 1, quote: '"' };
  if (type === "QUOTE_SINGLE") return { start: start + 1, end: end - 1, quote: "'" };
  return { start: nextLine(source, start), end, quote: "" };
}
