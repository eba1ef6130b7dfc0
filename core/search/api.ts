export { SORT_ORDERS } from "./order.ts";
export { MATCH_MODES } from "./plan.ts";
export { compileRegex, guardRegex, guardRegexOver } from "./regex.ts";
export { type SearchHit, type SearchOptions, type SearchResult, searchNotes } from "./search-notes.ts";
export { type TagCount, listTags } from "./tags.ts";
export {
  FRAGMENT_STRATEGIES,
  type Fragment,
  type FragmentOptions,
  type FragmentResult,
  searchFragments,
} from "./search-fragments.ts";
