import { MynoteError } from "../core/base/errors.ts";
import type { Flags } from "./_commands.ts";

/** `--config` is among them because a config file can hold a policy. */
const POLICY_FLAGS = ["read-only", "client", "toolsets", "config"] as const;

/** Running `setup` or `service install` again, as after an upgrade, must not lift a limit by oversight. */
export function refuseDroppedPolicy(file: string, earlier: string, next: string, flags: Flags): void {
  const has = (text: string, flag: string): boolean => new RegExp(`--${flag}(?![\\w-])`).test(text);
  const dropped = POLICY_FLAGS.filter((flag) => has(earlier, flag) && !has(next, flag));
  if (flags.force || dropped.length === 0) return;
  const names = dropped.map((flag) => `--${flag}`).join(" and ");
  throw new MynoteError("INVALID_CONFIG", `${file} has ${names}. Give that again, or --force to drop it.`);
}
