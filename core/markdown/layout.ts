import { Micromark } from "./constructs.ts";
import { htmlBlockEnd, type HtmlEnd } from "./line-patterns.ts";
import type { Layout, Node, NodeKind } from "./nodes.ts";
import { finder, isSpaceOrTab, matchAt } from "./spans.ts";
import type { Span } from "./types.ts";
import * as LINE from "./line-patterns.ts";

/** Quotes and lists nest this deep; further markers are text. */
const MAX_NESTING = 100;
const FOOTNOTE_INDENT = 4;

/**
 * Finds the blocks that micromark would, in one pass over the lines, plus Obsidian's footnotes, `$$` and `%%` blocks.
 * As in Obsidian, a fence in a quote goes on in lines that lack the quote's mark, up to a blank line or a rule.
 * With `sealSecrets`, a secret callout is one node, and only such a fence in it has an effect on what follows.
 */
export function scanLayout(text: string, from: number, sealSecrets = false): Layout {
  return new Scanner(text, sealSecrets).scan(from);
}

class Scanner {
  readonly nodes: Node[] = [];
  readonly comments: Span[] = [];
  readonly micromark = new Micromark();
  readonly #text: string;
  readonly #sealSecrets: boolean;
  readonly #nextDollars: (from: number) => number;
  readonly #containers: Node[] = [];
  #leaf: Node | undefined;
  #htmlEnd: HtmlEnd = "blank";
  /** The marks of a fence that is open in the secret callout. */
  #fenceInSecret = "";
  /** The open paragraph holds a `$$` that is not closed before this offset. */
  #math = { open: false, countedTo: 0 };
  /** The line's next character that is not a space, and its column. */
  #at = 0;
  #column = 0;
  /** The columns that containers have taken from this line. */
  #taken = 0;
  #end = 0;
  /** How many open containers this line continues. */
  #matched = 0;

  constructor(text: string, sealSecrets: boolean) {
    this.#text = text;
    this.#sealSecrets = sealSecrets;
    this.#nextDollars = finder(text, "$$");
  }

