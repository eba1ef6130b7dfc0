import { DEFAULT_TOOLSETS } from "../core/config/schema.ts";
import { type JsonSchema, Parameters } from "../core/runtime/arguments.ts";
import type { Tool } from "../core/runtime/tool.ts";

const INTRODUCTION = `# Tool reference

Generated from the definitions in \`tools/\` by \`npm run docs\`. Required arguments are in bold.
[Calls and reads](dev/calls.md) covers what all tools share.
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
