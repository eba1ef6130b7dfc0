import { newNote } from "../../sandbox/guest/app.ts";
import { type Ask, askAny, beginReport } from "../../sandbox/guest/host.ts";
import type { Requests } from "../protocol.ts";

export const ask = askAny as Ask<Requests>;
export const job = ask("job");
export const target = newNote!;

/** What one pass over the template has gathered. */
class Pass {
  readonly timesAsked = new Map<string, number>();
  /** Hooks, which run once the text is whole. */
  readonly later: (() => unknown)[] = [];
  readonly propertyEdits: ((properties: Record<string, unknown>) => unknown)[] = [];
  appended = "";
  includes = 0;
  /** A script failed, so the template must run again without it. */
  isSpoiled = false;
}

export let pass = new Pass();

export function beginPass(): void {
  pass = new Pass();
  beginReport();
  target.path = job.path;
}
