import { randomUUID } from "node:crypto";
import type { OAuthRegisteredClientsStore } from "@modelcontextprotocol/sdk/server/auth/clients.js";
import {
  CustomOAuthError,
  InvalidClientMetadataError,
} from "@modelcontextprotocol/sdk/server/auth/errors.js";
import type { OAuthClientInformationFull } from "@modelcontextprotocol/sdk/shared/auth.js";
import type { Description } from "./documents.ts";
import type { Client } from "./format.ts";
import { isSafeRedirect, REDIRECT_RULE } from "./redirects.ts";
import { hashOf } from "./secrets.ts";
import type { OAuthStore } from "./store.ts";

/** Clients that the owner has never allowed. Past it, the oldest of them makes way. */
export const MAX_UNAPPROVED_CLIENTS = 200;
export const AUTH_METHODS = ["none", "client_secret_post", "client_secret_basic"];
/** How long a metadata document is used before it is fetched again. */
export const DOCUMENT_MS = 5 * 60_000;
const MAX_REDIRECT_URIS = 10;
const MAX_REDIRECT_BYTES = 2048;
const MAX_NAME_LENGTH = 80;

/** The apps that have registered, or were described by a document. Anyone may register, so what is kept is small and grants nothing. */
export class Clients implements OAuthRegisteredClientsStore {
  readonly #store: OAuthStore;

  constructor(store: OAuthStore) {
    this.#store = store;
  }

  /** `client_secret` is the secret's hash. The router hashes the one that a request brings to match. */
  getClient(clientId: string): OAuthClientInformationFull | undefined {
    const client = this.#store.read().clients.find(({ id }) => id === clientId);
    if (!client) return undefined;
    const { name, redirectUris, secretHash } = client;
    return { client_id: clientId, client_name: name, redirect_uris: redirectUris, client_secret: secretHash };
  }

  async registerClient(
    request: Omit<OAuthClientInformationFull, "client_id">,
  ): Promise<OAuthClientInformationFull> {
    const { redirect_uris: redirectUris, client_secret: secret } = request;
    const method = request.token_endpoint_auth_method ?? "client_secret_post";
    checkRedirects(redirectUris);
    if (!AUTH_METHODS.includes(method)) {
      throw new InvalidClientMetadataError(
        `token_endpoint_auth_method must be ${AUTH_METHODS.join(" or ")}.`,
      );
    }
    const client: Client = {
      id: randomUUID(),
      name: displayName(request.client_name ?? ""),
      redirectUris,
      secretHash: secret && hashOf(secret),
      registeredAt: new Date().toISOString(),
    };
    await this.#keep(client);
    return {
      ...request,
      client_id: client.id,
      client_id_issued_at: Math.floor(Date.now() / 1000),
      client_name: client.name,
      token_endpoint_auth_method: method,
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
    };
  }

  isFresh(clientId: string): boolean {
    const isRecent = ({ registeredAt }: Client): boolean =>
      Date.now() - Date.parse(registeredAt) < DOCUMENT_MS;
    return this.#store.read().clients.some((client) => client.id === clientId && isRecent(client));
  }

  isApproved(clientId: string): boolean {
    return this.#store.read().clients.some(({ id, approvedAt }) => id === clientId && approvedAt);
  }

  /** Keeps what a document said, so that codes and refreshes never wait for its site. */
  async describe(id: string, { name, redirectUris }: Description): Promise<void> {
    // Such a client cannot leave out, for this server, the addresses that it has for others.
    const usable = redirectUris.filter(isSafeRedirect);
    checkRedirects(usable.length > 0 ? usable : redirectUris);
    await this.#keep({
      id,
      name: displayName(name),
      redirectUris: usable,
      registeredAt: new Date().toISOString(),
    });
  }

  #keep(client: Client): Promise<void> {
    return this.#store.update((state) => {
      const earlier = state.clients.find(({ id }) => id === client.id);
      const all = [...state.clients.filter((other) => other !== earlier), { ...earlier, ...client }];
      const evicted = all.filter(({ approvedAt }) => !approvedAt).slice(0, -MAX_UNAPPROVED_CLIENTS);
      state.clients = all.filter((other) => !evicted.includes(other));
    });
  }
}

function checkRedirects(uris: readonly string[]): void {
  const isTooMuch = uris.length > MAX_REDIRECT_URIS || Buffer.byteLength(uris.join("")) > MAX_REDIRECT_BYTES;
  if (uris.length === 0 || isTooMuch) {
    const message = `Give 1 to ${MAX_REDIRECT_URIS} redirect URIs, of at most ${MAX_REDIRECT_BYTES} bytes in all.`;
    throw new CustomOAuthError("invalid_redirect_uri", message);
  }
  if (!uris.every(isSafeRedirect)) throw new CustomOAuthError("invalid_redirect_uri", REDIRECT_RULE);
}

/** One short line, with nothing that a terminal would obey or that reverses the text around it. */
function displayName(name: string): string {
  const line = name.replace(/[\p{C}\s]+/gu, " ").trim();
  return Array.from(line).slice(0, MAX_NAME_LENGTH).join("") || "Unnamed app";
}
