// "mynote-mcp/unstable": what the built-in tools use beyond the plugin API. Any release may change it.

// Engines.
export { editData, replaceInData } from "./edit/data-file.ts";
export { propertyKey, refuseInvalidYaml, renameProperty } from "./edit/properties.ts";
export { propertyTypes, type PropertyTypes, updateProperties } from "./edit/property.ts";
export { lineOfText, MIN_FUZZY_THRESHOLD, replaceEvery } from "./edit/replace.ts";
export { withSameForm } from "./edit/overwrite.ts";
export type { LeftOut } from "./obsidian/tasks/list.ts";
export type { Shown } from "./edit/truncation.ts";
export { fetchWeb } from "./host/web/load.ts";
export type { DayRequest } from "./obsidian/daily.ts";
export { PERIODS } from "./obsidian/settings.ts";
export { TASK_STATUSES } from "./obsidian/tasks/facts.ts";
export { PRIORITIES } from "./obsidian/tasks/fields.ts";
export { headOf, NOT_UTF8_WARNING, outlineEntry } from "./read/note.ts";
export type { Query } from "./search/query/parse.ts";
export { MATCH_MODES, readingsOf } from "./search/query/readings.ts";
export { SORT_ORDERS } from "./search/rank/order.ts";
export { FRAGMENT_STRATEGIES } from "./search/search-fragments.ts";
export type { Descriptions } from "./vault/descriptions.ts";
export { isDataFile } from "./vault/files.ts";
export { matchGlob } from "./vault/vault.ts";

// Small helpers that core and the tools share.
export { addCount, addItem, countWhile, unlessEmpty } from "./base/collections.ts";
export { fittingEnd, sample, sampleRecord } from "./base/json.ts";
export { MAX_ATTACHMENT_BYTES } from "./base/limits.ts";
export { restFrom } from "./base/page.ts";
export { nameOf, numberedPath, withoutNoteExtension } from "./base/paths.ts";
export { awaitEachInSlices } from "./base/slices.ts";
export { attachmentFilename } from "./base/stamped-names.ts";
export { counted } from "./base/text.ts";
export { fieldAlias, inlineFieldsNamed, inlineFieldsOf } from "./markdown/inline-fields.ts";
export { nextLine, splitLines } from "./markdown/lines.ts";
export { readLinkText } from "./markdown/link-text.ts";
export { isDrawing, sceneLine } from "./markdown/plugin-notes.ts";
export { resolveSubpath } from "./markdown/section.ts";
export { VERSION } from "./package.ts";
