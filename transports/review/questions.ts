// What the view may ask of the server. The page sends it over HTTP, and the card as a tool call.
import { z } from "zod";

const text = z.string().optional();
const offset = z.int().nonnegative();
const names = z.array(z.string()).readonly();
/** A past change or, with `revision`, a pending one as it was listed. */
const target = { id: z.string(), revision: text };

export const QUESTION = z
  .discriminatedUnion("ask", [
    /** The filters are the arguments of the `history` call that a card shows. */
    z.object({ ask: z.literal("list"), offset, note: text, since: text, change: text }),
    z.object({ ask: z.literal("files"), ...target, offset, search: z.string(), ofRepairs: z.boolean() }),
    z.object({ ask: z.literal("diff"), ...target, offset, index: offset }),
    z.object({ ask: z.literal("sitting"), id: z.string() }),
    z.object({
      ask: z.literal("decide"),
      verdict: z.enum(["approve", "reject"]),
      id: z.string(),
      revision: z.string(),
      paths: names.optional(),
      reason: text,
      /** The card signs its decisions with the owner's key. */
      proof: text,
    }),
    z.object({
      ask: z.literal("undo"),
      changes: names,
      notes: names.optional(),
      skipConflicts: z.boolean().optional(),
    }),
    z.object({ ask: z.literal("status") }),
  ])
  .and(z.object({ vault: text }));

export type Asked = z.output<typeof QUESTION>;
