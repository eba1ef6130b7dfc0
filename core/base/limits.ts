export const MEGABYTE = 1024 * 1024;

export const DEFAULT_PORT = 7391;

/** The most UTF-8 bytes in one reply's text; clients cut or warn beyond it. */
export const MAX_REPLY_BYTES = 25_000;

/** The share of a reply that a tool may fill with its main list or text. */
export const PAGE_BYTES = 22_000;

export const MAX_NOTE_BYTES = 16 * MEGABYTE;

export const MAX_ATTACHMENT_BYTES = 64 * MEGABYTE;

/** The largest attachment as base64, even when wrapped in lines, inside a JSON-RPC message. */
export const MAX_MESSAGE_BYTES = 96 * MEGABYTE;
