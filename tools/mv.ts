import { defineTool, z } from "mynote-mcp";
import { done } from "./_plain.ts";
import moveNote from "./move_note.ts";

export default defineTool({
  name: "mv",
  description: "Move or rename a file or folder in the vault, and update the links to it. Never overwrites.",
  toolset: "claude-code",
  effect: "destructive",
  input: { source: z.string(), destination: z.string() },
  aliases: { from: "source", path: "source", file_path: "source", to: "destination" },
  async run({ source, destination }, { call }) {
    const moved = await call(moveNote, { from: source, to: destination });
    // A plugin that replaces move_note may answer in words of its own.
    if (!("linksRewritten" in Object(moved))) return moved;
    const { from, to, notUpdated, queriesToCheck: stale, settingsToCheck = [] } = moved;
    const places = [...settingsToCheck, ...(stale?.items ?? []).map(({ path }) => path)];
    return [
      done(`Moved ${from} to ${to}; links updated: ${moved.linksRewritten}.`, moved.change),
      ...(notUpdated?.items ?? []).map(({ path }) => `Links in ${path} were left as they are.`),
      ...(notUpdated?.truncated ? [`Files with such links: ${notUpdated.total}.`] : []),
      ...places.map((place) => `${place} still gives the old name.`),
      ...(stale?.truncated ? [`Search for it to find the other ${stale.total - stale.items.length}.`] : []),
    ].join("\n");
  },
});
