import type { MynoteError } from "../../base/errors.ts";
import { EMOJI } from "../../markdown/inline-fields.ts";
import { countNewlines, lineStart } from "../../markdown/lines.ts";
import { MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_LENGTH, MAX_NESTING, tooLarge } from "../budget.ts";
import { invalid, quote, unsupported } from "../faults.ts";
import { FUNCTIONS } from "./functions/all.ts";
import { Literals } from "./literals.ts";
import type { Link, Site, Value } from "./values.ts";

export type Expression = { readonly parts: readonly Expression[]; readonly height: number } & (
  | { readonly kind: "literal"; readonly value: Value }
  | { readonly kind: "name" | "function" | "operator"; readonly name: string }
  | { readonly kind: "object" | "lambda"; readonly names: readonly string[] }
  | { readonly kind: "list" | "not" | "index" | "call" }
);

export type Source =
  | { readonly kind: "tag" | "folder" | "csv"; readonly name: string }
  | { readonly kind: "incoming" | "outgoing"; readonly link: Link }
  | { readonly kind: "not"; readonly source: Source }
  | { readonly kind: "&" | "|"; readonly left: Source; readonly right: Source };

export interface Column {
  readonly name: string;
  readonly value: Expression;
}

export type Command =
  | { readonly kind: "WHERE" | "LIMIT"; readonly value: Expression }
  | ({ readonly kind: "FLATTEN" | "GROUP BY" } & Column)
  | { readonly kind: "SORT"; readonly keys: readonly { value: Expression; sign: number }[] };

export interface Query {
  readonly type: "list" | "table" | "task" | "calendar";
  readonly showsId: boolean;
  readonly columns: readonly Column[];
  readonly source: Source;
  readonly commands: readonly Command[];
}

const MAX_COMMANDS = 100;
const MAX_COLUMNS = 100;

const NAME_SOURCE = String.raw`[\p{L}${EMOJI}][\w\p{L}${EMOJI}-]*`;
const word = (source: string): RegExp => new RegExp(String.raw`(?:${source})(?![\w\p{L}])`, "iuy");

const NAME = new RegExp(NAME_SOURCE, "uy");
const PARAMETERS = new RegExp(
  String.raw`\(\s*(?:(${NAME_SOURCE}(?:\s*,\s*${NAME_SOURCE})*)\s*)?\)\s*=>`,
  "uy",
);
const GAP = /(?:\s+|\/\/.*)*/y;
const TYPE = word("list|table|task|calendar");
const WITHOUT_ID = word(String.raw`without\s+id`);
const AS = word("as");
const FROM = word("from");
const COMMAND = word(String.raw`where|sort|limit|flatten|group\s+by`);
const DIRECTION = word("(?:asc|desc)(?:ending)?");
const KEYWORD = /^(?:from|where|limit|group|flatten)$/i;
/** `sort` is also a function, and may be a field. */
const AFTER_COLUMNS =
  /$|(?:from|where|limit|group|flatten)(?:\s|$)|sort\s+(?!as\s|from\s|where\s|[,+*/=<>-])\S/iy;
const LOGICAL = /[&|]|(?:and|or)(?![\w\p{L}])/iuy;
/** The loosest first. AND and OR are one level. */
const OPERATORS = [LOGICAL, /[<>!]=|[<>=]/y, /[+-]/y, /[*/%]/y];
const CONSTANTS = new Map<string, Value>([
  ["true", true],
  ["True", true],
  ["false", false],
  ["False", false],
  ["null", null],
]);

type Shape = Expression extends infer Node
  ? Node extends Expression
    ? Omit<Node, "parts" | "height">
    : never
  : never;

function node(shape: Shape, parts: readonly Expression[] = []): Expression {
  const height = 1 + parts.reduce((tallest, part) => Math.max(tallest, part.height), 0);
  if (height > MAX_EXPRESSION_DEPTH) {
    throw tooLarge(`An expression is more than ${MAX_EXPRESSION_DEPTH} steps deep.`);
  }
  return { ...shape, parts, height };
}

function signOf(operator: string): string {
  return /^and$/i.test(operator) ? "&" : /^or$/i.test(operator) ? "|" : operator;
}

/** `site.from` is the note that the query runs for, or empty. */
export class Parser extends Literals {
  readonly #site: Site;
  #depth = 0;

  constructor(text: string, site: Site) {
    if (text.length > MAX_EXPRESSION_LENGTH) {
      throw tooLarge(`A query may have ${MAX_EXPRESSION_LENGTH} characters.`);
    }
    super(text.normalize());
    this.#site = { ...site, keepsSpelling: true };
  }

