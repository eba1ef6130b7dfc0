import type { IncomingMessage } from "node:http";
import { MAX_MESSAGE_BYTES } from "../../core/base/limits.ts";
import {
  dropNulls,
  INVALID_REQUEST,
  type Message,
  PARSE_ERROR,
  parseJson,
  tooLargeText,
} from "../messages.ts";
import { Refusal } from "./refusal.ts";

/** A request's JSON body. It comes from `request.body` when a host's body parser has read the stream. */
export async function readMessages(
  request: IncomingMessage & { body?: unknown },
): Promise<Message | Message[]> {
  let body = request.readableEnded ? request.body : await readBytes(request);
  if (typeof body === "string") body = Buffer.from(body);
  try {
    if (body instanceof Uint8Array) body = parseJson(body);
  } catch {
    throw new Refusal(400, "Parse error: the body is not JSON in UTF-8.", { code: PARSE_ERROR });
  }
  if (typeof body !== "object" || body === null) {
    throw new Refusal(400, "Invalid request: the body is not a JSON-RPC message.", { code: INVALID_REQUEST });
  }
  for (const message of [body].flat()) dropNulls(message as Message);
  return body as Message | Message[];
}

/** Past the limit it refuses at once, but goes on discarding, so that the client gets to read the refusal. */
function readBytes(request: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    let chunks: Buffer[] | undefined = [];
    let bytes = 0;
    const refuse = (): void => {
      chunks = undefined;
      reject(new Refusal(413, tooLargeText(), { code: INVALID_REQUEST }));
    };
    if (Number(request.headers["content-length"]) > MAX_MESSAGE_BYTES) refuse();
    request.on("data", (chunk: Buffer) => {
      chunks?.push(chunk);
      bytes += chunk.length;
      if (chunks && bytes > MAX_MESSAGE_BYTES) refuse();
    });
    request.on("end", () => resolve(Buffer.concat(chunks?.splice(0) ?? [])));
    request.on("error", () => reject(new Refusal(400, "The request was cut short.")));
  });
}
