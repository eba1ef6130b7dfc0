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
/** Nothing else runs while a pattern is applied to one text. */
const TEXT_LIMIT = { ms: 150, chars: 1_000_000 };
/** For a pattern that is slow on every text, though never past the limit for one. */
const BATCH_LIMIT = { ms: 1000, chars: 500_000 };
/** After this long, no further text is begun before other calls have had a turn. */
const TURN_MS = 20;
/** On a busy machine, the time may be up before the pattern has had its share of the processor. */
const FAIR_SHARE = 0.6;
const MAX_ATTEMPTS = 8;
/** A rehearsal includes the start of a process. */
const REHEARSAL_MS = 1000;
/** Work that ends within some tens of milliseconds even at its worst. */
const HARMLESS_STEPS = 2e7;
/** Bun's engine gives up after a set amount of backtracking, which takes longer than this. */
const BUN_GIVES_UP_MS = 50;

const REHEARSAL = `
  const { source, flags, texts } = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
  const regex = new RegExp(source, flags);
  for (const text of texts) text.replace(regex, "");
`;

export function refuseLongPattern(source: string): void {
  if (source.length > MAX_SOURCE_LENGTH) {
    throw new MynoteError("TOO_LARGE", `A regular expression may have ${MAX_SOURCE_LENGTH} characters.`);
  }
}

/** Compiles a caller's pattern, with the `u` flag where it allows that. Run it only through a guard. */
export function compileRegex(source: string, flags = ""): RegExp {
  refuseLongPattern(source);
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

/**
 * Runs `job`, which applies `regex` to `text` and does nothing else, since it may be interrupted and run again.
 * A runaway throws TIMEOUT.
 */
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
    for (let chars = 0; end < texts.length && chars < BATCH_LIMIT.chars; end++)
      chars += texts[end]!.length + 1;
    const run = new Run(regex, texts.slice(start, end), job);
    do {
      await nextTurn();
      signal?.throwIfAborted();
    } while (run.advance(TURN_MS));
    batches.push(run.results);
  }
  return batches.flat();
}

/** `guardRegex` for the parts of one note, under one time limit. */
export function guardRegexBatch<Result>(
  regex: RegExp,
  texts: readonly string[],
  job: (text: string) => Result,
): Result[] {
  const run = new Run(regex, texts, job);
  while (run.advance(Infinity));
  return run.results;
}

/** Runs synchronous work for as long as a pattern may take over some text. False if it had to be stopped. */
export function endsInTime(job: () => void, chars = 0, attempt = 1): boolean {
  const stopped = new Error("stopped");
  try {
    interruptAfter(allowedMs(TEXT_LIMIT, chars) * attempt, job, () => stopped);
    return true;
  } catch (error) {
    if (error === stopped) return false;
    throw error;
  }
}

function allowedMs(limit: { ms: number; chars: number }, chars: number): number {
  return limit.ms * Math.max(1, chars / limit.chars);
}

function processorMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** One pattern's way through some texts. */
class Run<Result> {
  readonly results: Result[] = [];
  readonly #regex: RegExp;
  readonly #texts: readonly string[];
  readonly #job: (text: string) => Result;
  #attempt = 1;
  #wasStopped = false;
  #spentMs = 0;

  constructor(regex: RegExp, texts: readonly string[], job: (text: string) => Result) {
    this.#regex = regex;
    this.#texts = texts;
    this.#job = job;
  }

  /** Begins texts for `turnMs`. Returns whether any are left. */
  advance(turnMs: number): boolean {
    const [regex, texts, job, { results }] = [this.#regex, this.#texts, this.#job, this];
    const chars = texts.reduce((sum, text) => sum + text.length, 0);
    const { repeats, choices, repeatsGroup } = shapeOf(regex.source);
    const paths = texts.reduce((sum, text) => sum + (text.length + 1) ** (repeats + 1), 0);
    const isSmall = paths * 2 ** choices * regex.source.length <= HARMLESS_STEPS;
    if ((isSmall && !repeatsGroup) || process.versions.bun !== undefined) {
      if (!isSmall) rehearse(regex, texts, Math.ceil(REHEARSAL_MS + allowedMs(TEXT_LIMIT, chars)));
      for (const text of texts) results.push(repeatsGroup ? unlessAbandoned(regex, text, job) : job(text));
      return false;
    }

    const [start, before, { lastIndex }] = [performance.now(), processorMs(), regex];
    const work = (): void => {
      while (results.length < texts.length && performance.now() - start < turnMs)
        results.push(job(texts[results.length]!));
    };
    const hasEnded = endsInTime(work, chars, this.#attempt);
    // Either clock alone can mislead: one runs while the process waits, the other counts every thread.
    const spentMs = Math.min(performance.now() - start, processorMs() - before);
    this.#spentMs += spentMs;
    if (results.length === texts.length) return false;
    if (this.#spentMs > allowedMs(BATCH_LIMIT, chars)) throw runaway(regex);
    if (hasEnded) {
      [this.#attempt, this.#wasStopped] = [1, false];
      return true;
    }
    // Where others get a turn in between, one more try tells a runaway from a pause to collect garbage.
    const mayRepeat = turnMs !== Infinity && !this.#wasStopped;
    const wasStarved = spentMs < allowedMs(TEXT_LIMIT, chars) * FAIR_SHARE;
    if (wasStarved ? ++this.#attempt > MAX_ATTEMPTS : !mayRepeat) throw runaway(regex);
    this.#wasStopped ||= !wasStarved;
    regex.lastIndex = lastIndex;
    return true;
  }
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
  const [start, before] = [performance.now(), processorMs()];
  const result = job(text);
  const spentMs = Math.min(performance.now() - start, processorMs() - before);
  if (spentMs > BUN_GIVES_UP_MS + text.length / 10_000) throw runaway(regex);
  return result;
}

function runaway(regex: RegExp): MynoteError {
  return new MynoteError(
    "TIMEOUT",
    `The regular expression /${regex.source}/ took too long and was stopped. ` +
      "Avoid repeats that nest or overlap, such as (a+)+ or .*.*, and a leading .*",
  );
}
