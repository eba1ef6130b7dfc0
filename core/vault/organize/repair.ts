import { MynoteError } from "../../errors.ts";
import { rewriteLinks } from "../../links/rewrite.ts";
import { type Rewriter, UnwritableLink } from "../../links/rewrite-types.ts";
import { maskSecrets } from "../../markdown/secrets.ts";
import type { Decoded } from "../files.ts";
import type { Gate } from "../gate.ts";
import type { VaultFile } from "../types.ts";

export interface Repair {
  /** Rewrites every link of the real text. */
  readonly rewriter: Rewriter;
  /** The same rewrite, for the links that the caller can read; it calls `count` for each that it may know of. */
  readonly shownRewriter: (count: () => void) => Rewriter;
  /** The file's masked text after some other edit, to start from. */
  readonly edited?: string | undefined;
}

/** Reads a file afresh if `isWanted` accepts its text, or it has secrets, whose links the masked text lacks. */
export function openIf(
  gate: Gate,
  file: VaultFile,
  isWanted: (text: string) => boolean,
): Decoded | undefined {
  if (file.kind === "attachment") return undefined;
  const hasSecrets = gate.vault.config.hideSecrets && file.text.includes("[SECRET:");
  if (!hasSecrets && !isWanted(file.text)) return undefined;
  try {
    return gate.catalogue.open(file.path);
  } catch (error) {
    if (gate.policy.isHidden(file.path)) return undefined;
    throw error;
  }
}

/** A file's real text with its links rewritten, and how many of them the caller can see. */
export function repairLinks(gate: Gate, opened: Decoded, repair: Repair): { text: string; count: number } {
  const { file, masked } = opened;
  const isHidden = gate.policy.isHidden(file.path);
  const start = repair.edited ?? file.text;
  let count = 0;
  let isShown = !isHidden;
  try {
    const shown = rewriteLinks(
      file.kind,
      start,
      isHidden ? repair.rewriter : repair.shownRewriter(() => count++),
    );
    isShown &&= count > 0;
    let text = shown;
    if (masked && masked.secrets.length > 0) {
      const real = repair.edited === undefined ? opened.raw : masked.restore(repair.edited);
      text = rewriteLinks(file.kind, real, repair.rewriter);
    }
    // A `==` that comes or goes with a name would pair the markers differently.
    if (masked && text !== opened.raw && maskSecrets(text, file.kind).text !== shown) {
      const message = "That would change which text is secret, so nothing was changed. Avoid == in names.";
      throw new MynoteError("SECRET_CHANGED", message);
    }
    return { text, count };
  } catch (error) {
    if (!(error instanceof UnwritableLink)) throw error;
    throw new MynoteError(
      "INVALID_ARGUMENT",
      `A link${isShown ? ` in ${file.path}` : ""} would break, as Markdown would read a character of the new ` +
        "name or its folder, such as # ` $ or %, as markup. Choose another. Nothing was changed.",
      isShown ? { path: file.path } : {},
    );
  }
}
