import { defineTool, page, z } from "mynote-mcp";
import { PAGE_BYTES } from "mynote-mcp/unstable";
import { offset } from "./_arguments.ts";
import { assertPageable, list } from "./_moves.ts";
import { done } from "./_plain.ts";

export default defineTool({
  name: "mv",
  description: "Move or rename a file or folder in the vault, and update the links to it. Never overwrites.",
  toolset: "claude-code",
  effect: "destructive",
  input: { source: z.string(), destination: z.string(), list, offset },
  aliases: { from: "source", path: "source", file_path: "source", to: "destination" },
  async run({ source, destination, list, offset }, { vault }) {
    if (!list) assertPageable(offset);
    const moved = list ? undefined : await vault.move(source, destination);
    const { from = source, to = destination, notUpdated = [] } = moved ?? {};
    const { queriesToCheck, settingsToCheck = [] } = moved ?? (await vault.leftByMove(from, to));
    const places = [...settingsToCheck, ...queriesToCheck.map(({ path }) => path)];
    const { total, items, next } = page(
      places,
      { offset, maxBytes: PAGE_BYTES / 2 },
      (place) => `${place} still gives the old name.`,
    );
    const again = JSON.stringify({ source: from, destination: to, list: true, ...next });
    return [
      moved
        ? done(`Moved ${from} to ${to}; links updated: ${moved.count}.`, moved.change)
        : `Files that still give the old name: ${total}.`,
      ...notUpdated.map(({ path }) => `Links in ${path} were left as they are.`),
      ...items,
      ...(next ? [`For the other ${total - next.offset}, call mv with ${again}.`] : []),
    ].join("\n");
  },
});
