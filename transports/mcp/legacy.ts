// The 1.x SDK, for the revisions that open with `initialize`.
import { randomUUID } from "node:crypto";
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
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { nameKey } from "../../core/base/paths.ts";
import type { HeldCall } from "../../core/runtime/call.ts";
import type { Runtime, Session } from "../../core/runtime/runtime.ts";
import { MAX_SUBSCRIPTIONS } from "../limits.ts";
import { type Id, ProtocolError, type Send, SERVER_ERROR, showsForms } from "../messages.ts";
import type { Question } from "./ask.ts";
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

/** Clients give up on a call after a minute. One that lets a question go unanswered is asked no more for a while. */
const ANSWER_MS = 45_000;
const QUIET_MS = 10 * 60_000;

/** The SDK would otherwise spend milliseconds of each handshake on making one. */
const jsonSchemaValidator: Pick<AjvJsonSchemaValidator, "getValidator"> = {
  getValidator: (schema) => new AjvJsonSchemaValidator().getValidator(schema),
};

export async function connect(runtime: Runtime, session: Session, send: Send): Promise<Adapter> {
  const instructions = instructionsFor(runtime, session);
  const server = new Server(SERVER_INFO, { capabilities: CAPABILITIES, instructions, jsonSchemaValidator });
  const answers = new Map<unknown, (result?: unknown) => void>();
  let quietUntil = 0;
  // Not the SDK's own request, whose ids start anew with each server: a late answer must fit no later question.
  const ask = (request: Question["request"], call: Id, signal: AbortSignal): Promise<unknown> =>
    new Promise((resolve) => {
      const id = randomUUID();
      const timer = setTimeout(() => {
        quietUntil = Date.now() + QUIET_MS;
        giveUp();
      }, ANSWER_MS);
      const end = (result?: unknown): void => {
        clearTimeout(timer);
        signal.removeEventListener("abort", giveUp);
        answers.delete(id);
        resolve(result);
      };
      const giveUp = (): void => {
        send({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: id } }, call);
        end();
      };
      if (signal.aborted) return end();
      signal.addEventListener("abort", giveUp);
      answers.set(id, end);
      send({ jsonrpc: "2.0", id, ...request }, call);
    });
  mount(session, (method, handler) =>
    server.setRequestHandler(SCHEMAS[method], async (request: { params?: unknown }, extra) => {
      const { signal, sendNotification: notify } = extra;
      let held: HeldCall | undefined;
      const exchange = {
        signal,
        notify,
        progressToken: extra._meta?.progressToken,
        agent: server.getClientVersion()?.name,
        onHeld: (call: HeldCall) => (held = call),
      };
      const reply = await handler(request.params as never, exchange);
      if (!held || !showsForms(server.getClientCapabilities()) || Date.now() < quietUntil) return reply;
      const question = await (await import("./ask.ts")).questionAbout(session, held, exchange.agent);
      return question ? question.reply(await ask(question.request, extra.requestId, signal)) : reply;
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
      if (message.method === undefined) return answers.get(message.id)?.(message.result);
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
