export { type Backlink, LinkGraph, type OutgoingLink, type UnresolvedTarget } from "./graph.ts";
export { unlinkedMentions } from "./mentions.ts";
export { toMermaid } from "./mermaid.ts";
export { type Neighbor, neighborsOf } from "./neighbors.ts";
export { resolveLink } from "./resolve-link.ts";
export { readLinkText } from "./split-link.ts";
