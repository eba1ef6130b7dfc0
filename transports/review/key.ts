// A model can send whatever the card can. So a decision from a card counts only if it is signed with a key that the
// owner has copied from the review page, and that no reply to a client ever holds.
import { createHmac, randomBytes } from "node:crypto";
import { join } from "node:path";
import { replaceFile } from "../../core/store/disk/replace-file.ts";
import { isSameSecret, readPrivate } from "../secrets.ts";
import { type Decision, signedText } from "./protocol.ts";

const fileIn = (stateDir: string): string => join(stateDir, "approval-key");

/** Made on first use. */
export function approvalKey(stateDir: string): string {
  const kept = readPrivate(fileIn(stateDir))?.trim();
  if (kept) return kept;
  const key = randomBytes(16).toString("hex");
  replaceFile(fileIn(stateDir), key);
  return key;
}

export function isSigned(stateDir: string, decision: Decision, proof = ""): boolean {
  const key = readPrivate(fileIn(stateDir))?.trim();
  return !!key && isSameSecret(createHmac("sha256", key).update(signedText(decision)).digest("hex"), proof);
}
