export interface Question {
  query: string;
  relevant: string[];
}

const DEPTH = 5;
const discounted = (gains: number[]) =>
  gains.slice(0, DEPTH).reduce((sum, gain, rank) => sum + gain / Math.log2(rank + 2), 0);

export async function meanNdcg(
  questions: Question[],
  search: (query: string) => string[] | Promise<string[]>,
) {
  let sum = 0;
  for (const { query, relevant } of questions) {
    const gains = (await search(query)).map((path) => Number(relevant.includes(path)));
    sum += discounted(gains) / discounted(relevant.map(() => 1));
  }
  return sum / questions.length;
}
