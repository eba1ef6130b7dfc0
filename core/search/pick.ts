// Chooses the notes for an edit of many. A search may be generous, but this must be exact.
import { MynoteError } from "../base/errors.ts";
import { isWithin } from "../base/paths.ts";
import { awaitEachInSlices } from "../base/slices.ts";
import { compareText } from "../base/text.ts";
import { templateTest } from "../obsidian/settings.ts";
import { isAgentInstructions } from "../vault/policy.ts";
import type { Note } from "../vault/types.ts";
import type { VaultFiles } from "../vault/vault.ts";
import { findMatches } from "./query/find.ts";
import { type Query, textQuery } from "./query/parse.ts";
import { readingsOf } from "./query/readings.ts";

export interface Selectors {
  readonly notes?: readonly string[];
  readonly query?: string;
  readonly folder?: string;
  readonly tags?: readonly string[];
  readonly includeExcluded?: boolean;
}

export interface Picked {
  /** As they are on disk now, by path. */
  readonly notes: Note[];
  /** The paths among them that instruct agents, and so cannot be written. */
  readonly instructions: string[];
  /** How many more would fit, but are excluded files, are templates, or hold a value or tag only in part. */
  readonly excluded: number;
  readonly templates: number;
  readonly partly: number;
}

/** In a property's value, these are keywords and not text. */
const KEYWORDS = new Set(["null", "EMPTY", "TRUE", "FALSE"]);
/** Many vaults have such a folder and no setting that names it. */
const TEMPLATE_FOLDER = /(?:^|\/)[^\p{L}/]*(?:templates?|テンプレート|模板)\//iu;

/** The notes that fit every selector. Templates are left out, unless they or their folder are named. */
export async function pickNotes(
  vault: VaultFiles,
  selectors: Selectors,
  signal?: AbortSignal,
): Promise<Picked> {
  const { notes: named, query, folder, tags, includeExcluded } = selectors;
  const reading = readingsOf(query, "all")[0]!;
  // A selector that came out empty must not widen the choice.
  if ((query && hasBlank(reading.required)) || tags?.some((tag) => !/[^\s,#]/.test(tag)))
    throw new MynoteError("INVALID_ARGUMENT", "A query or a tag with no words in it would pick every note.");
  const isSearch = Boolean(query || tags?.length);
  if (!named?.length && (named || !(isSearch || folder))) {
    const message = 'Pick notes with notes, query, folder or tags. For the whole vault, give folder: "/".';
    throw new MynoteError("INVALID_ARGUMENT", message);
  }

  const place = await vault.folder(folder);
  const all = named ? await notesNamed(vault, named) : await vault.notes({ withExcluded: true });
  let files = all.filter(({ path }) => isWithin(path, place));
  let partly = 0;
  if (isSearch) {
    const matching = async (required: Query): Promise<Set<string>> => {
      const options = { tags, includeExcluded: true, signal };
      const { ids, documents } = await findMatches(vault, [{ ...reading, required }], options);
      return new Set(ids.map((id) => documents[id]!.file.path));
    };
    const exact = await matching(exactly(reading.required));
    const loose = /[[#]/.test(query ?? "") ? await matching(reading.required) : exact;
    partly = files.filter(({ path }) => loose.has(path) && !exact.has(path)).length;
    files = files.filter(({ path }) => exact.has(path));
  }
  const isSetAsTemplate = await templateTest(vault);
  const isTemplate = (path: string): boolean => isSetAsTemplate(path) || TEMPLATE_FOLDER.test(path);
  const takesTemplates = named !== undefined || isTemplate(`${place}/`);
  const ordinary = takesTemplates ? files : files.filter(({ path }) => !isTemplate(path));
  const paths = ordinary.filter((file) => named || includeExcluded || !file.excluded).map(({ path }) => path);
  const notes: Note[] = [];
  await awaitEachInSlices(paths.sort(compareText), async (path) => void notes.push(await vault.read(path)));
  return {
    notes,
    instructions: paths.filter(isAgentInstructions),
    excluded: ordinary.length - paths.length,
    templates: files.length - ordinary.length,
    partly,
  };
}

async function notesNamed(vault: VaultFiles, names: readonly string[]): Promise<Note[]> {
  const notes = new Map<string, Note>();
  await awaitEachInSlices(names, async (name) => {
    const { path } = await vault.find(name, { forWrite: true });
    notes.set(path, await vault.read(path));
  });
  return [...notes.values()];
}

function hasBlank(query: Query): boolean {
  if ("parts" in query) return query.parts.length === 0 || query.parts.some(hasBlank);
  return "part" in query ? hasBlank(query.part) : query.type === "text" && query.folded === "";
}

/** The query in which `[status:active]` does not fit `inactive`, nor `#work` the text `#workshop`. */
function exactly(query: Query): Query {
  if (query.type === "property") return { ...query, value: query.value && wholeValue(query.value) };
  if ("part" in query) return { ...query, part: exactly(query.part) };
  if (!("parts" in query)) return query;
  // A search reads a bare `#tag` as the tag or that same text.
  const [first, second] = query.parts;
  if (first?.type === "field" && first.part === second) return first;
  return { ...query, parts: query.parts.map(exactly) };
}

/** Quotes ask for the whole of a value. A link to that name is the whole of one too. */
function wholeValue(query: Query): Query {
  if (query.type === "text" && !query.quoted && !KEYWORDS.has(query.text)) {
    const spellings = [query.text, `[[${query.text}]]`];
    return { type: "or", parts: spellings.map((text) => textQuery(text, true, query.matchCase)) };
  }
  if (query.type === "not") return { ...query, part: wholeValue(query.part) };
  if (!("parts" in query)) return query;
  const each = { ...query, parts: query.parts.map(wholeValue) };
  const words = query.parts.flatMap((part) => (part.type === "text" && !part.quoted ? part.text : []));
  // `[status:in progress]` is one value, or else two items of a list.
  const isPhrase = query.type === "and" && words.length === query.parts.length;
  return isPhrase ? { type: "or", parts: [each, wholeValue(textQuery(words.join(" ")))] } : each;
}
