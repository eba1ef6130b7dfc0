import { MynoteError } from "../core/base/errors.ts";
import type { JsonSchema } from "../core/runtime/arguments.ts";
import type { ToolListing } from "../core/runtime/registry.ts";
import type { Invocation } from "./_commands.ts";
import { loadWithVault } from "./_launch.ts";
import { withSession } from "./_runtime.ts";
import { aligned, asText, plain } from "./_terminal.ts";

/** Lists the tools that a client with these settings gets, or describes one. */
export async function run({ flags, operands: [name], output }: Invocation): Promise<void> {
  const tools = await withSession(await loadWithVault(flags), (session) => session.listTools());
  const tool = tools.find((listed) => listed.name === name);
  if (name !== undefined && !tool) {
    throw new MynoteError(
      "UNKNOWN_TOOL",
      `Unknown tool ${name}. \`mynote-mcp tools\` lists those that are on.`,
    );
  }
  if (flags.json) output.write(`${JSON.stringify(tool ?? tools, null, 2)}\n`);
  else output.write(tool ? describe(tool) : table(tools.map(summaryOf)));
}

function summaryOf({ name, annotations, description }: ToolListing): string[] {
  const writes = annotations.destructiveHint === false ? "write" : "destructive";
  return [name, annotations.readOnlyHint ? "read" : writes, description.split(/(?<=\.)\s|\n/, 1)[0]!];
}

function describe({ name, description, inputSchema }: ToolListing): string {
  const { properties = {}, required = [] } = inputSchema as JsonSchema;
  const rows = Object.entries(properties).map(([key, property]) => [
    `  ${key}${required.includes(key) ? "" : "?"}`,
    property.enum?.join("|") ?? property.type ?? "",
    property.description ?? "",
  ]);
  return `${name}: ${description}\n\n${table(rows)}`;
}

function table(rows: string[][]): string {
  return asText(aligned(rows.map((row) => row.map(plain))));
}
