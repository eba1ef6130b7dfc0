// The plugin API: what a tool, built in or not, imports from "mynote-mcp". mod.ts lists it for the package.
export { z } from "zod";
export { defineConfig, type MynoteConfig } from "./runtime/tool.ts";
export { type ErrorCode, hasCode, MynoteError } from "./base/errors.ts";
export type { Hint, HintEvent, HintRule } from "./runtime/tool.ts";
export { withImages } from "./base/images.ts";
export { type Page, page, pageBytes } from "./base/page.ts";
export { defineTool, type Effect, type Tool, type ToolContext } from "./runtime/tool.ts";
export { jsonBytes, within } from "./base/json.ts";
export { forEachInSlices, sortInSlices } from "./base/slices.ts";
export { clip, compareText, escapeRegExp } from "./base/text.ts";
export { localDate, localDateTime, parseDateArgument } from "./base/dates.ts";
export {
  extensionOf,
  folderOf,
  isWithin,
  joinPath,
  nameKey,
  titleOf,
  withNoteExtension,
} from "./base/paths.ts";
export type { Extract, Extractor } from "./media/extractors.ts";
export type { Logger } from "./base/log.ts";
export type {
  Attachment,
  Changed,
  DataFile,
  FileDiff,
  FileFilter,
  Found,
  Note,
  Saved,
  VaultFile,
  VaultIndex,
  VaultOptions,
  VaultReader,
  VaultWriter,
} from "./vault/types.ts";
export type { Vault } from "./runtime/handle.ts";
export { appendToNote } from "./edit/append.ts";
export { editNote } from "./edit/edit-note.ts";
export { overwriteNote } from "./edit/overwrite.ts";
export { editPart, type Target } from "./edit/part.ts";
export type { Edited, EditMode } from "./edit/place.ts";
export { setProperties } from "./edit/properties.ts";
export { editProperty } from "./edit/property.ts";
export { replaceText } from "./edit/replace.ts";
export { describeEdit, type EditReport } from "./edit/edit-note.ts";
export { editTags } from "./edit/tags.ts";
export type { Backlink, LinkGraph, OutgoingLink, UnresolvedTarget } from "./links/graph.ts";
export { parseNote } from "./markdown/parse.ts";
export { proseOf } from "./markdown/prose.ts";
export { findSection } from "./markdown/section.ts";
export { applySplices } from "./markdown/spans.ts";
export type {
  Block,
  Frontmatter,
  Heading,
  Link,
  ParsedNote,
  Region,
  Span,
  Splice,
  Tag,
  Task,
  YamlProblem,
} from "./markdown/types.ts";
export { compileRegex, guardRegex, guardRegexOver } from "./base/regex.ts";
export { type SearchHit, type SearchOptions, type SearchResult, searchNotes } from "./search/search-notes.ts";
export { type TagCount, listTags } from "./search/tags.ts";
export {
  type Fragment,
  type FragmentOptions,
  type FragmentResult,
  searchFragments,
} from "./search/search-fragments.ts";
