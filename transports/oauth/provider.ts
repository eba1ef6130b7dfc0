import {
  InvalidGrantError,
  InvalidRequestError,
  InvalidTargetError,
  InvalidTokenError,
} from "@modelcontextprotocol/sdk/server/auth/errors.js";
import type { OAuthServerProvider } from "@modelcontextprotocol/sdk/server/auth/provider.js";
import type { Clients } from "./clients.ts";
import type { Codes } from "./codes.ts";
import type { Consent } from "./consent.ts";
import type { Grants } from "./grants.ts";
import { isSafeRedirect, REDIRECT_RULE } from "./redirects.ts";

export interface Parts {
  readonly resource: URL;
  readonly clients: Clients;
  readonly consent: Consent;
  readonly codes: Codes;
  readonly grants: Grants;
}

/** What the SDK's router calls. Scopes are ignored: the owner's choice of policy stands in their place. */
export function createProvider({ resource, clients, consent, codes, grants }: Parts): OAuthServerProvider {
  function checkAudience(asked: URL | undefined): void {
    if (!asked || [resource.href, resource.origin].includes(asked.href.replace(/\/$/, ""))) return;
    throw new InvalidTargetError(`This server issues tokens only for ${resource.href}.`);
  }

  return {
    clientsStore: clients,

    async authorize(client, { redirectUri, codeChallenge: challenge, state, resource: asked }, response) {
      checkAudience(asked);
      // The SDK lets a loopback URI differ from the registered one in more than its port.
      if (!isSafeRedirect(redirectUri)) throw new InvalidRequestError(REDIRECT_RULE);
      if (!/^[\w-]{43}$/.test(challenge))
        throw new InvalidRequestError("code_challenge is not an S256 hash.");
      const petition = { clientId: client.client_id, clientName: client.client_name! };
      consent.ask({ ...petition, redirectUri, challenge, state }, response);
    },

    challengeForAuthorizationCode: async (client, code) => codes.challengeOf(client.client_id, code),

    async exchangeAuthorizationCode(client, code, _verifier, redirectUri, asked) {
      checkAudience(asked);
      return codes.redeem(client.client_id, code, redirectUri);
    },

    async exchangeRefreshToken(client, refreshToken, _scopes, asked) {
      checkAudience(asked);
      const tokens = await grants.refresh(client.client_id, refreshToken);
      if (!tokens) throw new InvalidGrantError("The refresh token is no longer valid. Connect again.");
      return tokens;
    },

    async verifyAccessToken(token) {
      const grant = grants.find(token);
      if (!grant) throw new InvalidTokenError("The token is not valid.");
      return { token, clientId: grant.clientId, scopes: [], resource };
    },

    revokeToken: (client, { token }) => grants.revokeByToken(client.client_id, token),
  };
}
