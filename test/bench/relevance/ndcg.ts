export interface Question {
  query: string;
  relevant: string[];
  /** These earn half as much. */
  partial?: string[];
  also?: string[];
  style?: string;
  half?: string;
}

const DEPTH = 5;
const discounted = (gains: number[]) =>
  gains.slice(0, DEPTH).reduce((sum, gain, rank) => sum + gain / Math.log2(rank + 2), 0);

export async function meanNdcg(
  questions: Question[],
  search: (question: Question) => string[] | Promise<string[]>,
) {
  let sum = 0;
  for (const question of questions) {
    const { relevant, partial = [] } = question;
    const gainOf = (path: string) => (relevant.includes(path) ? 1 : Number(partial.includes(path)) / 2);
    sum +=
      discounted((await search(question)).map(gainOf)) / discounted([...relevant, ...partial].map(gainOf));
  }
  return sum / questions.length;
}
