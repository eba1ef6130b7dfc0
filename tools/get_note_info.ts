import { clip, jsonBytes, localDateTime, page, pageBytes, within } from "mynote-mcp";
import { headOf, inlineFieldsOf, NOT_UTF8_WARNING, outlineEntry, unlessEmpty } from "mynote-mcp/unstable";
import { note, offset } from "./_arguments.ts";
import { createdMs } from "./_files.ts";
import { defineVaultWide } from "./_lists.ts";

/** Shares of a page. */
const HEAD_SHARE = 0.55;
const NAMES_SHARE = 0.09;
const FIELDS_SHARE = 0.18;
const VALUE_LENGTH = 200;
/** Of more than `whole` headings, the first page gives both ends, since a journal may grow at either. */
const OUTLINE = { whole: 80, first: 30, last: 5 };

export default defineVaultWide({
  name: "get_note_info",
  description:
    "Show a note's outline, properties, inline fields, tags, aliases and link counts, without its text.",
  toolset: "explore",
  effect: "read",
  input: { note, offset },
  async run({ note: name, offset }, { vault }) {
    const { path, ambiguous = [] } = await vault.find(name);
    const note = await vault.read(path);
    const graph = await vault.links();
    const { aliases, headings, lineCount, yamlProblem } = note.parsed;
    const outgoing = graph.outgoing(path);
    const fields = inlineFieldsOf(note.parsed).sort((a, b) => a.line - b.line);
    const clipped = fields.map((field) => ({ ...field, value: clip(field.value, VALUE_LENGTH) }));
    let shown = within(clipped, pageBytes() * FIELDS_SHARE);
    if (shown.length < fields.length) {
      // A journal repeats a few keys, and one of each tells more than its first days do.
      const keys = new Set<string>();
      shown = within(
        clipped.filter(({ key }) => keys.size < keys.add(key).size),
        pageBytes() * FIELDS_SHARE,
      );
    }
    const facts = {
      path,
      title: note.title,
      hash: note.hash,
      size: note.size,
      totalLines: lineCount,
      created: localDateTime(createdMs(note)),
      modified: localDateTime(note.mtimeMs),
      ...headOf(note, pageBytes() * HEAD_SHARE),
      inlineFields: unlessEmpty(shown),
      totalInlineFields: shown.length < fields.length ? fields.length : undefined,
      aliases: unlessEmpty(within(aliases, pageBytes() * NAMES_SHARE)),
      yamlProblem,
      // `outgoing` and `unresolved` count links; `backlinks` counts the files that link here.
      links: {
        outgoing: outgoing.length,
        unresolved: outgoing.filter((link) => link.path === undefined).length,
        backlinks: new Set(graph.backlinks(path).map((link) => link.path)).size,
      },
      ambiguous: unlessEmpty(within(ambiguous, pageBytes() * NAMES_SHARE)),
      warning: note.isUtf8 ? graph.warning() : NOT_UTF8_WARNING,
    };
    const isOverview = !offset && headings.length > OUTLINE.whole;
    const lastHeadings = isOverview ? headings.slice(-OUTLINE.last).map(outlineEntry) : undefined;
    const { items, total, ...rest } = page(
      headings,
      {
        offset,
        limit: isOverview ? OUTLINE.first : undefined,
        maxBytes: pageBytes() - jsonBytes([facts, lastHeadings]),
      },
      outlineEntry,
    );
    return { ...facts, outline: items, lastHeadings, totalHeadings: total, ...rest };
  },
});
