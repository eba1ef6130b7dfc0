import { DateTime, Duration } from "luxon";
import { endsInTime, guardRegex } from "../../base/regex.ts";
import { CHARACTERS_PER_STEP, checkSize, MAX_NESTING, tooLarge, WorkBudget } from "../budget.ts";
import {
  durationText,
  entriesOf,
  ExternalLink,
  type Fields,
  is,
  Link,
  typeOf,
  type Value,
} from "./values.ts";

/** The plugin's settings that bear on a result. */
export interface Settings {
  readonly renderNullAs: string;
  readonly defaultDateFormat: string;
  readonly defaultDateTimeFormat: string;
  readonly tableIdColumnName: string;
}

/** Nothing else runs while one expression is worked out for one row. */
const STEPS_PER_ROW = 3_000_000;
/** About what a call of Luxon takes, and one that works with every unit of a duration. */
export const MICROSECONDS = { date: 5, duration: 80 };
/** Time in a library counts in full towards a row. Towards the query it counts less, as other calls run in between. */
const STEPS_PER_MICROSECOND = { row: 13, query: 2 };
/** A longer time more likely means that the process was paused. */
const MAX_MEASURED_MS = 50;

/** One query's work, and the passes over values that are paid from it. */
export class Work extends WorkBudget {
  readonly settings: Settings;
  /** What the result should say of how it was worked out. */
  readonly notices = new Set<string>();
  #inRow = 0;
  #sharesGuard: boolean | undefined;
  #isWatched = false;

  constructor(fileCount: number, settings: Settings) {
    super(fileCount, "The query needs too much work. Narrow FROM, or put WHERE before FLATTEN.");
    this.settings = settings;
  }

  nextRow(): void {
    this.#inRow = 0;
  }

  override spend(steps: number): void {
    super.spend(steps);
    if ((this.#inRow += steps) > STEPS_PER_ROW) {
      throw tooLarge(
        "One row needs too much work. Work values out with FLATTEN before GROUP BY, or nest fewer list functions.",
      );
    }
  }

  spendTime(microseconds: number): void {
    this.#inRow += microseconds * STEPS_PER_MICROSECOND.row;
    this.spend(microseconds * STEPS_PER_MICROSECOND.query);
  }

  /** For work whose cost cannot be told beforehand. */
  timed<Result>(job: () => Result): Result {
    const start = performance.now();
    const result = job();
    this.spendTime(Math.min(performance.now() - start, MAX_MEASURED_MS) * 1000);
    return result;
  }

  /** Runs `job`, which applies a regular expression of the query to `text`. */
  matching<Result>(regex: RegExp, text: string, job: () => Result): Result {
    // Under Bun, nothing can interrupt a match.
    this.#sharesGuard ??= process.versions.bun === undefined;
    return this.timed(this.#isWatched ? job : () => guardRegex(regex, text, job));
  }

  /**
   * A guard costs far more than a match. So once a query matches, a few milliseconds of its rows share one. If that
   * stops `job`, it must be run again, and from then on each match has a guard of its own, which can name a runaway.
   */
  watching(job: () => void): void {
    if (!this.#sharesGuard) return job();
    this.#isWatched = true;
    try {
      this.#sharesGuard = endsInTime(job);
    } finally {
      this.#isWatched = false;
    }
  }

  /** Pays for a text or a list that is about to be built. */
  reserve(size: number): void {
    checkSize(size);
    this.spend(size / CHARACTERS_PER_STEP);
  }

  /** Pays for a step into a list or an object. */
  enter(depth: number): void {
    if (depth > MAX_NESTING) throw tooLarge(`A value is nested more than ${MAX_NESTING} deep.`);
    this.spend(2);
  }

  /** As in Dataview, one moment in two zones is unequal, and so is one length in different units. */
  compare(left: Value, right: Value, depth = 0): number {
    this.enter(depth);
    if (left === right) return 0;
    if (left === null || right === null) return left === null ? -1 : 1;
    const [type, other] = [typeOf(left), typeOf(right)];
    if (type !== other) return type < other ? -1 : 1;
    switch (type) {
      case "string":
        this.spend(Math.min((left as string).length, (right as string).length) / CHARACTERS_PER_STEP);
        return (left as string).localeCompare(right as string);
      case "number":
      case "boolean":
        return left < right ? -1 : 1;
      case "date":
      case "duration": {
        const [a, b] = [left as Duration, right as Duration];
        return a.toMillis() - b.toMillis() || (a.equals(b) ? 0 : 1);
      }
      case "link":
        return compareLinks(left as Link, right as Link);
      case "array":
        return this.#compareLists(left as Value[], right as Value[], depth);
      case "object":
        return this.#compareFields(left as Fields, right as Fields, depth);
      default:
        return 0;
    }
  }

  #compareLists(left: readonly Value[], right: readonly Value[], depth: number): number {
    for (let index = 0; index < left.length && index < right.length; index++) {
      const order = this.compare(left[index]!, right[index]!, depth + 1);
      if (order !== 0) return order;
    }
    return left.length - right.length;
  }

  #compareFields(left: Fields, right: Fields, depth: number): number {
    const [keys, others] = [[...left.keys()].sort(), [...right.keys()].sort()];
    this.spend(keys.length + others.length);
    let order = this.#compareLists(keys, others, depth);
    for (const key of keys) order ||= this.compare(left.get(key) ?? null, right.get(key) ?? null, depth + 1);
    return order;
  }

  /** What `string()` gives. */
  text(value: Value, depth = 0): string {
    this.enter(depth);
    if (value === null) return this.settings.renderNullAs;
    if (typeof value === "function") return "<function>";
    if (typeof value !== "object") return String(value);
    if (value instanceof Link) return value.markdown(value.parts.display || value.title);
    if (value instanceof ExternalLink) return value.markdown;
    if (is(value, "array")) {
      const items = this.join(value, ", ", (item) => this.text(item, depth + 1));
      return depth > 0 ? `[${items}]` : items;
    }
    this.spendTime(value instanceof Duration ? MICROSECONDS.duration : MICROSECONDS.date);
    if (value instanceof Duration) return durationText(value);
    if (value instanceof DateTime) {
      const hasTime = value.hour + value.minute + value.second > 0;
      return value.toFormat(this.settings[hasTime ? "defaultDateTimeFormat" : "defaultDateFormat"]);
    }
    return `{ ${this.join(entriesOf(value), ", ", ([key, item]) => `${key}: ${this.text(item, depth + 1)}`)} }`;
  }

  join<Item>(items: readonly Item[], separator: string, textOf: (item: Item) => string): string {
    let size = 0;
    const parts = items.map((item) => {
      const part = textOf(item);
      checkSize((size += part.length + separator.length));
      return part;
    });
    this.reserve(size);
    return parts.join(separator);
  }
}

function compareLinks(left: Link, right: Link): number {
  const [a, b] = [left.parts, right.parts];
  const [path, other] = [left.file ?? a.target, right.file ?? b.target];
  return (
    (path === other ? 0 : path.localeCompare(other)) ||
    (a.kind ?? "file").localeCompare(b.kind ?? "file") ||
    (a.subpath ?? "").localeCompare(b.subpath ?? "")
  );
}
