import { MynoteError } from "../base/errors.ts";
import { readLinkText } from "../markdown/link-text.ts";
import { resolveSubpath } from "../markdown/section.ts";
import type { VaultReader } from "../vault/types.ts";
import { LinkGraph } from "./graph.ts";
import type { Reference } from "./rewrite.ts";

export interface ResolvedLink {
  readonly resolved: boolean;
  readonly path?: string;
  readonly subpath?: string | undefined;
  /** Where the subpath's heading or block starts. */
  readonly line?: number | undefined;
  /** The note lacks the heading or block. The link still counts as one to the note. */
  readonly subpathMissing?: true | undefined;
  readonly ambiguous?: readonly string[] | undefined;
}

/** Follows a wikilink, a Markdown link or a bare target, as written in the file `from`. */
export async function resolveLink(vault: VaultReader, text: string, from = ""): Promise<ResolvedLink> {
  const { target, subpath } = readLink(text.trim());
  if (target === "" && from === "") {
    throw new MynoteError(
      "INVALID_ARGUMENT",
      `${text} leads into the note that holds it. Name that note in \`from\`.`,
    );
  }
  const found = (await vault.index(LinkGraph, { wait: false })).resolve(target, from);
  if (!found) return { resolved: false, subpath };
  const file = subpath && !/^#(?:\[\^|$)/.test(subpath) ? await vault.file(found.path) : undefined;
  if (!subpath || file?.kind !== "note") return { resolved: true, ...found, subpath };
  const line = resolveSubpath(file.parsed, subpath)?.line;
  return { resolved: true, ...found, subpath, line, subpathMissing: line === undefined || undefined };
}

function readLink(text: string): Reference {
  const link = readLinkText(text);
  if (link) return link;
  throw new MynoteError(
    "INVALID_ARGUMENT",
    `"${text}" is not a link into the vault, such as [[Note#Heading]].`,
  );
}
