import { randomBytes } from "node:crypto";
import type { OAuthTokens } from "@modelcontextprotocol/sdk/shared/auth.js";
import type { Config } from "../../core/config/schema.ts";
import type { Grant, Pair, State } from "./format.ts";
import { hashOf, randomSecret } from "./secrets.ts";
import type { OAuthStore } from "./store.ts";

export const ACCESS_TOKEN_MS = 60 * 60_000;
export const REFRESH_TOKEN_MS = 90 * 24 * 60 * 60_000;
/** Requests that meet an expired token together each refresh it, and one may be done before the next begins. */
export const PARALLEL_REFRESH_MS = 10_000;
export const ACCESS_PREFIX = "mynote_at_";
const REFRESH_PREFIX = "mynote_rt_";
const MAX_CURRENT_PAIRS = 16;

/** What the owner allowed. */
export type Approval = Pick<Grant, "clientId" | "redirectUri" | "policy" | "resource">;

/** What a grant is judged against: the server's address and its policies, as they are now. */
export interface Terms {
  readonly resource: string | undefined;
  readonly clients: Config["clients"];
}

/** The MCP endpoint's public address, which is the audience of every token. */
export function resourceOf(oauth: { url: string }): string {
  return new URL("/mcp", oauth.url).href;
}

export function renewedAt(grant: Grant): string {
  return grant.current.at(-1)!.issuedAt;
}

/** Why a grant does not work, if it does not. */
export function objectionTo(grant: Grant, { resource, clients }: Terms): string | undefined {
  if (hasLapsed(grant)) return "it has expired";
  if (grant.resource !== resource) return `it is for ${grant.resource}`;
  if (grant.policy !== null && !Object.hasOwn(clients, grant.policy))
    return "its policy is not in the config";
  return undefined;
}

/** Issues, checks, rotates and revokes tokens. */
export class Grants {
  readonly #store: OAuthStore;
  readonly #terms: Terms;
  readonly #warn: (message: string) => void;

  constructor(store: OAuthStore, terms: Terms, warn: (message: string) => void) {
    this.#store = store;
    this.#terms = terms;
    this.#warn = warn;
  }

  /** The grants that work. */
  live(): Grant[] {
    return this.#store.read().grants.filter((grant) => !objectionTo(grant, this.#terms));
  }

  /** Gives undefined if the client is no longer registered. */
  create(approval: Approval): Promise<{ id: string; tokens: OAuthTokens } | undefined> {
    return this.#store.update((state) => {
      const client = state.clients.find(({ id }) => id === approval.clientId);
      if (!client) return undefined;
      const id = randomBytes(6).toString("hex");
      const family = REFRESH_PREFIX + randomSecret();
      const { pair, tokens } = mint(family);
      client.approvedAt = pair.issuedAt;
      state.grants = [
        ...state.grants.filter((grant) => !hasLapsed(grant)),
        { id, ...approval, createdAt: pair.issuedAt, familyHash: hashOf(family), current: [pair] },
      ];
      return { id, tokens };
    });
  }

  /** The grant under which an access token works at this moment. */
  find(accessToken: string): Grant | undefined {
    const hash = hashOf(accessToken);
    const fits = (pair: Pair): boolean => pair.accessHash === hash && ageOf(pair.issuedAt) < ACCESS_TOKEN_MS;
    return this.live().find((grant) => pairsOf(grant).some(fits));
  }

  /** The first use of a refresh's access token shows that its reply was not lost. */
  async noteUse(grant: Grant, accessToken: string): Promise<void> {
    const isNews = ({ previous, current }: Grant): boolean =>
      previous?.replyUsed === false && current.some((pair) => pair.accessHash === hashOf(accessToken));
    if (!isNews(grant)) return;
    await this.#store.update((state) => {
      const latest = state.grants.find(isNews);
      if (latest) latest.previous!.replyUsed = true;
    });
  }

  /** Trades a refresh token for new tokens. One that was already traded ends its grant, unless it is a retry. */
  async refresh(clientId: string, refreshToken: string): Promise<OAuthTokens | undefined> {
    const family = familyOf(refreshToken);
    const fits = (pair: Pair): boolean => pair.refreshHash === hashOf(refreshToken);
    // Checked before the lock is taken, so that strangers cannot keep it busy.
    const id = this.live().find((one) => one.clientId === clientId && one.familyHash === hashOf(family))?.id;
    if (id === undefined) return undefined;

    return this.#store.update((state) => {
      const grant = state.grants.find((one) => one.id === id);
      if (!grant) return undefined;
      const { previous, current } = grant;
      const { pair, tokens } = mint(family);
      const traded = current.find(fits);
      if (traded) {
        grant.previous = { ...traded, spentAt: pair.issuedAt, replyUsed: false };
        grant.current = [pair];
      } else if (previous && fits(previous) && mayBeRetried(previous)) {
        // There is no telling which reply the client will keep, so each works until one is traded.
        grant.current = [...current, pair].slice(-MAX_CURRENT_PAIRS);
      } else {
        removeGrant(state, id);
        this.#warn(`Revoked grant ${id}: a spent refresh token came back, so it may have been stolen.`);
        return undefined;
      }
      return tokens;
    });
  }

  /** Either kind of token ends its whole grant. */
  async revokeByToken(clientId: string, token: string): Promise<void> {
    const holds = (grant: Grant): boolean =>
      grant.familyHash === hashOf(familyOf(token)) ||
      pairsOf(grant).some((pair) => pair.accessHash === hashOf(token));
    const grant = this.#store.read().grants.find((one) => one.clientId === clientId && holds(one));
    if (grant) await this.revoke(grant.id);
  }

  revoke(id: string): Promise<void> {
    return this.#store.update((state) => removeGrant(state, id));
  }
}

function mint(family: string): { pair: Pair; tokens: OAuthTokens } {
  const access = ACCESS_PREFIX + randomSecret();
  const refresh = `${family}.${randomSecret()}`;
  return {
    pair: { accessHash: hashOf(access), refreshHash: hashOf(refresh), issuedAt: new Date().toISOString() },
    tokens: {
      access_token: access,
      token_type: "Bearer",
      expires_in: ACCESS_TOKEN_MS / 1000,
      refresh_token: refresh,
    },
  };
}

function familyOf(refreshToken: string): string {
  return refreshToken.split(".", 1)[0]!;
}

function pairsOf({ current, previous }: Grant): Pair[] {
  return previous ? [...current, previous] : current;
}

function mayBeRetried({ replyUsed, spentAt }: NonNullable<Grant["previous"]>): boolean {
  return !replyUsed || ageOf(spentAt) < PARALLEL_REFRESH_MS;
}

function hasLapsed(grant: Grant): boolean {
  return ageOf(renewedAt(grant)) >= REFRESH_TOKEN_MS;
}

function ageOf(time: string): number {
  return Date.now() - Date.parse(time);
}

function removeGrant(state: State, id: string): void {
  state.grants = state.grants.filter((grant) => grant.id !== id);
}
