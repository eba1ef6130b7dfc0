import {
  compileRegex,
  editTags,
  guardRegexOver,
  hasCode,
  MynoteError,
  nameKey,
  type Note,
  pageBytes,
  type ParsedNote,
  parseNote,
  type Vault,
  z,
} from "mynote-mcp";
import {
  awaitEachInSlices,
  propertyKey,
  type PropertyTypes,
  propertyTypes,
  refuseInvalidYaml,
  renameProperty,
  replaceEvery,
  updateProperties,
} from "mynote-mcp/unstable";
import { dryRun, folder } from "./_arguments.ts";
import { excludedPart, includeExcluded } from "./_excluded.ts";
import { brief, defineVaultWide } from "./_lists.ts";

const MAX_NAMED = 20;
/** Faults of one note, which need not hold up the others. */
const OWN_FAULTS = ["INVALID_YAML", "NOT_UTF8", "ALREADY_EXISTS", "UNSUPPORTED"];

const names = z.array(z.string()).optional();
const values = z.record(z.string(), z.unknown()).optional();
const input = {
  notes: names,
  query: z.string().optional(),
  folder,
  tags: names,
  includeExcluded,
  set: values,
  remove: names,
  renameProperty: z.object({ from: z.string().min(1), to: z.string().min(1) }).optional(),
  addToList: values,
  removeFromList: values,
  addTags: names,
  removeTags: names,
  oldText: z.string().optional(),
  newText: z.string().optional(),
  regex: z.boolean().optional(),
  linkMentionsOf: z.string().optional().describe("A note: link its name and aliases in prose"),
  dryRun,
};
type Args = z.output<z.ZodObject<typeof input>>;
type Edit = (parsed: ParsedNote) => { text: string };

export default defineVaultWide({
  name: "update_notes",
  description:
    'Bulk edit: add or remove a property or tag, or find and replace, across every note picked, as one change. Picks those that fit all of notes, query (strict), folder ("/" is all) and tags. ' +
    "set, remove and the lists take properties, as {name: value}; oldText is replaced everywhere ($1 with regex).",
  toolset: "edit",
  effect: "destructive",
  input,
  async run(args, { vault, signal }) {
    const types = await propertyTypes(vault);
    const edits = propertyEdits(args, types, vault.options.tagStyle);
    if (args.oldText === undefined ? args.newText : args.newText === undefined)
      throw invalid('Give oldText, which cannot be empty, together with newText, which can be "".');
    if (edits.length === 0 && (args.oldText ?? args.linkMentionsOf) === undefined)
      throw invalid(
        "Say what to change: set, remove, renameProperty, a list, tags, oldText or linkMentionsOf.",
      );
    // The first reading of a large vault is slow, and needs no lock.
    await vault.skipped();
    const { result, ...outcome } = await vault.change(
      async (tx) => {
        const { notes, instructions, excluded, templates, partly } = await tx.pick(args, signal);
        const replaced = await replaceInAll(notes, args, signal);
        const planned: { note: Note; text: string }[] = [];
        const notUpdated: { path: string; reason: string }[] = [];
        const notRemoved: { path: string; property: string }[] = [];
        const linksAltered: string[] = [];
        const link =
          args.linkMentionsOf === undefined ? undefined : await tx.mentionLinker(args.linkMentionsOf);
        let [replacements, linked] = [0, 0];
        await awaitEachInSlices(notes, (note, index) => {
          signal.throwIfAborted();
          const { path } = note;
          try {
            const parsed = edited(note, replaced?.[index]?.text ?? note.text, edits);
            const { text, count } = link?.(parsed, path) ?? { text: parsed.text, count: 0 };
            for (const property of otherSpellings(note, args)) notRemoved.push({ path, property });
            if (text === note.text) return;
            if (!note.isUtf8) throw new MynoteError("NOT_UTF8", "It is not saved as UTF-8.");
            if (instructions.includes(path) && !args.notes)
              throw new MynoteError("UNSUPPORTED", "It instructs agents, so only people edit it.");
            planned.push({ note, text });
            replacements += replaced?.[index]?.count ?? 0;
            linked += count;
            if (replaced?.[index]?.altersLinks) linksAltered.push(path);
          } catch (error) {
            if (args.notes || !hasCode(error, ...OWN_FAULTS)) throw about(path, error);
            notUpdated.push({ path, reason: (error as Error).message });
          }
        });
        const paths = planned.map(({ note }) => note.path);
        await assertWritable(tx, paths);
        for (const { note, text } of planned) {
          await tx
            .update(note.path, () => text, { expectedHash: note.hash })
            .catch((error: unknown) => Promise.reject(about(note.path, error)));
        }
        return {
          matched: notes.length,
          changed: paths.length,
          replacements: replaced && replacements,
          linked: link && linked,
          linksAltered: brief(linksAltered, pageBytes() / 8),
          updated: brief(paths),
          notUpdated: brief(notUpdated),
          notRemoved: brief(notRemoved, pageBytes() / 8),
          ...excludedPart(excluded),
          warning: remarks([
            templates > 0 &&
              `Templates left alone: ${templates}. To edit them, give their names or their folder.`,
            partly > 0 &&
              `Notes left alone that hold a value or tag only in part: ${partly}. For a part, use [name:/part/].`,
            linksAltered.length > 0 &&
              "The replacement alters links in linksAltered. To link mentions use linkMentionsOf, and to rename a note, move it.",
            paths.length > 0 && typeLeftBehind(args, types),
          ]),
        };
      },
      { dryRun: args.dryRun },
    );
    const renamed = result.changed > 0 ? args.renameProperty?.from : undefined;
    const stale = renamed ? await vault.queriesUsing(renamed) : [];
    return { ...result, queriesToCheck: brief(stale, pageBytes() / 8), ...outcome };
  },
});

