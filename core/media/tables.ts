/** The first row is the head. A short row is left short, as Markdown allows. */
export function markdownTable([head, ...body]: readonly (readonly string[])[]): string {
  if (!head) return "";
  const width = body.reduce((widest, row) => Math.max(widest, row.length), head.length);
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.replace(/[\r\n]+/g, "<br>").replaceAll("|", "\\|")).join(" | ")} |`;
  const fullHead = Array.from({ length: width }, (_, index) => head[index] ?? "");
  return [fullHead, fullHead.map(() => "---"), ...body].map(line).join("\n");
}
