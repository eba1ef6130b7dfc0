export { applySplices } from "./splice.ts";
export type * from "./types.ts";
