import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";

export const TICKET_MS = 15 * 60_000;

/**
 * Carries a checked request through the consent form, signed for one browser.
 * The server keeps nothing, so no number of strangers' requests can crowd the owner's out.
 */
export class Tickets<Content> {
  readonly #key = randomBytes(32);

  seal(content: Content, browser: string): string {
    const body = Buffer.from(JSON.stringify([Date.now() + TICKET_MS, content])).toString("base64url");
    return `${body}.${this.#sign(body, browser).toString("base64url")}`;
  }

  open(ticket: string, browser: string): Content | undefined {
    const [body = "", signature = ""] = ticket.split(".", 2);
    const given = Buffer.from(signature, "base64url");
    const expected = this.#sign(body, browser);
    if (given.length !== expected.length || !timingSafeEqual(given, expected)) return undefined;
    const [expiresAt, content] = JSON.parse(Buffer.from(body, "base64url").toString()) as [number, Content];
    return Date.now() < expiresAt ? content : undefined;
  }

  #sign(body: string, browser: string): Buffer {
    return createHmac("sha256", this.#key).update(`${body}.${browser}`).digest();
  }
}
