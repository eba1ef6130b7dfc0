import { spawnSync } from "node:child_process";
import { hasCode, messageOf, MynoteError } from "../../core/base/errors.ts";
import type { Variables } from "../_installation.ts";

export interface Service {
  readonly words: readonly string[];
  readonly variables: Variables;
  readonly secrets: Variables;
}

interface ServiceFile {
  readonly path: string;
  readonly text: string;
  readonly mode: number;
}

/** A platform's way to keep a user's process running. */
export interface Manager {
  /** Every file that `files` may give, the unit first. */
  readonly paths: readonly [unit: string, ...others: string[]];
  /** Where the service's messages go. */
  readonly log: string;
  files(service: Service): ServiceFile[];
  /** Starts the service from its files as they are now, and at every login. */
  start(): Promise<void> | void;
  /** Stops the service for good. `removeFiles` runs when the manager no longer needs them. */
  remove(removeFiles: () => void): Promise<void> | void;
  /** The manager's own word for the service's state. */
  state(): { isRunning: boolean; word: string };
}

export interface Outcome {
  readonly ok: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

export function ask(program: string, ...args: string[]): Outcome {
  const { error, status, stdout, stderr } = spawnSync(program, args, { encoding: "utf8", timeout: 60_000 });
  if (!error) return { ok: status === 0, stdout: stdout.trim(), stderr: stderr.trim() };
  const cause = hasCode(error, "ENOENT") ? "it is not on PATH" : messageOf(error);
  throw new MynoteError("UNSUPPORTED", `Cannot run ${program}: ${cause}.`);
}

export function order(program: string, ...args: string[]): void {
  const { ok, stdout, stderr } = ask(program, ...args);
  if (!ok) throw new MynoteError("IO_ERROR", `\`${program} ${args.join(" ")}\` failed: ${stderr || stdout}`);
}
