import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js";
import type { Caller } from "../../core/runtime/client.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { Connection } from "../connection.ts";
import { SESSION_IDLE_MS } from "../limits.ts";
import {
  cancelledId,
  errorReply,
  type Id,
  INVALID_REQUEST,
  isRequest,
  type Message,
  SERVER_ERROR,
  showsForms,
} from "../messages.ts";
import { Refusal } from "./refusal.ts";

/**
 * An MCP session of the revisions that open with `initialize`. The SDK's transport chooses between JSON and
 * an event stream once and for all, so each HTTP request gets its own: a stream only if it asks for progress,
 * or the server may have a question to ask in it.
 */
export class HttpSession {
  readonly id = randomUUID();
  readonly #connection: Connection;
  readonly #onClose: () => void;
  /** The HTTP request that awaits each reply. */
  readonly #awaiting = new Map<Id, StreamableHTTPServerTransport>();
  #notices: StreamableHTTPServerTransport | undefined;
  #openResponses = 0;
  #idleTimer: NodeJS.Timeout | undefined;
  #isClosed = false;
  #showsForms = false;

  constructor(runtime: Runtime, caller: Caller, onClose: () => void) {
    this.#connection = new Connection(runtime, runtime.connect(caller), (message, relatedRequestId) =>
      this.#send(message, relatedRequestId),
    );
    this.#onClose = onClose;
  }

  get isIdle(): boolean {
    return this.#openResponses === 0;
  }

  async post(request: IncomingMessage, response: ServerResponse, body: Message | Message[]): Promise<void> {
    const messages = [body].flat();
    if (messages.some((message) => this.#awaiting.has(message?.id as Id) && isRequest(message))) {
      throw new Refusal(409, "An unanswered request already has this id.", { code: INVALID_REQUEST });
    }
    const wantsProgress = messages.some((message) => message?.params?._meta?.progressToken !== undefined);
    if (messages[0]?.method === "initialize") this.#showsForms = showsForms(messages[0].params?.capabilities);
    const mayAsk = this.#showsForms && messages.some((message) => message?.method === "tools/call");
    const transport = this.#open(response, !wantsProgress && !mayAsk);
    transport.onmessage = (received) => {
      const message = received as Message;
      if (isRequest(message)) this.#awaiting.set(message.id, transport);
      this.#connection.receive(message);
      const cancelled = cancelledId(message);
      if (cancelled !== undefined) this.#abandon(cancelled, "The request was cancelled.");
    };
    await transport.handleRequest(request, response, body);
  }

  /** Opens the stream of notices. It takes the place of an earlier one, whose client may have vanished. */
  async listen(request: IncomingMessage, response: ServerResponse): Promise<void> {
    await this.#notices?.close();
    this.#notices = this.#open(response, false);
    await this.#notices.handleRequest(request, response);
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#idleTimer);
    this.#connection.close();
    for (const id of this.#awaiting.keys()) this.#abandon(id, "The session has ended.");
    void this.#notices?.close();
    this.#onClose();
  }

  #open(response: ServerResponse, enableJsonResponse: boolean): StreamableHTTPServerTransport {
    this.#openResponses++;
    clearTimeout(this.#idleTimer);
    response.setHeader("mcp-session-id", this.id).once("close", () => {
      this.#openResponses--;
      if (this.isIdle && !this.#isClosed)
        this.#idleTimer = setTimeout(() => this.close(), SESSION_IDLE_MS).unref();
    });
    return new StreamableHTTPServerTransport({ enableJsonResponse });
  }

  /** The server will not answer this request, but its HTTP request has to end. */
  #abandon(id: Id, reason: string): void {
    this.#send(errorReply(id, SERVER_ERROR, reason));
  }

  #send(message: Message, relatedRequestId?: Id): void {
    const isReply = message.method === undefined;
    const id = isReply ? (message.id as Id) : relatedRequestId;
    const transport = id === undefined ? this.#notices : this.#awaiting.get(id);
    if (isReply) this.#awaiting.delete(id!);
    // It fails only when the client has hung up.
    transport?.send(message as JSONRPCMessage, { relatedRequestId }).catch(() => {});
  }
}