  query(): Query {
    const type = this.#next(TYPE)?.toLowerCase() as Query["type"] | undefined;
    if (!type && /\bdv\.\w|^\s*\$=/.test(this.text)) {
      throw unsupported(
        "DataviewJS runs only in a note that is read. Write a LIST, TABLE, TASK or CALENDAR query.",
      );
    }
    if (!type) throw this.#expected("LIST, TABLE, TASK or CALENDAR");
    const showsId = (type !== "list" && type !== "table") || !this.#next(WITHOUT_ID);
    const columns: Column[] = [];
    if (type === "calendar" || (type !== "task" && !this.#sees(AFTER_COLUMNS))) {
      do columns.push(this.#column());
      while (type === "table" && this.#sign(","));
    }
    const source: Source = this.#next(FROM) ? this.#source() : { kind: "folder", name: "" };
    const commands: Command[] = [];
    while (!this.#sees(/$/y)) commands.push(this.#command());
    if (commands.length > MAX_COMMANDS || columns.length > MAX_COLUMNS) {
      throw tooLarge(`A query may have ${MAX_COLUMNS} columns and ${MAX_COMMANDS} commands.`);
    }
    return { type, showsId, columns, source, commands };
  }

  /** The whole text as one expression. */
  inline(): Expression {
    const expression = this.#expression();
    if (!this.#sees(/$/y)) throw this.#expected("an operator");
    return expression;
  }

  /** The whole text as what follows FROM. */
  source(): Source {
    const source = this.#source();
    if (!this.#sees(/$/y)) throw this.#expected("AND or OR");
    return source;
  }

  #command(): Command {
    if (this.#sees(FROM)) throw invalid(`FROM comes once, before the other commands, ${this.#place()}.`);
    const kind = this.#next(COMMAND)?.toUpperCase().replace(/\s+/, " ") as Command["kind"] | undefined;
    if (!kind) throw this.#expected("an operator, WHERE, SORT, GROUP BY, FLATTEN or LIMIT");
    if (kind === "WHERE" || kind === "LIMIT") return { kind, value: this.#expression() };
    if (kind !== "SORT") return { kind, ...this.#column() };
    const keys = [];
    do keys.push({ value: this.#expression(), sign: /^d/i.test(this.#next(DIRECTION) ?? "") ? -1 : 1 });
    while (this.#sign(","));
    return { kind, keys };
  }

  #column(): Column {
    this.take(GAP);
    const start = this.at;
    const value = this.#expression();
    const lines = this.text.slice(start, this.at).split("\n");
    return { value, name: this.#next(AS) ? this.#label() : lines.map((line) => line.trim()).join("") };
  }

  #label(): string {
    this.take(GAP);
    const label = this.take(NAME)?.[0] ?? this.string();
    if (label === undefined) throw this.#expected("a name, or text in double quotes");
    return label;
  }

  #source(): Source {
    let left = this.#oneSource();
    for (let sign, count = 0; (sign = this.#next(LOGICAL));) {
      if (++count > MAX_EXPRESSION_DEPTH) throw tooLarge(`FROM may join ${MAX_EXPRESSION_DEPTH} sources.`);
      left = { kind: signOf(sign) as "&" | "|", left, right: this.#oneSource() };
    }
    return left;
  }

  #oneSource(): Source {
    return this.#nested((): Source => {
      if (this.#sign("(")) return this.#closed(this.#source(), ")");
      if (this.#next(/[-!]/y)) return { kind: "not", source: this.#oneSource() };
      const wrapper = this.#next(/(?:outgoing|csv)\(/y);
      this.take(GAP);
      const link = wrapper === "csv(" ? undefined : this.#link();
      if (link) return wrapper ? this.#closed({ kind: "outgoing", link }, ")") : { kind: "incoming", link };
      const name = wrapper === "outgoing(" ? undefined : this.string();
      if (name !== undefined)
        return wrapper ? this.#closed({ kind: "csv", name }, ")") : { kind: "folder", name };
      const tag = wrapper ? undefined : this.tag();
      if (tag) return { kind: "tag", name: tag };
      throw this.#expected('a source: #tag, "folder", [[note]], outgoing([[note]]) or csv("file")');
    });
  }

  #expression(level = 0): Expression {
    const operators = OPERATORS[level];
    if (!operators) return this.#nested(() => this.#operand());
    let left = this.#expression(level + 1);
    for (let sign; (sign = this.#next(operators));) {
      left = node({ kind: "operator", name: signOf(sign) }, [left, this.#expression(level + 1)]);
    }
    return left;
  }

  /** No space may stand before a dot, an index or a call's arguments. */
  #operand(): Expression {
    let operand = this.#atom();
    for (let sign; (sign = this.take(/[.[(]/y)?.[0]);) {
      if (sign === "(") {
        operand = node({ kind: "call" }, [operand, ...this.#until(")", () => this.#expression())]);
      } else if (sign === "[") {
        operand = node({ kind: "index" }, [operand, this.#closed(this.#expression(), "]")]);
      } else {
        const value = this.take(NAME)?.[0];
        if (value === undefined) throw this.#expected("a field's name");
        operand = node({ kind: "index" }, [operand, node({ kind: "literal", value })]);
      }
    }
    return operand;
  }

  #atom(): Expression {
    this.take(GAP);
    const value = this.#link() ?? this.number() ?? this.string() ?? this.#time();
    if (value !== undefined) return node({ kind: "literal", value });
    if (this.#sign("!")) return node({ kind: "not" }, [this.#expression(OPERATORS.length)]);
    if (this.#sign("[")) {
      const items = this.#until("]", () => this.#expression());
      return node({ kind: "list" }, items);
    }
    if (this.#sign("{")) {
      const entries = this.#until("}", () => ({
        name: this.#closed(this.#label(), ":"),
        value: this.#expression(),
      }));
      const values = entries.map((entry) => entry.value);
      return node({ kind: "object", names: entries.map(({ name }) => name) }, values);
    }
    const parameters = this.take(PARAMETERS);
    if (parameters) {
      return node({ kind: "lambda", names: parameters[1]?.split(/\s*,\s*/) ?? [] }, [this.#expression()]);
    }
    return this.#sign("(") ? this.#closed(this.#expression(), ")") : this.#named();
  }

  #named(): Expression {
    const start = this.at;
    const name = this.take(NAME)?.[0];
    if (name === undefined || KEYWORD.test(name)) throw this.#expected("a value", start);
    if (CONSTANTS.has(name)) return node({ kind: "literal", value: CONSTANTS.get(name)! });
    if (name === "this") this.#needThis("`this`", start);
    if (this.text[this.at] !== "(") return node({ kind: "name", name });
    if (!FUNCTIONS.has(name)) {
      const names = [...FUNCTIONS.keys()].sort().join(", ");
      throw unsupported(`There is no function ${name}(), ${this.#place(start)}. There are: ${names}.`);
    }
    this.at++;
    const args = this.#until(")", () => this.#expression());
    return node({ kind: "function", name }, args);
  }

  /** `date(2026-01-31)` and `dur(2 h)` hold no expression. */
  #time(): Value | undefined {
    const start = this.at;
    const name = this.take(/(date|dur)\(\s*/y)?.[1];
    const value = name && (name === "date" ? this.dateOrWord() : this.duration());
    if (value && this.take(/\s*\)/y)) return value;
    this.at = start;
    return undefined;
  }

  #link(): Link | undefined {
    const start = this.at;
    const link = this.link(this.#site);
    if (link?.parts.target === "") this.#needThis("a link to its own note", start);
    return link;
  }

  #needThis(what: string, at: number): void {
    if (this.#site.from !== "") return;
    throw invalid(
      `The query uses ${what}, ${this.#place(at)}. Give the argument \`this\`: the note to run it for.`,
    );
  }

  #nested<Result>(read: () => Result): Result {
    if (++this.#depth > MAX_NESTING) throw tooLarge(`A query is nested more than ${MAX_NESTING} deep.`);
    const result = read();
    this.#depth--;
    return result;
  }

  #until<Item>(closer: string, read: () => Item): Item[] {
    const items: Item[] = [];
    if (this.#sign(closer)) return items;
    do items.push(read());
    while (this.#sign(","));
    return this.#closed(items, closer);
  }

  #closed<const Result>(result: Result, closer: string): Result {
    if (!this.#sign(closer)) throw this.#expected(quote(closer));
    return result;
  }

  /** Takes the next token if it fits. Otherwise the space before it stays too. */
  #next(pattern: RegExp): string | undefined {
    const start = this.at;
    this.take(GAP);
    const found = this.take(pattern)?.[0];
    if (found === undefined) this.at = start;
    return found;
  }

  #sign(sign: string): boolean {
    const start = this.at;
    this.take(GAP);
    const isThere = this.text[this.at] === sign;
    this.at = isThere ? this.at + 1 : start;
    return isThere;
  }

  #sees(pattern: RegExp): boolean {
    const start = this.at;
    const isThere = this.#next(pattern) !== undefined;
    this.at = start;
    return isThere;
  }

  #expected(what: string, at = this.at): MynoteError {
    return invalid(`Expected ${what} ${this.#place(at)}.`);
  }

  #place(from = this.at): string {
    this.at = from;
    this.take(GAP);
    const { text, at } = this;
    const rest = text.slice(at, at + 30).split(/\r?\n/, 1)[0]!;
    const line = countNewlines(text.slice(0, at)) + 1;
    return `at line ${line}, column ${at - lineStart(text, at) + 1} (${rest ? quote(rest.toWellFormed()) : "the end"})`;
  }
}
