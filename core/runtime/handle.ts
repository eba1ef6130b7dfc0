import { basename } from "node:path";
import type { PendingChange } from "../approval/approvals.ts";
import { createApp, type ObsidianApp } from "../host/app/app.ts";
import { LinkGraph } from "../links/graph.ts";
import { organizer } from "../organize/organizer.ts";
import type { Organizer } from "../organize/types.ts";
import type { Gate } from "../vault/gate.ts";
import type { OpenVault } from "../vault/open.ts";
import type { Changed, DryRun } from "../vault/types.ts";
import { type VaultFiles, vaultOf } from "../vault/vault.ts";
import { changeBy } from "../vault/writer.ts";
import { type Engines, enginesOf } from "./engines.ts";

/** A vault as a tool gets it: its files, and what the layers above them add. */
export interface Vault extends VaultFiles, Organizer, Engines {
  /** The link graph, complete and current. With `wait: false`, only `resolve` is ready. */
  links(options?: { wait?: boolean }): Promise<LinkGraph>;
  /** This client's changes that wait for the owner, oldest first. With an id, that one, even if it has been decided. */
  pending(id?: string): Promise<PendingChange[]>;
  /**
   * Makes all that `work` writes one change: saved in full when it returns, or not at all if it throws. `tx` sees its
   * own writes, and tools and changes that are called inside join it.
   */
  change<Result>(work: (tx: Vault) => Result | Promise<Result>, options?: DryRun): Promise<Changed<Result>>;
}

/** `wrap` adds to the handle, and what it gives is also the `tx` of a change. */
export function vaultHandle(gate: Gate, wrap = (vault: Vault): Vault => vault): Vault {
  const files = vaultOf(gate);
  const own: Pick<Vault, "links" | "pending" | "change"> = {
    links: (options) => files.index(LinkGraph, options),
    async pending(id) {
      const approvals = new (await import("../approval/approvals.ts")).Approvals(() => gate);
      return id === undefined ? approvals.list() : [approvals.find(id) ?? []].flat();
    },
    change: (work, options) => changeBy(gate, () => work(vault), options),
  };
  // Every call gets a handle, and spreading this many members takes twenty times as long.
  const vault = wrap(Object.assign(enginesOf(files), files, organizer(gate), own));
  return vault;
}

/** The Obsidian app that has this vault open, if one runs. */
export function appOf(vault: OpenVault): ObsidianApp {
  const { root } = vault.store;
  return createApp({ vaultName: basename(root), vaultPath: root, ...vault.config.obsidian });
}
