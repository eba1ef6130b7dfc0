import { type IncomingMessage, request as plainRequest } from "node:http";
import { request as secureRequest, type RequestOptions } from "node:https";
import { MynoteError } from "../base/errors.ts";
import { MEGABYTE } from "../base/limits.ts";

/** Sends a request with no body, on a connection of its own. Redirects are not followed. */
export function send(options: RequestOptions): Promise<IncomingMessage> {
  const request = options.protocol === "https:" ? secureRequest : plainRequest;
  return new Promise((resolve, reject) => {
    request({ ...options, agent: false }, resolve)
      .on("error", reject)
      .end();
  });
}

export function tooLarge(maxBytes: number): MynoteError {
  const size = maxBytes < MEGABYTE ? `${maxBytes / 1024} KB` : `${maxBytes / MEGABYTE} MB`;
  return new MynoteError("TOO_LARGE", `The response is larger than ${size}.`);
}

/** Stops reading, and drops the connection, at the first byte past `maxBytes`. */
export async function readBody(response: IncomingMessage, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > maxBytes) throw tooLarge(maxBytes);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** A URL's host as a socket wants it: an IPv6 address has no brackets. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, "");
}
