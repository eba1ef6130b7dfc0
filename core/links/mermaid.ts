import type { GraphEdge } from "./neighbors.ts";

/** A Mermaid flowchart of links. Paths appear only as escaped labels, never as syntax. */
export function toMermaid(start: string, edges: readonly GraphEdge[]): string {
  const paths = [...new Set([start, ...edges.flatMap(({ from, to }) => [from, to])])];
  const ids = new Map(paths.map((path, index) => [path, `n${index}`]));
  return [
    "flowchart LR",
    ...paths.map((path) => `  ${ids.get(path)}["${escapeLabel(path.replace(/\.md$/i, ""))}"]`),
    ...edges.map(({ from, to }) => `  ${ids.get(from)} --> ${ids.get(to)}`),
  ].join("\n");
}

/** Labels are read as Markdown and HTML too, so a dot or hyphen that could start a list is escaped as well. */
function escapeLabel(text: string): string {
  return text.replace(/[^\p{L}\p{M}\p{N} /.-]|[.-](?= )/gu, (character) => `#${character.codePointAt(0)};`);
}
