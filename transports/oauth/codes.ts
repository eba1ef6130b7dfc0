import { InvalidGrantError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import type { OAuthTokens } from "@modelcontextprotocol/sdk/shared/auth.js";
import type { Approval, Grants } from "./grants.ts";
import { hashOf, randomSecret } from "./secrets.ts";

export const CODE_MS = 2 * 60_000;

interface Issued {
  readonly approval: Approval;
  readonly challenge: string;
  readonly expiresAt: number;
  redemption?: ReturnType<Grants["create"]>;
}

/** Authorization codes. Only the passphrase makes one and it is used within seconds, so memory holds them. */
export class Codes {
  readonly #grants: Grants;
  readonly #issued = new Map<string, Issued>();

  constructor(grants: Grants) {
    this.#grants = grants;
  }

  issue(approval: Approval, challenge: string): string {
    for (const [hash, { expiresAt }] of this.#issued) {
      if (expiresAt <= Date.now()) this.#issued.delete(hash);
    }
    const code = randomSecret();
    this.#issued.set(hashOf(code), { approval, challenge, expiresAt: Date.now() + CODE_MS });
    return code;
  }

  challengeOf(clientId: string, code: string): string {
    return this.#find(clientId, code).challenge;
  }

  /** For a caller that has answered the challenge. A second use takes back what the first one got. */
  async redeem(clientId: string, code: string, redirectUri: string | undefined): Promise<OAuthTokens> {
    const issued = this.#find(clientId, code);
    if (redirectUri !== undefined && redirectUri !== issued.approval.redirectUri) {
      throw new InvalidGrantError("redirect_uri is not the one that the code was sent to.");
    }
    if (issued.redemption) {
      const first = await issued.redemption;
      if (first) await this.#grants.revoke(first.id);
      throw new InvalidGrantError("The code has already been used.");
    }
    const grant = await (issued.redemption = this.#grants.create(issued.approval));
    if (!grant) throw new InvalidGrantError("The client is no longer registered.");
    return grant.tokens;
  }

  #find(clientId: string, code: string): Issued {
    const issued = this.#issued.get(hashOf(code));
    if (issued?.approval.clientId === clientId && Date.now() < issued.expiresAt) return issued;
    throw new InvalidGrantError("The code is unknown or has expired.");
  }
}
