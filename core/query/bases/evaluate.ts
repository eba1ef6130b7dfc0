import type { VaultFile } from "../../vault/types.ts";
import { dateField, durationField, scale } from "./dates.ts";
import { attempt, quote, ValueFault } from "../faults.ts";
import { formulaOwner, LOOPS } from "./check.ts";
import { describe } from "./compare.ts";
import { FILE_FIELDS, fileValue } from "./files.ts";
import { asNumber, type CallContext, type QueryContext } from "./functions/arguments.ts";
import { GLOBALS } from "./functions/global.ts";
import { callMethod, noMethod } from "./functions/methods.ts";
import { operate } from "./operators.ts";
import type { Expression } from "./parse.ts";
import { entryOf, is, isTruthy, stringOf, toText, type Value } from "./values.ts";

/** `value`, `index` and `acc` inside a list function, and `values` in a summary. */
type Variables = ReadonlyMap<string, Value>;

/** Evaluates checked expressions for one file, or for none in a summary. */
export class Evaluator implements CallContext {
  readonly query: QueryContext;
  readonly from: string;
  readonly #file: VaultFile | undefined;
  readonly #formulas: ReadonlyMap<string, Expression>;
  #results: Map<string, Value | ValueFault> | undefined;
  #ofThis: Evaluator | undefined;

  constructor(query: QueryContext, formulas: ReadonlyMap<string, Expression>, file: VaultFile | undefined) {
    this.query = query;
    this.from = file?.path ?? "";
    this.#file = file;
    this.#formulas = formulas;
  }

  /** Throws a ValueFault when the file's values do not suit the expression. */
  evaluate(node: Expression, variables?: Variables): Value {
    const { budget } = this.query;
    const { parts } = node;
    budget.spend(1);
    switch (node.kind) {
      case "literal":
        return node.value;
      case "name":
        return variables?.has(node.name) ? variables.get(node.name)! : this.#named(node.name);
      case "list":
        return budget.weigh(this.#all(parts, variables));
      case "object": {
        const values = this.#all(parts, variables);
        const entries = new Map(node.keys.map((key, index) => [key, values[index]!]));
        return budget.weigh({ type: "object", entries });
      }
      case "not":
        return !this.#holds(parts[0]!, variables);
      case "and":
        return this.#holds(parts[0]!, variables) && this.#holds(parts[1]!, variables);
      case "or":
        return this.#holds(parts[0]!, variables) || this.#holds(parts[1]!, variables);
      case "negate": {
        const value = this.evaluate(parts[0]!, variables);
        if (is(value, "duration") && !value.between) return scale(value, -1);
        return value === null ? null : -asNumber(value);
      }
      case "operator": {
        const [left, right] = this.#all(parts, variables);
        return budget.weigh(operate(node.operator, left!, right!));
      }
      case "member":
        return this.#member(parts[0]!, parts[1]!, variables);
      case "function": {
        if (node.name !== "if")
          return budget.weigh(GLOBALS[node.name]![2](this.#all(parts, variables), this));
        const branch = parts[this.#holds(parts[0]!, variables) ? 1 : 2];
        return branch ? this.evaluate(branch, variables) : null;
      }
      case "method": {
        if (LOOPS.has(node.name)) return this.#loop(node.name, parts, variables);
        const [self, ...args] = this.#all(parts, variables);
        return budget.weigh(callMethod(node.name, self!, args, this));
      }
    }
  }

  #all(nodes: readonly Expression[], variables: Variables | undefined): Value[] {
    return nodes.map((node) => this.query.budget.weigh(this.evaluate(node, variables)));
  }

  #holds(node: Expression, variables: Variables | undefined): boolean {
    return isTruthy(this.evaluate(node, variables));
  }

  #named(name: string): Value {
    const { files, thisFile, budget } = this.query;
    if (name === "this") return { type: "file", file: thisFile!, isThis: true };
    if (!this.#file) throw new ValueFault(`A summary can use \`values\`, but not ${quote(name)}`);
    if (name === "file") return fileValue(this.#file);
    return budget.weigh(name === "note" ? files.properties(this.#file) : files.property(this.#file, name));
  }

  #member(owner: Expression, keyNode: Expression, variables: Variables | undefined): Value {
    const key = this.query.budget.weigh(this.evaluate(keyNode, variables));
    const whose = formulaOwner(owner);
    if (whose === "row") return this.#formula(toText(key));
    if (whose === "this") {
      const { query } = this;
      this.#ofThis ??=
        this.#file === query.thisFile ? this : new Evaluator(query, this.#formulas, query.thisFile);
      const ofThis = this.#ofThis;
      return ofThis.#formula(toText(key));
    }
    // One property is read without turning all the others into values.
    if (owner.kind === "name" && owner.name === "note" && this.#file) {
      return this.query.budget.weigh(this.query.files.property(this.#file, toText(key)));
    }
    const value = this.evaluate(owner, variables);
    if (value === null || key === null) return null;
    const found = this.#field(value, key);
    if (found !== undefined) return is(value, "file") ? this.query.budget.weigh(found) : found;
    throw new ValueFault(`There is no field ${quote(toText(key))} on ${describe(value)}`);
  }

  #field(owner: Value, key: Value): Value | undefined {
    const { files, budget } = this.query;
    const name = toText(key);
    const sequence = Array.isArray(owner) ? owner : stringOf(owner);
    if (sequence !== undefined) {
      if (typeof key === "number") return Number.isInteger(key) ? (sequence.at(key) ?? null) : null;
      return name === "length" ? sequence.length : undefined;
    }
    if (is(owner, "date")) return dateField(owner, name);
    if (is(owner, "duration")) return durationField(owner, name);
    if (is(owner, "object")) return entryOf(owner.entries.has(name) ? owner : budget.weigh(owner), name);
    if (!is(owner, "file")) return undefined;
    if (!owner.isThis || name === "file") return FILE_FIELDS.get(name)?.(owner.file, files);
    return name === "note" ? files.properties(owner.file) : files.property(owner.file, name);
  }

  #formula(name: string): Value {
    const results = (this.#results ??= new Map());
    if (!results.has(name))
      results.set(
        name,
        attempt(() => this.evaluate(this.#formulas.get(name)!)),
      );
    const result = results.get(name)!;
    if (result instanceof ValueFault) throw result;
    return result;
  }

  #loop(name: string, [self, body, start]: readonly Expression[], outer: Variables | undefined): Value {
    const list = this.evaluate(self!, outer);
    if (list === null) return null;
    if (!Array.isArray(list)) throw noMethod(name, list);
    const variables = new Map(outer);
    const run = (value: Value, index: number): Value =>
      this.evaluate(body!, variables.set("value", value).set("index", index));
    if (name === "filter") return list.filter((value, index) => isTruthy(run(value, index)));
    if (name === "map") return this.query.budget.weigh(list.map(run));
    variables.set("acc", this.evaluate(start!, outer));
    list.forEach((value, index) => variables.set("acc", run(value, index)));
    return variables.get("acc")!;
  }
}
