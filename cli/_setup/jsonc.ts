// The library's own `modify` reformats the lines around an edit, so it only finds the spans here.
import {
  createScanner,
  findNodeAtLocation,
  type Node,
  parse,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { isRecord } from "../../core/base/json.ts";
import { lineEnd, lineEndingOf, lineStart } from "../../core/markdown/lines.ts";
import { type Format, type KeyPath, splice } from "./format.ts";

const OPTIONS = { allowTrailingComma: true, allowEmptyContent: true };

export const jsonc: Format = {
  parse(text) {
    const errors: ParseError[] = [];
    const value: unknown = parse(text, errors, OPTIONS);
    if (errors[0]) {
      const line = text.slice(0, errors[0].offset).split("\n").length;
      throw new Error(`line ${line} is not valid JSON (${printParseErrorCode(errors[0].error)})`);
    }
    if (value === undefined) return {};
    if (isRecord(value)) return value;
    throw new Error("it holds no JSON object");
  },
  set,
  remove,
};

/** Takes the property, one comma and the lines that they leave empty. Comments around it stay. */
function remove(text: string, path: KeyPath): string {
  const property = findNodeAtLocation(parseTree(text, [], OPTIONS)!, [...path])!.parent!;
  const siblings = property.parent!.children!;
  const commaAfter = (node: Node | undefined): number | undefined => {
    if (!node) return undefined;
    const scanner = createScanner(text, true);
    scanner.setPosition(node.offset + node.length);
    scanner.scan();
    return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
  };
  const comma = commaAfter(property) ?? commaAfter(siblings[siblings.indexOf(property) - 1]);
  const rest = comma === undefined ? text : splice(text, comma, comma + 1, "");
  const start = property.offset - (comma !== undefined && comma < property.offset ? 1 : 0);
  const [before, after] = [rest.slice(0, start), rest.slice(start + property.length)];
  const isAlone = /^[ \t]*\r?\n/.test(after);
  return (isAlone ? before.replace(/\r?\n[ \t]*$/, "") : before) + after;
}

function set(text: string, path: KeyPath, value: unknown): string {
  const root = parseTree(text, [], OPTIONS);
  const eol = lineEndingOf(text);
  if (!root) return set(`${text}${/[^\n]$/.test(text) ? eol : ""}{}${eol}`, path, value);
  const present = findNodeAtLocation(root, [...path]);
  if (present) {
    const written = stringify(text, value, indentAt(text, present.offset));
    return splice(text, present.offset, present.offset + present.length, written);
  }
  const [above, key] = [path.slice(0, -1), path.at(-1)!];
  const parent = findNodeAtLocation(root, above);
  return parent ? insertFirst(text, parent, key, value) : set(text, above, { [key]: value });
}

/** At the top of an object, no existing line needs a comma and no comment changes its neighbour. */
function insertFirst(text: string, object: Node, key: string, value: unknown): string {
  const eol = lineEndingOf(text);
  const outer = indentAt(text, object.offset);
  const indent = outer + indentUnit(text);
  const comma = object.children?.length ? "," : "";
  const property = `${eol}${indent}${JSON.stringify(key)}: ${stringify(text, value, indent)}${comma}`;
  const inside = object.offset + 1;
  const end = lineEnd(text, inside);
  if (/^\s*(?:\/\/.*)?$/.test(text.slice(inside, end))) return splice(text, end, end, property);
  return splice(text, inside, inside, property + eol + (comma ? indent : outer));
}

function stringify(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, indentUnit(text)).replaceAll("\n", lineEndingOf(text) + indent);
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(lineStart(text, offset), offset))![0];
}

function indentUnit(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
}
