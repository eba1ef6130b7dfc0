import { MynoteError } from "../base/errors.ts";
import { type Reference, rewriteLinks, UnwritableLink } from "../links/rewrite.ts";
import { maskSecrets } from "../markdown/secrets.ts";
import type { Decoded } from "../vault/files.ts";
import type { Gate } from "../vault/gate.ts";

/**
 * Gives what a link must say instead, or undefined to leave it. `isShown` is false for a link that may lie in a
 * secret or a hidden file. A link that `leadsToHidden` is not counted.
 */
export type LinkRepair = (
  link: Reference,
  isShown: boolean,
) => (Partial<Reference> & { readonly leadsToHidden?: boolean }) | undefined;

export interface Repaired {
  /** The real text. */
  readonly text: string;
  /** The masked text. */
  readonly shown: string;
  /** The rewritten links that the caller can see. */
  readonly count: number;
}

/** Rewrites a file's links. `edited` is its masked text after some other edit, to start from. */
export function repairLinks(
  gate: Gate,
  opened: Decoded,
  edited: string | undefined,
  repair: LinkRepair,
): Repaired {
  const { file, masked } = opened;
  const isShown = !gate.policy.isHidden(file.path);
  let count = 0;
  try {
    const shown = rewriteLinks(file.kind, edited ?? file.text, (link) => {
      const next = repair(link, isShown);
      if (next && isShown && !next.leadsToHidden) count++;
      return next;
    });
    let text = shown;
    if (masked && masked.secrets.length > 0) {
      const real = edited === undefined ? opened.raw : masked.restore(edited);
      text = rewriteLinks(file.kind, real, (link) => repair(link, false));
    }
    // A `==` that comes or goes with a name would pair the markers differently.
    if (masked && text !== opened.raw && maskSecrets(text, file.kind).text !== shown) {
      const message = "That would change which text is secret, so nothing was changed. Avoid == in names.";
      throw new MynoteError("SECRET_CHANGED", message);
    }
    return { text, shown, count };
  } catch (error) {
    if (!(error instanceof UnwritableLink)) throw error;
    throw new MynoteError(
      "INVALID_ARGUMENT",
      `A link${count > 0 ? ` in ${file.path}` : ""} would break, as Markdown would read a character of the new ` +
        "name or its folder, such as # ` $ or %, as markup. Choose another. Nothing was changed.",
      count > 0 ? { path: file.path } : {},
    );
  }
}
