import { messageOf, type MynoteError } from "../base/errors.ts";
import { jsonBytes } from "../base/json.ts";
import type { Vault } from "./handle.ts";
import type { Memory, Tool } from "./tool.ts";

/** A call that may help next. It is dropped unless the client has the tool and the arguments fit it. */
export interface Hint {
  readonly description: string;
  readonly reason?: string;
  readonly tool: string;
  readonly args: Readonly<Record<string, unknown>>;
}

/** A finished call: any that failed, or one to a guided tool. */
export interface HintEvent {
  readonly tool: string;
  readonly args: Readonly<Record<string, unknown>>;
  readonly result?: Readonly<Record<string, unknown>>;
  readonly error?: MynoteError;
  /** A handle that can only read. */
  readonly vault: Vault;
  readonly memory: Memory;
}

export type HintRule = (
  event: HintEvent,
) => readonly Hint[] | undefined | Promise<readonly Hint[] | undefined>;

const MAX_HINTS = 4;
/** Hints fit in what a full page leaves of a reply. */
const MAX_BYTES = 2200;

/** A hint as it is sent: `command` is the same call, written out. */
export interface SentHint extends Hint {
  readonly command: string;
}

function commandOf({ tool, args }: Hint): string {
  const write = (value: unknown): string =>
    typeof value === "string" && !/['\\\n\r]/.test(value) ? `'${value}'` : JSON.stringify(value);
  const given = Object.entries(args).filter(([, value]) => value !== undefined);
  return `${tool}(${given.map(([name, value]) => `${name}=${write(value)}`).join(", ")})`;
}

/** Runs the rules. One that fails costs only its own hints. */
export async function suggest(
  event: HintEvent,
  options: {
    /** Every tool brings its rules, even one that this client lacks. */
    tools: Iterable<{ readonly tool: Tool }>;
    overrides: Readonly<Record<string, HintRule | false>>;
    /** The hint as the client can run it, if it can. */
    runnable: (hint: Hint) => Hint | undefined;
    warn: (message: string) => void;
  },
): Promise<SentHint[]> {
  const { tools, overrides, runnable, warn } = options;
  const hints = new Map<string, SentHint>();
  let bytes = 0;
  // The user's own rules come first, so that the cap never crowds them out.
  const rules = { ...overrides };
  for (const { tool } of tools) Object.assign(rules, tool.hints, overrides);
  for (const [name, rule] of Object.entries(rules)) {
    try {
      for (const hint of (rule && (await rule(event))) || []) {
        const call = runnable(hint);
        const sent = call && { ...call, command: commandOf(call) };
        if (!sent || hints.has(sent.command) || bytes + jsonBytes(sent) > MAX_BYTES) continue;
        bytes += jsonBytes(sent);
        if (hints.set(sent.command, sent).size === MAX_HINTS) return [...hints.values()];
      }
    } catch (error) {
      warn(`The hint rule ${name} failed: ${messageOf(error)}`);
    }
  }
  return [...hints.values()];
}
