import {
  compareText,
  defineTool,
  forEachInSlices,
  type LinkGraph,
  type Note,
  page,
  type Vault,
} from "mynote-mcp";
import { addItem, unlessEmpty } from "mynote-mcp/unstable";
import { limit, note, offset } from "./_arguments.ts";

const DEFAULT_LIMIT = 10;
/** The weakest matches share no more than a common word. */
const LEAST_SHARE_OF_BEST = 0.2;
const MAX_RELATED = 100;
const MAX_REASONS = { words: 5, links: 3, tags: 3 };
/** The most that each kind of evidence adds. Words give 1 to the note that shares them best. */
const SHARES = { links: 2, tags: 1, meaning: 1 };
/** A file that this many link to, or an index page of this length, is too general to suggest a shared subject. */
const HUB_LINKS = 300;
const USUAL_LINKS = 20;

/** What another file has in common with the note, each with its weight. */
type Common = Map<string, [name: string, weight: number][]>;

function addCommon(common: Common, holders: readonly string[], name: string): void {
  // The fewer share it, the more it says.
  const weight = Math.max(holders.length - 1, 1) ** -0.75;
  for (const path of holders) addItem(common, path, [name, weight]);
}

function neighboursOf(graph: LinkGraph, path: string): Set<string> {
  return new Set([...graph.linksFrom(path), ...graph.linksTo(path)]);
}

async function commonLinks(graph: LinkGraph, neighbours: Iterable<string>): Promise<Common> {
  const common: Common = new Map();
  await forEachInSlices(neighbours, (path) => {
    const others = neighboursOf(graph, path);
    if (others.size <= HUB_LINKS) addCommon(common, [...others], path);
  });
  await forEachInSlices(common, ([path, shared]) => {
    if (!/\.(?:md|canvas|pdf)$/i.test(path)) common.delete(path);
    // An index page shares links with everything.
    const breadth = Math.max(graph.linksFrom(path).length / USUAL_LINKS, 1);
    for (const entry of shared) entry[1] /= breadth;
  });
  return common;
}

async function commonTags(vault: Vault, { tags }: Note): Promise<Common> {
  const common: Common = new Map();
  if (tags.length === 0) return common;
  const holders = new Map(tags.map((tag) => [tag.toLowerCase(), { tag, paths: [] as string[] }]));
  await forEachInSlices(await vault.notes(), (other) => {
    for (const tag of other.tags) holders.get(tag.toLowerCase())?.paths.push(other.path);
  });
  for (const { tag, paths } of holders.values()) addCommon(common, paths, tag);
  return common;
}

/** From 0 to 1. */
function strength(common: Common, path: string): number {
  const sum = common.get(path)?.reduce((total, [, weight]) => total + weight, 0) ?? 0;
  return sum / (sum + 1);
}

function reasons(common: Common, path: string, count: number): string[] | undefined {
  const best = common.get(path)?.toSorted(([, a], [, b]) => b - a);
  return best?.slice(0, count).map(([name]) => name);
}

export default defineTool({
  name: "related_notes",
  description:
    "Suggest similar notes on a note's subject, with the words, links and tags they share, and if already linked.",
  toolset: "explore",
  effect: "read",
  input: { note, limit, offset },
  async run({ note: name, limit: count = DEFAULT_LIMIT, offset: skip }, { vault }) {
    const source = await vault.read(name);
    const similar = new Map((await vault.similar(source)).map((each) => [each.path, each]));
    const graph = await vault.links();
    const neighbours = neighboursOf(graph, source.path);
    const [links, tags] = [await commonLinks(graph, neighbours), await commonTags(vault, source)];
    const near = await vault.nearInMeaning(source.path);
    const nearness = new Map(near.paths.map((path, rank) => [path, 1 - rank / near.paths.length]));

    const bestByWords = [...similar.values()].reduce((best, { score }) => Math.max(best, score), 0) || 1;
    const ranked = [...new Set([...similar.keys(), ...links.keys(), ...tags.keys(), ...near.paths])]
      .filter((path) => path !== source.path && !similar.get(path)?.excluded)
      .map((path) => {
        const byWords = (similar.get(path)?.score ?? 0) / bestByWords;
        return {
          path,
          score:
            byWords +
            SHARES.links * strength(links, path) +
            SHARES.tags * strength(tags, path) +
            SHARES.meaning * (nearness.get(path) ?? 0),
        };
      })
      .sort((a, b) => b.score - a.score || compareText(a.path, b.path))
      .slice(0, MAX_RELATED);
    const related = ranked.filter(({ score }) => score >= ranked[0]!.score * LEAST_SHARE_OF_BEST);
    const { items, ...rest } = page(related, { offset: skip, limit: count }, ({ path }) => ({
      path,
      linked: neighbours.has(path),
      words: unlessEmpty(similar.get(path)?.words.slice(0, MAX_REASONS.words) ?? []),
      links: reasons(links, path, MAX_REASONS.links),
      tags: reasons(tags, path, MAX_REASONS.tags),
      nearInMeaning: nearness.has(path) || undefined,
    }));
    return {
      path: source.path,
      ...rest,
      results: items,
      meaning: near.notice,
      skipped: await vault.skipped(),
    };
  },
});
