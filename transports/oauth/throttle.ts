import type { IncomingHttpHeaders } from "node:http";
import ipaddr from "ipaddr.js";

export interface Allowance {
  readonly perAddress: number;
  readonly total: number;
  readonly windowMs: number;
}

/** Either a counted attempt, which can be taken back, or the seconds until one is allowed. */
export type Turn = { refund: () => void; retryAfter?: undefined } | { retryAfter: number };

/**
 * Behind a proxy, only a header tells callers apart, and it may be forged. So the share of each address keeps
 * one stranger from locking the owner out, while the total, which no header affects, is what bounds guessing.
 */
export class Throttle {
  readonly #allowance: Allowance;
  /** Oldest first, and never more than the total. */
  #attempts: { address: string; at: number }[] = [];

  constructor(allowance: Allowance) {
    this.#allowance = allowance;
  }

  take(address: string): Turn {
    const { perAddress, total, windowMs } = this.#allowance;
    const now = Date.now();
    this.#attempts = this.#attempts.filter(({ at }) => now - at < windowMs);
    const own = this.#attempts.filter((attempt) => attempt.address === address);
    const blocking = own.at(-perAddress) ?? this.#attempts.at(-total);
    if (blocking) return { retryAfter: Math.ceil((blocking.at + windowMs - now) / 1000) };

    const attempt = { address, at: now };
    this.#attempts.push(attempt);
    return { refund: () => void (this.#attempts = this.#attempts.filter((other) => other !== attempt)) };
  }
}

/** The caller's address: behind a proxy on a private address, the one that it added. IPv6 counts by network. */
export function addressOf(request: {
  headers: IncomingHttpHeaders;
  socket: { remoteAddress?: string };
}): string {
  const peer = parse(request.socket.remoteAddress);
  const forwarded = parse(String(request.headers["x-forwarded-for"]).split(",").at(-1));
  const address = peer?.range() === "unicast" ? peer : (forwarded ?? peer);
  return address instanceof ipaddr.IPv6 ? address.parts.slice(0, 4).join(":") : String(address);
}

function parse(text = ""): ipaddr.IPv4 | ipaddr.IPv6 | undefined {
  return ipaddr.isValid(text.trim()) ? ipaddr.process(text.trim()) : undefined;
}
