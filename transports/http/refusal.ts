import { type ServerResponse, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { errorReply, SERVER_ERROR } from "../messages.ts";

/** Ends a request or an upgrade with an HTTP error, whose body is a JSON-RPC error. */
export class Refusal extends Error {
  readonly status: number;
  readonly #headers: Record<string, string>;
  readonly #body: object;

  constructor(status: number, message: string, options: { code?: number; headers?: object } = {}) {
    super(message);
    this.status = status;
    this.#headers = { ...options.headers };
    this.#body = errorReply(null, options.code ?? SERVER_ERROR, message);
  }

  answer(response: ServerResponse): void {
    if (response.headersSent) response.destroy();
    else sendJson(response, this.status, this.#body, this.#headers);
  }

  answerUpgrade(socket: Duplex): void {
    const body = JSON.stringify(this.#body);
    const headers = { ...this.#headers, ...jsonHeaders(body), connection: "close" };
    socket.end(responseHead(this.status, headers) + body, () => socket.destroy());
  }
}

export function sendJson(response: ServerResponse, status: number, value: object, headers = {}): void {
  const body = JSON.stringify(value);
  response.writeHead(status, { ...headers, ...jsonHeaders(body) }).end(body);
}

/** The status line and headers, for a socket that Node's HTTP server has handed over. */
export function responseHead(status: number, headers: Record<string, string>): string {
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
  return `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${lines.join("")}\r\n`;
}

function jsonHeaders(body: string): Record<string, string> {
  const length = String(Buffer.byteLength(body));
  return { "content-type": "application/json", "content-length": length, "cache-control": "no-store" };
}
