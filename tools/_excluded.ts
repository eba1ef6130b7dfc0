import { type Vault, type VaultFile, type VaultIndex, z } from "mynote-mcp";

export const includeExcluded = z.boolean().optional();

/** The part of a reply that says how many more results lie in the vault's excluded files. */
export function excludedPart(count: number | undefined): { excluded?: number; notice?: string } {
  if (!count) return {};
  const notice = `${count} more in the vault's "Excluded files". Repeat with includeExcluded: true to see them.`;
  return { excluded: count, notice };
}

class ExcludedPaths implements VaultIndex {
  readonly paths = new Set<string>();

  set({ path, excluded }: VaultFile): void {
    if (excluded) this.paths.add(path);
    else this.paths.delete(path);
  }

  delete(path: string): void {
    this.paths.delete(path);
  }
}

/** Makes a list, and counts what the excluded files would add to it. */
export async function listExcluding<Item>(
  vault: Vault,
  args: { includeExcluded?: boolean },
  list: (withExcluded: boolean) => readonly Item[] | Promise<readonly Item[]>,
): Promise<[items: readonly Item[], leftOut: ReturnType<typeof excludedPart>]> {
  const items = await list(args.includeExcluded ?? false);
  const isWhole = args.includeExcluded || (await vault.index(ExcludedPaths)).paths.size === 0;
  return [items, isWhole ? {} : excludedPart(Math.max((await list(true)).length - items.length, 0))];
}
