import { DEFAULT_TOOLSETS } from "../core/config/schema.ts";
import { type JsonSchema, Parameters } from "../core/runtime/arguments.ts";
import type { Tool } from "../core/runtime/tool.ts";

const INTRODUCTION = `# Tool reference

Generated from the definitions in \`tools/\` by \`npm run docs\`. Required arguments are in bold.

## What all tools share

\`note\` takes a path, name, alias or link in any letter case, and a read may add \`#Heading\`, \`#^block\` or \`#page=3\`. Arguments may also be written in \`snake_case\`. An optional one counts as absent if it is \`null\`, an empty name, or an empty list beside another empty argument. A date is \`YYYY-MM-DD\`, an ISO 8601 time, \`today\`, \`yesterday\` or \`tomorrow\`, in the server's time zone unless it has an offset. The arguments of a \`semantic\` action go beside \`action\` or under \`params\`.

A reply is one block of JSON, except in the \`claude-code\` toolset. Paths start at the top of the vault, and lines count from 1.

| Field | Meaning |
|---|---|
| \`total\` | The length of the whole list, even if the reply holds only a part |
| \`truncated\`, \`next\` | The reply holds one page. Repeat the call with the arguments in \`next\` |
| \`body\` | A note's text below its frontmatter and tag line. Up to 22 KB comes whole |
| \`hash\` | Identifies the note's text. Send it as \`expectedHash\` to refuse an edit if the note has changed |
| \`change\` | The ID that \`undo\` takes |
| \`warning\` | Something that the call had to do, or could not do |
| \`skipped\` | How many files could not be read |
| \`excluded\` | How many results Obsidian's Excluded files setting held back |

A failure has \`isError: true\` and the text \`{ error: { code, message, hints? } }\`. A failed edit's new text is kept for 30 minutes, so you can send the error's \`draft\` in its place. Drafts and "my latest change" belong to one connection or session. A caller that has neither must give the ID.
`;

function cell(text: string): string {
  return text.replace(/[|<*_[]/g, "\\$&").replaceAll("\n", "<br>");
}

function typeOf(schema: JsonSchema): string {
  if (schema.enum) return schema.enum.join(", ");
  return schema.type === "array" ? `list of ${typeOf(schema.items!)}` : schema.type!;
}

function row(tool: Tool): string {
  const { properties = {} } = new Parameters(tool, {}).schema;
  const required = new Parameters({ ...tool, draft: undefined }, {}).schema.required ?? [];
  const names = Object.entries(properties).map(([name, schema]) => {
    const details = [
      schema.type === "string" && !schema.enum ? undefined : typeOf(schema),
      schema.description as string,
    ];
    const shown = required.includes(name) ? `**\`${name}\`**` : `\`${name}\``;
    return details.some(Boolean) ? `${shown} (${cell(details.filter(Boolean).join("; "))})` : shown;
  });
  if (tool.draft) names.push(`\`draft\` (in place of \`${tool.draft}\`)`);
  return `| \`${tool.name}\` | ${tool.effect} | ${cell(tool.description)} | ${names.join(", ")} |`;
}

export function toolReference(tools: readonly Tool[]): string {
  const toolsets = new Set([...DEFAULT_TOOLSETS, ...tools.flatMap(({ toolset }) => toolset ?? [])]);
  const sections = [...toolsets].map((toolset) =>
    [
      `## ${toolset}${DEFAULT_TOOLSETS.includes(toolset) ? "" : " (off by default)"}`,
      "",
      "| Tool | Effect | What it does | Arguments (text unless stated) |",
      "|---|---|---|---|",
      ...tools.filter((tool) => tool.toolset === toolset).map(row),
      "",
    ].join("\n"),
  );
  return [INTRODUCTION, ...sections].join("\n");
}
