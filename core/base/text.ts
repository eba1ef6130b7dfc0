/** At most `length` characters and an ellipsis, never ending in half a character. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** The longest start of a text that fits in so many bytes, without splitting a character. */
export function fitBytes(text: string, bytes: number): string {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(Math.max(bytes, 0)));
  return text.slice(0, read);
}

/** How many characters two texts share at their start, and how many more at their end. */
export function sharedEnds(a: string, b: string): [head: number, tail: number] {
  const run = (limit: number, part: (text: string, from: number, to: number) => string): number => {
    let done = 0;
    // Comparing long stretches at once is many times quicker than going by characters.
    for (let size = 4096; size >= 1; size /= 8)
      while (done + size <= limit && part(a, done, done + size) === part(b, done, done + size)) done += size;
    return done;
  };
  const shorter = Math.min(a.length, b.length);
  const head = run(shorter, (text, from, to) => text.slice(from, to));
  return [head, run(shorter - head, (text, from, to) => text.slice(text.length - to, text.length - from))];
}

/** A text that can be got when it is needed, such as a note's. */
export type TextSource = string | { readonly text: string };

export function textOf(source: TextSource): string {
  return typeof source === "string" ? source : source.text;
}

/** A copy to keep for long. A part cut from a string would keep the whole of it in memory. */
export function detached(part: string): string {
  // V8 copies shorter parts anyway.
  return part.length < 13 ? part : [part[0], part.slice(1)].join("");
}

/** By UTF-16 unit, so the order is the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** `1 file`, `2 files`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function joinWarnings(...warnings: (string | undefined)[]): string | undefined {
  return warnings.filter(Boolean).join(" ") || undefined;
}
