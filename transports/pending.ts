import { MAX_PENDING_REQUESTS } from "./limits.ts";
import {
  cancelledId,
  errorReply,
  type Id,
  INVALID_REQUEST,
  isRequest,
  type Message,
  type Request,
  SERVER_ERROR,
} from "./messages.ts";

/** A subscription is a request that stays unanswered for as long as it lasts. */
export const LISTEN = "subscriptions/listen";

/** The requests of one client that still await their replies, oldest first. */
export class Pending {
  readonly #requests = new Map<Id, Request>();
  #calls = 0;
  #waiting: (() => void)[] = [];

  get size(): number {
    return this.#requests.size;
  }

  list(): Request[] {
    return [...this.#requests.values()];
  }

  /** Notes a message from the client. Returns the refusal for one that cannot be taken. */
  admit(message: Message): Message | undefined {
    const cancelled = cancelledId(message);
    if (cancelled !== undefined) this.take(cancelled);
    if (!isRequest(message)) return undefined;
    if (this.#requests.has(message.id)) {
      return errorReply(message.id, INVALID_REQUEST, "An unanswered request already has this id.");
    }
    if (this.size >= MAX_PENDING_REQUESTS) {
      const text = `${MAX_PENDING_REQUESTS} requests are unanswered. Wait for replies, then send this again.`;
      return errorReply(message.id, SERVER_ERROR, text);
    }
    this.#requests.set(message.id, message);
    if (message.method !== LISTEN) this.#calls++;
    return undefined;
  }

  /** Notes a message to the client. Returns the request that it answers. */
  answer(message: Message): Request | undefined {
    return message.method === undefined ? this.take(message.id as Id) : undefined;
  }

  take(id: Id): Request | undefined {
    const request = this.#requests.get(id);
    if (!request) return undefined;
    this.#requests.delete(id);
    if (request.method !== LISTEN && --this.#calls === 0) {
      for (const resolve of this.#waiting.splice(0)) resolve();
    }
    return request;
  }

  clear(): void {
    for (const id of this.#requests.keys()) this.take(id);
  }

  /** Resolves once only subscriptions are left. */
  async settled(): Promise<void> {
    if (this.#calls > 0) await new Promise<void>((resolve) => this.#waiting.push(resolve));
  }
}
