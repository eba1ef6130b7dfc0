import { defineTool, page, pageBytes, z } from "mynote-mcp";
import { offset } from "./_arguments.ts";
import { assertPageable, list } from "./_moves.ts";
import { done } from "./_plain.ts";
import moveNote from "./move_note.ts";

type Moved = Extract<Awaited<ReturnType<typeof moveNote.run>>, { linksRewritten: number }>;

export default defineTool({
  name: "mv",
  description: "Move or rename a file or folder in the vault, and update the links to it. Never overwrites.",
  toolset: "claude-code",
  effect: "destructive",
  input: { source: z.string(), destination: z.string(), list, offset },
  aliases: { from: "source", path: "source", file_path: "source", to: "destination" },
  async run({ source, destination, list, offset }, { vault, call }) {
    if (!list) assertPageable(offset);
    const reply = list ? undefined : await call(moveNote, { from: source, to: destination });
    const moved = reply && "linksRewritten" in Object(reply) ? (reply as Moved) : undefined;
    // A plugin that replaces move_note may answer in words of its own.
    if (!list && !moved) return reply;
    const { from = source, to = destination, notUpdated } = moved ?? {};
    const isClean = moved && !moved.queriesToCheck && !moved.settingsToCheck;
    const { queriesToCheck, settingsToCheck = [] } = isClean
      ? { queriesToCheck: [] }
      : await vault.leftByMove(from, to);
    const places = [...settingsToCheck, ...queriesToCheck.map(({ path }) => path)];
    const { total, items, next } = page(
      places,
      { offset, maxBytes: pageBytes() / 2 },
      (place) => `${place} still gives the old name.`,
    );
    const again = JSON.stringify({ source: from, destination: to, list: true, ...next });
    return [
      moved
        ? done(`Moved ${from} to ${to}; links updated: ${moved.linksRewritten}.`, moved.change)
        : `Files that still give the old name: ${total}.`,
      ...(notUpdated?.items ?? []).map(({ path }) => `Links in ${path} were left as they are.`),
      ...(notUpdated && notUpdated.total > notUpdated.items.length
        ? [`Files with such links: ${notUpdated.total}.`]
        : []),
      ...items,
      ...(next ? [`For the other ${total - next.offset}, call mv with ${again}.`] : []),
    ].join("\n");
  },
});
