import { isRecord } from "../../base/json.ts";
import { attempt, invalid, quote, unsupported, ValueFault } from "../faults.ts";
import { MAX_NESTING, tooLarge } from "../budget.ts";
import type { Checker } from "./check.ts";
import type { Evaluator } from "./evaluate.ts";
import { parseExpression } from "./parse.ts";
import { isTruthy } from "./values.ts";

/** A ValueFault means that it cannot be told whether the file belongs. */
type Test = (row: Evaluator) => boolean | ValueFault;

interface Statement {
  worked: boolean;
  firstFault?: string;
}

/** The `filters` of a base and of a view, which must both hold. */
export class Filter {
  readonly test: Test;
  readonly #checker: Checker;
  readonly #statements: Statement[] = [];

  constructor(filters: readonly unknown[], checker: Checker) {
    this.#checker = checker;
    this.test = this.#compile(
      { and: filters.filter((filter) => filter !== undefined && filter !== null) },
      0,
    );
  }

  /** A statement that failed for every file that it met is wrong in itself, and "no rows" would hide that. */
  throwIfBroken(): void {
    const broken = this.#statements.find(({ worked, firstFault }) => firstFault && !worked);
    if (broken) throw invalid(broken.firstFault!);
  }

  #compile(filter: unknown, depth: number): Test {
    if (depth > MAX_NESTING) throw tooLarge(`Filters are nested more than ${MAX_NESTING} deep.`);
    if (typeof filter === "string" || typeof filter === "boolean") return this.#statement(String(filter));
    if (!isRecord(filter)) {
      throw invalid('A filter is an expression, or "and", "or" or "not" with a list of filters.');
    }
    const groups = Object.entries(filter).map(([key, members]: [string, unknown]): Test => {
      if (key !== "and" && key !== "or" && key !== "not") {
        throw unsupported(`The filter key ${quote(key)} is not supported. Use "and", "or" or "not".`);
      }
      const tests = [members ?? []].flat().map((member) => this.#compile(member, depth + 1));
      // A group that is still empty in Obsidian's filter editor holds nothing back.
      if (key === "and" || tests.length === 0) return decidedBy(false, tests);
      const any = decidedBy(true, tests);
      if (key === "or") return any;
      return (row) => {
        const result = any(row);
        return result instanceof ValueFault ? result : !result;
      };
    });
    return groups.length === 1 ? groups[0]! : decidedBy(false, groups);
  }

  #statement(source: string): Test {
    const expression = this.#checker.check(parseExpression(source));
    const statement: Statement = { worked: false };
    this.#statements.push(statement);
    return (row) => {
      const result = attempt(() => isTruthy(row.evaluate(expression)));
      if (!(result instanceof ValueFault)) {
        statement.worked = true;
        return result;
      }
      const fault = new ValueFault(`${result.message}, in the filter ${quote(source)}`);
      statement.firstFault ??= `${fault.message}, for ${row.from} and any other file tried.`;
      return fault;
    };
  }
}

/** One `decisive` result settles a group, even when another of its tests is at fault. */
function decidedBy(decisive: boolean, tests: readonly Test[]): Test {
  return (row) => {
    let outcome: boolean | ValueFault = !decisive;
    for (const test of tests) {
      const result = test(row);
      if (result === decisive) return decisive;
      if (result instanceof ValueFault) outcome = result;
    }
    return outcome;
  };
}
