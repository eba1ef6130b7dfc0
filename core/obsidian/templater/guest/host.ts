import type { Reply, Requests } from "../protocol.ts";

declare const askHost: (request: string) => string;

export function ask<Name extends keyof Requests>(
  name: Name,
  ...args: Parameters<Requests[Name]>
): ReturnType<Requests[Name]> {
  const { result, error } = JSON.parse(askHost(JSON.stringify([name, ...args]))) as Reply;
  if (error !== undefined) throw new Error(error);
  return result as ReturnType<Requests[Name]>;
}

export const job = ask("job");

/** Stands for the vault's folder on disk, which a template may build paths from but never learns. */
export const VAULT_ROOT = "/<the vault's folder>";

/** What one pass over the template has gathered. */
class Pass {
  readonly problems = new Set<string>();
  /** Why things were refused, in order. A template may have caught the error. */
  readonly refusals: string[] = [];
  readonly timesAsked = new Map<string, number>();
  /** Hooks and timers, which run once the text is whole. */
  readonly later: (() => unknown)[] = [];
  readonly propertyEdits: ((properties: Record<string, unknown>) => unknown)[] = [];
  /** Where the note is, once the template has moved or renamed it. */
  path = job.path;
  appended = "";
  includes = 0;
  /** A script failed, so the template must run again without it. */
  isSpoiled = false;
}

export let pass = new Pass();

export function beginPass(): void {
  pass = new Pass();
}

export function refuse(what: string): never {
  const reason = `${what} is not available outside Obsidian`;
  pass.refusals.push(reason);
  throw new Error(reason);
}

/** For an action whose result nobody needs, so that the script around it can go on. */
export function skip(what: string): () => Promise<void> {
  return async () => void pass.problems.add(`${what} was skipped`);
}

/** Reading a member that `members` lacks is refused by name, where undefined would give a wrong note. */
export function only<Members extends object>(name: string, members: Members): Members {
  return new Proxy(members, {
    get: (target, key) =>
      key in target || typeof key === "symbol" || key === "then" || key === "toJSON"
        ? Reflect.get(target, key)
        : refuse(`${name}.${key}`),
  });
}
