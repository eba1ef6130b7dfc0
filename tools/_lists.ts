import { type Changed, jsonBytes, page, pageBytes, type Tool, within, z } from "mynote-mcp";

const NAMESAKES_SHOWN = 20;

/** The start of a list that reports on a change, which cannot be asked for again. Undefined when it is empty. */
export function brief<Item>(list: readonly Item[], maxBytes = pageBytes() / 4) {
  if (list.length === 0) return undefined;
  const { total, items, truncated } = page(list, { maxBytes }, (item) => item);
  return { total, items, truncated };
}

/** Leaves to the count those diffs of a preview that the rest of its reply has no room for. */
export function withFittingDiffs<Reply extends object>(reply: Reply): Reply {
  const { diffs, moreDiffs = 0, ...rest } = reply as Partial<Changed<unknown>>;
  if (!diffs) return reply;
  const kept = within(diffs, pageBytes() - jsonBytes(rest));
  return { ...reply, diffs: kept, moreDiffs: moreDiffs + diffs.length - kept.length || undefined };
}

export function namesakes(paths: readonly string[] | undefined) {
  return paths?.slice(0, NAMESAKES_SHOWN);
}

/** Defines a tool that goes through the whole vault. Its reply says, in `skipped`, how many files could not be read. */
export function defineVaultWide<
  const Name extends string,
  Input extends z.ZodRawShape,
  Result extends object,
>(
  tool: Tool<Name, Input, Result>,
  isWide: (args: z.output<z.ZodObject<Input>>) => boolean = () => true,
): Tool<Name, Input, Result & { skipped?: number }> {
  return {
    ...tool,
    async run(args, context) {
      const result = withFittingDiffs(await tool.run(args, context));
      return { ...result, skipped: isWide(args) ? await context.vault.skipped() : undefined };
    },
  };
}
