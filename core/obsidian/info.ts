import { unlessEmpty } from "../base/collections.ts";
import { localDateTime } from "../base/dates.ts";
import { jsonBytes, within } from "../base/json.ts";
import { PAGE_BYTES } from "../base/limits.ts";
import { page } from "../base/page.ts";
import { LinkGraph } from "../links/graph.ts";
import { headOf, NOT_UTF8_WARNING } from "../read/note.ts";
import { outlineEntry } from "../read/outline.ts";
import type { Reading } from "../read/types.ts";
import type { Vault } from "../vault/vault.ts";
import { createdMs } from "./file-order.ts";

const HEAD_BYTES = 12_000;
const NAMES_BYTES = 2000;

type Shared = "path" | "title" | "hash" | "size" | "modified" | "totalLines" | "outline" | "totalHeadings";
type Optional =
  | "tags"
  | "frontmatter"
  | "omitted"
  | "yamlProblem"
  | "ambiguous"
  | "warning"
  | "truncated"
  | "next";

export interface NoteInfo extends Required<Pick<Reading, Shared>>, Pick<Reading, Optional> {
  readonly created: string;
  readonly aliases?: readonly string[];
  /** `outgoing` and `unresolved` count links; `backlinks` counts the files that link here. */
  readonly links: { readonly outgoing: number; readonly unresolved: number; readonly backlinks: number };
}

/** All about a note but its text. `offset` pages through the outline. */
export async function noteInfo(vault: Vault, name: string, offset?: number): Promise<NoteInfo> {
  const { path, ambiguous = [] } = await vault.find(name);
  const note = await vault.read(path);
  const graph = await vault.index(LinkGraph);
  const { aliases, headings, lineCount, yamlProblem } = note.parsed;
  const outgoing = graph.outgoing(path);
  const facts = {
    path,
    title: note.title,
    hash: note.hash,
    size: note.size,
    totalLines: lineCount,
    created: localDateTime(createdMs(note)),
    modified: localDateTime(note.mtimeMs),
    ...headOf(note, HEAD_BYTES),
    aliases: unlessEmpty(within(aliases, NAMES_BYTES)),
    yamlProblem,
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
}
