// Untuned BM25F over title, headings and body, with CJK bigrams: the mark that ranking must beat.
import { titleOf } from "../../../core/base/paths.ts";

const [K1, B] = [1.2, 0.75];
const FIELD_WEIGHTS = [3, 2, 1];

function tokensOf(text: string) {
  const runs =
    text
      .normalize("NFKC")
      .toLowerCase()
      .match(/[\u3040-\u30ff\u3400-\u9fff]+|[a-z\d\u00df-\u024f]+/g) ?? [];
  return runs.flatMap((run) =>
    run < "\u3040" || run.length === 1 ? run : Array.from(run.slice(1), (unit, at) => run[at] + unit),
  );
}

export function baseline(notes: Record<string, string>) {
  const paths = Object.keys(notes);
  const fields = paths.map((path) =>
    [titleOf(path), notes[path].match(/^#{1,6} .*/gm)?.join("\n") ?? "", notes[path]].map(tokensOf),
  );
  const postings = new Map<string, Map<string, number>>();
  FIELD_WEIGHTS.forEach((weight, field) => {
    const average = fields.reduce((sum, note) => sum + note[field].length, 0) / paths.length;
    paths.forEach((path, note) => {
      const tokens = fields[note][field];
      for (const token of tokens) {
        const counts = postings.get(token) ?? new Map();
        counts.set(path, (counts.get(path) ?? 0) + weight / (1 - B + (B * tokens.length) / average));
        postings.set(token, counts);
      }
    });
  });
  return (query: string) => {
    const scores = new Map<string, number>();
    for (const token of new Set(tokensOf(query))) {
      const counts = postings.get(token) ?? new Map();
      const rarity = Math.log(1 + (paths.length - counts.size + 0.5) / (counts.size + 0.5));
      for (const [path, count] of counts)
        scores.set(path, (scores.get(path) ?? 0) + (rarity * count) / (count + K1));
    }
    return [...scores].sort((a, b) => b[1] - a[1]).map(([path]) => path);
  };
}
