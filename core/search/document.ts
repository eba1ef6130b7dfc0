import { type NoteName, parseNoteName } from "../base/stamped-names.ts";
import { parseCanvas } from "../markdown/canvas.ts";
import { withoutBom } from "../markdown/lines.ts";
import { parseNote } from "../markdown/parse.ts";
import type { ParsedNote } from "../markdown/types.ts";
import type { VaultFile } from "../vault/types.ts";
import { fold } from "./fold.ts";

/** A file as search sees it. Only notes and canvases have text. */
export class Document {
  readonly file: VaultFile;
  #canvas: ParsedNote | undefined;
  #name: NoteName | null | undefined;
  #dateMs: number | undefined;
  #foldedName: string | undefined;
  #foldedPath: string | undefined;

  constructor(file: VaultFile) {
    this.file = file;
  }

  get hasText(): boolean {
    return this.file.kind === "note" || this.file.kind === "canvas";
  }

  get text(): string {
    return this.file.kind === "note" ? this.file.text : this.parsed.text;
  }

  get parsed(): ParsedNote {
    const { file } = this;
    if (file.kind === "note") return file.parsed;
    return (this.#canvas ??= parseNote(file.kind === "canvas" ? canvasText(file.text) : ""));
  }

  get foldedName(): string {
    return (this.#foldedName ??= fold(this.file.name));
  }

  get foldedPath(): string {
    return (this.#foldedPath ??= fold(this.file.path));
  }

  /** The prefix and date in the file's name. */
  get name(): NoteName | undefined {
    if (this.#name === undefined) this.#name = parseNoteName(this.file.title) ?? null;
    return this.#name ?? undefined;
  }

  /** The time in the file's name or, where there is none, that of its last change. */
  get dateMs(): number {
    if (this.#dateMs !== undefined) return this.#dateMs;
    const { name } = this;
    // `-2` after a name marks a later note of the same minute.
    return (this.#dateMs = name
      ? Date.parse(`${name.date}T${name.time ?? "00:00"}`) + name.sequence
      : this.file.mtimeMs);
  }
}

/** Text with the same lines, whatever the editor that saved it. */
export function plainText(text: string): string {
  const bare = withoutBom(text);
  return bare.includes("\r") ? bare.replaceAll("\r\n", "\n") : bare;
}

/** What a canvas shows, without the JSON around it. The first line is blank, so no card reads as frontmatter. */
function canvasText(json: string): string {
  const { nodes, edges } = parseCanvas(json);
  const shown = nodes.flatMap(({ text, label, file, url }) => [text?.value, label?.value, file?.value, url]);
  return `\n${[...shown, ...edges.map((edge) => edge.label?.value)].filter(Boolean).join("\n\n")}`;
}
