import { type Note, page, parseNote, type Span, z } from "mynote-mcp";
import {
  byPlace,
  escapeRegExp,
  forEachInSlices,
  LinkGraph,
  notPlainText,
  Place,
  sortInSlices,
} from "mynote-mcp/unstable";
import { limit, note, offset } from "./_arguments.ts";
import { includeExcluded, withoutExcluded } from "./_excluded.ts";
import { defineVaultWide } from "./_lists.ts";

/** A letter or digit of a script that sets words apart. Others, and Korean with its particles, match anywhere. */
const WORD_CHARACTER = String.raw`(?![\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}])[\p{L}\p{M}\p{N}]`;

/** The lines of other notes that name a note, by its title or an alias, in plain text. */
async function unlinkedMentions(note: Note, notes: readonly Note[]): Promise<Place[]> {
  const names = [note.title, ...note.parsed.aliases].map((name) => name.trim()).filter(Boolean);
  if (names.length === 0) return [];
  const spellings = [...new Set(names.flatMap((name) => [name.normalize("NFC"), name.normalize("NFD")]))];
  const anywhere = new RegExp(spellings.map(escapeRegExp).join("|"), "iu");
  const asWords = new RegExp(spellings.map(wordPattern).join("|"), "giu");
  const places: Place[] = [];
  await forEachInSlices(notes, (other) => {
    if (other.path === note.path || !anywhere.test(other.text)) return;
    for (const place of mentionsIn(other, asWords)) places.push(place);
  });
  return sortInSlices(places, byPlace);
}

function wordPattern(name: string): string {
  const before = new RegExp(`^${WORD_CHARACTER}`, "u").test(name) ? `(?<!${WORD_CHARACTER})` : "";
  const after = new RegExp(`${WORD_CHARACTER}$`, "u").test(name) ? `(?!${WORD_CHARACTER})` : "";
  // A combining mark makes another letter: か is not in a decomposed が.
  return String.raw`${before}${escapeRegExp(name)}${after}(?![\u3099\u309A])`;
}

function mentionsIn(note: Note, pattern: RegExp): Place[] {
  const places: Place[] = [];
  // Not `note.parsed`, which for a common word would keep the spans of half the vault.
  const parsed = parseNote(note.text);
  let covered: Span[] | undefined;
  let next = 0;
  for (const { index } of note.text.matchAll(pattern)) {
    covered ??= notPlainText(parsed);
    while (next < covered.length && covered[next]!.end <= index) next++;
    if (next < covered.length && covered[next]!.start <= index) continue;
    const line = parsed.lineAt(index);
    if (places.at(-1)?.line !== line) places.push(new Place(note.path, line, note.text, index));
  }
  return places;
}

export default defineVaultWide({
  name: "get_backlinks",
  description: "List the links to a note or attachment, with their lines.",
  toolset: "graph",
  effect: "read",
  input: {
    note,
    unlinkedMentions: z.boolean().optional().describe("Also lines that name it without a link"),
    includeExcluded,
    limit,
    offset,
  },
  async run(args, { vault }) {
    const { path, ambiguous } = await vault.find(args.note, { anyKind: true });
    const graph = await vault.index(LinkGraph);
    const links = graph.backlinks(path);
    const file = args.unlinkedMentions ? await vault.file(path) : undefined;
    const all =
      file?.kind === "note" ? await unlinkedMentions(file, await vault.notes({ withExcluded: true })) : [];
    const [mentions, leftOut] = await withoutExcluded(vault, args, all, (place) => place.path);

    // One offset runs through the links and then the mentions.
    const { items, truncated, next } = page([...links, ...mentions], args, (place) => place.toJSON());
    const linksShown = Math.max(links.length - (args.offset ?? 0), 0);
    return {
      path,
      ambiguous,
      total: links.length,
      backlinks: items.slice(0, linksShown),
      unlinkedMentions: args.unlinkedMentions
        ? { total: mentions.length, items: items.slice(linksShown), ...leftOut }
        : undefined,
      truncated,
      next,
      warning: graph.warning(),
    };
  },
});
