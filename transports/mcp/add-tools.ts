import { z } from "zod";
import type { Session } from "../../core/runtime/runtime.ts";
import type { Id } from "../messages.ts";
import { callOptions, type Exchange } from "./mount.ts";

/** An `McpServer` of either SDK. */
export interface ToolServer {
  registerTool(name: string, config: never, callback: never): unknown;
}

interface RequestFacts {
  readonly signal: AbortSignal;
  readonly _meta?: { progressToken?: Id };
}

type RequestContext =
  | (RequestFacts & { sendNotification: Exchange["notify"] })
  | { mcpReq: RequestFacts & { notify: Exchange["notify"] } };

/** Registers a session's tools beside those of the embedding app. */
export function addTools(session: Session, server: ToolServer, prefix: string): void {
  for (const { name, description, annotations, inputSchema } of session.listTools()) {
    // The server lists the real schema, from the metadata, but lets any arguments through to the normaliser.
    const config = { description, annotations, inputSchema: z.looseObject({}).meta(inputSchema) };
    const run = (args: unknown, context: RequestContext): unknown => {
      const { signal, _meta, notify } =
        "mcpReq" in context ? context.mcpReq : { ...context, notify: context.sendNotification };
      return session.callTool(
        name,
        args,
        callOptions({ signal, notify, progressToken: _meta?.progressToken }),
      );
    };
    server.registerTool(prefix + name, config as never, run as never);
  }
}
