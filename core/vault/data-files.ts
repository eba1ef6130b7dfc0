// What a canvas and a base must be like for Obsidian to open them.
import { parseDocument } from "yaml";
import { z } from "zod";
import { messageOf, MynoteError, orNothing } from "../base/errors.ts";
import { clip } from "../base/text.ts";
import { canvasData } from "../markdown/canvas.ts";
import { findYamlExcess } from "../markdown/yaml-full.ts";
import { kindOf } from "./files.ts";

const MAX_FAULTS_SHOWN = 5;
const MAX_FAULT_LENGTH = 200;

const side = z.enum(["top", "right", "bottom", "left"]).optional();
const nodeSchema = z.object({
  id: z.string().min(1),
  type: z.string(),
  x: z.number(),
  y: z.number(),
  width: z.number(),
  height: z.number(),
  color: z.string().optional(),
});
const edgeSchema = z.object({
  id: z.string().min(1),
  fromNode: z.string(),
  toNode: z.string(),
  fromSide: side,
  toSide: side,
  label: z.string().optional(),
});
const CONTENT_KEYS = new Map<unknown, string | undefined>([
  ["text", "text"],
  ["file", "file"],
  ["link", "url"],
  ["group", undefined],
]);

const filter: z.ZodType = z.lazy(() =>
  z.union(
    [
      z.string(),
      z.boolean(),
      z
        .partialRecord(z.enum(["and", "or", "not"]), z.array(filter).nullable())
        .refine((group) => Object.keys(group).length < 2, "expected only one of and, or and not"),
    ],
    'expected an expression, or "and", "or" or "not" with a list of filters',
  ),
);
const mapping = z.record(z.string(), z.unknown()).nullish();
const list = z.array(z.unknown()).nullish();
const view = z.object({ type: z.string(), filters: filter.nullish(), order: list, sort: list });
const baseSchema = z.object({
  filters: filter.nullish(),
  formulas: mapping,
  properties: mapping,
  summaries: mapping,
  views: z.array(view).nullish(),
});

export function parseBaseYaml(source: string): unknown {
  const excess = findYamlExcess(source);
  if (excess) throw new MynoteError("TOO_LARGE", `The base is refused: ${excess.message}`);
  // Unquoted, `!done` is a YAML tag on nothing, and `!a && b` would lose its first term.
  const hint = "Put quotes around an expression that starts with ! or a quote, or holds `: ` or ` #`.";
  try {
    const document = parseDocument(source);
    const [problem] = [...document.errors, ...document.warnings];
    if (problem) throw problem;
    return document.toJS();
  } catch (error) {
    const [cause = ""] = messageOf(error).split("\n", 1);
    throw new MynoteError("INVALID_YAML", `The base is not valid YAML: ${cause.replace(/:$/, "")}. ${hint}`);
  }
}

function faultsBy(schema: z.ZodType, value: unknown, what: string): string[] {
  const issues = schema.safeParse(value).error?.issues ?? [];
  return issues.map(({ path, message }) => `${[what, ...path].join(".")}: ${message}`);
}

function baseFaults(text: string): string[] {
  return faultsBy(baseSchema, parseBaseYaml(text) ?? {}, "base");
}

/** Names each item by its id, so that a fault reads the same after other items have come or gone. */
function canvasFaults(text: string): string[] {
  const { nodes, edges } = canvasData(text);
  const faults: string[] = [];
  const check = (
    schema: z.ZodType,
    item: Record<string, unknown>,
    kind: string,
    ids: Set<unknown>,
  ): string => {
    const what = `${kind} ${JSON.stringify(item.id) ?? "without an id"}`;
    faults.push(...faultsBy(schema, item, what));
    if (ids.has(item.id)) faults.push(`${what}: the id is used twice`);
    ids.add(item.id);
    return what;
  };
  const [nodeIds, edgeIds] = [new Set(), new Set()];
  for (const node of nodes) {
    const what = check(nodeSchema, node, "node", nodeIds);
    const key = CONTENT_KEYS.get(node.type);
    if (!CONTENT_KEYS.has(node.type)) faults.push(`${what}: type must be text, file, link or group`);
    if (key && typeof node[key] !== "string") faults.push(`${what}: ${key} must be a string`);
  }
  for (const edge of edges) {
    const what = check(edgeSchema, edge, "edge", edgeIds);
    for (const end of ["fromNode", "toNode"])
      if (!nodeIds.has(edge[end])) faults.push(`${what}: ${end} is not the id of a node`);
  }
  return faults;
}

/** Refuses text that does not parse, and any fault of shape that the file did not have `before`. */
export function refuseUnopenable(path: string, text: string, before: string | undefined): void {
  const faultsOf = kindOf(path) === "canvas" ? canvasFaults : baseFaults;
  const faults = faultsOf(text);
  // A file that did not parse excuses nothing.
  const known = new Set(faults.length > 0 && before ? orNothing(() => faultsOf(before)) : []);
  const fresh = faults.filter((fault) => !known.has(fault)).slice(0, MAX_FAULTS_SHOWN);
  if (fresh.length === 0) return;
  const listed = fresh.map((fault) => clip(fault, MAX_FAULT_LENGTH)).join("; ");
  throw new MynoteError("INVALID_ARGUMENT", `Obsidian could not open the result. ${listed}.`);
}
