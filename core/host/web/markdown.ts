import TurndownService from "turndown";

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
  const rows = content.split(ROW_END).map((row) => row.split(CELL_END).slice(0, -1));
  const [head = [], ...body] = rows.filter((row) => row.length > 0);
  const width = body.reduce((widest, row) => Math.max(widest, row.length), head.length);
  const caption =
    element.firstElementChild?.nodeName === "CAPTION" ? element.firstElementChild.textContent : "";
  // Such a table lays out the page, and holds no data.
  if (width < 2 || element.querySelector("table, pre, h1, h2, h3")) {
    return `\n\n${caption}\n\n${rows.flat().join("\n\n")}\n\n`;
  }
  const line = (cells: string[]): string =>
    `| ${cells.map((cell) => cell.replace(/\n+/g, "<br>").replaceAll("|", "\\|")).join(" | ")} |`;
  const fullHead = Array.from({ length: width }, (_, index) => head[index] ?? "");
  return `\n\n${caption}\n\n${[fullHead, fullHead.map(() => "---"), ...body].map(line).join("\n")}\n\n`;
}

export function toMarkdown(html: string): string {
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
  return service.turndown(html);
}
