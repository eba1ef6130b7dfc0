import type { Request, Response } from "express";
import { z } from "zod";
import type { Runtime } from "../../core/runtime/runtime.ts";
import type { Codes } from "./codes.ts";
import { sendConsent, sendProblem } from "./page.ts";
import { choicesOf } from "./policies.ts";
import { destinationOf, withParameters } from "./redirects.ts";
import { isPassphrase, randomSecret } from "./secrets.ts";
import type { OAuthStore } from "./store.ts";
import { addressOf, type Allowance, Throttle } from "./throttle.ts";
import { Tickets } from "./tickets.ts";
import { wordingFor } from "./wording.ts";

export const WRONG_PASSPHRASES: Allowance = { perAddress: 5, total: 15, windowMs: 15 * 60_000 };

/** An authorization request that has passed every check. */
export interface Petition {
  readonly clientId: string;
  readonly clientName: string;
  readonly redirectUri: string;
  readonly challenge: string;
  readonly state?: string;
}

const formSchema = z.object({
  ticket: z.string(),
  decision: z.enum(["allow", "deny"]),
  policy: z.string().default(""),
  passphrase: z.string().default(""),
});

/** Asks the owner, and takes the answer. No sign-in is remembered: each approval needs the passphrase. */
export class Consent {
  readonly #log: Runtime["log"];
  readonly #config: Runtime["config"];
  readonly #store: OAuthStore;
  readonly #codes: Codes;
  readonly #resource: URL;
  readonly #cookie: string;
  readonly #tickets = new Tickets<Petition>();
  readonly #guesses = new Throttle(WRONG_PASSPHRASES);

  constructor({ config, log }: Runtime, store: OAuthStore, codes: Codes, resource: URL) {
    this.#log = log;
    this.#config = config;
    this.#store = store;
    this.#codes = codes;
    this.#resource = resource;
    // The prefix keeps a neighbouring subdomain from setting it.
    this.#cookie = `${resource.protocol === "https:" ? "__Host-" : ""}mynote-consent`;
  }

  ask(petition: Petition, response: Response): void {
    const words = wordingFor(response);
    if (!this.#store.read().passphrase) return sendProblem(response, 503, words.noPassphrase);
    // Kept if there is one, so that a page in another tab still works.
    const browser = this.#browserOf(response.req) ?? randomSecret();
    const secure = this.#resource.protocol === "https:";
    response.cookie(this.#cookie, browser, { httpOnly: true, sameSite: "lax", secure });
    const ticket = this.#tickets.seal(petition, browser);
    sendConsent(response, 200, { ...petition, ticket, choices: choicesOf(this.#config, words), chosen: "" });
  }

  async decide(request: Request, response: Response): Promise<void> {
    const words = wordingFor(response);
    const choices = choicesOf(this.#config, words);
    const form = formSchema.safeParse(request.body).data;
    const browser = this.#browserOf(request);
    const petition = form && browser && this.#tickets.open(form.ticket, browser);
    if (!form || !petition) return sendProblem(response, 403, words.expired);
    const { clientId, clientName, redirectUri, challenge, state } = petition;
    const { ticket, policy } = form;
    const answer = (result: Record<string, string>): void =>
      response.redirect(
        303,
        withParameters(redirectUri, { ...result, state, iss: issuerOf(this.#resource) }),
      );
    const askAgain = (status: number, problem: string): void =>
      sendConsent(response, status, { ...petition, ticket, choices, chosen: policy, problem });

    if (form.decision === "deny") return answer({ error: "access_denied" });
    if (!choices.some(({ value }) => value === policy)) return askAgain(400, words.choose);
    const { passphrase } = this.#store.read();
    if (!passphrase) return sendProblem(response, 503, words.noPassphrase);

    // Counted before it is checked, so that guesses sent all at once are limited too.
    const turn = this.#guesses.take(addressOf(request));
    if (turn.retryAfter !== undefined) {
      response.setHeader("retry-after", turn.retryAfter);
      return askAgain(429, words.tooManyWrong(Math.ceil(turn.retryAfter / 60)));
    }
    if (!(await isPassphrase(form.passphrase, passphrase))) {
      this.#log.warn(`Wrong passphrase on the consent page, from ${addressOf(request)}.`);
      return askAgain(403, words.wrong);
    }
    turn.refund();
    this.#log.info(`Allowed "${clientName}" at ${destinationOf(redirectUri)}: ${policy || "read only"}.`);
    const approval = { clientId, redirectUri, policy: policy || null, resource: this.#resource.href };
    answer({ code: this.#codes.issue(approval, challenge) });
  }

  #browserOf({ headers }: Request): string | undefined {
    return new RegExp(`(?:^|; *)${this.#cookie}=([\\w-]{43})(?:;|$)`).exec(headers.cookie ?? "")?.[1];
  }
}

/** With its final slash, as the SDK's metadata has it. Clients compare the two exactly. */
export function issuerOf(resource: URL): string {
  return `${resource.origin}/`;
}
