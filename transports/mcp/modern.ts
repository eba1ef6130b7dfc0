// The 2.x SDK, for revision 2026-07-28.
import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  createMcpHandler,
  isJSONRPCRequest,
  type JSONRPCMessage,
  Server,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { getOrAdd } from "../../core/base/collections.ts";
import { MynoteError } from "../../core/base/errors.ts";
import type { HeldCall } from "../../core/runtime/call.ts";
import { errorReply } from "../../core/runtime/reply.ts";
import type { Runtime, Session } from "../../core/runtime/runtime.ts";
import { type Message, type Send, showsForms } from "../messages.ts";
import { LISTEN } from "../pending.ts";
import type { Question } from "./ask.ts";
import { Changes } from "./changes.ts";
import { instructionsFor } from "./instructions.ts";
import { CAPABILITIES, mount, SERVER_INFO } from "./mount.ts";
import { uriOf } from "./resources.ts";
import { type Adapter, Wire } from "./wire.ts";

export interface StatelessHandler {
  handle(request: IncomingMessage, response: ServerResponse, body: Message | undefined): Promise<void>;
  close(): Promise<void>;
}

interface Envelope {
  [CLIENT_INFO_META_KEY]?: { name: string };
  [CLIENT_CAPABILITIES_META_KEY]?: unknown;
}

const MAX_QUESTIONS = 50;
/** The questions that await their answers. Over HTTP each request has its own server, but they share the session. */
const questions = new WeakMap<Session, Map<string, Question>>();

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
    server.setRequestHandler(method, async (request, { mcpReq }) => {
      const { signal, notify } = mcpReq;
      const envelope: Envelope | undefined = mcpReq.envelope;
      const agent = envelope?.[CLIENT_INFO_META_KEY]?.name;
      const state = mcpReq.requestState<string>();
      if (method === "tools/call" && state !== undefined)
        return answered(session, state, mcpReq.inputResponses?.decision) as never;
      let held: HeldCall | undefined;
      const onHeld = (call: HeldCall): unknown => (held = call);
      const exchange = { signal, notify, progressToken: mcpReq._meta?.progressToken, agent, onHeld };
      const reply = await handler(request.params as never, exchange);
      if (!held || !showsForms(envelope?.[CLIENT_CAPABILITIES_META_KEY])) return reply as never;
      const question = await (await import("./ask.ts")).questionAbout(session, held, agent);
      return (question ? inputRequired(session, question) : reply) as never;
    }),
  );
  return server;
}

/** The client repeats the call with the answer. Its `requestState` is a random key, so it holds nothing to forge. */
function inputRequired(session: Session, question: Question): object {
  const open = getOrAdd(questions, session, () => new Map());
  const requestState = randomUUID();
  open.set(requestState, question);
  if (open.size > MAX_QUESTIONS) open.delete(open.keys().next().value!);
  return { resultType: "input_required", inputRequests: { decision: question.request }, requestState };
}

/** The tool never runs a second time, and each question is answered once. */
async function answered(session: Session, state: string, answer: unknown): Promise<object> {
  const question = questions.get(session)?.get(state);
  questions.get(session)?.delete(state);
  const message =
    "That question is no longer open, so the answer was not used. The change may still wait for the owner: see the history before you write it again.";
  return question ? question.reply(answer) : errorReply(new MynoteError("INVALID_ARGUMENT", message));
}
