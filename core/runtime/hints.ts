import { messageOf } from "../base/errors.ts";
import { jsonBytes } from "../base/json.ts";
import { copyData, copyingVault } from "./copies.ts";
import type { Registered } from "./registry.ts";
import type { Hint, HintEvent, HintRule } from "./tool.ts";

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
    tools: Iterable<Registered>;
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
  const builtIn = new Set<HintRule>();
  for (const { tool, isBuiltIn } of tools) {
    Object.assign(rules, tool.hints, overrides);
    if (isBuiltIn) for (const rule of Object.values(tool.hints ?? {})) builtIn.add(rule);
  }
  const eventFor = (rule: HintRule): HintEvent =>
    builtIn.has(rule)
      ? event
      : { ...event, result: copyData(event.result), vault: copyingVault(event.vault) };
  for (const [name, rule] of Object.entries(rules)) {
    try {
      for (const hint of (rule && (await rule(eventFor(rule)))) || []) {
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
