// What `log`, `show` and `undo` share: a change as `history` gives it, and how its files are printed.
import type { Rest } from "../core/base/page.ts";
import type { PastChange } from "../core/organize/types.ts";
import type { FileDiff } from "../core/vault/types.ts";
import { paint, plain } from "./_terminal.ts";

type ChangedFile = FileDiff & { readonly unavailable?: string };

export interface Change extends Omit<PastChange, "files">, Rest {
  readonly files: readonly ChangedFile[];
  readonly moreFiles?: number;
}

const VERBS: Record<FileDiff["action"], string> = {
  create: "created",
  replace: "edited",
  move: "moved",
  trash: "trashed",
  remove: "deleted",
  mkdir: "made folder",
  rmdir: "removed folder",
};

/** The cells of a change's first line. */
export function headOf({ change, time, tool, client = "", undone, partlyUndone, undoes }: Change): string[] {
  const state = [undoes && `undoes ${undoes}`, undone && "undone", partlyUndone && "partly undone"]
    .filter(Boolean)
    .join(", ");
  return [
    paint("yellow", change),
    time.replace("T", " "),
    plain(client),
    paint("bold", tool),
    paint("dim", state),
  ];
}

export function actionOf({ action, path, to }: ChangedFile): string {
  return `${VERBS[action]} ${path}${to === undefined ? "" : ` -> ${to}`}`;
}

export function diffOf(file: ChangedFile): string[] {
  const { diff, unavailable, truncated } = file;
  const lines = diff?.replace(/\r?\n$/, "").split(/\r?\n/) ?? [];
  const gap = unavailable ?? (truncated && "This diff is too large to show in full.");
  return ["", paint("bold", actionOf(file)), ...lines.map(painted), ...(gap ? [paint("yellow", gap)] : [])];
}

function painted(line: string, index: number): string {
  // Further down, `---` is a removed line that began with two hyphens.
  if (index < 2) return paint("dim", line);
  const style = ({ "+": "green", "-": "red", "@": "cyan" } as const)[line[0]!];
  return style ? paint(style, line) : plain(line);
}
