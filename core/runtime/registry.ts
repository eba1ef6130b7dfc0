import { z } from "zod";
import { messageOf, MynoteError } from "../base/errors.ts";
import type { Extractor } from "../media/extractors.ts";
import { Parameters } from "./arguments.ts";
import type { Tool } from "./tool.ts";

/** One entry of `tools/list`. */
export interface ToolListing {
  readonly name: string;
  readonly description: string;
  readonly inputSchema: { type: "object"; [key: string]: unknown };
  readonly annotations: Record<string, boolean>;
}

export interface Registered {
  readonly tool: Tool;
  /** The file that it came from, for messages. */
  readonly source: string;
  readonly isBuiltIn: boolean;
  /** The name of the built-in whose place it took. */
  readonly replaced?: string;
}

// A timer that is set for longer fires at once.
const timeoutMs = z
  .number()
  .min(1)
  .max(2 ** 31 - 1)
  .optional();
const aFunction = z.custom((value) => typeof value === "function", "must be a function");

const extractorShape = z.looseObject({
  id: z.string().regex(/^[\w-]{1,64}$/, "must be 1 to 64 letters, digits, _ or -"),
  version: z.number(),
  extensions: z.array(z.string().regex(/^[a-z\d]+$/, "must be in lower case, without the dot")).min(1),
  timeoutMs,
  extract: aFunction,
});

const toolShape = z.looseObject({
  name: z.string().regex(/^[\w-]{1,64}$/, "must be 1 to 64 letters, digits, _ or -"),
  description: z.string().min(1),
  toolset: z.string().optional(),
  effect: z.enum(["read", "write", "destructive"]),
  input: z.record(
    z.string(),
    z.custom((value) => "_zod" in Object(value), "must be a zod schema"),
    "must be a plain object of zod schemas, such as {} or { note: z.string() }",
  ),
  timeoutMs,
  instructions: z
    .custom((value) => ["string", "function"].includes(typeof value), "must be a string or a function")
    .optional(),
  run: aFunction,
});

function broken(source: string, cause: string): MynoteError {
  return new MynoteError("INVALID_CONFIG", `The plugin ${source} is broken: ${cause}.`);
}

/** What one plugin adds. */
export interface Plugin {
  readonly source: string;
  readonly tools: readonly Registered[];
  readonly extractors: readonly Extractor[];
}

/** The tools and extractors in a module's default export: one, or a list. */
export function pluginIn(exported: unknown, source: string): Plugin {
  const isExtractor = (item: unknown): boolean => "extract" in Object(item) && !("run" in Object(item));
  if (!Array.isArray(exported) && !("name" in Object(exported)) && !isExtractor(exported)) {
    throw broken(source, "it must `export default defineTool({ ... })`");
  }
  const tools: Registered[] = [];
  const extractors: Extractor[] = [];
  for (const item of [exported].flat()) {
    const { error } = (isExtractor(item) ? extractorShape : toolShape).safeParse(item);
    if (error)
      throw broken(
        source,
        error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`).join("; "),
      );
    if (isExtractor(item)) {
      extractors.push(item as Extractor);
      continue;
    }
    try {
      new Parameters(item as Tool, {});
    } catch (cause) {
      throw broken(source, `input: ${messageOf(cause)}`);
    }
    tools.push({ tool: item as Tool, source, isBuiltIn: false });
  }
  return { source, tools, extractors };
}

/** No two plugins take the same kind of file. */
export function extractorsOf(plugins: readonly Plugin[]): Extractor[] {
  const holders = new Map<string, string>();
  for (const { source, extractors } of plugins) {
    for (const extension of extractors.flatMap(({ extensions }) => extensions)) {
      if (holders.has(extension))
        throw broken(source, `.${extension} files are taken by ${holders.get(extension)}`);
      holders.set(extension, source);
    }
  }
  return plugins.flatMap(({ extractors }) => extractors);
}

/** Tools by name. A plugin takes a built-in's place only by saying so, and no two tools share a name. */
export function register(
  builtIns: readonly Registered[],
  plugins: readonly Registered[],
): Map<string, Registered> {
  const tools = new Map<string, Registered>();
  const add = (entry: Registered): void => {
    const holder = tools.get(entry.tool.name);
    if (holder) {
      const remedy = holder.isBuiltIn ? "Rename it, or set `replaces: true`" : "Rename one of them";
      throw broken(entry.source, `the name ${entry.tool.name} is taken by ${holder.source}. ${remedy}`);
    }
    tools.set(entry.tool.name, entry);
  };
  const replacing = (entry: Registered): Registered => {
    const { tool, source } = entry;
    const name = tool.replaces === true ? tool.name : tool.replaces!;
    const original = tools.get(name);
    if (!original?.isBuiltIn)
      throw broken(source, `it replaces ${name}, which is no built-in or is already replaced`);
    tools.delete(name);
    // Otherwise a tool whose toolset is off would come back through its replacement.
    const toolset = tool.toolset ?? original.tool.toolset;
    const { othersChanges, standsAlone, hints } = original.tool;
    return {
      ...entry,
      replaced: name,
      tool: { othersChanges, standsAlone, ...tool, toolset, hints: { ...hints, ...tool.hints } },
    };
  };
  const all = [...builtIns, ...plugins];
  for (const entry of all) if (entry.isBuiltIn && !entry.tool.replaces) add(entry);
  for (const entry of all) if (entry.tool.replaces) add(replacing(entry));
  for (const entry of all) if (!entry.isBuiltIn && !entry.tool.replaces) add(entry);
  return tools;
}

export function listingOf(tool: Tool, { schema }: Parameters): ToolListing {
  // The protocol's defaults are the cautious ones (writes, destructive, open world), so only the rest is sent.
  const annotations: Record<string, boolean> =
    tool.effect === "read" ? { readOnlyHint: true } : { destructiveHint: tool.effect === "destructive" };
  annotations.openWorldHint = tool.openWorld === true;
  return {
    name: tool.name,
    description: tool.description,
    inputSchema: { ...schema, type: "object" },
    annotations,
  };
}
