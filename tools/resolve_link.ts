import { defineTool, MynoteError, z } from "mynote-mcp";
import { readLinkText, resolveSubpath } from "mynote-mcp/unstable";
import { namesakes } from "./_lists.ts";

export default defineTool({
  name: "resolve_link",
  description: "Find the file that a wikilink or Markdown link points to, by Obsidian's rules.",
  toolset: "graph",
  effect: "read",
  input: {
    link: z.string().describe("[[Note#Heading]], [x](Note.md) or a bare target"),
    from: z.string().optional().describe("The note that holds the link"),
  },
  async run({ link: text, from: holder }, { vault }) {
    const from = holder ? (await vault.find(holder, { anyKind: true })).path : "";
    const link = readLinkText(text.trim());
    if (!link) {
      const message = `"${text.trim()}" is not a link into the vault, such as [[Note#Heading]].`;
      throw new MynoteError("INVALID_ARGUMENT", message);
    }
    const { target, subpath } = link;
    if (target === "" && from === "") {
      const message = `${text} leads into the note that holds it. Name that note in \`from\`.`;
      throw new MynoteError("INVALID_ARGUMENT", message);
    }
    const found = (await vault.links({ wait: false })).resolve(target, from);
    if (!found) return { resolved: false, subpath };
    const resolved = { resolved: true, ...found, ambiguous: namesakes(found.ambiguous), subpath };
    const file = subpath && !/^#(?:\[\^|$)/.test(subpath) ? await vault.file(found.path) : undefined;
    if (!subpath || file?.kind !== "note") return resolved;
    // A link to a heading or block that the note lacks still counts as one to the note.
    const line = resolveSubpath(file.parsed, subpath)?.line;
    return { ...resolved, line, subpathMissing: line === undefined || undefined };
  },
});
