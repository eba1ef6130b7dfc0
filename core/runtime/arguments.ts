import { z } from "zod";
import { messageOf, MynoteError } from "../base/errors.ts";
import { isRecord, parseIfJson } from "../base/json.ts";
import { MAX_NOTE_BYTES } from "../base/limits.ts";
import { nameKey, withNoteExtension } from "../base/paths.ts";
import type { Tool } from "./tool.ts";

const NOTE_NAMES = ["note", "path", "filename", "title", "file", "filePath"];

/** Arguments that name something. They are short, and an empty one can only be a caller's filler. */
const NAMING = new Set(
  `${NOTE_NAMES.join(" ")} file_path notes heading section block folder directory glob prefix template view base this
  sourcePath link target tags addTags removeTags setTags date datetime from to dueBefore modifiedSince expectedHash
  change draft vault moveTo toNote since pages linkMentionsOf near id`.split(/\s+/),
);

/** Longer arguments of which an empty one is a filler too. */
const NEVER_EMPTY = new Set(["base64", "source", "url", "oldText", "expectedText", "searchText"]);

const MAX_NAME_LENGTH = 4096;
const MAX_NAMES = 1000;

function invalid(message: string): MynoteError {
  return new MynoteError("INVALID_ARGUMENT", message);
}

/** `expected_hash`, `expectedHash` and `ExpectedHash` share one spelling. */
function spelling(name: string): string {
  return name.replaceAll("_", "").toLowerCase();
}

/** Undoes what clients do to values: JSON sent as a string, and one item in place of a list. */
function coerce(value: unknown, schema: JsonSchema): unknown {
  if (schema.type === undefined || schema.type === "string") return value;
  if (schema.type !== "array") return typeof value === "string" ? parseIfJson(value) : value;
  const parsed = typeof value === "string" ? parseIfJson(value) : value;
  return (Array.isArray(parsed) ? parsed : [value]).map((item) => coerce(item, schema.items ?? {}));
}

/** True for an empty text that cannot be meant, such as a name or a number. */
function isFiller(name: string, value: unknown, { type, enum: choices }: JsonSchema): boolean {
  if (value !== "" || type === undefined) return false;
  return type !== "string" || choices !== undefined || NAMING.has(name) || NEVER_EMPTY.has(name);
}

/** True for an empty list, and for an object that has nothing in any field of its schema. */
function isHollow(value: unknown, { type, properties }: JsonSchema): boolean {
  if (Array.isArray(value)) return type === "array" && value.length === 0;
  if (type !== "object" || !isRecord(value)) return false;
  return Object.values(value).every((field) => properties !== undefined && (field ?? "") === "");
}

/**
 * Drops what some clients send for each optional field that they do not use. An empty list, or a nested empty text,
 * can also be meant, as "no tags" or "no colour". It is dropped only when another field is empty too.
 */
function withoutFillers(value: unknown, schema: JsonSchema, isNested = false): unknown {
  const { items, properties, required = [] } = schema;
  if (items && Array.isArray(value)) return value.map((item) => withoutFillers(item, items, true));
  if (!properties || !isRecord(value)) return value;
  const optional = Object.entries(properties).filter(
    ([name, { type }]) => type !== undefined && !required.includes(name),
  );
  const empty = optional.filter(
    ([name, own]) => isFiller(name, value[name], own) || isHollow(value[name], own),
  );
  const unused = new Set<string>();
  for (const [name, own] of optional) {
    const field = value[name];
    const mayBeMeant = isHollow(field, own) || (isNested && field === "");
    const hasEmptyNeighbour = empty.some(([other]) => other !== name);
    if (field === null || isFiller(name, field, own) || (mayBeMeant && hasEmptyNeighbour)) unused.add(name);
  }
  return Object.fromEntries(
    Object.entries(value)
      .filter(([name]) => !unused.has(name))
      .map(([name, field]) => [name, withoutFillers(field, properties[name] ?? {}, true)]),
  );
}

function refuseOversized(name: string, value: unknown): void {
  if (name === "base64") return;
  const limit = NAMING.has(name) ? MAX_NAME_LENGTH : MAX_NOTE_BYTES;
  const items: unknown[] = Array.isArray(value) ? value : [value];
  if (NAMING.has(name) && items.length > MAX_NAMES) {
    throw new MynoteError("TOO_LARGE", `${name} may have at most ${MAX_NAMES} items.`);
  }
  if (items.some((item) => typeof item === "string" && item.length > limit)) {
    throw new MynoteError("TOO_LARGE", `${name} may have at most ${limit} characters.`);
  }
}

function asRecord(raw: unknown): Record<string, unknown> {
  const value = (typeof raw === "string" ? parseIfJson(raw.trim() || "{}") : raw) ?? {};
  if (isRecord(value)) return value;
  throw invalid("The arguments must be a JSON object.");
}

/** One tool's arguments: how they are listed, normalised and checked. */
export class Parameters {
  readonly schema: JsonSchema;
  readonly #tool: Tool;
  readonly #onlyVault: string | undefined;
  readonly #validator: z.ZodObject;
  readonly #names = new Map<string, string>();

