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

/** Takes the excluded files' items out of a list, unless they were asked for, and counts them. */
export async function withoutExcluded<Item>(
  vault: Vault,
  args: { includeExcluded?: boolean },
  all: readonly Item[],
  pathOf: (item: Item) => string,
): Promise<[items: readonly Item[], leftOut: ReturnType<typeof excludedPart>]> {
  if (args.includeExcluded || all.length === 0) return [all, {}];
  const { paths } = await vault.index(ExcludedPaths);
  const items = all.filter((item) => !paths.has(pathOf(item)));
  return [items, excludedPart(all.length - items.length)];
}

/** Like `withoutExcluded`, for a list whose items the excluded files would change. */
export async function listExcluding<Item>(
  vault: Vault,
  args: { includeExcluded?: boolean },
  list: (withExcluded: boolean) => readonly Item[] | Promise<readonly Item[]>,
): Promise<[items: readonly Item[], leftOut: ReturnType<typeof excludedPart>]> {
  const items = await list(args.includeExcluded ?? false);
  const isWhole = args.includeExcluded || (await vault.index(ExcludedPaths)).paths.size === 0;
  return [items, isWhole ? {} : excludedPart(Math.max((await list(true)).length - items.length, 0))];
}
