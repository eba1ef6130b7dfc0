export { globListing } from "./glob.ts";
export { grep, GREP_MODES, GREP_TYPES } from "./grep.ts";
export { numberedLines, overwriteNumbered, shownAsNumbered } from "./numbered.ts";
export { describeFolder } from "./describe.ts";
