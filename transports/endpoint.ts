import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { withinGrace } from "../core/base/deadline.ts";
import { messageOf } from "../core/base/errors.ts";
import type { TransportName } from "../core/config/schema.ts";
import { restartAdvice } from "../core/package.ts";
import type { Runtime } from "../core/runtime/runtime.ts";
import { type Authenticate, type AuthOptions, createAuthenticator, type Identity } from "./http/auth.ts";
import { answerPreflight, type Arrival, checkExposure, createGuard } from "./http/guard.ts";
import { Refusal } from "./http/refusal.ts";
import { StreamableHttp } from "./http/streamable.ts";
import { WebSockets } from "./websocket.ts";

const SHUTTING_DOWN = "The server is shutting down.";

export interface EndpointOptions extends AuthOptions {
  readonly transports: readonly TransportName[];
}

/** MCP over the network, at whatever path it is mounted: first the guard, then the token, then the transport. */
export class Endpoint {
  readonly authenticate: Authenticate;
  readonly #runtime: Runtime;
  readonly #transports: readonly TransportName[];
  readonly #guard: (request: Arrival) => void;
  readonly #http: StreamableHttp;
  readonly #webSockets: WebSockets;
  #isClosing = false;

  constructor(runtime: Runtime, { transports, ...auth }: EndpointOptions) {
    checkExposure(runtime.config);
    this.authenticate = createAuthenticator(runtime.config, auth);
    this.#runtime = runtime;
    this.#transports = transports;
    this.#guard = createGuard(runtime.config);
    this.#http = new StreamableHttp(runtime);
    this.#webSockets = new WebSockets(runtime);
  }

  /** Runs a route behind the guard, and answers whatever it throws. Never rejects. */
  async guardRequest(
    request: IncomingMessage,
    response: ServerResponse,
    route: () => unknown,
  ): Promise<void> {
    const serve = (): unknown => answerPreflight(this.#runtime.config, request, response) || route();
    (await this.#attempt(request, serve))?.answer(response);
  }

  async guardUpgrade(request: IncomingMessage, socket: Duplex, route: () => unknown): Promise<void> {
    // Node leaves an upgraded socket with no listener for errors, and a reset would be thrown.
    socket.on("error", () => socket.destroy());
    (await this.#attempt(request, route))?.answerUpgrade(socket);
  }

  handleRequest(request: IncomingMessage, response: ServerResponse): Promise<void> {
    return this.guardRequest(request, response, async () =>
      this.#http.handle(request, response, await this.#admit(request, "http")),
    );
  }

  handleUpgrade(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    return this.guardUpgrade(request, socket, async () =>
      this.#webSockets.accept(request, socket, head, await this.#admit(request, "websocket")),
    );
  }

  /** Refuses newcomers, lets the calls in flight finish, then ends every session and WebSocket. */
  async close(): Promise<void> {
    this.#isClosing = true;
    await withinGrace(Promise.all([this.#http.settled(), this.#webSockets.settled()]));
    await Promise.all([this.#http.close(), this.#webSockets.close()]);
  }

  async #admit(request: IncomingMessage, transport: TransportName): Promise<Identity> {
    const identity = await this.authenticate(request, transport);
    // Learning who the caller is takes a moment.
    if (this.#isClosing) throw new Refusal(503, SHUTTING_DOWN);
    if (this.#transports.includes(transport)) return identity;
    throw new Refusal(403, `The ${transport} transport is off. Add it to \`transports\` in the config.`);
  }

  async #attempt(request: IncomingMessage, route: () => unknown): Promise<Refusal | undefined> {
    try {
      this.#guard(request);
      if (this.#isClosing) return new Refusal(503, SHUTTING_DOWN);
      await route();
      return undefined;
    } catch (error) {
      if (error instanceof Refusal) return error;
      this.#runtime.log.error(`Could not serve a ${request.method} request: ${messageOf(error)}`);
      return new Refusal(500, restartAdvice() ?? "Internal error. The server's log has the cause.");
    }
  }
}
