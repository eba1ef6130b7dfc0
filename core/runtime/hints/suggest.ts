import { messageOf } from "../../base/errors.ts";
import { jsonBytes } from "../../base/json.ts";
import { recoveryRules } from "./recovery.ts";
import type { Hint, HintEvent, HintRule } from "./types.ts";
import { workflowRules } from "./workflow.ts";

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
    overrides: Readonly<Record<string, HintRule | false>>;
    /** The hint as the client can run it, if it can. */
    runnable: (hint: Hint) => Hint | undefined;
    warn: (message: string) => void;
  },
): Promise<SentHint[]> {
  const { overrides, runnable, warn } = options;
  const hints = new Map<string, SentHint>();
  let bytes = 0;
  // The user's own rules come first, so that the cap never crowds them out.
  for (const [name, rule] of Object.entries({
    ...overrides,
    ...recoveryRules,
    ...workflowRules,
    ...overrides,
  })) {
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
