// What the checks keep of each file, so that a second run reads only the files that changed.
import { Backlog } from "../base/collections.ts";
import { contentHash } from "../base/hash.ts";
import { nameKey } from "../base/paths.ts";
import { referencesIn } from "../links/references.ts";
import { mayHoldFence } from "../markdown/block-text.ts";
import { parseCanvas } from "../markdown/canvas.ts";
import { decodePath } from "../markdown/loose-links.ts";
import { parseNote } from "../markdown/parse.ts";
import { mayHoldQuery } from "../markdown/queries.ts";
import { compact } from "../markdown/spans.ts";
import type { YamlProblem } from "../markdown/types.ts";
import type { DataFile, Note, VaultFile, VaultIndex } from "../vault/types.ts";

const FILES_PER_STEP = 4;
const MAX_NAME_LENGTH = 255;
const DATE = /^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d.*)?$/;

const PICTURES = "avif|bmp|gif|heic|jpe?g|png|svg|tiff?|webp";
export const IS_PICTURE = new RegExp(`\\.(?:${PICTURES})$`, "i");
/** Code that chooses pictures by their type, or puts their names together, as in `file.name + ".png"`. */
export const CHOOSES_PICTURES = new RegExp(
  String.raw`(?:["'\`]\.?|[}>*]\.|\\\.\(?)(?:${PICTURES})["'\`|$)\]]|file\.ext(?!\s*==\s*["']md)|image:\s*file\.`,
  "i",
);
/** What people attach to notes. Scripts, styles and data are used in ways that no note shows. */
const MEDIA = PICTURES + "|3gp|flac|m4a|mp3|ogg|opus|wav|mkv|mov|mp4|ogv|webm|pdf|epub|docx?|pptx?|xlsx?|zip";
export const IS_MEDIA = new RegExp(`\\.(?:${MEDIA})$`, "i");
const MEDIA_EXTENSION = new RegExp(`\\.(?:${MEDIA})(?![a-z\\d])`, "gi");

export interface Facts {
  /** Equal for notes with the same text; absent for an empty one. */
  readonly digest?: string | undefined;
  readonly hasSecrets: boolean;
  readonly yamlProblem?: YamlProblem | undefined;
  /** Why a canvas cannot be read. */
  readonly problem?: string | undefined;
  readonly types: readonly (readonly [property: string, type: string])[];
  readonly tags: readonly string[];
  readonly aliases: readonly string[];
  /** What `mediaNamesIn` finds. */
  readonly names: readonly string[];
  /** What `CHOOSES_PICTURES` says of it. */
  readonly choosesPictures: boolean;
  /** It is a base or has a fenced block, in which a plugin may be told to show a folder. */
  readonly hasBlock: boolean;
  /** Costly, and needed of few files, so it is filled in when first asked for. */
  references?: References;
}

export interface References {
  /** The targets of its links that name an attachment, in HTML and comments too. */
  readonly attached: readonly string[];
  /** What may name a file or a folder, as in a plugin's block. */
  readonly mentions: readonly string[];
}

export function referencesOf(facts: Facts, { kind, text }: Note | DataFile): References {
  if (facts.references) return facts.references;
  const { links, mentions } = referencesIn(kind, text);
  const attached = links.map(({ target }) => target).filter((target) => IS_MEDIA.test(target));
  return (facts.references = { attached, mentions });
}

export class Health implements VaultIndex {
  readonly facts = new Map<string, Facts>();
  readonly #unread = new Backlog<VaultFile>();
  /** Most notes have the same properties as many others, and share one list. */
  readonly #types = new Map<string, Facts["types"]>();

  set(file: VaultFile): void {
    this.delete(file.path);
    this.#unread.add(file);
  }

  delete(path: string): void {
    this.facts.delete(path);
    this.#unread.delete(path);
  }

  work(): boolean {
    return this.#unread.take(FILES_PER_STEP, (file) => {
      if (file.kind !== "attachment") this.facts.set(file.path, this.#factsOf(file));
    });
  }

  #factsOf({ kind, text }: Note | DataFile): Facts {
    // A parse of its own is dropped at once, where `file.parsed` would stay in memory.
    const { properties, yamlProblem, tagNames, aliases } = parseNote(kind === "note" ? text : "");
    const plain = text.trim().replaceAll("\r\n", "\n");
    const types = Object.entries(properties).flatMap(([name, value]) =>
      value === null || value === "" ? [] : [[name, typeOf(value)] as const],
    );
    const key = JSON.stringify(types);
    if (!this.#types.has(key)) this.#types.set(key, types);
    const names = mediaNamesIn(text);
    if (names.length > 0 || text.includes("\\")) {
      // YAML may spell a name with escapes, or over several lines.
      const spelled = new Set(names);
      for (const name of mediaNamesIn(JSON.stringify(properties))) if (!spelled.has(name)) names.push(name);
    }
    const hasBlock = kind === "base" || mayHoldFence(text);
    const mayRun = hasBlock || mayHoldQuery(text) || text.includes("<%");
    return {
      digest: plain === "" ? undefined : contentHash(plain),
      hasSecrets: text.includes("[SECRET:"),
      yamlProblem,
      problem: kind === "canvas" ? parseCanvas(text).problem : undefined,
      types: this.#types.get(key)!,
      tags: tagNames,
      aliases,
      names: compact(names),
      choosesPictures: mayRun && CHOOSES_PICTURES.test(text),
      hasBlock,
      references: undefined,
    };
  }
}

/** For each extension of an attachment in a text, the end of the name or path before it, however it is written. */
export function mediaNamesIn(text: string): string[] {
  return Array.from(text.matchAll(MEDIA_EXTENSION), ({ 0: extension, index }) => {
    // Percent-encoding takes three characters for each byte.
    const lead = text.slice(Math.max(index - 3 * MAX_NAME_LENGTH, 0), index);
    const start = Math.max(...["/", "\n", '"'].map((mark) => lead.lastIndexOf(mark))) + 1;
    return nameKey(decodePath(lead.slice(start) + extension)).slice(-MAX_NAME_LENGTH);
  });
}

function typeOf(value: unknown): string {
  if (typeof value === "string") return DATE.test(value) ? "date" : "text";
  if (typeof value === "boolean") return "checkbox";
  return Array.isArray(value) ? "list" : typeof value;
}
