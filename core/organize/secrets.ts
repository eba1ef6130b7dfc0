import { MynoteError } from "../base/errors.ts";
import { aroundLinkPaths } from "../markdown/loose-links.ts";
import { maskSecrets } from "../markdown/secrets.ts";
import { kindOf } from "../vault/files.ts";

/** Refuses an undo that would unmask, alter or delete a secret of a file. */
export function assertKeepsSecrets(path: string, current: Buffer, restored: Buffer | undefined): void {
  const kind = kindOf(path);
  if (kind === "attachment") return;
  const secretsIn = (bytes: Buffer | undefined): string[] =>
    maskSecrets(bytes?.toString() ?? "", kind).secrets.map((secret) => aroundLinkPaths(secret).join("\0"));
  const before = secretsIn(current);
  const after = secretsIn(restored);
  const kept = new Set(after);
  if (after.length < before.length || before.some((secret) => !kept.has(secret))) {
    throw new MynoteError(
      "SECRET_CHANGED",
      "Undoing that change would reveal or remove a secret, so it stands.",
    );
  }
}
