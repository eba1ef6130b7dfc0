import { type Node, parse } from "acorn";
import { orNothing } from "../../../base/errors.ts";
import { applySplices } from "../../../markdown/spans.ts";
import type { Splice } from "../../../markdown/types.ts";

const MAY_CALL = /^(?:Call|Chain|Logical|Conditional)Expression$/;

/**
 * QuickJS says nothing when a promise that nobody waits for fails. So each value that a statement drops goes through
 * the guest's `__dropped`. Code that does not parse is left for QuickJS to report.
 */
export function watched(code: string): string {
  const splices: Splice[] = [];
  const visit = (node: unknown): void => {
    if (typeof node !== "object" || !node) return;
    const { type, operator, expression, argument } = node as Record<string, Node | string | undefined>;
    const value = type === "ExpressionStatement" ? expression : operator === "void" ? argument : undefined;
    const isDropped = typeof value === "object" && MAY_CALL.test(value.type);
    if (isDropped) splices.push({ start: value.start, end: value.start, text: " __dropped(" });
    Object.values(node).forEach(visit);
    if (isDropped) splices.push({ start: value.end, end: value.end, text: ")" });
  };
  const options = { allowReturnOutsideFunction: true, allowAwaitOutsideFunction: true };
  visit(orNothing(() => parse(code, { ecmaVersion: "latest", ...options })));
  return applySplices(code, splices);
}
