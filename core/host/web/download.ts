import { lookup } from "node:dns/promises";
import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import { promisify } from "node:util";
import { brotliDecompress, unzip } from "node:zlib";
import ipaddr from "ipaddr.js";
import { unlessAborted } from "../../base/deadline.ts";
import { hasCode, messageOf, MynoteError } from "../../base/errors.ts";
import { MEGABYTE } from "../../base/limits.ts";
import { hostOf, readBody, send, tooLarge } from "../http.ts";

const MAX_URL_LENGTH = 8192;
const WEB_PAGE = { maxBytes: 5 * MEGABYTE, maxRedirects: 5 };
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const TEXT_TYPE = /^(?:text\/.+|application\/(?:.+\+)?(?:json|xml))$/;

/** What a download depends on; tests put their own in its place. */
export interface Network {
  readonly resolve: (hostname: string) => Promise<string[]>;
  readonly isAllowed: (address: string) => boolean;
  readonly timeoutMs: number;
}

export const INTERNET: Network = {
  resolve: async (hostname) => (await lookup(hostname, { all: true })).map(({ address }) => address),
  isAllowed: isPublicAddress,
  timeoutMs: 20_000,
};

export interface Download {
  /** Where the redirects ended. */
  readonly url: URL;
  readonly type: string;
  readonly charset: string | undefined;
  readonly bytes: Buffer;
}

export async function download(
  address: string,
  cancel: AbortSignal,
  network: Network,
  { maxBytes, maxRedirects } = WEB_PAGE,
): Promise<Download> {
  const timeout = AbortSignal.timeout(network.timeoutMs);
  const signal = AbortSignal.any([cancel, timeout]);
  let url = parseUrl(address.trim());
  try {
    for (let redirects = 0; redirects <= maxRedirects; redirects++) {
      const response = await connect(url, signal, network);
      try {
        const { location } = response.headers;
        if (!location || !REDIRECTS.has(response.statusCode ?? 0))
          return await receive(url, response, maxBytes);
        // Headers arrive as Latin-1, and servers put raw UTF-8 in this one.
        url = parseUrl(Buffer.from(location, "latin1").toString(), url);
      } finally {
        response.destroy();
      }
    }
    throw new MynoteError("FETCH_FAILED", `The page redirects more than ${maxRedirects} times.`);
  } catch (error) {
    cancel.throwIfAborted();
    if (error instanceof MynoteError) throw error;
    if (timeout.aborted) {
      throw new MynoteError(
        "TIMEOUT",
        `${url.host} did not send the page within ${network.timeoutMs / 1000} seconds.`,
      );
    }
    throw new MynoteError("FETCH_FAILED", `Could not fetch from ${url.host}: ${messageOf(error)}`);
  }
}

function parseUrl(text: string, redirectedFrom?: URL): URL {
  const subject = redirectedFrom ? "The address that the page redirects to" : "`url`";
  const url = text.length <= MAX_URL_LENGTH ? URL.parse(text, redirectedFrom?.href) : null;
  if (!url || (url.protocol !== "http:" && url.protocol !== "https:") || url.href.length > MAX_URL_LENGTH) {
    const message = `${subject} must be a whole http:// or https:// address of up to ${MAX_URL_LENGTH} characters.`;
    throw new MynoteError("INVALID_ARGUMENT", message);
  }
  if (url.username || url.password) {
    throw new MynoteError("INVALID_ARGUMENT", `${subject} must not hold a user name or password.`);
  }
  return url;
}

/** The name is resolved once, and the socket is given the very address that was judged, never the name. */
async function connect(url: URL, signal: AbortSignal, network: Network): Promise<IncomingMessage> {
  const host = hostOf(url);
  signal.throwIfAborted();
  const addresses = isIP(host) ? [host] : await unlessAborted(network.resolve(host), signal);
  if (!addresses.every((address) => network.isAllowed(address))) {
    throw new MynoteError(
      "FORBIDDEN",
      `${url.host} is not a public address. Only the public web can be fetched.`,
    );
  }
  let failure: unknown = new Error("it has no address");
  // IPv4 first: a broken IPv6 route tends to hang, where a missing IPv4 route fails at once.
  for (const address of addresses.toSorted((a, b) => isIP(a) - isIP(b))) {
    try {
      return await send({
        protocol: url.protocol,
        host: address,
        port: url.port,
        path: url.pathname + url.search,
        servername: isIP(host) ? undefined : host.replace(/\.$/, ""),
        headers: {
          host: url.host,
          accept: "text/html, application/xhtml+xml, text/markdown;q=0.9, text/*;q=0.8, */*;q=0.1",
          "accept-encoding": "gzip, br",
          "user-agent": "Mozilla/5.0 (compatible; mynote-mcp)",
        },
        signal,
      });
    } catch (error) {
      signal.throwIfAborted();
      failure = error;
    }
  }
  throw failure;
}

async function receive(url: URL, response: IncomingMessage, maxBytes: number): Promise<Download> {
  const { statusCode: status = 0, headers } = response;
  if (status < 200 || status >= 300) {
    throw new MynoteError("FETCH_FAILED", `${url.host} answered with status ${status}.`, { status });
  }
  const contentType = headers["content-type"] || "text/html";
  const type = contentType.split(";", 1)[0]!.trim().toLowerCase();
  if (!TEXT_TYPE.test(type)) {
    throw new MynoteError(
      "UNSUPPORTED",
      `The address gives ${type.slice(0, 100)}, which is no web page or text.`,
    );
  }
  const charset = /;\s*charset="?([^";\s]+)/i.exec(contentType)?.[1];
  const bytes = await readBody(response, maxBytes);
  return {
    url,
    type,
    charset,
    bytes: await decompress(bytes, maxBytes, headers["content-encoding"]?.toLowerCase()),
  };
}

async function decompress(bytes: Buffer, maxBytes: number, encoding = ""): Promise<Buffer> {
  if (encoding === "" || encoding === "identity" || bytes.length === 0) return bytes;
  if (!["gzip", "x-gzip", "deflate", "br"].includes(encoding)) {
    throw new MynoteError(
      "UNSUPPORTED",
      `The page is compressed as ${encoding.slice(0, 100)}, which is not supported.`,
    );
  }
  try {
    const inflate = encoding === "br" ? promisify(brotliDecompress) : promisify(unzip);
    return await inflate(bytes, { maxOutputLength: maxBytes });
  } catch (error) {
    throw hasCode(error, "ERR_BUFFER_TOO_LARGE") ? tooLarge(maxBytes) : error;
  }
}

/** True only for an address on the public internet. A kind of address that is not known to be public is not. */
export function isPublicAddress(text: string): boolean {
  // The library would also read forms such as "010.1", which a socket may take differently.
  if (isIP(text) === 0 || text.includes("%")) return false;
  const address = ipaddr.parse(text);
  if (address instanceof ipaddr.IPv4) return address.range() === "unicast";
  // A network with IPv6 alone reaches every IPv4 site through NAT64, so the address inside decides.
  if (address.match(ipaddr.IPv6.parseCIDR("64:ff9b::/96"))) {
    return isPublicAddress(address.toByteArray().slice(12).join("."));
  }
  return address.match(ipaddr.IPv6.parseCIDR("2000::/3")) && address.range() === "unicast";
}
