import { MynoteError, page, pageBytes, type Vault, z } from "mynote-mcp";
import { brief } from "./_lists.ts";

type Stale = Awaited<ReturnType<Vault["leftByMove"]>>;
type Relinked = NonNullable<Awaited<ReturnType<Vault["undo"]>>["relinked"]>;

export const list = z.boolean().optional().describe("Already moved: only list what gives the old path");

/** A call that asks for a later page must never make a move. */
export function assertPageable(offset: number | undefined): void {
  if (!offset) return;
  const message = "`offset` pages a list and moves nothing. For a move that has been made, add `list: true`.";
  throw new MynoteError("INVALID_ARGUMENT", message);
}

/** `again` is the arguments that give the same list. Undefined when it is empty. */
export function stalePage(
  { queriesToCheck }: Stale,
  again: { from: string; to: string; list?: boolean; dryRun?: boolean },
  offset?: number,
) {
  if (queriesToCheck.length === 0) return undefined;
  const { next, ...rest } = page(queriesToCheck, { offset, maxBytes: pageBytes() / 2 }, (file) => file);
  return { ...rest, next: next && { ...again, ...next } };
}

export function relinkReport<Report extends Relinked>({
  count,
  updated,
  notUpdated,
  queriesToCheck,
  ...rest
}: Report) {
  return {
    ...rest,
    linksRewritten: count,
    updated: brief(updated),
    notUpdated: brief(notUpdated, pageBytes() / 8),
    queriesToCheck: brief(queriesToCheck),
  };
}
