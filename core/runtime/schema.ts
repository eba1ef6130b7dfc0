import { z } from "zod";

export interface JsonSchema {
  type?: string;
  properties?: Record<string, JsonSchema>;
  required?: string[];
  items?: JsonSchema;
  enum?: unknown[];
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
  else delete result.additionalProperties;
  if (result.properties) {
    const entries = Object.entries(result.properties).map(
      ([name, value]) => [name, portable(value)] as const,
    );
    result.properties = Object.fromEntries(entries);
  }
  return result;
}

export function jsonSchemaOf(input: z.ZodType): JsonSchema {
  return portable(z.toJSONSchema(input, { io: "input", unrepresentable: "any" }));
}
