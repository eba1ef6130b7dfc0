import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { type WebSocket, WebSocketServer } from "ws";
import { MAX_MESSAGE_BYTES } from "../core/base/limits.ts";
import type { Runtime } from "../core/runtime/runtime.ts";
import { Connection } from "./connection.ts";
import type { Identity } from "./http/auth.ts";
import { Refusal } from "./http/refusal.ts";
import { HEARTBEAT_MS, MAX_UNSENT_BYTES, MAX_WEBSOCKETS } from "./limits.ts";
import { decodeMessage, type Send } from "./messages.ts";

const GOING_AWAY = 1001;
const POLICY_VIOLATION = 1008;
const CLOSING_MS = 1000;

/** MCP over WebSocket, one message a frame, once the caller is known. */
export class WebSockets {
  readonly #runtime: Runtime;
  readonly #connections = new Map<WebSocket, Connection>();
  readonly #server = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    handleProtocols: (offered) => offered.has("mcp") && "mcp",
    // ws hangs up past this. Up to it, an oversized message is refused and the connection goes on.
    maxPayload: 2 * MAX_MESSAGE_BYTES,
  });

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  accept(request: IncomingMessage, socket: Duplex, head: Buffer, { caller, lease }: Identity): void {
    if (this.#connections.size >= MAX_WEBSOCKETS) {
      throw new Refusal(503, `${MAX_WEBSOCKETS} WebSockets are open. Close one and try again.`);
    }
    const session = this.#runtime.connect(caller);
    this.#server.handleUpgrade(request, socket, head, (webSocket) => {
      const send = sender(webSocket);
      const connection = new Connection(this.#runtime, session, send);
      this.#connections.set(webSocket, connection);
      keepAlive(webSocket, socket);
      let expulsion: Promise<void> | undefined;
      const expel = (): void => {
        expulsion ??= hangUp(webSocket, connection, POLICY_VIOLATION, "The token no longer works.");
      };
      lease?.ended.addEventListener("abort", expel);
      webSocket.on("message", (data: Buffer) => {
        if (lease?.isValid() === false) expel();
        else decodeMessage(data, (message) => connection.receive(message), send);
      });
      webSocket.on("error", (error) => this.#runtime.log.warn(`Closed a WebSocket: ${error.message}`));
      // Calls that were received still run to their end, as they do when stdin ends.
      webSocket.on("close", () => {
        lease?.ended.removeEventListener("abort", expel);
        void connection.settled().then(() => {
          connection.close();
          this.#connections.delete(webSocket);
        });
      });
    });
  }

  async settled(): Promise<void> {
    await Promise.all([...this.#connections.values()].map((connection) => connection.settled()));
  }

  async close(): Promise<void> {
    const closing = [...this.#connections].map(([webSocket, connection]) =>
      hangUp(webSocket, connection, GOING_AWAY, "The server is shutting down."),
    );
    await Promise.all(closing);
  }
}

async function hangUp(
  webSocket: WebSocket,
  connection: Connection,
  code: number,
  reason: string,
): Promise<void> {
  connection.close();
  if (webSocket.readyState === webSocket.CLOSED) return;
  const timer = setTimeout(() => webSocket.terminate(), CLOSING_MS);
  webSocket.close(code, reason);
  await new Promise((resolve) => webSocket.once("close", resolve));
  clearTimeout(timer);
}

/** Stops reading from a client that does not read its replies. */
function sender(webSocket: WebSocket): Send {
  const isBackedUp = (): boolean => webSocket.bufferedAmount > MAX_UNSENT_BYTES;
  return (message) => {
    webSocket.send(JSON.stringify(message), () => {
      if (webSocket.isPaused && !isBackedUp()) webSocket.resume();
    });
    if (isBackedUp()) webSocket.pause();
  };
}

/** Drops a client that sends nothing between two pings. Any bytes count: a pong may be behind a long upload. */
function keepAlive(webSocket: WebSocket, socket: Duplex): void {
  let wasHeard = true;
  const hear = (): void => void (wasHeard = true);
  socket.on("data", hear).on("drain", hear);
  const timer = setInterval(() => {
    if (!wasHeard) return webSocket.terminate();
    wasHeard = false;
    webSocket.ping();
  }, HEARTBEAT_MS).unref();
  webSocket.on("pong", hear).on("close", () => clearInterval(timer));
}
