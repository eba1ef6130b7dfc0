import { plainNumber } from "../operators.ts";
import type { Value } from "../values.ts";

/** Passes over whatever is no number, and gives nothing when no number is left. */
function overNumbers(calculate: (numbers: number[]) => number): (values: Value[]) => number | null {
  return (values) => {
    const numbers = values.map(plainNumber).filter((number) => number !== undefined);
    return numbers.length === 0 ? null : calculate(numbers);
  };
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

function mean(numbers: number[]): number {
  return sum(numbers) / numbers.length;
}

function median(numbers: number[]): number {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

function stddev(numbers: number[]): number {
  const centre = mean(numbers);
  return Math.sqrt(mean(numbers.map((number) => (number - centre) ** 2)));
}

export const STATISTICS = {
  max: overNumbers((numbers) => numbers.reduce((a, b) => Math.max(a, b))),
  mean: overNumbers(mean),
  median: overNumbers(median),
  min: overNumbers((numbers) => numbers.reduce((a, b) => Math.min(a, b))),
  stddev: overNumbers(stddev),
  sum: overNumbers(sum),
};
