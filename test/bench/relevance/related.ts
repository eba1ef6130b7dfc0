// Hides real links, and prints how many of them related_notes gives back in its top ten, beside BM25F on the title.
//   tsx test/bench/relevance/related.ts VAULT...
// Each fifth of the linked pairs is hidden in turn, in both directions. The link goes with its words, or leaves them.
import { contentHash } from "../../../core/base/hash.ts";
import { titleOf } from "../../../core/base/paths.ts";
import { applySplices } from "../../../core/markdown/spans.ts";
import { readFiles } from "../../support/scratch.ts";
import { openVault } from "../../support/vault.ts";
import { baseline } from "./baseline.ts";

const FOLDS = 5;
const tallies: Record<string, { links: number; related_notes: number; BM25F: number }> = {};
const numberOf = (text: string) => parseInt(contentHash(text).slice(0, 6), 16);

async function withVault(notes, use) {
  let close!: () => unknown;
  await use(await openVault({ after: (fn) => (close = fn) }, notes));
  await close();
}

for (const folder of process.argv.slice(2)) {
  const notes = Object.fromEntries(
    Object.entries(readFiles(folder)).filter(([path]) => path.endsWith(".md")),
  );
  const links: any[] = [];
  await withVault(notes, async ({ vault }) => {
    const graph = await vault.links();
    for (const { path: from, parsed } of await vault.notes()) {
      for (const link of parsed.links) {
        const to = graph.resolve(link.target, from)?.path;
        if (to in notes && to !== from)
          links.push({
            from,
            to,
            link,
            fold: numberOf(from < to ? `${from},${to}` : `${to},${from}`) % FOLDS,
          });
      }
    }
  });

  for (const words of ["removed", "kept"]) {
    for (let fold = 0; fold < FOLDS; fold++) {
      const hidden = links.filter((each) => each.fold === fold);
      const cut = (path: string) =>
        hidden
          .filter(({ from }) => from === path)
          .map(({ link }) => ({ ...link, text: words === "kept" ? (link.label ?? link.target) : "" }))
          .filter(({ start }, index, all) => index === 0 || start >= all[index - 1].end);
      const edited = Object.fromEntries(
        Object.entries(notes).map(([path, text]) => [path, applySplices(text as string, cut(path))]),
      );
      const plain = baseline(edited);
      await withVault(edited, async ({ call }) => {
        for (const note of new Set(hidden.map(({ from }) => from))) {
          const wanted = new Set(hidden.filter(({ from }) => from === note).map(({ to }) => to));
          const back = (paths: string[]) => paths.slice(0, 10).filter((path) => wanted.has(path)).length;
          const name = `${folder}, words ${words}, ${numberOf(note) % 2 ? "held-out" : "tune"}`;
          const tally = (tallies[name] ??= { links: 0, related_notes: 0, BM25F: 0 });
          tally.links += wanted.size;
          tally.related_notes += back(
            (await call("related_notes", { note })).results.map(({ path }) => path),
          );
          tally.BM25F += back(plain(titleOf(note)).filter((path) => path !== note));
        }
      });
    }
  }
}

for (const tally of Object.values(tallies))
  for (const key of ["related_notes", "BM25F"]) tally[key] = Number((tally[key] / tally.links).toFixed(3));
console.table(tallies);
