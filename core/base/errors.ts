/** The codes that the product raises. Plugins may use their own as well. */
export type ErrorCode =
  | "INVALID_ARGUMENT"
  | "INVALID_CONFIG"
  | "INVALID_PATH"
  | "INVALID_YAML"
  | "INVALID_QUERY"
  | "FILE_NOT_FOUND"
  | "HEADING_NOT_FOUND"
  | "TEXT_NOT_FOUND"
  | "UNKNOWN_TOOL"
  | "AMBIGUOUS"
  | "ALREADY_EXISTS"
  | "CONFLICT"
  | "FORBIDDEN"
  | "PENDING"
  | "WOULD_TRUNCATE"
  | "SECRET_CHANGED"
  | "NOT_UTF8"
  | "ICLOUD_PLACEHOLDER"
  | "UNREAD_NOTES"
  | "TOO_LARGE"
  | "UNSUPPORTED"
  | "TIMEOUT"
  | "CANCELLED"
  | "VAULT_UNAVAILABLE"
  | "HIDDEN_FILES_MISSING"
  | "IO_ERROR"
  | "TOOL_FAILED"
  | (string & {});

/** A failure that the caller can act on. The message names the cause and how to recover. */
export class MynoteError extends Error {
  override readonly name = "MynoteError";
  readonly code: ErrorCode;
  /** Facts for the caller, such as `candidates` or `headings`; they are sent beside the message. */
  readonly details: Record<string, unknown>;

  constructor(code: ErrorCode, message: string, details: Record<string, unknown> = {}) {
    super(message);
    this.code = code;
    this.details = details;
  }
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes((error as { code?: string } | null | undefined)?.code ?? "");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** What `read` gives, or undefined if it throws. For work whose every failure means the same. */
export function orNothing<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
