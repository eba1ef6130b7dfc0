import type fs from "node:fs";
import os from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { MynoteError } from "../base/errors.ts";
import { isSameFile, removeIfPresent } from "./disk.ts";
import { isAbsent, reasonOf } from "./errors.ts";
import { Intent } from "./intent.ts";
import { LOCK_TIMEOUT_MS, lockScope, vaultBusy } from "./lock.ts";
import { probe } from "./probe.ts";
import { clear, rollBack } from "./roll-back.ts";
import type { Site } from "./site.ts";

/** How long an intent must lie untouched before a writer whose lock we cannot see counts as dead. */
const UNSEEN_WRITER_MS = 20_000;
const UNWRITTEN_INTENT_MS = 500;
const POLL_MS = 5;

export function hasUnfinished({ vault, journal }: Site): boolean {
  return Intent.places(vault, journal.folder).some((place) => probe(place));
}

/** Finishes or rolls back what a killed process left. Needs the vault's lock. */
export async function recover(site: Site): Promise<void> {
  try {
    for (const place of Intent.places(site.vault, site.journal.folder)) await recoverAt(site, place);
  } catch (error) {
    if (error instanceof MynoteError) throw error;
    const message = `An interrupted change must be rolled back before the next, but ${reasonOf(error)}.`;
    throw new MynoteError("IO_ERROR", message);
  }
}

async function recoverAt(site: Site, place: string): Promise<void> {
  const deadline = performance.now() + LOCK_TIMEOUT_MS;
  for (let stats = probe(place); stats; stats = probe(place)) {
    let intent: Intent | undefined;
    try {
      intent = stats.isFile() ? Intent.read(site.vault, place) : undefined;
    } catch (error) {
      if (isAbsent(error)) continue;
      throw error;
    }
    if (Math.abs(Date.now() - stats.mtimeMs) >= graceMs(site, intent)) {
      return intent ? resolve(site, intent, stats) : removeIfPresent(place);
    }
    if (performance.now() > deadline) throw vaultBusy();
    await sleep(POLL_MS);
  }
}

function graceMs({ vault }: Site, intent: Intent | undefined): number {
  if (!intent) return UNWRITTEN_INTENT_MS;
  return intent.header.scope === lockScope(vault.root) || !intent.isFromThisVault ? 0 : UNSEEN_WRITER_MS;
}

async function resolve(site: Site, intent: Intent, stats: fs.Stats): Promise<void> {
  const { operations, token } = intent.header;
  // A copy's files may have arrived in any order, so its intent says nothing about them.
  if (!intent.isFromThisVault) return clear(site, intent);
  if (intent.isCommitted || isLoneAndDone(site, intent)) {
    site.journal.publish(token);
    return clear(site, intent);
  }
  // After a power cut, more may have been started than the intent got to record.
  const isFromEarlierBoot = stats.mtimeMs < Date.now() - os.uptime() * 1000;
  if (isFromEarlierBoot && intent.started > 0) intent.started = operations.length;
  await rollBack(site, intent);
  if (operations.length > 1) site.warn("An interrupted change was rolled back.");
}

/** A lone operation is final once it shows, because its caller may have been told so. */
function isLoneAndDone({ vault }: Site, intent: Intent): boolean {
  const [operation, ...others] = intent.header.operations;
  if (!operation || others.length > 0 || intent.started === 0) return false;
  const place = vault.placeOf(operation.path);
  switch (operation.kind) {
    case "create":
    case "replace":
      // A link leaves the staged name on the new file, and an exchange on the displaced one.
      return (
        !probe(intent.staged(0)) ||
        [place, intent.aside(0)].some((other) => isSameFile(intent.staged(0), other))
      );
    case "mkdir":
      return probe(place) !== undefined;
    case "move":
      return !probe(place);
    default:
      return !probe(place) || probe(intent.aside(0)) !== undefined;
  }
}
