import { forEachInSlices, inSlices, runSlice, sortInSlices } from "../../base/slices.ts";
import { attempt, invalid, ValueFault } from "../faults.ts";
import { compile } from "./evaluate.ts";
import type { Context } from "./operators.ts";
import type { Column, Command, Expression } from "./parse.ts";
import { checkRows, type Row } from "./sources.ts";
import { is, isTruthy, Layered, Link, OneField, typeOf, type Value } from "./values.ts";

const MAX_PROBLEMS = 3;
/** What a row costs to make and to keep. */
const ROW_STEPS = 4;

export interface Worked {
  readonly row: Row;
  readonly values: Value[];
}

/** Takes rows through a query's commands. As in Dataview, a row for which an expression fails is dropped. */
export class Execution {
  rows: readonly Row[];
  /** The names of the groupings in force, the latest last. */
  readonly groupings: string[] = [];
  /** Those too that FLATTEN has ended, since their rows stay nested. */
  readonly nestings: string[] = [];
  readonly dropped = { total: 0, first: [] as { path?: string; message: string }[] };
  readonly #context: Context;

  constructor(rows: readonly Row[], context: Context) {
    this.rows = rows;
    this.#context = context;
  }

  async run(command: Command): Promise<void> {
    const { work } = this.#context;
    const rows: Row[] = [];
    switch (command.kind) {
      case "WHERE":
        await this.#forEach("WHERE", [command.value], (row, [value]) => {
          if (isTruthy(value!)) rows.push(row);
        });
        break;
      case "LIMIT": {
        const count = attempt(() => compile(command.value, this.#context)(new Map()));
        if (count instanceof ValueFault) throw invalid(`${count.message}, in LIMIT.`);
        if (typeof count !== "number") throw invalid(`LIMIT takes a number, not a ${typeOf(count)}.`);
        this.rows = this.rows.slice(0, count);
        return;
      }
      case "SORT":
        for (const { row } of await this.#sorted("SORT", command.keys)) rows.push(row);
        break;
      case "FLATTEN":
        await this.#forEach("FLATTEN", [command.value], ({ id, fields }, [value = null]) => {
          const items = is(value, "array") ? value : [value];
          checkRows(rows.length + items.length);
          work.spend(items.length * ROW_STEPS);
          for (const item of items)
            rows.push({ id, fields: new Layered(new OneField(command.name, item), fields) });
        });
        if (this.groupings.at(-1) === command.name) this.groupings.pop();
        break;
      default:
        await this.#group(command, rows);
    }
    this.rows = rows;
  }

  /** Each row with the values of some expressions. */
  async evaluate(step: string, expressions: readonly Expression[]): Promise<Worked[]> {
    const worked: Worked[] = [];
    await this.#forEach(step, expressions, (row, values) => worked.push({ row, values }));
    return worked;
  }

  async #group({ name, value }: Column, groups: Row[]): Promise<void> {
    const { work } = this.#context;
    let members: Value[] = [];
    await forEachInSlices(
      await this.#sorted("GROUP BY", [{ value, sign: 1 }]),
      ({ row, values: [key = null] }) => {
        work.nextRow();
        if (groups.length === 0 || work.compare(key, groups.at(-1)!.id) !== 0) {
          members = [];
          groups.push({
            id: key,
            fields: new Map<string, Value>().set("key", key).set("rows", members).set(name, key),
          });
        }
        members.push(row.fields);
      },
    );
    this.groupings.push(name);
    this.nestings.push(name);
  }

  async #sorted(step: string, keys: readonly { value: Expression; sign: number }[]): Promise<Worked[]> {
    const { work } = this.#context;
    const expressions = keys.map(({ value }) => value);
    return sortInSlices(await this.evaluate(step, expressions), (a, b) => {
      work.nextRow();
      for (let index = 0; index < keys.length; index++) {
        const order = work.compare(a.values[index]!, b.values[index]!);
        if (order !== 0) return order * keys[index]!.sign;
      }
      return 0;
    });
  }

  async #forEach(
    step: string,
    expressions: readonly Expression[],
    visit: (row: Row, values: Value[]) => void,
  ): Promise<void> {
    const compiled = expressions.map((expression) => compile(expression, this.#context));
    const { dropped, rows } = this;
    const { work } = this.#context;
    let failures = 0;
    let firstFault = "";
    const take = (row: Row, values: Value[] | ValueFault): void => {
      work.nextRow();
      if (!(values instanceof ValueFault)) return visit(row, values);
      if (failures++ === 0) firstFault = values.message;
      if (dropped.total++ >= MAX_PROBLEMS) return;
      const path = row.id instanceof Link ? row.id.path : undefined;
      dropped.first.push({ path, message: `${values.message}, in ${step}` });
    };
    let next = 0;
    await inSlices(() => {
      // The guard may stop this at any point, so nothing else is changed until it has ended.
      const worked: (Value[] | ValueFault)[] = [];
      work.watching(() =>
        runSlice(() => {
          const row = rows[next + worked.length];
          work.nextRow();
          if (row) worked.push(attempt(() => compiled.map((evaluate) => evaluate(row.fields))));
          return row !== undefined;
        }),
      );
      for (const values of worked) take(rows[next++]!, values);
      return next < rows.length;
    });
    if (failures > 0 && failures === rows.length) {
      const advice = /\bnull\b/.test(firstFault)
        ? " A missing field is null: see default() and nonnull()."
        : "";
      throw invalid(`Every row failed in ${step}. The first: ${firstFault}.${advice}`);
    }
  }
}
