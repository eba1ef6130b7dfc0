import { messageOf } from "../../../base/errors.ts";
import { clip } from "../../../base/text.ts";
import { templateCode } from "../../../markdown/template-code.ts";
import { refuse, report, VAULT_ROOT } from "../../sandbox/guest/host.ts";
import { pass } from "./pass.ts";

const OPENER = /^<%([-_]?)([*+~]?)([-_]?)/;
const SHOWN_LENGTH = 80;
/** Stands for an expression's promise until it settles. */
const PENDING = /\u{f8f2}(\d+)\u{f8f3}/gu;

interface Part {
  readonly kind: "text" | "expression" | "script";
  /** As written. */
  readonly source: string;
  /** The code, or the text that trimming leaves. */
  readonly body: string;
  /** Why it stays as written. */
  readonly failure?: string;
}

type Program = (tp: object, run: object) => Promise<unknown>;
const AsyncFunction = (async () => {}).constructor as new (...source: string[]) => Program;

/** Each template's parts, with what earlier passes found to fail. */
const known = new Map<string, Part[]>();

/**
 * A template's output. An expression that fails stays as written. A script cannot be caught alone, as later
 * commands share its variables: it is set aside, and the pass is marked as spoiled.
 */
export async function render(text: string, tp: object): Promise<string> {
  const parts = known.get(text) ?? withoutSyntaxErrors(partsOf(text));
  known.set(text, parts);
  const keep = ({ source }: Part, error: unknown): string => {
    const shown = clip(source.replace(/\s+/g, " "), SHOWN_LENGTH);
    report.problems.add(`${shown} stays as written: ${messageOf(error)}`);
    return source;
  };
  const pending: Promise<string>[] = [];
  const run = {
    at: 0,
    refusals: () => report.refusals.length,
    keep: (index: number, error: unknown = parts[index]!.failure) => keep(parts[index]!, error),
    value(index: number, value: unknown, refusalsBefore: number): string {
      const refusal = report.refusals[refusalsBefore];
      if (value instanceof Promise) {
        pending.push(value.then(shown).catch((error: unknown) => run.keep(index, error)));
      }
      // What a script makes of a refusal, such as "Weather: error", does not belong in the note.
      if (refusal) return run.keep(index, refusal);
      return value instanceof Promise ? `\u{f8f2}${pending.length - 1}\u{f8f3}` : shown(value);
    },
  };
  try {
    const output = String(await compile(parts)(tp, run));
    const values = await Promise.all(pending);
    return output.replace(PENDING, (whole, index: string) => values[Number(index)] ?? whole);
  } catch (error) {
    const alone = compiles([parts[run.at]!]) && parts[run.at]!.kind === "script";
    const [start, end] = alone ? [run.at, run.at + 1] : statementsOf(parts).find(([, end]) => run.at < end)!;
    known.set(text, parts.toSpliced(start, end - start, setAside(parts.slice(start, end), error)));
    pass.isSpoiled = true;
    return "";
  }
}

/** A call made for its effect, such as a rename, leaves nothing behind. */
function shown(value: unknown): string {
  if (typeof value === "function") throw new Error("it names a function but does not call it");
  const text = value === undefined ? "" : String(value as string);
  return text.includes(VAULT_ROOT) ? refuse("The path on disk") : text;
}

function partsOf(text: string): Part[] {
  const parts: Part[] = [];
  let from = 0;
  let trimAfter = "";
  const addText = (end: number, trimBefore: string): void => {
    const source = text.slice(from, end);
    let body = source;
    if (trimAfter) body = trimAfter === "_" ? body.trimStart() : body.replace(/^\r?\n/, "");
    if (trimBefore) body = trimBefore === "_" ? body.trimEnd() : body.replace(/\r?\n$/, "");
    if (source) parts.push({ kind: "text", source, body });
  };
  for (const { start, end } of templateCode(text)) {
    const source = text.slice(start, end);
    const [opener, before = "", mark, beforeToo = ""] = OPENER.exec(source)!;
    // A dynamic command belongs in the note: Obsidian runs it whenever the note is shown.
    if (mark === "+") continue;
    addText(start, before || beforeToo);
    trimAfter = /[-_]$/.exec(source.slice(opener.length, -2))?.[0] ?? "";
    const body = source.slice(opener.length, -2 - trimAfter.length);
    parts.push({ kind: mark === "*" ? "script" : "expression", source, body });
    from = end;
  }
  addText(text.length, "");
  return parts;
}

function compile(parts: readonly Part[]): Program {
  const lines = parts.map(({ kind, body, failure }, index) => {
    if (failure !== undefined) return `tR += __run.keep(${index}) + ${JSON.stringify(body)};`;
    if (kind === "text") return body && `tR += ${JSON.stringify(body)};`;
    // No statement may stand before these words.
    if (kind === "script") return /^\s*(?:case|else)\b/.test(body) ? body : `;__run.at = ${index};\n${body}`;
    const value = `const __refusals = __run.refusals(), __value = ${body}\n;`;
    const added = `tR += __run.value(${index}, __value, __refusals);`;
    return `try { ${value} ${added} } catch (__error) { tR += __run.keep(${index}, __error); }`;
  });
  // The inner function lets a template declare a `tp` of its own, and leave early with `return`.
  const source = `let tR = ""; await (async () => {\n${lines.join("\n")}\n})(); return tR;`;
  return new AsyncFunction("tp", "__run", source);
}

function syntaxError(parts: readonly Part[]): unknown {
  try {
    compile(parts);
    return undefined;
  } catch (error) {
    return error;
  }
}

function compiles(parts: readonly Part[]): boolean {
  return !syntaxError(parts);
}

/** Runs of parts that are whole statements, such as an `if` with its text. A script that never closes is alone. */
function statementsOf(parts: readonly Part[]): [start: number, end: number][] {
  const runs: [number, number][] = [];
  for (let start = 0; start < parts.length; start = runs.at(-1)![1]) {
    const closes = ({ kind }: Part, index: number): boolean =>
      index >= start && kind === "script" && compiles(parts.slice(start, index + 1));
    const last = parts[start]!.kind === "script" ? parts.findIndex(closes) : start;
    runs.push([start, Math.max(last, start) + 1]);
  }
  return runs;
}

function withoutSyntaxErrors(parts: Part[]): Part[] {
  if (compiles(parts)) return parts;
  const checked = (run: Part[]): Part[] => {
    const error = syntaxError(run);
    return error ? [setAside(run, error)] : run;
  };
  const sound = parts.flatMap((part) => (part.kind === "expression" ? checked([part]) : part));
  // Statements can clash though each is sound, as when two declare one name.
  return checked(statementsOf(sound).flatMap(([start, end]) => checked(sound.slice(start, end))));
}

function setAside(parts: readonly Part[], error: unknown): Part {
  const source = parts.map((part) => part.source).join("");
  // The line break that the command would have trimmed keeps the next line a line of its own.
  return { kind: "text", source, body: /[-_]%>$/.test(source) ? "\n" : "", failure: messageOf(error) };
}
