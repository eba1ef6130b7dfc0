import { MynoteError } from "../base/errors.ts";
import type { Step } from "../store/types.ts";
import { DESCRIPTIONS_PATH, readDescriptions, withDescription } from "../vault/descriptions.ts";
import type { Commit, Gate } from "../vault/gate.ts";
import { missingFolder, reader } from "../vault/reader.ts";
import { save } from "../vault/writer.ts";
import type { Organizer } from "./types.ts";

export function makeFolder(
  gate: Gate,
  request: string,
  description = "",
): ReturnType<Organizer["makeFolder"]> {
  return gate.exclusive(async (commit) => {
    const { path, kind } = gate.locateForWrite(request);
    if (kind !== "missing" && kind !== "folder")
      throw new MynoteError("ALREADY_EXISTS", `${path} is a file.`, { path });
    const steps: Step[] = kind === "missing" ? [{ kind: "mkdir", path }] : [];
    const described = description.trim()
      ? await applyDescribed(gate, commit, steps, path, description)
      : undefined;
    if (kind === "folder") return { path, change: described, existed: true };
    return { path, change: described ?? (await commit.apply(steps)) };
  });
}

export function removeFolder(gate: Gate, request: string): ReturnType<Organizer["removeFolder"]> {
  return gate.exclusive(async (commit) => {
    const { path, kind } = gate.locate(request);
    if (kind !== "folder") throw missingFolder(request);
    gate.refuseLink(request, path);
    if (path === "") throw new MynoteError("INVALID_PATH", "The vault's root cannot be removed.");
    gate.policy.assertWritable(path);
    const steps: Step[] = [{ kind: "rmdir", path }];
    const hasRow = (await readDescriptions(reader(gate)))(path) !== undefined;
    const described = hasRow ? await applyDescribed(gate, commit, steps, path, "") : undefined;
    return { path, change: described ?? (await commit.apply(steps)) };
  });
}

/** Commits the steps together with a folder's description. If that is right already, it commits nothing. */
async function applyDescribed(
  gate: Gate,
  commit: Commit,
  steps: readonly Step[],
  folder: string,
  description: string,
): Promise<string | undefined> {
  const together: Commit = { ...commit, apply: (edit) => commit.apply([...steps, ...edit]) };
  const saved = await save(gate, together, DESCRIPTIONS_PATH, (note) =>
    withDescription(note?.text ?? "", folder, description),
  );
  return saved.change;
}
