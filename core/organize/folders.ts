import { MynoteError } from "../base/errors.ts";
import { DESCRIPTIONS_PATH, readDescriptions, withDescription } from "../vault/descriptions.ts";
import { missingFolder } from "../vault/files.ts";
import type { Gate } from "../vault/gate.ts";
import type { Transaction } from "../vault/transaction.ts";
import { reader } from "../vault/vault.ts";
import { RETRY, stageNote } from "../vault/writer.ts";
import type { Organizer } from "./types.ts";

export async function makeFolder(
  gate: Gate,
  request: string,
  description = "",
): ReturnType<Organizer["makeFolder"]> {
  const { result, change } = await gate.runner.change(async (tx) => {
    const { path, kind } = gate.locateForWrite(request);
    if (kind !== "missing" && kind !== "folder")
      throw new MynoteError("ALREADY_EXISTS", `${path} is a file.`, { path });
    if (kind === "missing") tx.stage([{ kind: "mkdir", path }]);
    if (description.trim()) describe(gate, tx, path, description);
    return { path, kind };
  }, RETRY);
  return { path: result.path, change, ...(result.kind === "folder" && { existed: true }) };
}

export async function removeFolder(gate: Gate, request: string): ReturnType<Organizer["removeFolder"]> {
  const { result, change } = await gate.runner.change(async (tx) => {
    const { path, kind } = gate.locate(request);
    if (kind !== "folder") throw missingFolder(request);
    gate.refuseLink(request, path);
    if (path === "") throw new MynoteError("INVALID_PATH", "The vault's root cannot be removed.");
    gate.policy.assertWritable(path);
    tx.stage([{ kind: "rmdir", path }]);
    if ((await readDescriptions(reader(gate)))(path) !== undefined) describe(gate, tx, path, "");
    return path;
  }, RETRY);
  return { path: result, change };
}

function describe(gate: Gate, tx: Transaction, folder: string, description: string): void {
  stageNote(gate, tx, DESCRIPTIONS_PATH, (note) => withDescription(note?.text ?? "", folder, description));
}
