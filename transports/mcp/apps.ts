// MCP Apps: a host that knows them shows the review card for each call of `history`.
import { isRecord } from "../../core/base/json.ts";
import type { ToolListing } from "../../core/runtime/registry.ts";
import type { ToolReply } from "../../core/runtime/reply.ts";
import type { Session } from "../../core/runtime/runtime.ts";

export const APPS_EXTENSION = { "io.modelcontextprotocol/ui": {} };
export const CARD_URI = "ui://mynote/review";
const TOOL = "history";

/** Some hosts let a card send only the arguments that the tool lists. */
const CARD_ARGUMENT = { card: { type: "string", description: "Only for the chat's review card" } };

export function withCard(session: Session, tool: ToolListing): object {
  if (tool.name !== TOOL || !session.tool(TOOL).isBuiltIn) return tool;
  const { inputSchema } = tool;
  return {
    ...tool,
    inputSchema: { ...inputSchema, properties: { ...(inputSchema.properties as object), ...CARD_ARGUMENT } },
    _meta: { ui: { resourceUri: CARD_URI } },
  };
}

export async function readCard(): Promise<object> {
  const { VIEW: text } = await import("../review/card.ts");
  const _meta = { ui: { prefersBorder: true } };
  return { contents: [{ uri: CARD_URI, mimeType: "text/html;profile=mcp-app", text, _meta }] };
}

/** Answers a call that a card made. Any other goes to `callTool`, without a filler that a model put in `card`. */
export async function callFromCard(
  session: Session,
  { name, arguments: args }: { name: string; arguments?: unknown },
  agent: string | undefined,
  callTool: (args: unknown) => Promise<ToolReply>,
): Promise<ToolReply> {
  if (name !== TOOL || !isRecord(args) || !session.tool(TOOL).isBuiltIn) return callTool(args);
  const { card, ...rest } = args;
  if (typeof card !== "string" || !card.startsWith('{"ask":')) return callTool(rest);
  return (await import("../review/card.ts")).answerCard(session, card, agent);
}
