import { messageOf } from "../../core/base/errors.ts";
import { restartAdvice } from "../../core/package.ts";
import {
  cancelledId,
  errorReply,
  type Id,
  INTERNAL_ERROR,
  isModern,
  type Message,
  type Request,
  type Send,
} from "../messages.ts";
import { LISTEN, Pending } from "../pending.ts";

/** Whatever answers a stdio client: the resident process, or a runtime in this one. */
export interface Backend {
  receive(message: Message): void;
  close(): Promise<void>;
}

export interface BackendEvents {
  readonly onMessage: (message: Message) => void;
  /** `canRepeat` tells whether an unanswered call of a tool can be sent again without writing twice. */
  readonly onLost: (canRepeat: (tool: string) => boolean) => void;
}

export type OpenBackend = (events: BackendEvents) => Promise<Backend>;

const REPLAY_ID = "mynote-replay-";
const ACKNOWLEDGED = "notifications/subscriptions/acknowledged";
const SUBSCRIPTION_ID = "io.modelcontextprotocol/subscriptionId";

/** Keeps one client's conversation going, whichever backend serves it and however often that changes. */
export class Relay {
  readonly #open: OpenBackend;
  readonly #send: Send;
  readonly #pending = new Pending();
  /** What a new backend must be told again: the handshake, then each `resources/subscribe` by its URI. */
  #handshake: Request | undefined;
  readonly #subscriptions = new Map<unknown, Request>();
  readonly #acknowledged = new Set<Id>();
  #backend: Backend | undefined;
  #opening: Promise<void> | undefined;

  private constructor(open: OpenBackend, send: Send) {
    this.#open = open;
    this.#send = send;
  }

  /** Rejects when there can be no backend. */
  static async start(open: OpenBackend, send: Send): Promise<Relay> {
    const relay = new Relay(open, send);
    relay.#backend = await relay.#openBackend();
    return relay;
  }

  receive(message: Message): void {
    const refusal = this.#pending.admit(message);
    if (refusal) return this.#send(refusal);
    this.#acknowledged.delete(cancelledId(message)!);
    if (this.#backend) this.#backend.receive(message);
    else this.#opening ??= this.#reopen();
  }

  settled(): Promise<void> {
    return this.#pending.settled();
  }

  async close(): Promise<void> {
    await this.#opening;
    await this.#backend?.close();
  }

  #openBackend(): Promise<Backend> {
    return this.#open({
      onMessage: (message) => this.#onMessage(message),
      onLost: (canRepeat) => this.#onLost(canRepeat),
    });
  }

  #onMessage(message: Message): void {
    if (typeof message.id === "string" && message.id.startsWith(REPLAY_ID)) return;
    if (message.method === ACKNOWLEDGED) {
      const id = message.params?._meta?.[SUBSCRIPTION_ID] as Id;
      if (this.#acknowledged.has(id)) return;
      this.#acknowledged.add(id);
    }
    this.#send(message);
    const request = this.#pending.answer(message);
    if (request?.method === LISTEN) this.#acknowledged.delete(request.id);
    if (!request || message.error) return;
    if (request.method === "initialize") this.#handshake = request;
    if (request.method === "resources/subscribe") this.#subscriptions.set(request.params?.uri, request);
    if (request.method === "resources/unsubscribe") this.#subscriptions.delete(request.params?.uri);
  }

  #onLost(canRepeat: (tool: string) => boolean): void {
    this.#backend = undefined;
    for (const request of this.#pending.list()) {
      if (request.method !== "tools/call" || canRepeat(String(request.params?.name))) continue;
      this.#onMessage(outcomeUnknown(request));
    }
    // An idle client waits for its next message, by when a restarted resident may be back.
    if (this.#pending.size > 0 || this.#subscriptions.size > 0) this.#opening ??= this.#reopen();
  }

  async #reopen(): Promise<void> {
    try {
      this.#backend = await this.#openBackend();
      this.#replay(this.#backend);
    } catch (error) {
      const reason = `mynote-mcp cannot serve: ${restartAdvice() ?? messageOf(error)}`;
      for (const { id } of this.#pending.list()) this.#onMessage(errorReply(id, INTERNAL_ERROR, reason));
    }
    this.#opening = undefined;
  }

  #replay(backend: Backend): void {
    if (this.#handshake) {
      backend.receive({ ...this.#handshake, id: REPLAY_ID });
      backend.receive({ jsonrpc: "2.0", method: "notifications/initialized" });
      // Plugins and notes may have changed while there was no backend to say so.
      this.#send({ jsonrpc: "2.0", method: "notifications/tools/list_changed" });
      this.#send({ jsonrpc: "2.0", method: "notifications/resources/list_changed" });
    }
    [...this.#subscriptions.values()].forEach((request, index) =>
      backend.receive({ ...request, id: `${REPLAY_ID}${index}` }),
    );
    for (const request of this.#pending.list()) backend.receive(request);
  }
}

function outcomeUnknown(request: Request): Message {
  const error = {
    code: "OUTCOME_UNKNOWN",
    message:
      "The server stopped during this call, so the change may or may not have been made. " +
      "It was not repeated. Read the note to see, and call again only if the change is missing.",
  };
  const result = { content: [{ type: "text", text: JSON.stringify({ error }) }], isError: true };
  const kind = isModern(request) ? { resultType: "complete" } : {};
  return { jsonrpc: "2.0", id: request.id, result: { ...result, ...kind } };
}
