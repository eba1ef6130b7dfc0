import type { LinkGraph } from "../links/graph.ts";
import type { VaultFile, VaultIndex } from "../vault/types.ts";
import type { LinkValue } from "./values.ts";

export interface Links {
  readonly all: LinkValue[];
  readonly embeds: LinkValue[];
}

/** Keeps resolved links between queries: a filter on `file.links` needs those of every file. */
export class LinkCache implements VaultIndex {
  readonly #paths = new Set<string>();
  readonly #links = new Map<string, Links>();

  set({ path }: VaultFile): void {
    // A new file can redirect any note's links, where an edit changes only its own.
    if (this.#paths.has(path)) this.#links.delete(path);
    else if (this.#links.size > 0) this.#links.clear();
    this.#paths.add(path);
  }

  delete(path: string): void {
    this.#paths.delete(path);
    this.#links.clear();
  }

  links(path: string, graph: LinkGraph): Links {
    const known = this.#links.get(path);
    if (known) return known;
    const links: Links = { all: [], embeds: [] };
    for (const { target, subpath = "", label, embed, path: leadsTo } of graph.outgoing(path)) {
      const link: LinkValue = { type: "link", target: target + subpath, label, path: leadsTo };
      links.all.push(link);
      if (embed) links.embeds.push(link);
    }
    this.#links.set(path, links);
    return links;
  }
}
