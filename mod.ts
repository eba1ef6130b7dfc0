// The public API. docs/plugins.md and docs/embedding.md describe every value, and test/api.test.ts pins the list.
export {
  // Declaring tools and settings.
  defineConfig,
  defineTool,
  MynoteError,
  z,
  // Replies.
  describeEdit,
  page,
  withImages,
  // Searching.
  compileRegex,
  guardRegex,
  guardRegexOver,
  listTags,
  searchFragments,
  searchNotes,
  // Reading Markdown.
  findSection,
  parseNote,
  // Editing.
  appendToNote,
  applySplices,
  editNote,
  editPart,
  editProperty,
  editTags,
  overwriteNote,
  replaceText,
  setProperties,
} from "./core/api.ts";
export type {
  Attachment,
  Backlink,
  Block,
  DataFile,
  EditMode,
  EditReport,
  Edited,
  Effect,
  ErrorCode,
  FileFilter,
  Found,
  Fragment,
  FragmentOptions,
  FragmentResult,
  Frontmatter,
  Heading,
  Hint,
  HintEvent,
  HintRule,
  Link,
  Logger,
  MynoteConfig,
  Note,
  OutgoingLink,
  Page,
  ParsedNote,
  Region,
  Saved,
  SearchHit,
  SearchOptions,
  SearchResult,
  Span,
  Splice,
  Tag,
  TagCount,
  Target,
  Task,
  Tool,
  ToolContext,
  UnresolvedTarget,
  Vault,
  VaultFile,
  VaultIndex,
  VaultOptions,
  VaultReader,
  VaultWriter,
  YamlProblem,
} from "./core/api.ts";

// Embedding.
export type { Policy } from "./core/config/schema.ts";
export type { CallOptions } from "./core/runtime/call.ts";
export type { ToolListing } from "./core/runtime/registry.ts";
export type { ToolReply } from "./core/runtime/reply.ts";
export { createMynote, type Mynote, type MynoteClient } from "./transports/embedded.ts";
