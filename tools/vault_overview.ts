import { defineTool } from "mynote-mcp";
import { vaultOverview } from "mynote-mcp/unstable";

export default defineTool({
  name: "vault_overview",
  description:
    "Start here: folders, common tags and properties, templates, bases, daily notes, recent changes and what you may write.",
  toolset: "explore",
  effect: "read",
  input: {},
  async run(_args, { vault }) {
    return { ...(await vaultOverview(vault)), skipped: await vault.skipped() };
  },
});
