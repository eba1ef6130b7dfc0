import { defineTool, z } from "mynote-mcp";
import { done } from "./_plain.ts";

export default defineTool({
  name: "mv",
  description: "Move or rename a file or folder in the vault, and update the links to it. Never overwrites.",
  toolset: "claude-code",
  effect: "destructive",
  input: { source: z.string(), destination: z.string() },
  aliases: { from: "source", path: "source", file_path: "source", to: "destination" },
  async run({ source, destination }, { vault }) {
    const {
      from,
      to,
      count,
      notUpdated,
      queriesToCheck,
      settingsToCheck = [],
      change,
    } = await vault.move(source, destination);
    const left = notUpdated.map(({ path }) => `Links in ${path} were left as they are.`);
    const stale = [...queriesToCheck.map(({ path }) => path), ...settingsToCheck].map(
      (path) => `${path} still gives the old name.`,
    );
    return [done(`Moved ${from} to ${to}; links updated: ${count}.`, change), ...left, ...stale].join("\n");
  },
});
