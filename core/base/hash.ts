import { createHash } from "node:crypto";

/** Sixteen hex digits that identify a text. */
export function contentHash(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest().toString("hex", 0, 8);
}
