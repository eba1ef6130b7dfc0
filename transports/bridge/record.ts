import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runtimeFolder } from "../../core/store/runtime-folder.ts";

/** What a resident process leaves for its owner's bridges. Without one, a bridge does not even connect. */
export interface ResidentRecord {
  /** Always a loopback address. */
  readonly address: string;
  /** New with each process. */
  readonly secret: string;
  /** The vaults' real paths by name. */
  readonly vaults: Record<string, string>;
}

export function readRecord(port: number): ResidentRecord | undefined {
  try {
    return JSON.parse(readFileSync(fileFor(port), "utf8")) as ResidentRecord;
  } catch {
    return undefined;
  }
}

export function writeRecord(port: number, record: ResidentRecord): void {
  writeFileSync(fileFor(port), JSON.stringify(record), { mode: 0o600 });
}

/** Leaves alone a record that a later process has written. */
export function removeRecord(port: number, secret: string): void {
  if (readRecord(port)?.secret === secret) rmSync(fileFor(port), { force: true });
}

function fileFor(port: number): string {
  return join(runtimeFolder(), `resident-${port}.json`);
}
