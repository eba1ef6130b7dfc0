import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { MynoteError } from "../base/errors.ts";
import { contentHash } from "../base/hash.ts";
import { folderOf } from "../base/paths.ts";
import type { Containment } from "./containment.ts";
import { isAbsent, reasonOf, vaultUnavailable } from "./errors.ts";
import { kernelMutex, type Release, type TryLock } from "./mutex.ts";
import { isStorable } from "./names.ts";
import { identityOf, probe } from "./probe.ts";

export const LOCK_TIMEOUT_MS = 30_000;

/** One lock for all the processes of a machine that write to the vault at a real path. */
export class VaultLock {
  readonly #root: string;
  #mutex: Promise<TryLock> | undefined;

  constructor(root: string) {
    this.#root = root;
  }

  async acquire(timeoutMs = LOCK_TIMEOUT_MS): Promise<Release> {
    const name = `mynote-mcp-${contentHash(this.#root)}`;
    const deadline = performance.now() + timeoutMs;
    try {
      // Whoever is next holds the turnstile, so a busy holder cannot take the lock again straight away.
      const leaveTurnstile = await this.#waitFor(deadline, `${name}-next`);
      return await this.#waitFor(deadline, name, this.#root).finally(leaveTurnstile);
    } catch (error) {
      if (error instanceof MynoteError) throw error;
      if (isAbsent(error)) throw vaultUnavailable();
      throw new MynoteError("IO_ERROR", `Cannot lock the vault for writing: ${reasonOf(error)}.`);
    }
  }

  async #waitFor(deadline: number, name: string, folder?: string): Promise<Release> {
    const tryLock = await (this.#mutex ??= kernelMutex());
    for (let tries = 0; performance.now() < deadline; tries++) {
      const release = await tryLock(name, folder);
      if (release) return release;
      await sleep(Math.min(1 + tries / 20, 20));
    }
    throw vaultBusy();
  }
}

/**
 * Any folder of a vault may be another server's vault, so a writer also takes the lock of each folder above the
 * paths that it changes. Everyone locks a folder before those inside it, so no two wait for each other.
 */
export class InnerLocks {
  readonly #vault: Containment;
  /** By identity, since a folder may be renamed, or spelled in two ways, within a turn. */
  readonly #held = new Map<string, Release>();

  constructor(vault: Containment) {
    this.#vault = vault;
  }

  async acquire(paths: readonly string[]): Promise<void> {
    const folders = new Set<string>();
    for (const path of paths.filter(isStorable)) {
      for (let folder = folderOf(path); folder; folder = folderOf(folder)) folders.add(folder);
    }
    for (const folder of [...folders].sort()) {
      const found = this.#find(folder);
      if (!found || this.#held.has(found.identity)) continue;
      this.#held.set(found.identity, await new VaultLock(found.root).acquire());
    }
  }

  release(): void {
    for (const release of this.#held.values()) release();
  }

  #find(folder: string): { root: string; identity: string } | undefined {
    try {
      const place = this.#vault.placeOf(this.#vault.spell(folder) ?? folder);
      const stats = probe(place);
      if (!stats?.isDirectory()) return undefined;
      const root = fs.realpathSync.native(place);
      return this.#vault.diskPathOf(root) ? { root, identity: identityOf(stats) } : undefined;
    } catch {
      // Planning meets the same fault, and knows whether it may name the file.
      return undefined;
    }
  }
}

export function vaultBusy(): MynoteError {
  const message =
    "Another mynote-mcp process is keeping this vault locked. Try again, and stop that process if it hangs.";
  return new MynoteError("TIMEOUT", message);
}

/** Equal for processes that see each other's locks. Containers on one machine may not. */
export function lockScope(root: string): string {
  try {
    return contentHash(`${fs.readlinkSync("/proc/self/ns/net")} ${root}`);
  } catch {
    return contentHash(root);
  }
}
