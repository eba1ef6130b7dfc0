import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { tokensOf } from "../../core/config/clients.ts";
import type { Config, TransportName } from "../../core/config/schema.ts";
import type { Caller } from "../../core/runtime/client.ts";
import { replaceFile } from "../../core/store/disk/replace-file.ts";
import { privateFile, readPrivate } from "../secrets.ts";
import { isOwnUser } from "./peer.ts";
import { Refusal } from "./refusal.ts";

/** Who a request comes from. */
export interface Identity {
  /** The same for every request of one holder of credentials. Sessions are bound to it. */
  readonly key: string;
  readonly caller: Caller;
  /** Only for credentials that can stop working while the server runs. */
  readonly lease?: Lease;
}

interface Lease {
  /** Aborts soon after the holder's access ends, so that what it has open is closed. */
  readonly ended: AbortSignal;
  /** Whether the token that was shown still works, at this very moment. */
  isValid(): boolean;
}

/** An OAuth server, as far as a bearer token's check needs it. */
export interface Issuer {
  readonly metadataUrl: string;
  verify(token: string): Promise<Identity | undefined>;
}

/** Throws a Refusal for a request that may not use the transport. */
export type Authenticate = (request: IncomingMessage, transport: TransportName) => Promise<Identity>;

export function requiresToken(config: Config): boolean {
  return tokensOf(config).length > 0 || config.oauth !== undefined;
}

export interface AuthOptions {
  /** The client whose policy holds for callers that have no client's token. */
  readonly client?: string;
  readonly issuer?: Issuer;
  /** Where the config has no token, this admits a caller who is not shown to be the same user. */
  readonly ownToken?: string;
}

export function createAuthenticator(config: Config, options: AuthOptions = {}): Authenticate {
  const { client: defaultClient, issuer, ownToken } = options;
  const pointer = issuer ? `, resource_metadata="${issuer.metadataUrl}"` : "";
  const needsToken = requiresToken(config);
  const findConfigured = configuredTokens(
    needsToken ? config : { ...config, token: ownToken },
    defaultClient,
  );
  const owner: Identity = { key: "local", caller: { client: defaultClient, local: true } };
  const remedy = ownToken
    ? "That user can run `mynote-mcp setup CLIENT`, or send the token in the state folder's token-PORT file."
    : "Give the server a `token`, and send it as `Authorization: Bearer TOKEN`.";

  async function identify({ headers, httpVersion, socket }: IncomingMessage): Promise<Identity> {
    const token = /^Bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1];
    const identity = token && (findConfigured(token) ?? (await issuer?.verify(token)));
    if (identity) return identity;
    if (!needsToken) {
      // No MCP client speaks HTTP/1.0. A bare nginx does, and adds no header that shows it to be a proxy.
      if (httpVersion !== "1.0" && (await isOwnUser(socket))) return owner;
      throw unauthorized(`The caller is not shown to be the user who runs this server. ${remedy}`, "");
    }
    if (token === undefined) throw unauthorized("Send the header `Authorization: Bearer TOKEN`.", pointer);
    throw unauthorized("The token is not valid.", `, error="invalid_token"${pointer}`);
  }

  return async (request, transport) => {
    const identity = await identify(request);
    const { client } = identity.caller;
    const only = client === undefined ? undefined : config.clients[client]?.transport;
    if (only && only !== transport) throw new Refusal(403, `This client may connect only over ${only}.`);
    return identity;
  };
}

function configuredTokens(
  config: Config,
  defaultClient: string | undefined,
): (token: string) => Identity | undefined {
  const holders = [
    { key: "token", token: config.token, client: defaultClient },
    ...Object.entries(config.clients).map(([client, { token }]) => ({
      key: `clients.${client}.token`,
      token,
      client,
    })),
  ].filter((holder) => holder.token !== undefined);

  const known = holders.map(({ key, token, client }) => {
    return { digest: digestOf(token!), identity: { key, caller: { client, local: false } } };
  });

  // Digests are of one length, and every one is compared, so the time taken says nothing about any token.
  return (token) => {
    const digest = digestOf(token);
    return known.filter((entry) => timingSafeEqual(entry.digest, digest))[0]?.identity;
  };
}

function digestOf(token: string): Buffer {
  return createHash("sha256").update(token).digest();
}

function unauthorized(message: string, detail: string): Refusal {
  const headers = { "www-authenticate": `Bearer realm="mynote-mcp"${detail}` };
  return new Refusal(401, `Unauthorized. ${message}`, { headers });
}

/**
 * The token of a server that was given none, made on first use. Clients store it, so it outlives the process.
 * Each port has its own, since another server may have another vault or policy.
 */
export function ownToken(port: number): string {
  const file = privateFile(`token-${port}`);
  const read = (): string | undefined => /^[\da-f]{64}$/.exec(readPrivate(file)?.trim() ?? "")?.[0];
  if (!read()) replaceFile(file, `${randomBytes(32).toString("hex")}\n`);
  const token = read();
  if (!token) throw new Error(`${file} cannot be kept from other users`);
  return token;
}
