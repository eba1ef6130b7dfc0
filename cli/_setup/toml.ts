import { type AST, getStaticTOMLValue, ParseError, parseTOML } from "toml-eslint-parser";
import { isRecord } from "../../core/base/json.ts";
import { lineEnd, lineEndingOf, lineStart } from "../../core/markdown/lines.ts";
import { type Format, type KeyPath, splice, type Table } from "./format.ts";

/** A `[table]` or a `key = value`, with its whole path. */
interface Item {
  readonly path: KeyPath;
  readonly node: AST.TOMLTable | AST.TOMLKeyValue;
}

export const toml: Format = {
  parse: (text) => getStaticTOMLValue(syntaxOf(text)) as Table,

  set(text, path, value) {
    const eol = lineEndingOf(text);
    const above = itemsOf(text).filter((item) => startsWith(path, item.path));
    const nearest = above.sort((a, b) => a.path.length - b.path.length).at(-1);
    const pair = `${keyOf(path.slice(nearest?.path.length))} = ${inline(value)}`;
    if (nearest?.node.type === "TOMLKeyValue") {
      const held = nearest.node.value;
      if (nearest.path.length === path.length) return splice(text, ...held.range, inline(value));
      const comma = held.type === "TOMLInlineTable" && held.body.length > 0 ? "," : " ";
      return splice(text, held.range[0] + 1, held.range[0] + 1, ` ${pair}${comma}`);
    }
    if (isRecord(value)) {
      const pairs = Object.entries(value).map(([key, held]) => `${keyOf([key])} = ${inline(held)}${eol}`);
      const gap = text === "" ? "" : text.endsWith("\n") ? eol : eol + eol;
      return `${text}${gap}[${keyOf(path)}]${eol}${pairs.join("")}`;
    }
    if (!nearest) return pair + eol + text;
    const end = lineEnd(text, nearest.node.range[1]);
    return splice(text, end, end, eol + pair);
  },

  remove(text, path) {
    const node = itemsOf(text).find((item) => startsWith(item.path, path))?.node;
    if (!node) return text;
    const [start, end] = node.range;
    const rest =
      node.parent.type === "TOMLInlineTable"
        ? withoutMember(text, node.parent.body, node as AST.TOMLKeyValue)
        : text.slice(0, lineStart(text, start)) + text.slice(lineEnd(text, end)).replace(/^\r?\n/, "");
    // Dotted keys and subtables spread one value over several items.
    return toml.remove(rest, path);
  },
};

function syntaxOf(text: string): AST.TOMLProgram {
  try {
    return parseTOML(text, { tomlVersion: "1.1" });
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    throw new Error(`line ${error.lineNumber} is not valid TOML (${error.message})`);
  }
}

function itemsOf(text: string): Item[] {
  const visit = (node: Item["node"], above: KeyPath): Item[] => {
    const path = [...above, ...getStaticTOMLValue(node.key)];
    const holder = node.type === "TOMLTable" ? node : node.value;
    const body = holder.type === "TOMLTable" || holder.type === "TOMLInlineTable" ? holder.body : [];
    return [{ path, node }, ...body.flatMap((child) => visit(child, path))];
  };
  return syntaxOf(text).body[0].body.flatMap((node) => visit(node, []));
}

/** Takes one of the commas along. */
function withoutMember(text: string, members: AST.TOMLKeyValue[], member: AST.TOMLKeyValue): string {
  const index = members.indexOf(member);
  const [previous, next] = [members[index - 1], members[index + 1]];
  if (next) return splice(text, member.range[0], next.range[0], "");
  return splice(text, previous?.range[1] ?? member.range[0], member.range[1], "");
}

function startsWith(path: KeyPath, start: KeyPath): boolean {
  return start.every((key, index) => path[index] === key);
}

function keyOf(path: KeyPath): string {
  return path.map((key) => (/^[\w-]+$/.test(key) ? key : inline(key))).join(".");
}

function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  // A JSON string is a TOML string, but for the one control character that JSON leaves bare.
  if (!isRecord(value)) return JSON.stringify(value).replaceAll("\x7f", "\\u007f");
  const pairs = Object.entries(value).map(([key, held]) => `${keyOf([key])} = ${inline(held)}`);
  return `{ ${pairs.join(", ")} }`;
}
