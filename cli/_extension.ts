import { existsSync } from "node:fs";
import { relative, sep } from "node:path";
import { MynoteError } from "../core/base/errors.ts";
import { absolutePath, isInFolder } from "../core/config/folders.ts";
import { realPath } from "../core/store/disk/drive.ts";
import type { Launch } from "../transports/bridge/hello.ts";
import { loadLaunch } from "./_launch.ts";

/** A setting with no value arrives empty, or as the manifest's own placeholder. */
function isSet(value: string | undefined): value is string {
  return Boolean(value?.trim()) && !value!.startsWith("${user_config.");
}

/** The launch that the extension's settings form describes. */
export async function extensionLaunch([vault, readOnly, ...folders]: string[]): Promise<Launch> {
  if (!isSet(vault)) throw new MynoteError("INVALID_CONFIG", "Choose a vault in the extension's settings.");
  const mayWrite = readOnly === "false";
  const launch = await loadLaunch({ vault, "read-only": !mayWrite });
  const { vaults, defaultVault } = launch.input;
  const chosen = mayWrite ? folders.filter(isSet) : [];
  const writePaths = chosen.map((folder) => pathInVault(folder, vaults![defaultVault!]!));
  if (writePaths.length === 0 || writePaths.includes("")) return launch;
  return { ...launch, input: { ...launch.input, writePaths } };
}

/** The picker gives absolute paths, perhaps through a link, and a person may type one from the vault's top. */
function pathInVault(folder: string, root: string): string {
  const place = absolutePath(folder, root);
  const real = existsSync(place) ? realPath(place) : place;
  if (!isInFolder(real, root)) {
    const message = `The writable folder ${folder} is not in the vault ${root}. Change it in the extension's settings.`;
    throw new MynoteError("INVALID_CONFIG", message);
  }
  // The "./" keeps a leading "!" or "~" a part of the name.
  return relative(root, real).split(sep).join("/").replace(/^[!~]/, "./$&");
}
