import { randomBytes } from "node:crypto";
import { privateFile, readPrivate, writePrivate } from "../private-file.ts";

/**
 * The token of a server that was given none, made on first use. Clients store it, so it outlives the process.
 * Each port has its own, since another server may have another vault or policy.
 */
export function ownToken(port: number): string {
  const file = privateFile(`token-${port}`);
  const read = (): string | undefined => /^[\da-f]{64}$/.exec(readPrivate(file)?.trim() ?? "")?.[0];
  if (!read()) writePrivate(file, `${randomBytes(32).toString("hex")}\n`);
  const token = read();
  if (!token) throw new Error(`${file} cannot be kept from other users`);
  return token;
}
