import { z } from "zod";
import { MynoteError } from "../../base/errors.ts";
import { contentHash } from "../../base/hash.ts";
import { isWithin } from "../../base/paths.ts";
import { isStorable, TRASH } from "../disk/names.ts";
import { explain } from "../errors.ts";
import type { StepSummary } from "../types.ts";
import type { Piece, Range } from "./delta.ts";

export interface Content {
  readonly size: number;
  readonly hash: string;
}

/** A text that moved, of which the journal keeps a copy. `inner` is its path in a folder that moved, from "/". */
export interface Copy extends Content {
  readonly inner: string;
}

/** The ids on disk of the file that a commit found and of the one that it wrote. Either may end up in place. */
export interface FileIds {
  found?: string | undefined;
  written?: string | undefined;
}

/** One atomic act on the disk, by disk path. The journal and the intent file store these as they are. */
export type Operation = FileIds &
  (
    | { kind: "create"; path: string; after: Content }
    | {
        kind: "replace";
        path: string;
        before: Content;
        after: Content;
        restore: Piece[];
        secrets?: Range[];
        silent?: true;
      }
    | { kind: "remove"; path: string; before: Content; mode: number; mtimeMs: number }
    | { kind: "move"; path: string; to: string; fingerprint: string; copies?: Copy[] }
    | { kind: "mkdir" | "rmdir"; path: string; mode?: number; implied?: true }
  );

export function operationSchema(): z.ZodType<Operation> {
  const path = z.string().refine(isStorable);
  const count = z.int().nonnegative();
  const range = z.tuple([count, count]);
  const content = z.object({ size: count, hash: z.string() });
  const inner = z
    .string()
    .refine((text) => text === "" || (text.startsWith("/") && isStorable(text.slice(1))));
  const flag = z.literal(true).optional();
  const ids = { found: z.string().optional(), written: z.string().optional() };
  return z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("create"), path, after: content, ...ids }),
    z.object({
      kind: z.literal("replace"),
      path,
      before: content,
      after: content,
      restore: z.array(z.union([count, range])),
      secrets: z.array(range).optional(),
      silent: flag,
      ...ids,
    }),
    z.object({ kind: z.literal("remove"), path, before: content, mode: count, mtimeMs: z.number(), ...ids }),
    z.object({
      kind: z.literal("move"),
      path,
      to: path,
      fingerprint: z.string(),
      copies: z.array(content.extend({ inner })).optional(),
      ...ids,
    }),
    z.object({ kind: z.enum(["mkdir", "rmdir"]), path, mode: count.optional(), implied: flag }),
  ]);
}

export function contentOf(bytes: Buffer): Content {
  return { size: bytes.length, hash: contentHash(bytes) };
}

export function matches(bytes: Buffer, content: Content): boolean {
  return bytes.length === content.size && contentHash(bytes) === content.hash;
}

/** The paths that a step or an operation touches. */
export function pathsOf({ path, to }: StepSummary): string[] {
  return to === undefined ? [path] : [path, to];
}

/** An operation as callers know it; undefined for a parent folder that only came or went on the way. */
export function stepOf(operation: Operation): StepSummary | undefined {
  const path = operation.path.normalize("NFC");
  if ("implied" in operation && operation.implied) return undefined;
  if (operation.kind === "replace" && operation.silent) return { kind: "replace", path, silent: true };
  if (operation.kind !== "move") return { kind: operation.kind, path };
  const to = operation.to.normalize("NFC");
  if (isWithin(to, TRASH)) return { kind: "trash", path };
  return isWithin(path, TRASH) ? { kind: "create", path: to } : { kind: "move", path, to };
}

/** The error to give for a step that failed. */
export function blame(error: unknown, step: StepSummary): unknown {
  const action = { create: "write", replace: "write", mkdir: "make", rmdir: "remove" }[step.kind as string];
  const explained = explain(error, action ?? step.kind, step.path.normalize("NFC"));
  if (!step.silent || !(explained instanceof MynoteError)) return explained;
  const message = "The change could not be completed, so nothing was changed.";
  return Object.assign(new MynoteError(explained.code, message), { cause: explained.cause });
}
