import { MEGABYTE } from "../core/base/limits.ts";

/** Requests that one connection or session may have unanswered. */
export const MAX_PENDING_REQUESTS = 4096;

/** Unsent bytes at which a connection stops being read, until its client catches up. */
export const MAX_UNSENT_BYTES = 8 * MEGABYTE;

/** Open sockets of every kind in the resident process. */
export const MAX_SOCKETS = 1024;

export const MAX_WEBSOCKETS = 256;

/** HTTP sessions for one token. Past it, the one that has been idle longest makes way. */
export const MAX_SESSIONS = 512;

/** Notes that one connection or session may subscribe to. */
export const MAX_SUBSCRIPTIONS = 4096;

export const SESSION_IDLE_MS = 30 * 60_000;

export const HEARTBEAT_MS = 30_000;

/** VS Code puts a longer reply in a file, and gives the model only its name. `client` is from `clientInfo`. */
export function replyLimitOf(client: string | undefined): number | undefined {
  return /^(?:Visual Studio Code|Code - OSS)\b/.test(client ?? "") ? 8192 : undefined;
}
