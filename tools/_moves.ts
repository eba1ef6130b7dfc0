import { pageBytes, type Vault } from "mynote-mcp";
import { brief } from "./_lists.ts";

type Relinked = NonNullable<Awaited<ReturnType<Vault["undo"]>>["relinked"]>;

export function relinkReport<Report extends Relinked>({
  count,
  updated,
  notUpdated,
  queriesToCheck,
  ...rest
}: Report) {
  const stale = brief(queriesToCheck, pageBytes() / 2);
  return {
    ...rest,
    linksRewritten: count,
    updated: brief(updated),
    notUpdated: brief(notUpdated, pageBytes() / 8),
    queriesToCheck: stale,
    notice: stale?.truncated && "For the rest of queriesToCheck, search for the old name.",
  };
}
