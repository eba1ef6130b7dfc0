import { errorReply, type Id, INVALID_REQUEST, isRequest, type Message, type Send } from "../messages.ts";

/** One SDK's server, serving one connection. */
export interface Adapter {
  receive(message: Message): void;
  close(): void;
}

/** A transport in the shape that both SDKs take. `Known` is that SDK's own type for a message. */
export class Wire<Known> {
  onmessage?: (message: Known) => void;
  onclose?: () => void;
  readonly #send: Send;
  readonly #isValidRequest: (message: unknown) => boolean;

  constructor(send: Send, isValidRequest: (message: unknown) => boolean) {
    this.#send = send;
    this.#isValidRequest = isValidRequest;
  }

  /** The SDKs drop a malformed request in silence, which would leave its client waiting. */
  deliver(message: Message): void {
    if (isRequest(message) && !this.#isValidRequest(message)) {
      this.#send(errorReply(message.id, INVALID_REQUEST, "Invalid request: this is not MCP's JSON-RPC 2.0."));
    } else {
      this.onmessage?.(message as Known);
    }
  }

  async start(): Promise<void> {}

  async send(message: Known, options?: { relatedRequestId?: Id }): Promise<void> {
    this.#send(message as Message, options?.relatedRequestId);
  }

  async close(): Promise<void> {
    this.onclose?.();
  }
}
