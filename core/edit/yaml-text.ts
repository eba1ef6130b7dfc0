import { Document, visit } from "yaml";
import { isRecord } from "../base/json.ts";

const OPTIONS = {
  lineWidth: 0,
  blockQuote: false,
  doubleQuotedAsJSON: true,
  flowCollectionPadding: false,
} as const;

export type Quote = "QUOTE_DOUBLE" | "QUOTE_SINGLE";

/** A value as block YAML, without a last line ending. Every string stays on one line. */
export function blockYaml(value: unknown, quote?: Quote): string {
  return spell(value, quote, "block");
}

/** A value as it may stand between `[]` or `{}`. */
export function flowYaml(value: unknown, quote?: Quote): string {
  return spell([value], quote, "flow").slice(1, -1);
}

/** A value as it will be read back: a bigint is written as a bare number, and read as text. */
export function asRead(value: unknown): unknown {
  if (typeof value === "bigint") return String(value);
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, asRead(field)]));
}

export function isFilledCollection(value: unknown): boolean {
  return typeof value === "object" && value !== null && Object.keys(value).length > 0;
}

function spell(value: unknown, quote: Quote | undefined, style: "block" | "flow"): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(role, node) {
      if (typeof node.value !== "string") return;
      const hasInvisible = /[\p{Cc}\p{Cs}\u2028\u2029\ufeff]|^\s|\s$/u.test(node.value);
      if (hasInvisible || /^(?:---|\.\.\.|%)/.test(node.value)) node.type = "QUOTE_DOUBLE";
      else if (role !== "key") node.type = quote;
    },
  });
  return document
    .toString({
      ...OPTIONS,
      singleQuote: quote === "QUOTE_SINGLE" ? null : false,
      collectionStyle: style === "flow" ? "flow" : "any",
    })
    .slice(0, -1);
}
