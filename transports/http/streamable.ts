import type { IncomingMessage, ServerResponse } from "node:http";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { MAX_SESSIONS } from "../limits.ts";
import type { StatelessHandler } from "../mcp/modern.ts";
import { isModern, type Message } from "../messages.ts";
import { LISTEN } from "../pending.ts";
import type { Identity } from "./auth.ts";
import { readMessages } from "./body.ts";
import { Refusal } from "./refusal.ts";
import { HttpSession } from "./session.ts";

const FIRST_MODERN_REVISION = "2026-07-28";
const SESSION_NOT_FOUND = -32001;

/** What one identity has open. No other identity can reach it, even with a session's id. */
interface Holdings {
  /** Least recently used first. */
  readonly sessions: Map<string, HttpSession>;
  stateless?: Promise<StatelessHandler>;
}

/** Streamable HTTP, for both eras, once the caller is known. */
export class StreamableHttp {
  readonly #runtime: Runtime;
  readonly #holdings = new Map<string, Holdings>();
  readonly #calls = new Set<Promise<void>>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  async handle(request: IncomingMessage, response: ServerResponse, identity: Identity): Promise<void> {
    if (!["POST", "GET", "DELETE"].includes(request.method ?? "")) {
      throw new Refusal(405, "Method not allowed.", { headers: { allow: "GET, POST, DELETE" } });
    }
    const body = request.method === "POST" ? await readMessages(request) : undefined;
    // Its `close` event has passed, so a session would count it as open for ever.
    if (response.destroyed) return;
    // A body may take minutes to arrive.
    if (identity.lease?.ended.aborted || identity.lease?.isValid() === false) {
      throw new Refusal(401, "Unauthorized. The token stopped working during the request.", {
        headers: { "www-authenticate": 'Bearer error="invalid_token"' },
      });
    }
    const serving = this.#route(request, response, identity, body);
    if (body && (body as Message).method !== LISTEN) this.#calls.add(serving);
    await serving.finally(() => this.#calls.delete(serving));
  }

  async settled(): Promise<void> {
    await Promise.allSettled(this.#calls);
  }

  async close(): Promise<void> {
    for (const holdings of this.#holdings.values()) await release(holdings);
  }

  #holdingsOf({ key, lease }: Identity): Holdings {
    const known = this.#holdings.get(key);
    if (known) return known;
    const holdings: Holdings = { sessions: new Map() };
    this.#holdings.set(key, holdings);
    lease?.ended.addEventListener("abort", () => {
      this.#holdings.delete(key);
      void release(holdings);
    });
    return holdings;
  }

  async #route(
    request: IncomingMessage,
    response: ServerResponse,
    identity: Identity,
    body: Message | Message[] | undefined,
  ): Promise<void> {
    const { caller } = identity;
    const holdings = this.#holdingsOf(identity);
    const message = body as Message | undefined;
    const revision = String(request.headers["mcp-protocol-version"] ?? "");

    if (isModern(message) || (/^\d{4}-/.test(revision) && revision >= FIRST_MODERN_REVISION)) {
      holdings.stateless ??= import("../mcp/modern.ts").then(({ createStatelessHandler }) =>
        createStatelessHandler(this.#runtime, this.#runtime.connect({ ...caller, stateless: true })),
      );
      return (await holdings.stateless).handle(request, response, message);
    }

    const { sessions } = holdings;
    if (message?.method === "initialize") {
      makeRoom(sessions);
      const opened: HttpSession = new HttpSession(this.#runtime, caller, () => sessions.delete(opened.id));
      sessions.set(opened.id, opened);
      await opened.post(request, response, message);
      if (response.statusCode !== 200) opened.close();
      return;
    }

    const session = useSession(sessions, request.headers["mcp-session-id"]);
    if (body) return session.post(request, response, body);
    if (request.method === "GET") return session.listen(request, response);
    session.close();
    response.writeHead(200).end();
  }
}

async function release({ sessions, stateless }: Holdings): Promise<void> {
  for (const session of sessions.values()) session.close();
  await (await stateless)?.close();
}

function useSession(sessions: Map<string, HttpSession>, id: string | string[] | undefined): HttpSession {
  if (typeof id !== "string") throw new Refusal(400, "No Mcp-Session-Id header. Send `initialize` first.");
  const session = sessions.get(id);
  if (!session) throw new Refusal(404, "Session not found. Initialize again.", { code: SESSION_NOT_FOUND });
  sessions.delete(id);
  sessions.set(id, session);
  return session;
}

/** Many clients never end their sessions, so an old one makes way rather than a new one being refused. */
function makeRoom(sessions: Map<string, HttpSession>): void {
  if (sessions.size < MAX_SESSIONS) return;
  const oldest = [...sessions.values()].find((session) => session.isIdle);
  if (!oldest) throw new Refusal(503, `${MAX_SESSIONS} sessions are in use. Close one and try again.`);
  oldest.close();
}
