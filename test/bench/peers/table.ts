import { percentile } from "../measure.ts";
import { figure, table, verdict } from "../report.ts";
import type { Contestant, Series } from "./compare.ts";

/** `target` is the most that our figure may be, as a multiple of the best peer's. */
const ROWS: { label: string; series: Series; target?: number; unit?: string; percent?: number }[] = [
  { label: "search p50", series: "search", target: 0.2 },
  { label: "search p95", series: "search", target: 0.2, percent: 95 },
  { label: "reply size for 10 hits", series: "replyKb", target: 1, unit: "KB" },
  { label: "list_tags p50", series: "tags", target: 0.5 },
  { label: "read p50", series: "read", target: 1.25 },
  { label: "backlinks p50", series: "backlinks", target: 1.25 },
  { label: "append p50", series: "append" },
  { label: "spawn to handshake", series: "handshake", target: 0.6 },
  { label: "spawn to first search, no cache", series: "coldSearch", target: 0.45 },
  { label: "spawn to first search, restart", series: "restartSearch", target: 0.45 },
  { label: "spawn to first backlinks, no cache", series: "coldBacklinks", target: 0.15 },
  { label: "spawn to first list_tags, restart", series: "restartTags", target: 0.25 },
  { label: "resident memory, steady", series: "steady", target: 0.4, unit: "MB" },
  { label: "resident memory, peak", series: "peak", target: 0.5, unit: "MB" },
];

/** Ours is the first contestant. */
export function comparisonTable(contestants: Contestant[], queryCount: number): string {
  const rows = ROWS.map(({ label, series, target, unit = "ms", percent = 50 }) => {
    const values = contestants.map(({ samples }) => percentile(samples[series] ?? [], percent));
    const [ours, ...peers] = values;
    const rivals = peers.filter((value) => value !== undefined);
    const ratio = ours !== undefined && rivals.length > 0 ? ours / Math.min(...rivals) : undefined;
    return [
      label,
      ...values.map((value) => figure(value, unit)),
      ratio === undefined ? "" : `${figure(ratio)}x`,
      target === undefined ? "" : `${target}x`,
      verdict(ratio, target),
    ];
  });
  const answered = contestants.map((contestant) => `${contestant.answered} of ${queryCount}`);
  return table(
    ["Figure", ...contestants.map(({ adapter }) => adapter.name), "Ours / best peer", "At most", "Result"],
    [...rows, ["queries with a hit", ...answered, "", "", ""]],
  );
}
