import fs from "node:fs";
import { native } from "../../../core/store/disk/native.ts";
import type { Step } from "../../../core/store/types.ts";

export const create = (path: string, text: string): Step => ({
  kind: "create",
  path,
  bytes: Buffer.from(text),
});
export const move = (path: string, to: string): Step => ({ kind: "move", path, to });
export const replace = (path: string, before: string, after: string, more = {}): Step => ({
  kind: "replace",
  path,
  before: Buffer.from(before),
  bytes: Buffer.from(after),
  ...more,
});

export const systemError = (code: string) =>
  Object.assign(new Error(`${code}: /an/absolute/path`), { code, syscall: "test" });

export const SCENE = { "a.md": "A\n", "b.md": "B\n", "c.md": "C\n", "d/e.md": "E\n", "old/f.md": "F\n" };

/** Commits on SCENE. The last has every kind of step, and names that pass from one file to another. */
export const SCRIPTS: Record<string, Step[]> = {
  save: [replace("d/e.md", "E\n", "new E\n")],
  create: [create("n.md", "N\n")],
  move: [move("a.md", "d/a.md")],
  respell: [move("a.md", "A.md"), move("d", "D")],
  remove: [{ kind: "remove", path: "a.md" }],
  reorganise: [
    replace("a.md", "A\n", "A2\n"),
    { kind: "remove", path: "b.md" },
    move("a.md", "b.md"),
    create("a.md", "A\n"),
    { kind: "trash", path: "c.md" },
    move("d", "x/D"),
    replace("x/D/e.md", "E\n", "E2\n"),
    move("old/f.md", "F.md"),
    { kind: "rmdir", path: "old" },
  ],
};

const WRITING_CALLS = [
  "copyFileSync",
  "ftruncateSync",
  "linkSync",
  "mkdirSync",
  "renameSync",
  "rmdirSync",
  "truncateSync",
  "unlinkSync",
  "writeFileSync",
  "writeSync",
] as const;

/** Calls `before` ahead of every call that changes the disk. Returns the way to stop that. */
export function interceptWrites(before: (count: number, call: string) => void) {
  const originals = [
    ...WRITING_CALLS.map((name) => [fs, name, fs[name]]),
    ...Object.entries(native).map((entry) => [native, ...entry]),
  ] as [any, string, any][];
  let count = 0;
  for (const [owner, name, original] of originals) {
    owner[name] = (...args: unknown[]) => {
      before(++count, name);
      return original(...args);
    };
  }
  return () => originals.forEach(([owner, name, original]) => (owner[name] = original));
}
