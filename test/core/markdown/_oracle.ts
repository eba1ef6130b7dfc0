import { parse, postprocess, preprocess } from "micromark";
import { constructsOf, findConstructs, MICROMARK_OPTIONS } from "../../../core/markdown/constructs.ts";
import { scanLayout } from "../../../core/markdown/layout.ts";
import { holdsProse, isTable, proseIn } from "../../../core/markdown/nodes.ts";

const LEAVES = {
  paragraph: "paragraph",
  atxHeading: "atx",
  setextHeading: "setext",
  thematicBreak: "rule",
  codeFenced: "fenced",
  codeIndented: "indented",
  htmlFlow: "html",
};

/** The two sides differ on whether a block includes the blank lines and quote markers at its ends. */
function describe(text: string, kind: string, start: number, end: number, containers: string) {
  while (start < end && /[ \t]/.test(text[start])) start++;
  while (end > start && /[\s>]/.test(text[end - 1])) end--;
  return `${containers}${kind} ${start}-${end}`;
}

const describeConstruct = ({ kind, start, end, destination }: any, base = 0) =>
  `${kind} ${base + start}-${base + end}${destination ? ` to ${base + destination.start}-${base + destination.end}` : ""}`;

/** The blocks and inline constructs that micromark finds when it is given the whole text. */
export function wholeTextStructure(text: string) {
  const events = postprocess(
    parse(MICROMARK_OPTIONS)
      .document()
      .write(preprocess()(text, undefined, true)),
  );
  const blocks: string[] = [];
  const tables = [];
  let containers = "";
  for (const [phase, { type, start, end }] of events) {
    if (type === "blockQuote" || type === "listOrdered" || type === "listUnordered") {
      containers =
        phase === "enter" ? containers + (type === "blockQuote" ? ">" : "-") : containers.slice(0, -1);
    } else if (phase === "enter" && type === "listItemPrefix") {
      blocks.push(`item ${start.offset}`);
    } else if (phase === "enter" && LEAVES[type]) {
      blocks.push(describe(text, LEAVES[type], start.offset, end.offset, containers));
      if (isTable(text, { start: start.offset, end: end.offset })) tables.push([start.offset, end.offset]);
    }
  }
  const inline = constructsOf(events).filter(
    ({ start }) => !tables.some(([from, to]) => from <= start && start < to),
  );
  return { blocks, inline: inline.map((construct) => describeConstruct(construct)) };
}

/** The same from the scanners. Tables, which CommonMark lacks, are left out of the inline part on both sides. */
export function scannedStructure(text: string) {
  const { nodes, micromark } = scanLayout(text, 0);
  const blocks: string[] = [];
  const inline: string[] = [];
  for (const node of nodes) {
    let containers = "";
    for (let outer = node.parent; outer; outer = outer.parent)
      containers = (outer.kind === "quote" ? ">" : "-") + containers;
    if (node.kind === "item") blocks.push(`item ${node.start}`);
    else if (node.kind !== "quote") blocks.push(describe(text, node.kind, node.start, node.end, containers));
    if (!holdsProse(node) || isTable(text, node)) continue;
    for (const { source, start } of proseIn(text, node)) {
      for (const construct of findConstructs(source, micromark))
        inline.push(describeConstruct(construct, start));
    }
  }
  return { blocks, inline };
}

/**
 * In three corners micromark departs from CommonMark, and the scanners do not. Below indented code, it lets no
 * list start with an empty item or a number other than 1. It splits indented code that starts right below a
 * container. It lets a lone inline tag, such as `<br>`, end a paragraph that the tag lazily continues.
 */
export function micromarkDeparts(text: string): boolean {
  const leaves = scanLayout(text, 0).nodes.filter(({ kind }) => kind !== "quote" && kind !== "item");
  return leaves.some(({ kind, start, end, parent }, index) => {
    const source = text.slice(start, end);
    if (kind !== "indented") return parent && /\n[ \t>]*<\/?[a-z][^<>\n]*>[ \t]*\r?$/im.test(source);
    const below = /^[\s>]*\n(.*)/.exec(text.slice(end))?.[1] ?? "";
    const above = text.slice(leaves[index - 1]?.start ?? 0, start);
    const splits = source.includes("\n") && (leaves[index - 1]?.parent || /[-*.)>]/.test(above));
    return splits || /[2-9][.)]|[-*.][ \t]*$/.test(below);
  });
}

/** Unlike CommonMark, Obsidian lets a fence in a quote go on in a line that lacks the quote's mark. */
export function obsidianDeparts(text: string): boolean {
  const quotesOf = (node) => (node ? Number(node.kind === "quote") + quotesOf(node.parent) : 0);
  return scanLayout(text, 0).nodes.some((node) => {
    const lines = node.kind === "fenced" ? text.slice(node.start, node.end).split("\n").slice(1) : [];
    const marks = new RegExp(`^(?:[ \\t]*>){${quotesOf(node)}}`);
    const isOverIndented = (line: string) => quotesOf(node) > 0 && /(?: {4}|\t) *>/.test(line);
    return lines.some((line) => !marks.test(line) || isOverIndented(line));
  });
}
