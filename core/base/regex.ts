import { dirname } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { createContext, Script } from "node:vm";
import { hasCode, messageOf, MynoteError } from "./errors.ts";

/** A context takes a millisecond to make. It holds nothing between calls, so all can share one. */
let runner: { script: Script; context: { job?: () => unknown } } | undefined;

/** Runs synchronous work, and stops it from outside when its time is up. */
export function interruptAfter<Result>(timeoutMs: number, job: () => Result, timedOut: () => Error): Result {
  const { script, context } = (runner ??= { script: new Script("job()"), context: createContext({}) });
  context.job = job;
  try {
    return script.runInContext(context, { timeout: Math.ceil(timeoutMs), displayErrors: false }) as Result;
  } catch (error) {
    throw hasCode(error, "ERR_SCRIPT_EXECUTION_TIMEOUT") ? timedOut() : error;
  } finally {
    context.job = undefined;
  }
}

const MAX_SOURCE_LENGTH = 2000;
const TIME_LIMIT_MS = 1000;
/** A batch longer than this is one large text, and gets time in proportion. */
const CHARS_PER_TIME_LIMIT = 4_000_000;
const BATCH_CHARS = 500_000;
/** Work that ends within some tens of milliseconds even at its worst. */
const HARMLESS_STEPS = 2e7;
/** Bun's engine gives up after a set amount of backtracking, which takes longer than this. */
const BUN_GIVES_UP_MS = 50;

const REHEARSAL = `
  const { source, flags, texts } = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
  const regex = new RegExp(source, flags);
  for (const text of texts) text.replace(regex, "");
`;

/** Compiles a caller's pattern, with the `u` flag where it allows that. Run it only through a guard. */
export function compileRegex(source: string, flags = ""): RegExp {
  if (source.length > MAX_SOURCE_LENGTH) {
    throw new MynoteError("TOO_LARGE", `A regular expression may have ${MAX_SOURCE_LENGTH} characters.`);
  }
  let problem: unknown;
  for (const attempt of /[uv]/.test(flags) ? [flags] : [`${flags}u`, flags]) {
    try {
      return new RegExp(source, attempt);
    } catch (error) {
      problem = error;
    }
  }
  throw new MynoteError("INVALID_QUERY", `${messageOf(problem)}. Put \\ before a sign meant literally.`);
}

/** Runs `job`, which applies `regex` to `text` and does little else. A runaway throws TIMEOUT. */
export function guardRegex<Result>(regex: RegExp, text: string, job: (text: string) => Result): Result {
  return guardRegexBatch(regex, [text], job)[0]!;
}

/** `guardRegex` for many texts, letting other calls run in between. */
export async function guardRegexOver<Result>(
  regex: RegExp,
  texts: readonly string[],
  job: (text: string) => Result,
  signal?: AbortSignal,
): Promise<Result[]> {
  const batches: Result[][] = [];
  for (let start = 0, end = 0; start < texts.length; start = end) {
    await nextTurn();
    signal?.throwIfAborted();
    for (let chars = 0; end < texts.length && chars < BATCH_CHARS; end++) chars += texts[end]!.length + 1;
    batches.push(guardRegexBatch(regex, texts.slice(start, end), job));
  }
  return batches.flat();
}

/** `guardRegex` for the parts of one note, under one time limit. */
export function guardRegexBatch<Result>(
  regex: RegExp,
  texts: readonly string[],
  job: (text: string) => Result,
): Result[] {
  const chars = texts.reduce((sum, text) => sum + text.length, 0);
  const timeout = Math.ceil(TIME_LIMIT_MS * Math.max(1, chars / CHARS_PER_TIME_LIMIT));
  const { repeats, choices, repeatsGroup } = shapeOf(regex.source);
  const paths = texts.reduce((sum, text) => sum + (text.length + 1) ** (repeats + 1), 0);
  const isSmall = paths * 2 ** choices * regex.source.length <= HARMLESS_STEPS;
  const runAll = (): Result[] => texts.map((text) => job(text));
  if (isSmall && !repeatsGroup) return runAll();
  if (process.versions.bun === undefined) {
    return interruptAfter(timeout, runAll, () => runaway(regex));
  }
  if (!isSmall) rehearse(regex, texts, timeout);
  return texts.map((text) => (repeatsGroup ? unlessAbandoned(regex, text, job) : job(text)));
}

/** Overcounts what makes a pattern backtrack. */
function shapeOf(source: string): { repeats: number; choices: number; repeatsGroup: boolean } {
  const signs = source.replace(/\\[1-9k]/g, "x*").replace(/\\./gs, "x");
  return {
    repeats: signs.match(/[*+{]/g)?.length ?? 0,
    choices: signs.match(/[|?]/g)?.length ?? 0,
    repeatsGroup: /\)[*+{]/.test(signs),
  };
}

/** Nothing interrupts a match under Bun, so it is tried first in a process that can be killed. */
function rehearse(regex: RegExp, texts: readonly string[], timeout: number): void {
  const { error, status } = process
    .getBuiltinModule("node:child_process")
    .spawnSync(process.execPath, ["-e", REHEARSAL], {
      input: JSON.stringify({ source: regex.source, flags: regex.flags, texts }),
      stdio: ["pipe", "ignore", "ignore"],
      // Bun would load a bunfig.toml from the working directory, which may be anyone's.
      cwd: dirname(process.execPath),
      // A compiled binary then acts as Bun itself.
      env: { BUN_BE_BUN: "1" },
      killSignal: "SIGKILL",
      timeout,
    });
  if (status === 0) return;
  if (hasCode(error, "ETIMEDOUT")) throw runaway(regex);
  throw new MynoteError(
    "TOOL_FAILED",
    `Could not try ${regex}: ${error?.message ?? `exit status ${status}`}.`,
  );
}

/** Bun reports "no match" when it gives up, and only the time taken shows that. */
function unlessAbandoned<Result>(regex: RegExp, text: string, job: (text: string) => Result): Result {
  const [start, usage] = [performance.now(), process.cpuUsage()];
  const result = job(text);
  // Either clock alone can mislead: one runs while the process waits, the other counts every thread.
  const spentMs = Math.min(performance.now() - start, process.cpuUsage(usage).user / 1000);
  if (spentMs > BUN_GIVES_UP_MS + text.length / 10_000) throw runaway(regex);
  return result;
}

export function runaway(regex: RegExp): MynoteError {
  return new MynoteError(
    "TIMEOUT",
    `The regular expression /${regex.source}/ took too long and was stopped. ` +
      "Avoid repeats that nest or overlap, such as (a+)+ or .*.*, and a leading .*",
  );
}
