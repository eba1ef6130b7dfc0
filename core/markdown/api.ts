export { type Canvas, type CanvasEdge, type CanvasNode, type CanvasString, parseCanvas } from "./canvas.ts";
export { headingKey, resolveSubpath } from "./headings.ts";
export { parseNote } from "./parse.ts";
export { findBlock, findSection, headingPath, matchSections } from "./section.ts";
export { applySplices } from "./splice.ts";
export { cleanTag, distinctTags, isTagName, isTagWithin, tagKey } from "./tag-names.ts";
export type * from "./types.ts";
