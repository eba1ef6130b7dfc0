// Client ID metadata documents: the client's id is an https address, at which it describes itself.
import { InvalidClientError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { z } from "zod";
import { messageOf, MynoteError } from "../../core/base/errors.ts";
import type { Logger } from "../../core/base/log.ts";
import { download, INTERNET } from "../../core/host/web/download.ts";

const MAX_ID_LENGTH = 512;
/** A redirect would let one site speak under another's name. */
const BOUNDS = { maxBytes: 16 * 1024, maxRedirects: 0 };
const TIMEOUT_MS = 5000;

const documentSchema = z.object({
  client_id: z.string(),
  client_name: z.string().default(""),
  redirect_uris: z.array(z.string()),
  token_endpoint_auth_method: z.string().default("none"),
  token_endpoint_auth_methods_supported: z.array(z.string()).default([]),
  client_secret: z.never().optional(),
});

export interface Description {
  readonly name: string;
  readonly redirectUris: string[];
}

export class UnreadDocument extends InvalidClientError {
  /** The site's answer, if it gave one. */
  readonly status: unknown;

  constructor(cause: unknown) {
    super(
      "Its metadata document could not be read. Remove the connector and add it again, or see the server's log.",
    );
    this.status = cause instanceof MynoteError ? cause.details.status : undefined;
  }
}

/** The host that vouches for a client. One that registered itself has none. */
export function publisherOf(clientId: string): string | undefined {
  return clientId.startsWith("https://") ? URL.parse(clientId)?.host : undefined;
}

/** Anyone can name any address, so only the public web is asked, and only the log says why it failed. */
export async function fetchDescription(clientId: string, log: Logger): Promise<Description> {
  const { origin, pathname, search } = new URL(clientId);
  // What parsing would change or drop, such as dot segments, credentials and a fragment, is not allowed.
  if (clientId !== origin + pathname + search || pathname === "/" || clientId.length > MAX_ID_LENGTH) {
    throw new InvalidClientError(
      `client_id must be a plain https address with a path, of at most ${MAX_ID_LENGTH} characters.`,
    );
  }
  const network = { ...INTERNET, timeoutMs: TIMEOUT_MS };
  const json: unknown = await download(clientId, new AbortController().signal, network, BOUNDS)
    .then(({ bytes }) => JSON.parse(new TextDecoder().decode(bytes)))
    .catch((error: unknown) => {
      // A parser's message would quote a stranger's text.
      const cause = error instanceof SyntaxError ? "It is not JSON." : messageOf(error);
      log.warn(`OAuth: could not read ${clientId}. ${cause}`);
      throw new UnreadDocument(error);
    });

  const { data, error } = documentSchema.safeParse(json);
  if (!data) {
    const field = String(error.issues[0]!.path[0] ?? "top level");
    throw new InvalidClientError(`Its metadata document has a bad ${field}.`);
  }
  if (data.client_id !== clientId)
    throw new InvalidClientError("Its metadata document names another client_id.");
  // ChatGPT prefers private_key_jwt, and lists none as well.
  if (![data.token_endpoint_auth_method, ...data.token_endpoint_auth_methods_supported].includes("none")) {
    throw new InvalidClientError("Its metadata document must allow the token_endpoint_auth_method none.");
  }
  return { name: data.client_name, redirectUris: data.redirect_uris };
}
