// "mynote-mcp/unstable": what the built-in tools use beyond the plugin API. Any release may change it.

// Engines.
export { editData, replaceInData } from "./edit/data-file.ts";
export { propertyKey, refuseInvalidYaml, renameProperty } from "./edit/properties.ts";
export { propertyTypes, type PropertyTypes, updateProperties } from "./edit/property.ts";
export { lineOfText, MIN_FUZZY_THRESHOLD, replaceEvery } from "./edit/replace.ts";
export { usableTags } from "./edit/tags.ts";
export type { Shown } from "./edit/truncation.ts";
export { fetchWeb } from "./host/web/load.ts";
export { byPlace, Place } from "./links/file-links.ts";
export { formatLink, linkStyleOf } from "./links/generate.ts";
export { LinkGraph } from "./links/graph.ts";
export { FileNames } from "./links/resolver.ts";
export { MAX_IMAGE_BYTES } from "./media/image.ts";
export { loadCanvasEditor } from "./obsidian/canvas/load.ts";
export { composeNote, withTags } from "./obsidian/compose.ts";
export { dailyNote, type DayRequest, settingsInUse } from "./obsidian/daily.ts";
export {
  attachmentFolder,
  type Period,
  PERIODS,
  templaterSettings,
  templateTest,
} from "./obsidian/settings.ts";
export { type ListedTask, TASK_STATUSES, taskReader } from "./obsidian/tasks/facts.ts";
export { PRIORITIES } from "./obsidian/tasks/fields.ts";
export { loadRules } from "./obsidian/tasks/recurrence.ts";
export { tasksSettings } from "./obsidian/tasks/settings.ts";
export { updateTask } from "./obsidian/tasks/update.ts";
export { listTemplates } from "./obsidian/templates.ts";
export { queriesUsing } from "./organize/stale.ts";
export { queryBase } from "./query/bases/load.ts";
export { queryDataview } from "./query/dataview/load.ts";
export { queryTasks } from "./query/tasks/load.ts";
export { isPicture, openFile, readingBytes, readOne } from "./read/file.ts";
export { headOf, NOT_UTF8_WARNING, outlineEntry } from "./read/note.ts";
export type { Budget, Opened, Reading, ReadOptions } from "./read/types.ts";
export { findMatches } from "./search/query/find.ts";
export type { Query } from "./search/query/parse.ts";
export { MATCH_MODES, readingsOf } from "./search/query/readings.ts";
export { SORT_ORDERS } from "./search/rank/order.ts";
export { FRAGMENT_STRATEGIES } from "./search/search-fragments.ts";
export { similarByWords } from "./search/similar.ts";
export {
  type Descriptions,
  DESCRIPTIONS_PATH,
  readDescriptions,
  withDescription,
} from "./vault/descriptions.ts";
export { isDataFile } from "./vault/files.ts";
export { isAgentInstructions } from "./vault/policy.ts";
export { matchGlob } from "./vault/vault.ts";

// Small helpers that core and the tools share.
export { addCount, addItem, Backlog, countWhile, unlessEmpty } from "./base/collections.ts";
export { localDate, localDateTime, parseDateArgument } from "./base/dates.ts";
export { hasCode, messageOf } from "./base/errors.ts";
export { fittingEnd, jsonBytes, within } from "./base/json.ts";
export { MAX_ATTACHMENT_BYTES } from "./base/limits.ts";
export { pageBytes, restFrom } from "./base/page.ts";
export {
  extensionOf,
  folderOf,
  isWithin,
  joinPath,
  nameKey,
  nameOf,
  numberedPath,
  tidyPath,
  titleOf,
  withNoteExtension,
  withoutNoteExtension,
} from "./base/paths.ts";
export { awaitEachInSlices, forEachInSlices, sortInSlices } from "./base/slices.ts";
export { attachmentFilename, cleanPrefix, noteFilename } from "./base/stamped-names.ts";
export { clip, compareText, counted, escapeRegExp, joinWarnings } from "./base/text.ts";
export { fieldAlias, inlineFieldsNamed, inlineFieldsOf } from "./markdown/inline-fields.ts";
export { inPlaceOf, nextLine, splitLines, textStart, withoutBom } from "./markdown/lines.ts";
export { readLinkText } from "./markdown/link-text.ts";
export { isDrawing, sceneLine } from "./markdown/plugin-notes.ts";
export { resolveSubpath } from "./markdown/section.ts";
export { notPlainText } from "./markdown/structure.ts";
export { isTagWithin } from "./markdown/tag-names.ts";
export { VERSION } from "./package.ts";
