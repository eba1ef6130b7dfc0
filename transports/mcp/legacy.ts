// The 1.x SDK, for the revisions that open with `initialize`.
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import {
  CallToolRequestSchema,
  CompleteRequestSchema,
  GetPromptRequestSchema,
  isJSONRPCRequest,
  type JSONRPCMessage,
  ListPromptsRequestSchema,
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  ListToolsRequestSchema,
  ReadResourceRequestSchema,
  SubscribeRequestSchema,
  UnsubscribeRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { nameKey } from "../../core/base/paths.ts";
import type { Runtime, Session } from "../../core/runtime/runtime.ts";
import { MAX_SUBSCRIPTIONS } from "../limits.ts";
import { ProtocolError, type Send, SERVER_ERROR } from "../messages.ts";
import { Changes } from "./changes.ts";
import { instructionsFor } from "./instructions.ts";
import { CAPABILITIES, mount, SERVER_INFO } from "./mount.ts";
import { pathOf } from "./resources.ts";
import { type Adapter, Wire } from "./wire.ts";

const SCHEMAS = {
  "tools/list": ListToolsRequestSchema,
  "tools/call": CallToolRequestSchema,
  "resources/list": ListResourcesRequestSchema,
  "resources/templates/list": ListResourceTemplatesRequestSchema,
  "resources/read": ReadResourceRequestSchema,
  "completion/complete": CompleteRequestSchema,
  "prompts/list": ListPromptsRequestSchema,
  "prompts/get": GetPromptRequestSchema,
};

export async function connect(runtime: Runtime, session: Session, send: Send): Promise<Adapter> {
  const instructions = instructionsFor(runtime, session);
  const server = new Server(SERVER_INFO, { capabilities: CAPABILITIES, instructions });
  mount(session, (method, handler) =>
    server.setRequestHandler(SCHEMAS[method], async (request: { params?: unknown }, extra) => {
      const { signal, sendNotification: notify } = extra;
      const exchange = {
        signal,
        notify,
        progressToken: extra._meta?.progressToken,
        agent: server.getClientVersion()?.name,
      };
      return handler(request.params as never, exchange);
    }),
  );

  const subscriptions = new Map<string, string>();
  // A client lists every note again on each notice, so it gets one only while it holds a current list.
  let holdsList = false;
  const changes = new Changes(runtime, session, {
    toolsChanged: () => send({ jsonrpc: "2.0", method: "notifications/tools/list_changed" }),
    resourcesChanged() {
      if (holdsList) send({ jsonrpc: "2.0", method: "notifications/resources/list_changed" });
      holdsList = false;
    },
    noteChanged(path) {
      const uri = subscriptions.get(nameKey(path));
      if (uri) send({ jsonrpc: "2.0", method: "notifications/resources/updated", params: { uri } });
    },
  });
  server.setRequestHandler(SubscribeRequestSchema, ({ params: { uri } }) => {
    if (subscriptions.size >= MAX_SUBSCRIPTIONS) {
      throw new ProtocolError(SERVER_ERROR, `At most ${MAX_SUBSCRIPTIONS} notes can be subscribed to.`);
    }
    subscriptions.set(nameKey(pathOf(uri)), uri);
    changes.followNotes();
    return {};
  });
  server.setRequestHandler(UnsubscribeRequestSchema, ({ params: { uri } }) => {
    subscriptions.delete(nameKey(pathOf(uri)));
    return {};
  });

  const wire = new Wire<JSONRPCMessage>(send, isJSONRPCRequest);
  await server.connect(wire);
  return {
    receive(message) {
      if (message.method === "resources/list") {
        holdsList = true;
        changes.followNotes();
      }
      wire.deliver(message);
    },
    close() {
      changes.stop();
      wire.onclose?.();
    },
  };
}
