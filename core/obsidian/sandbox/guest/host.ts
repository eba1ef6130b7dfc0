import { messageOf } from "../../../base/errors.ts";
import type { AppRequests, Job, Reply } from "../protocol.ts";

declare const askHost: (request: string) => string;

export type Ask<Requests> = <Name extends keyof Requests>(
  name: Name,
  ...args: Requests[Name] extends (...args: infer Args) => unknown ? Args : never
) => Requests[Name] extends (...args: never) => infer Result ? Result : never;

export function askAny(...request: unknown[]): unknown {
  const { result, error, isRefusal } = JSON.parse(askHost(JSON.stringify(request))) as Reply;
  if (isRefusal) report.refusals.push(error!);
  if (error !== undefined) throw new Error(error);
  return result;
}

export const ask = askAny as Ask<AppRequests>;
export const job = askAny("job") as Job;

/** Stands for the vault's folder on disk, which code may build paths from but never learns. */
export const VAULT_ROOT = "/<the vault's folder>";

/** What did not run, and why. `refusals` is in order, and holds those whose error the code caught. */
export let report = { problems: new Set<string>(), refusals: [] as string[] };

export function beginReport(): void {
  report = { problems: new Set(), refusals: [] };
}

/** Reports the failure of work that no one may be waiting for, which QuickJS would pass over in silence. */
export async function watch(work: unknown): Promise<void> {
  try {
    await work;
  } catch (error) {
    report.problems.add(`The script failed: ${messageOf(error)}`);
  }
}

const idlers: (() => void)[] = [];

/** Waits until no other code is left to run. */
export function idle(): Promise<void> {
  return new Promise((resolve) => idlers.push(resolve));
}

/** The thread calls this whenever the queue of promises is empty. */
function wakeIdler(): boolean {
  const wake = idlers.pop();
  wake?.();
  return wake !== undefined;
}
Object.assign(globalThis, { wakeIdler });

export function refuse(what: string): never {
  const reason = `${what} is not available outside Obsidian`;
  report.refusals.push(reason);
  throw new Error(reason);
}

/** For an action whose result nobody needs, so that the script around it can go on. */
export function skip(what: string): () => Promise<void> {
  return async () => void report.problems.add(`${what} was skipped`);
}

/** Reading a member that `members` lacks is refused by name, where undefined would give a wrong result. */
export function only<Members extends object>(name: string, members: Members): Members {
  return new Proxy(members, {
    get: (target, key) =>
      key in target || typeof key === "symbol" || key === "then" || key === "toJSON"
        ? Reflect.get(target, key)
        : refuse(`${name}.${key}`),
  });
}

/** A base class whose instances ask `fallback` for the members that they lack. */
export function withFallback(fallback: (instance: unknown, key: string) => unknown): new () => object {
  function Base(): void {}
  Base.prototype = new Proxy(
    {},
    {
      get: (target, key, instance) =>
        typeof key === "symbol" || key in target ? Reflect.get(target, key) : fallback(instance, key),
    },
  );
  return Base as unknown as new () => object;
}