  scan(from: number): Layout {
    const text = this.#text;
    let afterBlank = false;
    for (let start = from; start < text.length;) {
      const newline = text.indexOf("\n", start);
      const next = newline < 0 ? text.length : newline + 1;
      this.#end = newline < 0 ? next : text.charCodeAt(newline - 1) === 13 ? newline - 1 : newline;
      this.#at = start;
      this.#column = this.#taken = 0;
      this.#advance(0);
      const blank = this.#at >= this.#end;
      if (!blank || !afterBlank) this.#line(start);
      if (this.#leaf?.kind === "fenced") this.#leaf.contentEnd = next;
      afterBlank = blank;
      start = next;
    }
    this.#matched = 0;
    this.#closeUnmatched();
    return this;
  }

  #line(start: number): void {
    this.#continueContainers();
    const continued = this.#matched === this.#containers.length;
    if ((continued || this.#continuesQuotedFence()) && this.#continueVerbatim(start)) return;
    const interrupting = continued && this.#leaf?.kind === "paragraph";
    while (this.#openContainer(interrupting));
    if (this.#at >= this.#end) {
      this.#closeUnmatched();
      if (this.#leaf?.kind !== "indented") this.#leaf = undefined;
      return;
    }
    const leaf = this.#leaf;
    const flowing = leaf?.kind === "paragraph" || leaf?.kind === "secret";
    if (this.#openLeaf(flowing)) return;
    if (flowing) leaf.end = this.#end;
    else this.#leaf = this.#add("paragraph");
    if (this.#text.charCodeAt(this.#at) === 37) this.#openComment();
  }

  /** Steps over a marker and the spaces after it. */
  #advance(markerLength: number): void {
    this.#at += markerLength;
    this.#column += markerLength;
    for (let code; isSpaceOrTab((code = this.#text.charCodeAt(this.#at))); this.#at++) {
      this.#column += code === 9 ? 4 - (this.#column % 4) : 1;
    }
  }

  #takeQuoteMarker(): void {
    const markerEnd = this.#column + 1;
    this.#advance(1);
    this.#taken = Math.min(markerEnd + 1, this.#column);
  }

  #continueContainers(): void {
    for (this.#matched = 0; this.#matched < this.#containers.length; this.#matched++) {
      const container = this.#containers[this.#matched]!;
      const indent = this.#column - this.#taken;
      if (container.kind === "quote") {
        if (indent > 3 || this.#text.charCodeAt(this.#at) !== 62) return;
        this.#takeQuoteMarker();
        container.end = this.#end;
      } else if (this.#at >= this.#end) {
        // An item may begin with one blank line, but not two.
        if (container.kind === "item" && this.nodes.at(-1) === container) return;
      } else if (indent >= container.size) {
        this.#taken += container.size;
      } else return;
    }
  }

  #continuesQuotedFence(): boolean {
    const kind = this.#leaf?.kind;
    if (this.#at >= this.#end || this.#containers[this.#matched]!.kind !== "quote") return false;
    // Where this is uncertain, more of a secret is hidden.
    if (kind === "secret") return this.#fenceInSecret !== "";
    return kind === "fenced" && !matchAt(LINE.RULE, this.#text, this.#at);
  }

  /** Gives the line to an open block whose content is not Markdown. */
  #continueVerbatim(lineStart: number): boolean {
    const leaf = this.#leaf;
    if (!leaf || leaf.kind === "paragraph") return false;
    const blank = this.#at >= this.#end;
    const indented = this.#column - this.#taken > 3;
    if (leaf.kind === "indented" && !blank && !indented) return false;
    if (!blank) leaf.end = this.#end;
    let closes = false;
    if (leaf.kind === "fenced" && !indented && this.#text[this.#at] === this.#text[leaf.start]) {
      closes = (matchAt(LINE.CLOSING_FENCE, this.#text, this.#at)?.[1]?.length ?? 0) >= leaf.size;
      if (closes) leaf.contentEnd = lineStart;
    } else if (leaf.kind === "html") {
      closes = this.#htmlEnd === "blank" ? blank : this.#htmlEnd.test(this.#rest());
    } else if (leaf.kind === "math") {
      closes = this.#nextDollars(this.#at) < this.#end;
    } else if (leaf.kind === "secret") {
      const [, marks, info] = matchAt(LINE.NESTED_FENCE, this.#text, this.#at) ?? [];
      if (!this.#fenceInSecret) this.#fenceInSecret = marks ?? "";
      else if (marks?.startsWith(this.#fenceInSecret) && !info!.trim()) this.#fenceInSecret = "";
    }
    if (closes) this.#leaf = undefined;
    return true;
  }

  #openContainer(interrupting: boolean): boolean {
    const text = this.#text;
    const code = text.charCodeAt(this.#at);
    if (code !== 91 && (code > 62 || code < 42)) return false;
    if (this.#column - this.#taken > 3 || this.#matched >= MAX_NESTING) return false;
    let container: Node;
    if (code === 91) {
      const marker = matchAt(LINE.FOOTNOTE_MARKER, text, this.#at)?.[0];
      // Below a secret callout, the line stays hidden with it.
      if (!marker || this.#leaf?.kind === "secret") return false;
      container = this.#add("footnote");
      container.size = FOOTNOTE_INDENT;
      this.#advance(marker.length);
      this.#taken = this.#column;
    } else if (code === 62) {
      container = this.#add("quote");
      this.#takeQuoteMarker();
    } else {
      const marker = matchAt(LINE.ITEM_MARKER, text, this.#at)?.[0];
      if (!marker || matchAt(LINE.RULE, text, this.#at)) return false;
      if (interrupting) {
        const startsAtOne = marker.length === 1 || (marker.length === 2 && code === 49);
        if (!startsAtOne || matchAt(LINE.BLANK_REST, text, this.#at + marker.length)) return false;
      }
      container = this.#add("item");
      const markerEnd = this.#column + marker.length;
      this.#advance(marker.length);
      const content = this.#at >= this.#end || this.#column - markerEnd > 4 ? markerEnd + 1 : this.#column;
      container.size = content - this.#taken;
      this.#taken = content;
    }
    this.#matched = this.#containers.push(container);
    return true;
  }

  /** Starts any block but a paragraph. `flowing` says that the line could continue one. */
  #openLeaf(flowing: boolean): boolean {
    const text = this.#text;
    const at = this.#at;
    const char = text[at];
    if (char === "[" && this.#sealSecrets && this.#containers[this.#matched - 1]?.kind === "quote") {
      this.#fenceInSecret = "";
      if (matchAt(LINE.SECRET_TITLE, text, at)) return Boolean((this.#leaf = this.#add("secret")));
    }
    if (this.#column - this.#taken > 3) {
      if (!flowing) this.#leaf = this.#add("indented");
      return !flowing;
    }
    switch (char) {
      case "#": {
        const level = matchAt(LINE.ATX, text, at)?.[0].length;
        if (level) this.#add("atx").size = level;
        return Boolean(level);
      }
      case "`":
      case "~": {
        const length = matchAt(LINE.FENCE, text, at)?.[0].length;
        if (length) (this.#leaf = this.#add("fenced")).size = length;
        return Boolean(length);
      }
      case "<":
        return this.#openHtml(flowing);
      case "$":
        return !this.#sealSecrets && this.#openMath();
      case "=":
        return this.#underline(1);
      case "-":
      case "*":
      case "_":
        if (char === "-" && this.#underline(2)) return true;
        return Boolean(matchAt(LINE.RULE, text, at) && this.#add("rule"));
      default:
        return false;
    }
  }

  #underline(level: number): boolean {
    const leaf = this.#leaf;
    if (leaf?.kind !== "paragraph" || this.#matched < this.#containers.length) return false;
    if (!matchAt(LINE.UNDERLINE, this.#text, this.#at)) return false;
    Object.assign(leaf, { kind: "setext", size: level, contentEnd: leaf.end, end: this.#end });
    this.#leaf = undefined;
    return true;
  }

  #openHtml(flowing: boolean): boolean {
    const line = this.#rest();
    const end = htmlBlockEnd(line, flowing, this.micromark);
    if (!end) return false;
    const node = this.#add("html");
    if (end === "blank" || !end.test(line)) this.#leaf = node;
    this.#htmlEnd = end;
    return true;
  }

  #openMath(): boolean {
    if (!this.#text.startsWith("$$", this.#at)) return false;
    if (this.#leaf?.kind === "paragraph") {
      // This `$$` may close one that began in the middle of an earlier line.
      const { start } = this.#leaf;
      const { open, countedTo } =
        this.#math.countedTo > start ? this.#math : { open: false, countedTo: start };
      const odd = this.#text.slice(countedTo, this.#at).split("$$").length % 2 === 0;
      this.#math = { open: open !== odd, countedTo: this.#at };
      if (this.#math.open) return false;
    }
    const closer = this.#nextDollars(this.#at + 2);
    if (closer < this.#end || closer === Infinity) return false;
    this.#leaf = this.#add("math");
    return true;
  }

  #openComment(): void {
    const start = this.#at;
    if (start < (this.comments.at(-1)?.end ?? 0) || !matchAt(LINE.COMMENT_OPENER, this.#text, start)) return;
    const closer = this.#text.indexOf("%%", this.#end);
    this.comments.push({ start, end: closer < 0 ? this.#text.length : closer + 2 });
  }

  #rest(): string {
    return this.#text.slice(this.#at, this.#end);
  }

  #add(kind: NodeKind): Node {
    this.#closeUnmatched();
    this.#leaf = undefined;
    const parent = this.#matched > 0 ? this.#containers[this.#matched - 1] : undefined;
    const node = { kind, start: this.#at, end: this.#end, parent, size: 0, contentEnd: this.#end };
    this.nodes.push(node);
    return node;
  }

  #closeUnmatched(): void {
    let inner = this.nodes[this.nodes.length - 1];
    while (this.#containers.length > this.#matched) {
      const container = this.#containers.pop()!;
      container.end = Math.max(container.end, inner!.end);
      if (container.parent) container.parent.end = Math.max(container.parent.end, container.end);
      inner = container;
      this.#leaf = undefined;
    }
  }
}
