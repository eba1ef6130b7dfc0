import { createHmac, randomBytes } from "node:crypto";
import { isSameSecret } from "../secrets.ts";

export const TICKET_MS = 15 * 60_000;

/**
 * Carries a checked request through the consent form, signed for one browser.
 * The server keeps nothing, so no number of strangers' requests can crowd the owner's out.
 */
export class Tickets<Content> {
  readonly #key = randomBytes(32);

  seal(content: Content, browser: string): string {
    const body = Buffer.from(JSON.stringify([Date.now() + TICKET_MS, content])).toString("base64url");
    return `${body}.${this.#sign(body, browser)}`;
  }

  open(ticket: string, browser: string): Content | undefined {
    const [body = "", signature = ""] = ticket.split(".", 2);
    if (!isSameSecret(this.#sign(body, browser), signature)) return undefined;
    const [expiresAt, content] = JSON.parse(Buffer.from(body, "base64url").toString()) as [number, Content];
    return Date.now() < expiresAt ? content : undefined;
  }

  #sign(body: string, browser: string): string {
    return createHmac("sha256", this.#key).update(`${body}.${browser}`).digest("base64url");
  }
}
