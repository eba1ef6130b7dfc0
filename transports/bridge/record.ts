import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { userFolders } from "../../core/config/folders.ts";
import { replaceFile } from "../replace-file.ts";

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
  const file = fileFor(port);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  replaceFile(file, JSON.stringify(record));
}

/** Leaves alone a record that a later process has written. */
export function removeRecord(port: number, secret: string): void {
  if (readRecord(port)?.secret === secret) rmSync(fileFor(port), { force: true });
}

/** Clients strip the XDG variables when they start a server, so those must not move it. */
function fileFor(port: number): string {
  return join(userFolders({}).state, `resident-${port}.json`);
}
