import { hasCode } from "../../errors.ts";
import { parseNote } from "../../markdown/parse.ts";
import type { Vault } from "../../vault/vault.ts";
import type { Target } from "./types.ts";

const MAX_LINK_LENGTH = 4096;

/** Finds a file of any kind by path, name, alias or link text, such as `![[a.png|200]]` or `a.pdf#page=3`. */
export async function findTarget(vault: Vault, request: string): Promise<Target> {
  const name = request.trim();
  const link = /^!?\[/.test(name) ? linkIn(name) : undefined;
  try {
    // A file's own name may hold `#` or `|`, so a bare name is first taken as it stands.
    if (!link) return await vault.find(name, { anyKind: true });
    return { ...(await vault.find(link.target, { anyKind: true })), subpath: link.subpath };
  } catch (error) {
    const isLinkText = !link && /[#|]/.test(name) && hasCode(error, "FILE_NOT_FOUND", "INVALID_PATH");
    if (!isLinkText || !linkIn(`[[${name}]]`)) throw error;
    return findTarget(vault, `[[${name}]]`);
  }
}

function linkIn(text: string): { target: string; subpath?: string } | undefined {
  const [link] = text.length <= MAX_LINK_LENGTH ? parseNote(text).links : [];
  if (link?.start !== 0 || link.end !== text.length || link.target === "") return undefined;
  // With no note to start from, a relative link is looked up by the end of its path.
  return { target: link.target.replace(/^(\.{0,2}\/)+/, ""), subpath: link.subpath };
}
