import { setMaxListeners } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { orNothing } from "../../core/base/errors.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import type { Identity } from "../http/auth.ts";
import { Refusal } from "../http/refusal.ts";
import { Clients } from "./clients.ts";
import { Codes } from "./codes.ts";
import { Consent } from "./consent.ts";
import type { Grant } from "./format.ts";
import { ACCESS_PREFIX, Grants, resourceOf } from "./grants.ts";
import { createRouter, PATHS, RESOURCE_METADATA } from "./router.ts";
import { OAuthStore } from "./store.ts";
import { NO_PASSPHRASE } from "./wording.ts";

/** How soon a revoked grant's idle streams are closed. Its requests are refused at once. */
const SWEEP_MS = 250;

/** The authorization server, and the check of its tokens. */
export class OAuthServer {
  /** The paths that `handle` serves. */
  readonly paths: readonly string[] = PATHS;
  /** Where a 401 sends a client to begin. */
  readonly metadataUrl: string;
  /** For the log, once the server is listening. */
  readonly announcement: string;
  readonly handle: (request: IncomingMessage, response: ServerResponse) => void;
  readonly #grants: Grants;
  readonly #defaultClient: string | undefined;
  /** For each grant that has been used, what tells its sessions that it has ended. */
  readonly #endings = new Map<string, AbortController>();
  #sweeper: NodeJS.Timeout | undefined;

  /** Throws if the store is damaged. `defaultClient` narrows the grants that name no policy. */
  constructor(runtime: Runtime, oauth: { url: string }, defaultClient?: string) {
    const { config, log } = runtime;
    if (!new OAuthStore(config.stateDir).read().passphrase) log.warn(`OAuth: ${NO_PASSPHRASE}`);
    const resource = new URL(resourceOf(oauth));
    const store = new OAuthStore(config.stateDir, (message) => log.error(message));
    const terms = { resource: resource.href, clients: config.clients };
    const grants = new Grants(store, terms, (message) => log.warn(message));
    const codes = new Codes(grants);
    const consent = new Consent(runtime, store, codes, resource);
    this.handle = createRouter({ resource, clients: new Clients(store), consent, codes, grants }, log);
    this.metadataUrl = new URL(RESOURCE_METADATA, resource).href;
    this.#grants = grants;
    this.#defaultClient = defaultClient;
    this.announcement = `OAuth is on. Give connectors ${resource.href}; grants are kept in ${store.file}`;
  }

  async verify(token: string): Promise<Identity | undefined> {
    if (!token.startsWith(ACCESS_PREFIX)) return undefined;
    let grant: Grant | undefined;
    try {
      grant = this.#grants.find(token);
    } catch {
      // A 401 would make the client throw away tokens that will work again once the file is restored.
      throw new Refusal(503, "The OAuth grants cannot be read. The server's log has the cause.");
    }
    if (!grant) return undefined;
    // The store logs a failure. A client may still read when the disk is full.
    await this.#grants.noteUse(grant, token).catch(() => {});
    return {
      key: `grant ${grant.id}`,
      caller:
        grant.policy === null
          ? { client: this.#defaultClient, policy: { readOnly: true }, local: false }
          : { client: grant.policy, local: false },
      lease: {
        ended: this.#endingOf(grant.id),
        isValid: () => orNothing(() => this.#grants.find(token)) !== undefined,
      },
    };
  }

  close(): void {
    clearInterval(this.#sweeper);
  }

  #endingOf(id: string): AbortSignal {
    this.#sweeper ??= setInterval(() => this.#sweep(), SWEEP_MS).unref();
    let ending = this.#endings.get(id);
    if (!ending) {
      this.#endings.set(id, (ending = new AbortController()));
      setMaxListeners(Infinity, ending.signal);
    }
    return ending.signal;
  }

  #sweep(): void {
    // While the store cannot be read, no grant holds. The store logs why.
    const live = new Set(orNothing(() => this.#grants.live())?.map(({ id }) => id));
    for (const [id, ending] of this.#endings) {
      if (live.has(id)) continue;
      this.#endings.delete(id);
      ending.abort();
    }
  }
}
