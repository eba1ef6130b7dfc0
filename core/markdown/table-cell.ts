/** Any text as one cell of a Markdown table. */
export function escapeCell(text: string): string {
  return text.replace(/[\\|<]/g, "\\$&").replace(/\r\n?|\n/g, "<br>");
}

export function unescapeCell(text: string): string {
  return text.replace(/\\([\\|<])|<br ?\/?>/gi, (_whole, escaped?: string) => escaped ?? "\n");
}
