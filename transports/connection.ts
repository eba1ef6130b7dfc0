import { messageOf } from "../core/base/errors.ts";
import { restartAdvice } from "../core/package.ts";
import type { Runtime, Session } from "../core/runtime/runtime.ts";
import type { Adapter } from "./mcp/wire.ts";
import { errorReply, INTERNAL_ERROR, isModern, isRequest, type Message, type Send } from "./messages.ts";
import { Pending } from "./pending.ts";

type Era = "legacy" | "modern";

/** One client's conversation, whatever carries it. Each era's SDK is loaded when a message first needs it. */
export class Connection {
  readonly #runtime: Runtime;
  readonly #session: Session;
  readonly #send: Send;
  readonly #pending = new Pending();
  readonly #adapters: Partial<Record<Era, Promise<Adapter>>> = {};
  #hasHandshake = false;
  #isClosed = false;

  constructor(runtime: Runtime, session: Session, send: Send) {
    this.#runtime = runtime;
    this.#session = session;
    this.#send = send;
  }

  receive(message: Message): void {
    if (this.#isClosed) return;
    const refusal = this.#pending.admit(message);
    if (refusal) return this.#send(refusal);
    const era = this.#eraOf(message);
    (this.#adapters[era] ??= this.#open(era))
      .then((adapter) => adapter.receive(message))
      .catch((error: unknown) => {
        this.#runtime.log.error(`Could not serve ${message.method}: ${messageOf(error)}`);
        if (isRequest(message))
          this.#reply(errorReply(message.id, INTERNAL_ERROR, restartAdvice() ?? "Internal error"));
      });
  }

  /** Resolves once every call so far has been answered or cancelled. */
  settled(): Promise<void> {
    return this.#pending.settled();
  }

  /** Cancels the calls in flight and ends the subscriptions. */
  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#pending.clear();
    for (const opening of Object.values(this.#adapters)) {
      opening.then((adapter) => adapter.close()).catch(() => {});
    }
  }

  /** A probe with `server/discover` does not fix the era, since `initialize` may follow it. */
  #eraOf(message: Message): Era {
    if (isModern(message)) return "modern";
    if (message.method === "initialize") this.#hasHandshake = true;
    return this.#adapters.modern && !this.#hasHandshake ? "modern" : "legacy";
  }

  async #open(era: Era): Promise<Adapter> {
    const sdk = era === "modern" ? await import("./mcp/modern.ts") : await import("./mcp/legacy.ts");
    return sdk.connect(this.#runtime, this.#session, this.#reply);
  }

  readonly #reply: Send = (message, relatedRequestId) => {
    if (this.#isClosed) return;
    this.#send(message, relatedRequestId);
    this.#pending.answer(message);
  };
}
