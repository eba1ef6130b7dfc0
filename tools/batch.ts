import { clip, defineTool, MynoteError, pageBytes, z } from "mynote-mcp";
import { dryRun } from "./_arguments.ts";
import { brief, withFittingDiffs } from "./_lists.ts";

const MAX_CALLS = 200;
const SHOWN_ARGUMENTS = 300;

export default defineTool({
  name: "batch",
  description:
    "Run several edits or other writing tools together, in order, as one change: all are saved, or none.",
  toolset: "edit",
  effect: "destructive",
  // It holds the write lock, and must let go before another server gives up waiting for that.
  timeoutMs: 45_000,
  input: {
    calls: z
      .array(z.strictObject({ tool: z.string(), arguments: z.record(z.string(), z.unknown()) }))
      .min(1)
      .max(MAX_CALLS),
    dryRun,
  },
  async run({ calls, dryRun }, { vault, call, effectOf }) {
    const run = async (tool: string, args: object): Promise<unknown> => {
      // A read would count as shown to the agent, which wrote the calls after it without seeing it.
      if (effectOf(tool) === "read")
        throw new MynoteError("INVALID_ARGUMENT", `${tool} writes nothing. Call it on its own.`);
      const result = await call<unknown>(tool, args);
      return typeof result === "object" ? { ...result, change: undefined } : result;
    };
    const { result: results, ...outcome } = await vault.change(
      async () => {
        const results: unknown[] = [];
        for (const [index, { tool, arguments: args }] of calls.entries()) {
          try {
            results.push(await run(tool, args));
          } catch (error) {
            if (!(error instanceof MynoteError)) throw error;
            const which = clip(`${tool} ${JSON.stringify(args)}`, SHOWN_ARGUMENTS);
            const message = `Nothing was changed, because call ${index + 1} of ${calls.length} failed (${which}). ${error.message}`;
            throw new MynoteError(error.code, message, { ...error.details, call: index + 1 });
          }
        }
        return results;
      },
      { dryRun },
    );
    const { total, items, truncated } = brief(results, dryRun ? pageBytes() / 2 : pageBytes())!;
    return withFittingDiffs({ total, results: items, truncated, ...outcome });
  },
});
