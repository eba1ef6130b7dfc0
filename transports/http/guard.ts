import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import { isIP } from "node:net";
import { MynoteError } from "../../core/base/errors.ts";
import { tokensOf } from "../../core/config/clients.ts";
import type { Config } from "../../core/config/schema.ts";
import { isLoopback, plainAddress } from "../loopback.ts";
import { requiresToken } from "./auth.ts";
import { Refusal } from "./refusal.ts";

const PROXY_HEADER = /^(forwarded|x-forwarded-.*|x-real-ip|via)$/;
/** The hosted connectors send their maker's Origin with some of their requests. */
const CONNECTORS = ["https://claude.ai", "https://chatgpt.com"];
const SET_A_TOKEN = "Set MYNOTE_TOKEN to a long random secret.";

/** The parts of a request that the guard judges. */
export interface Arrival {
  readonly url?: string;
  readonly headers: IncomingHttpHeaders;
  readonly socket: { readonly remoteAddress?: string };
}

/** Stops start-up when the config would open the vault to the network with no token. */
export function checkExposure(config: Config): void {
  const names = config.allowedHosts.map((entry) => {
    const name = hostnameOf(entry);
    if (name && !name.includes("*")) return name;
    throw new MynoteError("INVALID_CONFIG", `allowedHosts: "${entry}" is not a host name.`);
  });
  if (tokensOf(config).some((token) => /[^ -~]|^ | $/.test(token))) {
    throw new MynoteError("INVALID_CONFIG", "A token must be printable ASCII, with no space at either end.");
  }
  if (requiresToken(config)) return;
  if (!isLoopback(config.host)) {
    throw new MynoteError("INVALID_CONFIG", `Listening on ${config.host} needs a token. ${SET_A_TOKEN}`);
  }
  const outside = names.find((name) => !isLoopback(name));
  if (outside) throw new MynoteError("INVALID_CONFIG", `Allowing ${outside} needs a token. ${SET_A_TOKEN}`);
}

/** Makes the check that every route and upgrade passes first. It keeps out web pages, DNS rebinding and all. */
export function createGuard(config: Config): (request: Arrival) => void {
  const allowed = new Set([config.allowedHosts, config.oauth?.url ?? []].flat().map(hostnameOf));
  const hasToken = requiresToken(config);
  // No DNS answer can make a page's host a bare address, so one is safe wherever a token is needed.
  const isOwn = (name: string): boolean =>
    isLoopback(name) || name === config.host.toLowerCase() || (hasToken && isIP(plainAddress(name)) !== 0);

  return (request) => {
    const { headers, socket } = request;
    const host = URL.parse(`http://${headers.host ?? ""}`);
    if (!host || host.username || !(isOwn(host.hostname) || allowed.has(host.hostname))) {
      throw new Refusal(403, "Invalid Host header. To use this name, add it to MYNOTE_ALLOWED_HOSTS.");
    }
    if (headers.origin !== undefined && !isFromConnector(config, request)) {
      const origin = URL.parse(headers.origin);
      // Browsers let any page open a WebSocket, so another port of this machine is not trusted either.
      const isSame =
        origin?.port === host.port &&
        (origin.hostname === host.hostname || (isLoopback(origin.hostname) && isLoopback(host.hostname)));
      if (!origin || !(isSame || (!isLoopback(origin.hostname) && allowed.has(origin.hostname)))) {
        throw new Refusal(403, "Invalid Origin header. Pages of other sites may not use this server.");
      }
    }
    if (hasToken) return;
    if (!isLoopback(socket.remoteAddress) || Object.keys(headers).some((name) => PROXY_HEADER.test(name))) {
      throw new Refusal(403, `With no token, proxied and remote requests are refused. ${SET_A_TOKEN}`);
    }
  };
}

/** With OAuth on, every caller needs a token. The owner's own pages and WebSockets are not for connectors. */
function isFromConnector({ oauth }: Config, { url = "", headers }: Arrival): boolean {
  const isForOthers = headers.upgrade !== undefined || /^\/(?:authorize|consent)\b/.test(url);
  return oauth !== undefined && CONNECTORS.includes(headers.origin ?? "") && !isForOthers;
}

/** Lets a connector read the answer. Gives true for its preflight, which needs no token and is answered here. */
export function answerPreflight(config: Config, request: IncomingMessage, response: ServerResponse): boolean {
  if (!isFromConnector(config, request)) return false;
  const { method, headers } = request;
  response
    .setHeader("access-control-allow-origin", headers.origin!)
    .setHeader(
      "access-control-expose-headers",
      "mcp-session-id, mcp-protocol-version, www-authenticate, retry-after",
    )
    .setHeader("vary", "origin");
  if (method !== "OPTIONS") return false;
  response.writeHead(204, {
    "access-control-allow-methods": "GET, POST, DELETE",
    // Revision 2026-07-28 names some headers after a tool's arguments, so no fixed list would do.
    "access-control-allow-headers": headers["access-control-request-headers"] ?? "",
    "access-control-max-age": "600",
  });
  response.end();
  return true;
}

/** Takes a name with or without a scheme and a port. */
function hostnameOf(entry: string): string | undefined {
  return URL.parse(entry.includes("://") ? entry : `http://${entry}`)?.hostname;
}
