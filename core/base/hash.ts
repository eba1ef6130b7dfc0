import { hash } from "node:crypto";
import { detached } from "./text.ts";

/** Sixteen hex digits that identify a text. */
export function contentHash(content: string | Uint8Array): string {
  return detached(hash("sha256", content).slice(0, 16));
}
