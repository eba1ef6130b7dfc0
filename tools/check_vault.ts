import { defineTool, page, pageBytes, type Vault, z } from "mynote-mcp";
import { restFrom } from "mynote-mcp/unstable";
import { folder, offset } from "./_arguments.ts";

type Checked = Awaited<ReturnType<Vault["check"]>>["checks"][number];
type Finding = Checked["items"][number];

/** How many findings each check shows. */
const SHOWN = { amongOthers: 5, alone: 100 };
const CAUTION =
  "Hidden or unreadable notes, or secrets, may hold links that were not seen. Ask the user before you delete a file.";
const TOOLS = {
  delete: "delete_note",
  replace: "replace_in_note",
  setProperties: "update_frontmatter",
  renameTag: "rename_tag",
};

export default defineTool({
  name: "check_vault",
  description:
    "Check the vault's health, to clean up: broken links, unused attachments and images, duplicates, conflict copies, bad YAML. Gives calls that fix them.",
  toolset: "explore",
  effect: "read",
  input: { folder, checks: z.array(z.string()).optional().describe("Names from a full reply"), offset },
  async run({ folder, checks: names, offset = 0 }, { vault, accepts }) {
    const limit = new Set(names).size === 1 ? SHOWN.alone : SHOWN.amongOthers;
    const report = await vault.check({ folder, checks: names, offset, limit });
    const { checks, checked, unchecked, isPartial, warning } = report;

    const withFix = ({ mend, ...finding }: Finding): object => {
      if (!mend || !vault.canWrite(finding.path)) return finding;
      const { action, ...args } = mend;
      return accepts(TOOLS[action], args) ? { ...finding, fix: { tool: TOOLS[action], args } } : finding;
    };
    const results: Partial<Record<Checked["name"], object>> = {};
    for (const { name, total, items: found } of checks) {
      const { items } = page(found, { maxBytes: pageBytes() / checks.length }, withFix);
      const { truncated, next } = restFrom(offset + items.length, total);
      const caution = name === "unusedAttachments" && isPartial ? CAUTION : undefined;
      const rest = next && { folder, checks: [name], ...next };
      results[name] = total === 0 ? { total } : { total, items, truncated, next: rest, caution };
    }
    const notice =
      unchecked > 0
        ? `${unchecked} templates or excluded files were not checked. Give their folder to check them.`
        : undefined;
    return { interrupted: vault.interrupted(), checked, ...results, notice, warning };
  },
});
