import type { IncomingMessage, ServerResponse } from "node:http";
import { basename } from "node:path";
import type { Runtime } from "../../core/runtime/types.ts";
import type { Authenticate } from "./auth.ts";
import { Refusal, sendJson } from "./refusal.ts";

/** Tells anyone that the server is up, and a caller who could use MCP which vault it serves. */
export async function health(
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
