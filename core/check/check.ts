// Runs the checks of a vault's health.
import { MynoteError } from "../base/errors.ts";
import { isWithin } from "../base/paths.ts";
import { forEachInSlices, sortInSlices } from "../base/slices.ts";
import { compareText } from "../base/text.ts";
import { LinkGraph } from "../links/graph.ts";
import { templateTest } from "../obsidian/settings.ts";
import type { VaultFiles } from "../vault/vault.ts";
import { unusedAttachments } from "./attachments.ts";
import { Health } from "./facts.ts";
import { conflictCopies, duplicateNotes, emptyNotes, unreadable } from "./files.ts";
import { ambiguousLinks, missingFiles, missingParts } from "./links.ts";
import { invalidYaml, mixedTypes, similarTags } from "./properties.ts";
import type { Finding, Scene } from "./scene.ts";

const CHECKS = {
  missingFiles,
  missingHeadings: missingParts("headings"),
  missingBlocks: missingParts("blocks"),
  ambiguousLinks,
  unusedAttachments,
  emptyNotes,
  duplicateNotes,
  conflictCopies,
  invalidYaml,
  mixedTypes,
  similarTags,
  unreadable,
};

export type CheckName = keyof typeof CHECKS;

export interface CheckRequest {
  readonly folder?: string;
  /** All of them by default. */
  readonly checks?: readonly string[];
  readonly offset?: number;
  /** How many findings each check gives. */
  readonly limit?: number;
}

export interface CheckResult {
  readonly checks: { name: CheckName; total: number; items: Finding[] }[];
  /** How many files were checked. */
  readonly checked: number;
  /** How many templates and excluded files were not. */
  readonly unchecked: number;
  /** Hidden or unreadable notes, or secrets, may hold links that were not seen. */
  readonly isPartial: boolean;
  readonly warning?: string;
}

function checkName(name: string): CheckName {
  if (Object.hasOwn(CHECKS, name)) return name as CheckName;
  const names = Object.keys(CHECKS).join(", ");
  throw new MynoteError("INVALID_ARGUMENT", `There is no check "${name}". Use: ${names}.`);
}

export async function checkVault(vault: VaultFiles, request: CheckRequest = {}): Promise<CheckResult> {
  const { offset = 0, limit = 100 } = request;
  const names = [...new Set(request.checks?.length ? request.checks : Object.keys(CHECKS))].map(checkName);
  const folder = await vault.folder(request.folder);
  const isTemplate = await templateTest(vault);
  const [graph, { facts }] = [await vault.index(LinkGraph), await vault.index(Health)];
  const all = await sortInSlices(await vault.list({ withExcluded: true }), (a, b) =>
    compareText(a.path, b.path),
  );
  const inside = all.filter(({ path }) => isWithin(path, folder));
  const ordinary = inside.filter(({ path, excluded }) => !excluded && !isTemplate(path));
  // A folder that holds nothing else was named in order to have these checked.
  const files = ordinary.length > 0 ? ordinary : inside;
  const { hidesFiles, hideSecrets } = vault.options;
  const isPartial =
    hidesFiles ||
    (await vault.skipped()) !== undefined ||
    graph.warning() !== undefined ||
    (hideSecrets && all.some(({ path }) => facts.get(path)?.hasSecrets));
  const byPath = new Map(all.map((file) => [file.path, file]));
  const scene: Scene = { vault, graph, facts, all: byPath, files, folder, isPartial };

  const checks: CheckResult["checks"] = [];
  for (const name of names) {
    const found = await CHECKS[name](scene);
    const items: Finding[] = [];
    // In slices, since each search for a mend goes through every name in the vault.
    await forEachInSlices(found.slice(offset, offset + limit), (describe) => items.push(describe()));
    checks.push({ name, total: found.length, items });
  }
  const unchecked = inside.length - files.length;
  return { checks, checked: files.length, unchecked, isPartial, warning: graph.warning() };
}
