import os from "node:os";

export function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** Three significant digits, or all the whole ones. */
export function figure(value: number | undefined, unit = ""): string {
  if (value === undefined) return "n/a";
  const digits = value >= 100 ? 0 : value >= 10 ? 1 : 2;
  return `${value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits })} ${unit}`.trim();
}

export function verdict(value: number | undefined, most: number | undefined): string {
  if (value === undefined || most === undefined) return "";
  return value <= most ? "met" : "**missed**";
}

/** The load average shows whether anything else was running. */
export function machine(): string {
  const cores = `${os.availableParallelism()} cores (${os.cpus()[0]?.model.trim()})`;
  return `Node ${process.version}, ${process.platform}, ${cores}, load average ${os.loadavg()[1].toFixed(1)}`;
}

/** Goes to stderr, so that stdout holds the report alone. */
export function progress(message: string): void {
  console.error(`[${process.uptime().toFixed(0).padStart(4)} s] ${message}`);
}
