import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { basename } from "node:path";
import { hasCode, messageOf, MynoteError } from "../core/base/errors.ts";
import type { TransportName } from "../core/config/schema.ts";
import type { Runtime } from "../core/runtime/runtime.ts";
import { BridgeAcceptor } from "./bridge/accept.ts";
import { helloOf, type Launch } from "./bridge/hello.ts";
import { BRIDGE_PROTOCOL } from "./bridge/protocol.ts";
import { Endpoint } from "./endpoint.ts";
import { type Authenticate, ownToken, requiresToken } from "./http/auth.ts";
import { Refusal, sendJson } from "./http/refusal.ts";
import { MAX_SOCKETS } from "./limits.ts";
import { authorityOf, plainAddress, reachableAt } from "./loopback.ts";

const MCP_PATH = "/mcp";
/** Longer than clients and proxies keep an idle socket, so that no request is sent into a closing one. */
const KEEP_ALIVE_MS = 125_000;

type Route = (request: IncomingMessage, response: ServerResponse) => Promise<void> | void;

export interface Resident {
  /** The MCP endpoint. */
  readonly url: string;
  close(): Promise<void>;
}

/** Listens on the configured port for Streamable HTTP, WebSockets, bridges and health checks. */
export async function startResident(
  runtime: Runtime,
  launch: Launch,
  transports: readonly TransportName[],
): Promise<Resident> {
  const { oauth } = runtime.config;
  const issuer = oauth && new (await import("./oauth/server.ts")).OAuthServer(runtime, oauth, launch.client);
  const endpoint = new Endpoint(runtime, {
    transports,
    client: launch.client,
    issuer,
    ownToken: tokenFor(runtime),
  });
  const bridges = new BridgeAcceptor(runtime, helloOf(launch));
  const checkHealth: Route = (request, response) => health(runtime, endpoint.authenticate, request, response);
  /** The routes beside the MCP endpoint. Each runs behind the guard. */
  const routes = new Map<string, Route>([
    ["/health", checkHealth],
    ["/healthz", checkHealth],
    ...(issuer?.paths.map((path) => [path, issuer.handle] as const) ?? []),
  ]);

  const server = createServer({ noDelay: true, keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    const path = pathOf(request);
    if (path === MCP_PATH) void endpoint.handleRequest(request, response);
    else
      void endpoint.guardRequest(request, response, () => (routes.get(path) ?? notFound)(request, response));
  });
  server.maxConnections = MAX_SOCKETS;
  server.on("upgrade", (request, socket, head) => {
    if (pathOf(request) !== MCP_PATH) void endpoint.guardUpgrade(request, socket, notFound);
    else if (request.headers.upgrade !== BRIDGE_PROTOCOL) void endpoint.handleUpgrade(request, socket, head);
    else void endpoint.guardUpgrade(request, socket, () => bridges.accept(request));
  });

  const host = plainAddress(runtime.config.host);
  await once(server.listen(runtime.config.port, host), "listening").catch((error: unknown) => {
    throw cannotListen(error, authorityOf(host, runtime.config.port));
  });
  const { address: bound, port } = server.address() as AddressInfo;
  const address = reachableAt(bound);
  bridges.publish(address, port);
  if (issuer) runtime.log.info(issuer.announcement);

  return {
    url: `http://${authorityOf(address, port)}${MCP_PATH}`,
    async close() {
      const closing = Promise.all([bridges.close(), endpoint.close()]);
      server.close();
      await closing;
      issuer?.close();
      server.closeAllConnections();
    },
  };
}

/** Without it the server admits fewer callers, so it goes on if the home folder cannot be written. */
function tokenFor({ config, log }: Runtime): string | undefined {
  try {
    return requiresToken(config) ? undefined : ownToken(config.port);
  } catch (error) {
    log.warn(`Could not make this server's token: ${messageOf(error)}`);
    return undefined;
  }
}

function pathOf(request: IncomingMessage): string {
  return request.url!.split("?", 1)[0]!.replace(/\/$/, "");
}

function notFound(): never {
  throw new Refusal(404, `Not found. MCP is served at ${MCP_PATH}.`);
}

function cannotListen(error: unknown, authority: string): MynoteError {
  const message = hasCode(error, "EADDRINUSE")
    ? `${authority} is in use (EADDRINUSE). If mynote-mcp is already running, use that one; else choose another port with --port or MYNOTE_PORT.`
    : `Cannot listen on ${authority}: ${messageOf(error)}`;
  return new MynoteError("INVALID_CONFIG", message);
}

/** Tells anyone that the server is up, and a caller who could use MCP which vault it serves. */
async function health(
  runtime: Runtime,
  authenticate: Authenticate,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  if (request.method !== "GET" && request.method !== "HEAD") {
    throw new Refusal(405, "Method not allowed.", { headers: { allow: "GET, HEAD" } });
  }
  const identity = await authenticate(request, "http")
    .catch(() => authenticate(request, "websocket"))
    .catch(() => undefined);
  if (!identity) return sendJson(response, 200, { ok: true });

  const { vaults, defaultVault } = runtime.config;
  const vault = basename(vaults[defaultVault]!);
  const notes = await runtime
    .connect({ ...identity.caller, stateless: true })
    .vault()
    .notes()
    .catch(() => undefined);
  sendJson(response, notes ? 200 : 503, { ok: notes !== undefined, vault, notes: notes?.length });
}