function invalid(message: string): MynoteError {
  return new MynoteError("INVALID_ARGUMENT", message);
}

function remarks(sentences: readonly (string | false | undefined)[]): string | undefined {
  return sentences.filter(Boolean).join(" ") || undefined;
}

/** Obsidian keeps a property's type by its name, in a settings file that is never written. */
function typeLeftBehind({ renameProperty: rename }: Args, types: PropertyTypes): string | undefined {
  const type = rename && types.get(nameKey(rename.from));
  if (!rename || typeof type !== "string" || type === types.get(nameKey(rename.to))) return undefined;
  return `The type "${type}" stays with "${rename.from}". Ask the user to give "${rename.to}" that type in Obsidian.`;
}

function about(path: string, error: unknown): unknown {
  if (!(error instanceof MynoteError)) return error;
  const message = `Nothing was changed, because of ${path}. ${error.message}`;
  return new MynoteError(error.code, message, { ...error.details, path });
}

async function replaceInAll(
  notes: readonly Note[],
  { oldText, newText = "", regex }: Args,
  signal: AbortSignal,
): Promise<ReturnType<typeof replaceEvery>[] | undefined> {
  if (oldText === undefined) return undefined;
  const texts = notes.map(({ text }) => text);
  const pattern = regex ? compileRegex(oldText, "gm") : oldText;
  const replace = (text: string): ReturnType<typeof replaceEvery> => replaceEvery(text, pattern, newText);
  if (typeof pattern !== "string") return guardRegexOver(pattern, texts, replace, signal);
  const replaced: ReturnType<typeof replace>[] = [];
  await awaitEachInSlices(texts, (text) => void replaced.push(replace(text)));
  return replaced;
}

function edited(note: Note, replaced: string, edits: readonly Edit[]): ParsedNote {
  const isReplaced = replaced !== note.text;
  let parsed = parseNote(replaced);
  if (isReplaced && note.parsed.frontmatter && !note.parsed.yamlProblem) {
    const isEmptied = !parsed.frontmatter && !/^---/m.test(replaced);
    if (parsed.yamlProblem || (!parsed.frontmatter && !isEmptied))
      throw invalid("The replacement would break its frontmatter. Change properties with set.");
  }
  for (const edit of edits) parsed = parseNote(edit(parsed).text);
  return parsed;
}

/** `remove` takes exact names, so these stay, though Obsidian shows them as the same property. */
function otherSpellings({ parsed }: Note, { remove = [], set = {}, renameProperty: rename }: Args): string[] {
  const named = [...remove, ...Object.keys(set), rename?.from];
  return remove.map((name) => propertyKey(parsed, name)).filter((key) => !named.includes(key));
}

function propertyEdits(args: Args, types: PropertyTypes, tagStyle: "line" | "frontmatter"): Edit[] {
  const { renameProperty: rename, set, remove, addToList = {}, removeFromList = {} } = args;
  const { addTags: add, removeTags } = args;
  const inList =
    (name: string, next: (items: unknown[]) => unknown[]): Edit =>
    (parsed) => {
      refuseInvalidYaml(parsed);
      const { properties } = parsed;
      const key = propertyKey(parsed, name);
      const old = Object.hasOwn(properties, key) ? properties[key] : undefined;
      if (old === undefined && name.includes(".") && Object.hasOwn(properties, name.split(".")[0]!))
        throw invalid(`"${name}" is nested. Only a top-level list can be added to or removed from.`);
      // Old notes write several tags as one text.
      const isTagText = typeof old === "string" && nameKey(key) === "tags";
      const all = isTagText ? old.split(",").map((tag) => tag.trim()) : [old].flat();
      const items = all.filter((item) => (item ?? "") !== "" || Array.isArray(old));
      const list = next(items);
      return list.length === items.length
        ? parsed
        : updateProperties(parsed, { set: { [key]: list } }, types);
    };
  const edits: (Edit | undefined)[] = [
    rename && ((parsed) => renameProperty(parsed, rename.from, rename.to)),
    (set || remove) && ((parsed) => updateProperties(parsed, { set, remove }, types)),
    ...Object.entries(removeFromList).map(([name, given]) =>
      inList(name, (items) => items.filter((item) => !holds([given].flat(), item))),
    ),
    ...Object.entries(addToList).map(([name, given]) =>
      inList(name, (items) =>
        [given].flat().reduce<unknown[]>((list, item) => (holds(list, item) ? list : [...list, item]), items),
      ),
    ),
    (add || removeTags) && ((parsed) => editTags(parsed, { add, remove: removeTags }, tagStyle)),
  ];
  return edits.filter((edit) => edit !== undefined);
}

/** A model may send 2027 as text, or a name in another Unicode form or letter case. */
function holds(list: readonly unknown[], wanted: unknown): boolean {
  const keyOf = (item: unknown): string => nameKey(typeof item === "string" ? item : JSON.stringify(item));
  const key = keyOf(wanted);
  return list.some((item) => keyOf(item) === key);
}

async function assertWritable(vault: Vault, paths: readonly string[]): Promise<void> {
  const closed: string[] = [];
  await awaitEachInSlices(paths, (path) => {
    if (!vault.canWrite(path)) closed.push(path);
  });
  const [path] = closed;
  if (path === undefined) return;
  const message = `Nothing was changed, because this client may not write ${path}. Pick only notes that it may.`;
  throw new MynoteError("FORBIDDEN", message, { paths: closed.slice(0, MAX_NAMED), total: closed.length });
}
