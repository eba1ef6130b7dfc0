import { messageOf } from "../../core/base/errors.ts";
import { DEFAULT_PORT } from "../../core/base/limits.ts";
import type { Logger } from "../../core/base/log.ts";
import { authorityOf, isLoopback } from "../loopback.ts";
import type { Launch } from "./hello.ts";
import { readRecord } from "./record.ts";
import type { Backend, BackendEvents } from "./relay.ts";

/** The resident process as a backend, if one is fit for this launch. Says which it will be, and why. */
export async function findResident(
  launch: Launch,
  events: BackendEvents,
  log: Logger,
): Promise<Backend | undefined> {
  const { input } = launch;
  const without = (reason: string): undefined => {
    log.info(`Serving in-process: ${reason}.`);
  };
  const url = input.url === undefined ? undefined : URL.parse(input.url);
  // Serving in-process checks the settings, and reports these by name.
  if (url === null || !(url ?? input.vaults ?? input.vault)) return undefined;
  if (url && !isLoopback(url.hostname)) return without(`MYNOTE_URL (${url.host}) is not a loopback address`);

  const port = url ? Number(url.port || 80) : (input.port ?? DEFAULT_PORT);
  const record = readRecord(port);
  if (!record) return without(`no running server is on port ${port}`);
  const resident = `the running server at ${authorityOf(record.address, port)}`;
  if (
    input.vault ||
    Object.entries(input.vaults ?? {}).some(([name, path]) => record.vaults[name] !== path)
  ) {
    return without(`${resident} has another vault`);
  }

  try {
    const backend = await (await import("./dial.ts")).dial(port, record, launch, events);
    log.info(`Bridged to ${resident}.`);
    return backend;
  } catch (error) {
    return without(`cannot use ${resident}: ${messageOf(error)}`);
  }
}
