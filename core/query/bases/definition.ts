import { z } from "zod";
import { parseBaseYaml } from "../../vault/data-files.ts";
import { invalid } from "../faults.ts";
import { tooLarge } from "../budget.ts";
import { MAX_BASE_LENGTH } from "./budget.ts";

/** YAML reads `name: 2026` as a number and a formula `true` as a boolean. */
const text = z
  .union([z.string(), z.number(), z.boolean()])
  .transform((value) => String(value).normalize("NFC"));

function mapOf<Item>(item: z.ZodType<Item>): z.ZodType<Map<string, Item>> {
  const entries = z.record(z.string(), item).nullish();
  return entries.transform(
    (map) => new Map(Object.entries(map ?? {}).map(([key, value]) => [key.normalize(), value])),
  );
}

const direction = text.transform((value) => value.toUpperCase()).pipe(z.enum(["ASC", "DESC"]));

/** Bases saved by early releases say `column` for `property`. */
const ordering = z.preprocess(
  (value) => {
    if (typeof value === "string") return { property: value };
    return typeof value === "object" && value !== null && "column" in value
      ? { property: value.column, ...value }
      : value;
  },
  z.object({ property: text, direction: direction.default("ASC") }),
);

const viewSchema = z.object({
  filters: z.unknown().optional(),
  order: z.array(text).nullish(),
  sort: z.array(ordering).nullish(),
  groupBy: ordering.nullish(),
  groupOrder: z.array(z.unknown()).nullish(),
  limit: z.int().min(0).nullish(),
  summaries: mapOf(text),
});

const baseSchema = z.object({
  filters: z.unknown().optional(),
  formulas: mapOf(text.nullable().transform((source) => source ?? "")),
  properties: mapOf(z.object({ displayName: text.nullish() }).nullable()),
  summaries: mapOf(text),
  // Each view is checked only when it is run, so that a fault in one does not stop another.
  views: z.array(z.unknown()).nullish(),
});

export type Ordering = z.output<typeof ordering>;
export type BaseView = z.output<typeof viewSchema>;
export type Base = Omit<z.output<typeof baseSchema>, "views"> & {
  readonly views: readonly { readonly name: string; readonly read: () => BaseView }[];
};

/** A misspelt `filters` would otherwise return the whole vault. Other keys belong to layouts and plugins. */
const MISSPELLINGS = new Map([
  ["filter", "filters"],
  ["where", "filters"],
  ["from", "filters"],
  ["formula", "formulas"],
  ["view", "views"],
  ["group_by", "groupBy"],
  ["groupby", "groupBy"],
  ["sortby", "sort"],
]);

function read<Output>(schema: z.ZodType<Output>, data: unknown, what: string, misplaced: string[]): Output {
  const result = schema.safeParse(data);
  if (!result.success) {
    const { path, message } = result.error.issues[0]!;
    throw invalid(`The ${what} is not valid${path.length > 0 ? ` at ${path.join(".")}` : ""}: ${message}.`);
  }
  for (const key of Object.keys(data as object)) {
    const meant = MISSPELLINGS.get(key.toLowerCase()) ?? (/^filters$/i.test(key) ? "filters" : key);
    if (meant !== key) throw invalid(`The ${what} has the key "${key}". Write "${meant}".`);
    if (misplaced.includes(key)) throw invalid(`The key "${key}" belongs in an entry of "views".`);
  }
  return result.data;
}

export function parseBase(source: string): Base {
  if (source.length > MAX_BASE_LENGTH) throw tooLarge(`A base may have ${MAX_BASE_LENGTH} characters.`);
  const misplaced = ["order", "sort", "groupBy", "groupOrder", "limit"];
  const base = read(baseSchema, parseBaseYaml(source) ?? {}, "base", misplaced);
  const views = (base.views?.length ? base.views : [{ name: "Table" }]).map((view, index) => ({
    name: z.object({ name: text }).safeParse(view).data?.name ?? `View ${index + 1}`,
    read: () => read(viewSchema, view, "view", []),
  }));
  return { ...base, views };
}
