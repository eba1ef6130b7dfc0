import { legacyHookDecode } from "@exodus/bytes/encoding.js";
import { Readability } from "@mozilla/readability";
import sniffEncoding from "html-encoding-sniffer";
import { parseHTML } from "linkedom";
import { defaultTreeAdapter, parse, serialize } from "parse5";
import TurndownService from "turndown";
import { MynoteError } from "../base/errors.ts";
import { plainTable } from "../markdown/tables.ts";

interface Element {
  readonly nodeName: string;
  readonly textContent: string | null;
  readonly firstElementChild: Element | null;
  getAttribute(name: string): string | null;
  querySelector(selector: string): Element | null | undefined;
}

const MAX_COLSPAN = 50;
/** Marks the end of a cell or a row until its table is put together. No parsed HTML holds a NUL. */
const CELL_END = "\0c";
const ROW_END = "\0r";

function fenced(pre: Element): string {
  const code = (pre.textContent ?? "").replace(/\n$/, "");
  const classes = [pre, pre.firstElementChild].map((element) => element?.getAttribute("class")).join(" ");
  const language = /\blang(?:uage)?-([\w+#-]+)/.exec(classes)?.[1] ?? "";
  const fence = "`".repeat(
    (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2) + 1,
  );
  return `\n\n${fence}${language}\n${code}\n${fence}\n\n`;
}

function table(content: string, element: Element): string {
  const rows = content
    .split(ROW_END)
    .map((row) => row.split(CELL_END).slice(0, -1))
    .filter((row) => row.length > 0);
  const caption =
    element.firstElementChild?.nodeName === "CAPTION" ? element.firstElementChild.textContent : "";
  // Such a table lays out the page, and holds no data.
  if (rows.every((row) => row.length < 2) || element.querySelector("table, pre, h1, h2, h3")) {
    return `\n\n${caption}\n\n${rows.flat().join("\n\n")}\n\n`;
  }
  return `\n\n${caption}\n\n${plainTable(rows)}\n\n`;
}

function converter(): TurndownService {
  const service = new TurndownService({
    headingStyle: "atx",
    bulletListMarker: "-",
    emDelimiter: "*",
  });
  const rule = (names: string[], replace: (content: string, element: Element) => string): void => {
    service.addRule(names.join(), {
      filter: (node: Element) => names.includes(node.nodeName.toLowerCase()),
      replacement: replace,
    });
  };
  rule(["pre"], (_, pre) => fenced(pre));
  rule(["del", "s"], (content) => `~~${content}~~`);
  rule(["th", "td"], (content, cell) => {
    const span = Math.min(Math.max(Number(cell.getAttribute("colspan")) || 1, 1), MAX_COLSPAN);
    return content.trim() + CELL_END.repeat(span);
  });
  rule(["tr"], (content) => content + ROW_END);
  rule(["thead", "tbody", "tfoot"], (content) => content);
  rule(["caption", "colgroup"], () => "");
  rule(["table"], table);
  return service;
}

/** A whole document, for search too. So no backslash or mark of emphasis splits a word, and a picture is only its description. */
export function documentMarkdown(html: string): string {
  const service = converter();
  service.escape = (text) => text;
  service.addRule("emphasis", { filter: ["b", "strong", "i", "em"], replacement: (content) => content });
  service.addRule("picture", {
    filter: "img",
    replacement: (_, image: Element) => (image.getAttribute("alt") ? `![${image.getAttribute("alt")}]` : ""),
  });
  service.addRule("inner link", {
    filter: (node: Element) =>
      node.nodeName === "A" && /^(?:#|data:|javascript:)/i.test(node.getAttribute("href") ?? ""),
    replacement: (content) => content,
  });
  return service.turndown(html);
}

const MAX_DEPTH = 200;
const MAX_ELEMENTS = 60_000;
const MAX_TITLE_LENGTH = 300;

/** Ruby readings would be run together with the words that they annotate. */
const NO_CONTENT = "script, style, template, iframe, svg, canvas, object, select, rt, rp, [hidden]";

export interface Article {
  readonly title?: string;
  readonly markdown: string;
}

/** Mends the markup as a browser would, since the light DOM used afterwards expects every tag in place. */
function wellFormed(html: string): string {
  let depth = 0;
  let elements = 0;
  const treeAdapter: typeof defaultTreeAdapter = {
    ...defaultTreeAdapter,
    createElement(...args) {
      if (++elements > MAX_ELEMENTS)
        throw new MynoteError("TOO_LARGE", `The page has over ${MAX_ELEMENTS} elements.`);
      return defaultTreeAdapter.createElement(...args);
    },
    onItemPush() {
      if (++depth > MAX_DEPTH)
        throw new MynoteError("TOO_LARGE", `The page nests over ${MAX_DEPTH} elements deep.`);
    },
    onItemPop() {
      depth--;
    },
  };
  return serialize(parse(html, { treeAdapter, scriptingEnabled: false }));
}

function shownPart(html: string): ReturnType<typeof parseHTML>["document"] {
  const { document } = parseHTML(wellFormed(html));
  for (const element of document.querySelectorAll(NO_CONTENT)) element.remove();
  return document;
}

/** All of an HTML file, since its owner may be looking for any part of it. */
export function savedPage(bytes: Uint8Array): string {
  const { title, body } = shownPart(
    legacyHookDecode(bytes, sniffEncoding(bytes, { defaultEncoding: "UTF-8" })),
  );
  return `${title.trim()}\n\n${documentMarkdown(body?.innerHTML ?? "")}`;
}

/** A page's main content. Nothing in the page is run, and nothing that it refers to is loaded. */
export function articleOf(html: string, url: URL): Article {
  const document = shownPart(html);
  const base = URL.parse(document.querySelector("base[href]")?.getAttribute("href") ?? "", url.href) ?? url;
  for (const element of document.querySelectorAll("a[href], img[src]")) {
    const attribute = element.localName === "a" ? "href" : "src";
    const target = URL.parse(element.getAttribute(attribute), base.href);
    const isFollowable = target && ["http:", "https:", "mailto:", "tel:"].includes(target.protocol);
    if (isFollowable) element.setAttribute(attribute, target.href);
    else element.removeAttribute(attribute);
  }
  // Readability takes the document apart, even when it finds no article.
  const { title, body } = document;
  const whole: string = body?.innerHTML ?? "";
  const article = body && new Readability(document, { keepClasses: true }).parse();
  return {
    title: (article?.title || title).trim().slice(0, MAX_TITLE_LENGTH) || undefined,
    markdown: converter().turndown(article?.content ?? whole),
  };
}

/** What a web server said of a download. */
export interface WebSource {
  readonly url: string;
  readonly type: string;
  readonly charset?: string;
}

/** A download as Markdown. Text that is not HTML stays as it is. */
export function webPage(bytes: Uint8Array, { url, type, charset }: WebSource): Article {
  const isHtml = type === "text/html" || type === "application/xhtml+xml";
  const hints = { xml: !isHtml, transportLayerEncodingLabel: charset, defaultEncoding: "UTF-8" };
  const text = legacyHookDecode(bytes, sniffEncoding(bytes, hints));
  return isHtml ? articleOf(text, new URL(url)) : { markdown: text };
}
