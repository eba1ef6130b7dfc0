import { page } from "mynote-mcp";
import {
  clip,
  headOf,
  inlineFieldsOf,
  jsonBytes,
  LinkGraph,
  localDateTime,
  NOT_UTF8_WARNING,
  outlineEntry,
  PAGE_BYTES,
  unlessEmpty,
  within,
} from "mynote-mcp/unstable";
import { note, offset } from "./_arguments.ts";
import { createdMs } from "./_files.ts";
import { defineVaultWide } from "./_lists.ts";

const HEAD_BYTES = 12_000;
const NAMES_BYTES = 2000;
const FIELDS_BYTES = 4000;
const VALUE_LENGTH = 200;

export default defineVaultWide({
  name: "get_note_info",
  description:
    "A note's properties, inline fields, tags, aliases, outline and link counts, without its text.",
  toolset: "explore",
  effect: "read",
  input: { note, offset },
  async run({ note: name, offset }, { vault }) {
    const { path, ambiguous = [] } = await vault.find(name);
    const note = await vault.read(path);
    const graph = await vault.index(LinkGraph);
    const { aliases, headings, lineCount, yamlProblem } = note.parsed;
    const outgoing = graph.outgoing(path);
    const fields = inlineFieldsOf(note.parsed).sort((a, b) => a.line - b.line);
    const shown = within(
      fields.map((field) => ({ ...field, value: clip(field.value, VALUE_LENGTH) })),
      FIELDS_BYTES,
    );
    const facts = {
      path,
      title: note.title,
      hash: note.hash,
      size: note.size,
      totalLines: lineCount,
      created: localDateTime(createdMs(note)),
      modified: localDateTime(note.mtimeMs),
      ...headOf(note, HEAD_BYTES),
      inlineFields: unlessEmpty(shown),
      totalInlineFields: shown.length < fields.length ? fields.length : undefined,
      aliases: unlessEmpty(within(aliases, NAMES_BYTES)),
      yamlProblem,
      // `outgoing` and `unresolved` count links; `backlinks` counts the files that link here.
      links: {
        outgoing: outgoing.length,
        unresolved: outgoing.filter((link) => link.path === undefined).length,
        backlinks: new Set(graph.backlinks(path).map((link) => link.path)).size,
      },
      ambiguous: unlessEmpty(within(ambiguous, NAMES_BYTES)),
      warning: note.isUtf8 ? graph.warning() : NOT_UTF8_WARNING,
    };
    const { items, total, ...rest } = page(
      headings,
      { offset, maxBytes: PAGE_BYTES - jsonBytes(facts) },
      outlineEntry,
    );
    return { ...facts, outline: items, totalHeadings: total, ...rest };
  },
});
