// The 2.x SDK, for revision 2026-07-28.
import type { IncomingMessage, ServerResponse } from "node:http";
import {
  CLIENT_INFO_META_KEY,
  createMcpHandler,
  isJSONRPCRequest,
  type JSONRPCMessage,
  Server,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Runtime, Session } from "../../core/runtime/runtime.ts";
import type { Message, Send } from "../messages.ts";
import { LISTEN } from "../pending.ts";
import { Changes } from "./changes.ts";
import { instructionsFor } from "./instructions.ts";
import { CAPABILITIES, mount, SERVER_INFO } from "./mount.ts";
import { uriOf } from "./resources.ts";
import { type Adapter, Wire } from "./wire.ts";

export interface StatelessHandler {
  handle(request: IncomingMessage, response: ServerResponse, body: Message | undefined): Promise<void>;
  close(): Promise<void>;
}

/** Serves a connection: stdio, the bridge or a WebSocket. */
export async function connect(runtime: Runtime, session: Session, send: Send): Promise<Adapter> {
  const server = createServer(runtime, session);
  const wire = new Wire<JSONRPCMessage>(send, isJSONRPCRequest);
  serveStdio(() => server, { transport: wire, legacy: "reject" });
  // The SDK passes each notice to the subscriptions that asked for it; it fails only once the wire has closed.
  const publish = (notice: Promise<void>): void => void notice.catch(() => {});
  const changes = new Changes(runtime, session, {
    toolsChanged: () => publish(server.sendToolListChanged()),
    resourcesChanged: () => publish(server.sendResourceListChanged()),
    noteChanged: (path) => publish(server.sendResourceUpdated({ uri: uriOf(path) })),
  });
  return {
    receive(message) {
      if (message.method === LISTEN) changes.followNotes();
      wire.deliver(message);
    },
    close() {
      changes.stop();
      wire.onclose?.();
    },
  };
}

/** Serves HTTP, where each request stands alone. */
export async function createStatelessHandler(runtime: Runtime, session: Session): Promise<StatelessHandler> {
  const { toNodeHandler } = await import("@modelcontextprotocol/node");
  const handler = createMcpHandler(() => createServer(runtime, session), { legacy: "reject" });
  const serve = toNodeHandler(handler);
  const changes = new Changes(runtime, session, {
    toolsChanged: () => handler.notify.toolsChanged(),
    resourcesChanged: () => handler.notify.resourcesChanged(),
    noteChanged: (path) => handler.notify.resourceUpdated(uriOf(path)),
  });
  return {
    handle(request, response, body) {
      if (body?.method === LISTEN) changes.followNotes();
      return serve(request, response, body);
    },
    close() {
      changes.stop();
      return handler.close();
    },
  };
}

function createServer(runtime: Runtime, session: Session): Server {
  const instructions = instructionsFor(runtime, session);
  const server = new Server(SERVER_INFO, { capabilities: CAPABILITIES, instructions });
  mount(session, (method, handler) =>
    server.setRequestHandler(method, (request, { mcpReq }) => {
      const { signal, notify } = mcpReq;
      const envelope: { [CLIENT_INFO_META_KEY]?: { name: string } } | undefined = mcpReq.envelope;
      const agent = envelope?.[CLIENT_INFO_META_KEY]?.name;
      const exchange = { signal, notify, progressToken: mcpReq._meta?.progressToken, agent };
      return handler(request.params as never, exchange) as never;
    }),
  );
  return server;
}
