import { createHash, randomBytes, scrypt, timingSafeEqual } from "node:crypto";
import { MynoteError } from "../../core/base/errors.ts";
import { MEGABYTE } from "../../core/base/limits.ts";
import type { StoredPassphrase } from "./format.ts";

const MIN_PASSPHRASE_LENGTH = 12;
const MAX_PASSPHRASE_LENGTH = 1024;
/** 32 MB a guess: as hard as the usual N = 2^17, on a server with little memory. */
const COST = { N: 2 ** 15, r: 8, p: 3 };
const MAX_SCRYPT_BYTES = 256 * MEGABYTE;

export function randomSecret(): string {
  return randomBytes(32).toString("base64url");
}

/** For random secrets only. They cannot be guessed, so the hash needs no salt and its comparison no disguise. */
export function hashOf(secret: string): string {
  return createHash("sha256").update(secret).digest("hex");
}

export async function hashPassphrase(passphrase: string): Promise<StoredPassphrase> {
  const { length } = canonical(passphrase);
  if (length < MIN_PASSPHRASE_LENGTH || length > MAX_PASSPHRASE_LENGTH || /\p{Cc}/u.test(passphrase.trim())) {
    const rule = `one line of ${MIN_PASSPHRASE_LENGTH} to ${MAX_PASSPHRASE_LENGTH} characters`;
    throw new MynoteError("INVALID_ARGUMENT", `The passphrase must be ${rule}.`);
  }
  const recipe = { algorithm: "scrypt" as const, ...COST, salt: randomBytes(16).toString("hex") };
  return { ...recipe, hash: (await derive(passphrase, recipe)).toString("hex") };
}

export async function isPassphrase(attempt: string, stored: StoredPassphrase): Promise<boolean> {
  return timingSafeEqual(await derive(attempt, stored), Buffer.from(stored.hash, "hex"));
}

/** A phone's keyboard and a terminal may differ in width, in composition and in a space at the end. */
function canonical(passphrase: string): string {
  return passphrase.normalize("NFKC").trim();
}

function derive(passphrase: string, { N, r, p, salt }: typeof COST & { salt: string }): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const options = { N, r, p, maxmem: MAX_SCRYPT_BYTES };
    scrypt(canonical(passphrase), Buffer.from(salt, "hex"), 32, options, (error, key) =>
      error ? reject(error) : resolve(key),
    );
  });
}
