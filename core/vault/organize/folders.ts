import { MynoteError } from "../../errors.ts";
import type { Gate } from "../gate.ts";

export function makeFolder(gate: Gate, request: string): Promise<{ path: string; change?: string }> {
  return gate.exclusive(async (commit) => {
    const { path, kind } = gate.locateForWrite(request);
    if (kind === "folder") return { path };
    if (kind !== "missing") throw new MynoteError("ALREADY_EXISTS", `${path} is a file.`, { path });
    return { path, change: await commit.apply([{ kind: "mkdir", path }]) };
  });
}

export function removeFolder(gate: Gate, request: string): Promise<{ path: string; change: string }> {
  return gate.exclusive(async (commit) => {
    const { path, kind } = gate.locate(request);
    if (kind !== "folder") {
      throw new MynoteError("FILE_NOT_FOUND", `There is no folder "${request}".`, { folder: request });
    }
    if (path === "") throw new MynoteError("INVALID_PATH", "The vault's root cannot be removed.");
    gate.policy.assertWritable(path);
    return { path, change: await commit.apply([{ kind: "rmdir", path }]) };
  });
}
