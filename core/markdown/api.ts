export { parseNote } from "./parse.ts";
export { findSection } from "./section.ts";
export { applySplices } from "./splice.ts";
export type * from "./types.ts";
