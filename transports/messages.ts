import { MAX_MESSAGE_BYTES, MEGABYTE } from "../core/base/limits.ts";

export type Id = string | number;

/** Any JSON-RPC message. The SDKs check the details; transports look only at these fields. */
export interface Message {
  jsonrpc: "2.0";
  id?: Id | null;
  method?: string;
  params?: { _meta?: Record<string, unknown>; [key: string]: unknown };
  result?: Record<string, unknown>;
  error?: { code: number; message: string };
}

export interface Request extends Message {
  id: Id;
  method: string;
}

export type Send = (message: Message, relatedRequestId?: Id) => void;

export const PARSE_ERROR = -32700;
export const INVALID_REQUEST = -32600;
export const INVALID_PARAMS = -32602;
export const INTERNAL_ERROR = -32603;
export const SERVER_ERROR = -32000;
export const RESOURCE_NOT_FOUND = -32002;

/** How much of each end of an oversized message is searched for its id. */
export const EDGE_BYTES = 512;

/** Both SDKs send a thrown error's numeric `code` to the client. */
export class ProtocolError extends Error {
  readonly code: number;
  readonly data: unknown;

  constructor(code: number, message: string, data?: unknown) {
    super(message);
    this.code = code;
    this.data = data;
  }
}

export function isRequest(message: Message): message is Request {
  return message.method !== undefined && (typeof message.id === "string" || typeof message.id === "number");
}

/** Whether a message is of revision 2026-07-28 or later, which has no handshake. */
export function isModern(message: Message | undefined): boolean {
  return message?.params?._meta?.["io.modelcontextprotocol/protocolVersion"] !== undefined;
}

export function cancelledId(message: Message): Id | undefined {
  return message.method === "notifications/cancelled" ? (message.params?.requestId as Id) : undefined;
}

export function errorReply(id: Id | null, code: number, message: string): Message {
  return { jsonrpc: "2.0", id, error: { code, message } };
}

const STRICT_UTF8 = new TextDecoder("utf-8", { fatal: true });

/** Throws for bytes that are not UTF-8, which would otherwise reach a note garbled. */
export function parseJson(bytes: Uint8Array): unknown {
  return JSON.parse(STRICT_UTF8.decode(bytes));
}

/** Some clients write `null` for an absent member, which the SDKs refuse. */
export function dropNulls(message: Message | null): void {
  if (message?.params === null) delete message.params;
  if (message?.params?.arguments === null) delete message.params.arguments;
}

/** Passes on the message in one line or frame, or answers with the reason why it is invalid. */
export function decodeMessage(bytes: Buffer, receive: (message: Message) => void, send: Send): void {
  if (bytes.length > MAX_MESSAGE_BYTES) return send(tooLargeReply(bytes, bytes));
  let value: unknown;
  try {
    value = parseJson(bytes);
  } catch {
    return send(errorReply(null, PARSE_ERROR, "Parse error: the message is not JSON in UTF-8."));
  }
  if (typeof value !== "object" || value === null || !("method" in value || "id" in value)) {
    return send(errorReply(null, INVALID_REQUEST, "Invalid request: send one JSON-RPC object at a time."));
  }
  dropNulls(value as Message);
  receive(value as Message);
}

export function tooLargeText(): string {
  return `The message is larger than ${MAX_MESSAGE_BYTES / MEGABYTE} MB and was not read. Send a smaller one.`;
}

/** Refuses a message that is too large to parse. Its id stands before or after `params`, so at one end. */
export function tooLargeReply(head: Buffer, tail: Buffer): Message {
  const opening = /^\s*\{[^{[]*?"id"\s*:\s*(-?\d+|"[^"\\]*")/;
  const closing = /[{,]\s*"id"\s*:\s*(-?\d+|"[^"\\]*")[^{}[\]]*\}\s*$/;
  const id = (
    opening.exec(head.subarray(0, EDGE_BYTES).toString()) ??
    closing.exec(tail.subarray(-EDGE_BYTES).toString())
  )?.[1];
  const value = id === undefined ? null : id.startsWith('"') ? id.slice(1, -1) : Number(id);
  return errorReply(value, INVALID_REQUEST, tooLargeText());
}

/** Whether a client's capabilities say that it can put a form to its user. An empty `elicitation` means so. */
export function showsForms(capabilities: unknown): boolean {
  const { elicitation } = Object(capabilities) as { elicitation?: { form?: object; url?: object } };
  return !!elicitation && (!!elicitation.form || !elicitation.url);
}
