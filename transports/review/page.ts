// Serves the review page on loopback, to whoever has its link.
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { asMynoteError } from "../../core/runtime/reply.ts";
import type { Session } from "../../core/runtime/runtime.ts";
import { readMessages } from "../http/body.ts";
import { isOwnUser } from "../http/peer.ts";
import { Refusal, sendJson } from "../http/refusal.ts";
import { isLoopback } from "../loopback.ts";
import { isSameSecret } from "../secrets.ts";
import { answersFor, parseQuestion } from "./answers.ts";
import { approvalKey } from "./key.ts";

/** The whole view as one HTML file, which the build puts here. */
declare const REVIEW_VIEW: string;
export const VIEW = REVIEW_VIEW;

/** What the history calls the maker of an undo. */
const AGENT = "review page";

export interface ReviewPage {
  /** For the owner's terminal. */
  readonly link: string;
  /** For a command line, which other users can read. So it also needs a caller who is shown to be this user. */
  readonly launchLink: string;
  close(): Promise<void>;
}

export async function serveReviewPage(session: Session, port: number): Promise<ReviewPage> {
  const [token, launchToken] = [0, 1].map(() => randomBytes(24).toString("base64url")) as [string, string];
  const hashOf = (tag: string): string => {
    const content = VIEW.slice(VIEW.indexOf(`<${tag}>`) + tag.length + 2, VIEW.lastIndexOf(`</${tag}>`));
    return `'sha256-${createHash("sha256").update(content).digest("base64")}'`;
  };
  const headers = {
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": `default-src 'none'; script-src ${hashOf("script")}; style-src ${hashOf("style")}; img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'`,
    "cross-origin-opener-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "cache-control": "no-store",
  };

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { host = "", origin = `http://${host}`, authorization = "" } = request.headers;
    if (!isLoopback(host.replace(/:\d+$/, "")) || origin !== `http://${host}`)
      throw new Refusal(403, "The review page answers only to its own address.");
    if (request.url !== "/") throw new Refusal(404, "Not found.");
    if (request.method !== "POST") return void response.writeHead(200, headers).end(VIEW);
    // A cookie would also go to every other port of this machine, so the token travels in a header.
    const isOwner =
      isSameSecret(`Bearer ${token}`, authorization) ||
      // Windows keeps a command line from other users.
      (isSameSecret(`Bearer ${launchToken}`, authorization) &&
        (process.platform === "win32" || (await isOwnUser(request.socket))));
    if (!isOwner) throw new Refusal(401, "Open the link that `mynote-mcp review` printed.");
    sendJson(response, 200, await answer(session, await readMessages(request)));
  }

  const server = createServer((request, response) => {
    handle(request, response).catch((error: unknown) => {
      if (error instanceof Refusal) return error.answer(response);
      const { code, message, details } = asMynoteError(error, "review");
      sendJson(response, 200, { error: { ...details, code, message } });
    });
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}/#`;
  return {
    link: address + token,
    launchLink: address + launchToken,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

async function answer(session: Session, body: unknown): Promise<object> {
  const question = parseQuestion(body);
  const { vault } = question;
  if (question.ask === "undo") {
    const { ask: tool, ...args } = question;
    if (Object.keys(session.instance.config.vaults).length === 1) delete args.vault;
    return (await session.call(tool, args, { agent: AGENT })) as object;
  }
  if (question.ask !== "status") return answersFor(session, vault)[question.ask](question as never);
  const { stateDir } = session.instance.config;
  const folders = [
    session.instance.vault(vault).store.journalFolder,
    (await session.approvals(vault)).folder,
  ];
  const stamp = folders.map((folder) => fs.statSync(folder, { throwIfNoEntry: false })?.mtimeMs).join();
  return { stamp, key: approvalKey(stateDir) };
}