  /** `added` are the arguments that the pipeline handles on the tool's behalf. `onlyVault` may be named as `vault`. */
  constructor(tool: Tool, added: z.ZodRawShape, onlyVault?: string) {
    this.#onlyVault = onlyVault;
    this.#tool = tool;
    this.#validator = z.object({ ...tool.input, ...added });
    this.schema = jsonSchemaOf(this.#validator);
    // A draft may stand in for it.
    this.schema.required = this.schema.required?.filter((name) => name !== tool.draft);
    if (!this.schema.required?.length) delete this.schema.required;

    const own = Object.keys(this.#validator.shape);
    const noteName = ["note", "path", "file_path"].find((name) => own.includes(name));
    if (noteName) for (const name of NOTE_NAMES) this.#names.set(spelling(name), noteName);
    for (const [alias, name] of Object.entries(tool.aliases ?? {})) this.#names.set(spelling(alias), name);
    for (const name of own) this.#names.set(spelling(name), name);
  }

  /** Gives each argument its own name and type, and drops the absent ones. */
  normalise(raw: unknown): Record<string, unknown> {
    const { properties = {}, required = [] } = this.schema;
    const args: Record<string, unknown> = {};
    for (const [key, value] of Object.entries(this.#unwrap(raw))) {
      if (value === undefined) continue;
      const name = Object.hasOwn(properties, key) ? key : this.#names.get(spelling(key));
      const schema = name === undefined ? undefined : properties[name];
      if (name === undefined && key === "vault" && this.#onlyVault !== undefined) {
        if (!value || (typeof value === "string" && nameKey(value) === nameKey(this.#onlyVault))) continue;
        throw invalid(
          `Only the vault "${this.#onlyVault}" is served. Leave out \`vault\`, or give that name.`,
        );
      }
      if (name === undefined || schema === undefined) {
        const valid = Object.keys(properties).join(", ") || "no arguments";
        throw invalid(`Unknown argument "${key.slice(0, 100)}". ${this.#tool.name} takes: ${valid}.`);
      }
      // Where any value goes, null may be the value that is meant.
      if (value === null && schema.type !== undefined && !this.#needsNull(name)) continue;
      const isUnused = isFiller(name, value, schema) && !required.includes(name);
      if (isUnused && name in args) continue;
      const coerced = isUnused ? value : coerce(value, schema);
      refuseOversized(name, coerced);
      if (name in args && !isFiller(name, args[name], schema) && !isSame(args[name], coerced)) {
        throw invalid(`"${key}" is another name for "${name}", and the two differ. Give only one.`);
      }
      args[name] = coerced;
    }
    return withoutFillers(args, this.schema) as Record<string, unknown>;
  }

  validate(args: Record<string, unknown>): Record<string, unknown> {
    const parsed = this.#validator.safeParse(args);
    if (parsed.success) return parsed.data;
    const problems = parsed.error.issues.slice(0, 10).map(({ path, message }) => {
      const isMissing = path.length === 1 && !(path[0]! in args);
      return isMissing ? `${String(path[0])} is required` : `${path.join(".")}: ${message}`;
    });
    throw invalid(`${this.#tool.name}: ${problems.join("; ")}.`);
  }

  #unwrap(raw: unknown): Record<string, unknown> {
    const args = asRecord(raw);
    try {
      return this.#tool.unwrap?.(args) ?? args;
    } catch (error) {
      throw invalid(`${this.#tool.name}: ${messageOf(error)}`);
    }
  }

  /** True for an argument that must be given and may be null. */
  #needsNull(name: string): boolean {
    const type = this.#validator.shape[name] as z.ZodType;
    return Boolean(this.schema.required?.includes(name)) && z.safeParse(type, null).success;
  }
}

/** A caller may send both a note's `filename` and its `title`. */
function isSame(a: unknown, b: unknown): boolean {
  if (typeof a !== "string" || typeof b !== "string") return a === b;
  return withNoteExtension(a) === withNoteExtension(b);
}

export interface JsonSchema {
  type?: string;
  properties?: Record<string, JsonSchema>;
  required?: string[];
  items?: JsonSchema;
  enum?: unknown[];
  description?: string;
  [keyword: string]: unknown;
}

const COMBINATORS = ["anyOf", "oneOf", "allOf"] as const;

/**
 * Rewrites a schema without the forms that clients reject: combinators, references, type arrays, boolean
 * subschemas and arrays with no `items`. It only guides the caller; zod still checks the real thing.
 */
function portable(schema: unknown): JsonSchema {
  if (typeof schema !== "object" || schema === null) return {};
  const {
    $schema: _,
    $defs: __,
    $ref: ___,
    propertyNames: ____,
    prefixItems,
    ...rest
  } = schema as JsonSchema;
  let result: JsonSchema = rest;
  for (const keyword of COMBINATORS) {
    const { [keyword]: options, ...own } = result;
    if (!Array.isArray(options)) continue;
    const choices = options.map(portable).filter(({ type }) => type !== "null");
    const constants = choices.flatMap((choice) => choice.enum ?? ("const" in choice ? [choice.const] : []));
    const isEnum = choices.every((choice) => choice.enum ?? "const" in choice);
    result = { ...(isEnum ? { type: choices[0]?.type, enum: constants } : choices[0]), ...own };
  }
  if (Array.isArray(result.type)) result.type = (result.type as string[]).find((type) => type !== "null");
  if (result.minimum === Number.MIN_SAFE_INTEGER) delete result.minimum;
  if (result.maximum === Number.MAX_SAFE_INTEGER) delete result.maximum;
  if (result.type === "array")
    result.items = portable(result.items || (prefixItems as unknown[] | undefined)?.[0]);
  const additional = portable(result.additionalProperties);
  if (additional.type) result.additionalProperties = additional;
  // Some clients take an object that says nothing of its fields for one that must be empty.
  else if (result.type === "object" && !result.properties) result.additionalProperties = true;
  else delete result.additionalProperties;
  if (result.properties) {
    const entries = Object.entries(result.properties).map(
      ([name, value]) => [name, portable(value)] as const,
    );
    result.properties = Object.fromEntries(entries);
  }
  return result;
}

function jsonSchemaOf(input: z.ZodType): JsonSchema {
  return portable(z.toJSONSchema(input, { io: "input", unrepresentable: "any" }));
}
