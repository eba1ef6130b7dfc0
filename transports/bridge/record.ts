import { orNothing } from "../../core/base/errors.ts";
import { removeIfPresent } from "../../core/store/disk/write.ts";
import { replaceFile } from "../../core/store/disk/replace-file.ts";
import { privateFile, readPrivate } from "../secrets.ts";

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
  return orNothing(() => JSON.parse(readPrivate(fileFor(port)) ?? "") as ResidentRecord);
}

export function writeRecord(port: number, record: ResidentRecord): void {
  replaceFile(fileFor(port), JSON.stringify(record));
}

/** Leaves alone a record that a later process has written. */
export function removeRecord(port: number, secret: string): void {
  if (readRecord(port)?.secret === secret) removeIfPresent(fileFor(port));
}

function fileFor(port: number): string {
  return privateFile(`resident-${port}.json`);
}
