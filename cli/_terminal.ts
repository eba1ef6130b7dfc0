// How text is laid out for a person. Text from the vault goes through `plain` or `paint` on its way there.
import { styleText } from "node:util";
import stringWidth from "string-width";
import { printable } from "../core/base/log.ts";
import { counted } from "../core/base/text.ts";

type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

const { stdout, stderr, env } = process;
const isCapable = env.TERM !== "dumb";
const hasColour = stdout.isTTY && isCapable && !env.NO_COLOR;

/** One line that cannot give the terminal a command. */
export function plain(text: string): string {
  return printable(text).replaceAll("\n", "\\n");
}

export function paint(style: Style, text: string): string {
  return hasColour && text ? styleText(style, plain(text), { validateStream: false }) : plain(text);
}

/** Cuts a text so that it fits a terminal's line after `used` columns. A pipe gets all of it. */
export function fitted(text: string, used = 0, columns = stdout.columns || Infinity): string {
  let room = columns - used;
  if (stringWidth(text) <= room) return text;
  let kept = "";
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    if ((room -= stringWidth(segment)) < 1) break;
    kept += segment;
  }
  return `${kept}…`;
}

/** Lines whose cells start in the same columns, wide characters and colours included. */
export function aligned(rows: readonly (readonly string[])[]): string[] {
  const widths = rows[0]?.map((_, at) =>
    rows.reduce((most, row) => Math.max(most, stringWidth(row[at]!)), 0),
  );
  const padded = (cell: string, at: number): string => cell + " ".repeat(widths![at]! - stringWidth(cell));
  return rows.map((row) => row.map(padded).join("  ").trimEnd());
}

/** The first items, indented, and a count of the others: `and 2 more`, or with a noun `and 2 more files`. */
export function firstOf(items: readonly string[], most: number, noun?: string): string[] {
  const more = items.length - most;
  const rest = more > 0 ? [`and ${noun ? counted(more, `more ${noun}`) : `${more} more`}`] : [];
  return [...items.slice(0, most), ...rest].map((item) => `  ${item}`);
}

export function asText(lines: readonly string[]): string {
  return lines.map((line) => `${line}\n`).join("");
}

/** Indented for a terminal, and on one line for a script. */
export function asJson(value: unknown, isIndented = stdout.isTTY): string {
  return `${printable(JSON.stringify(value, null, isIndented ? 2 : 0))}\n`;
}

/** Shows on standard error, if that is a terminal, what slow work is doing. `work` can change the words. */
export async function withProgress<Result>(
  doing: string,
  work: (say: (doing: string) => void) => Promise<Result>,
): Promise<Result> {
  const TICK_MS = 400;
  const CLEAR_LINE = "\r\x1b[K";
  const started = Date.now();
  let isShown = false;
  const draw = (): void => {
    const line = `${plain(doing)} (${Math.round((Date.now() - started) / 1000)} s)`;
    stderr.write(`${CLEAR_LINE}${fitted(line, 1, stderr.columns || Infinity)}\r`);
    isShown = true;
  };
  const timer = stderr.isTTY && isCapable ? setInterval(draw, TICK_MS) : undefined;
  try {
    return await work((words) => (doing = words));
  } finally {
    clearInterval(timer);
    if (isShown) stderr.write(CLEAR_LINE);
  }
}
