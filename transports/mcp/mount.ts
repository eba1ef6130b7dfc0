import { hasCode, messageOf } from "../../core/base/errors.ts";
import { withReplyLimit } from "../../core/base/page.ts";
import { VERSION } from "../../core/package.ts";
import type { CallOptions } from "../../core/runtime/call.ts";
import type { Session } from "../../core/runtime/runtime.ts";
import { replyLimitOf } from "../limits.ts";
import { type Id, INVALID_PARAMS, ProtocolError } from "../messages.ts";
import { APPS_EXTENSION, callFromCard, CARD_URI, readCard, withCard } from "./apps.ts";
import { getPrompt, listPrompts } from "./prompts.ts";
import { completePath, listResources, listTemplates, readResource } from "./resources.ts";

export const SERVER_INFO = { name: "mynote-mcp", version: VERSION };

export const CAPABILITIES = {
  tools: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  completions: {},
  prompts: {},
  logging: {},
  extensions: APPS_EXTENSION,
};

/** What a handler needs of its SDK's request context. */
export interface Exchange {
  readonly signal: AbortSignal;
  readonly progressToken: Id | undefined;
  /** The name in the client's `clientInfo`. */
  readonly agent?: string | undefined;
  readonly onHeld?: CallOptions["onHeld"];
  notify(notification: {
    method: "notifications/progress";
    params: { progressToken: Id; progress: number; total?: number; message?: string };
  }): Promise<void>;
}

/** Each method's parameters, as both SDKs give them after checking. */
interface Parameters {
  "tools/list": unknown;
  "tools/call": { name: string; arguments?: unknown };
  "resources/list": { cursor?: string } | undefined;
  "resources/templates/list": unknown;
  "resources/read": { uri: string };
  "completion/complete": { ref: { uri?: string }; argument: { value: string } };
  "prompts/list": unknown;
  "prompts/get": { name: string; arguments?: Record<string, string> };
}

type Method = keyof Parameters;

export type Register = <Name extends Method>(
  method: Name,
  handler: (params: Parameters[Name], exchange: Exchange) => object | Promise<object>,
) => void;

/** Serves a session's tools and notes through either SDK. */
export function mount(session: Session, register: Register): void {
  register("tools/list", () => ({ tools: session.listTools().map((tool) => withCard(session, tool)) }));
  register("tools/call", async (params, exchange) => {
    try {
      return await withReplyLimit(replyLimitOf(exchange.agent), () =>
        callFromCard(session, params, exchange.agent, (args) =>
          session.callTool(params.name, args ?? {}, callOptions(exchange)),
        ),
      );
    } catch (error) {
      throw hasCode(error, "UNKNOWN_TOOL") ? new ProtocolError(INVALID_PARAMS, messageOf(error)) : error;
    }
  });
  register("resources/list", (params) => listResources(session, params?.cursor));
  register("resources/templates/list", () => listTemplates(session));
  register("resources/read", ({ uri }) => (uri === CARD_URI ? readCard() : readResource(session, uri)));
  register("completion/complete", ({ ref, argument }) => completePath(session, ref.uri, argument.value));
  register("prompts/list", () => listPrompts(session));
  register("prompts/get", (params) => getPrompt(session, params.name, params.arguments ?? {}));
}

export function callOptions(exchange: Exchange): CallOptions {
  const { signal, progressToken, agent, onHeld } = exchange;
  if (progressToken === undefined) return { signal, agent, onHeld };
  return {
    signal,
    agent,
    onHeld,
    onProgress(progress, total, message) {
      const params = { progressToken, progress, total, message };
      // A client that has gone needs no progress.
      exchange.notify({ method: "notifications/progress", params }).catch(() => {});
    },
  };
}
