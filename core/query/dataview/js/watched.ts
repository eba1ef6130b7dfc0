import { type Node, parse } from "acorn";
import { orNothing } from "../../../base/errors.ts";
import { applySplices } from "../../../markdown/spans.ts";
import type { Splice } from "../../../markdown/types.ts";

/** Passes each call's value through the guest's `__made`. Code that does not parse is left for QuickJS to report. */
export function watched(code: string): string {
  const splices: Splice[] = [];
  const visit = (node: unknown, role?: string): void => {
    if (typeof node !== "object" || !node) return;
    const { type, start, end } = node as Node;
    // Only the last call of a chain, since brackets around another would end the effect of a `?.`.
    if ((type === "CallExpression" || type === "NewExpression") && role !== "object" && role !== "callee")
      splices.push({ start, end: start, text: " __made(" }, { start: end, end, text: ")" });
    for (const [key, child] of Object.entries(node)) visit(child, key);
  };
  const options = { allowReturnOutsideFunction: true, allowAwaitOutsideFunction: true };
  visit(orNothing(() => parse(code, { ecmaVersion: "latest", ...options })));
  return applySplices(code, splices);
}
