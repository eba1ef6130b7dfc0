import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Vault } from "../../core/runtime/handle.ts";
import { type Drive, driveOf } from "../../core/store/disk/drive.ts";
import type { Report } from "./report.ts";

/** Services that keep files in the cloud until they are opened, by the folders that they make. */
const CLOUDS = [
  { name: "iCloud Drive", folder: /^(?:Mobile Documents|iCloud ?Drive)$/i, keep: "Keep Downloaded" },
  { name: "OneDrive", folder: /^OneDrive(?:$| ?-)/i, keep: "Always keep on this device" },
  { name: "Dropbox", folder: /^Dropbox(?:$|-| \()/i, keep: "Make available offline" },
  {
    name: "Google Drive",
    folder: /^(?:Google ?Drive(?:$|-)|My Drive$|マイドライブ$)/i,
    keep: "Available offline",
  },
];

const DRIVES: Record<Drive["kind"], string> = {
  local: "a local disk",
  network: "a network drive",
  virtual: "a virtual drive",
  other: "a drive that may not report changes",
};

/** Each can move or delete a note. */
const REMOVING_TOOLS = ["move_note", "delete_note", "merge_notes", "mv", "rm", "vault"];

export function checkDrive(report: Report, root: string): void {
  const { kind, name } = driveOf(root);
  const drive = `The vault is on ${DRIVES[kind]}${name ? ` (${name})` : ""}`;
  if (kind === "local") return report.ok(`${drive}, so changes by other programs show at once.`);
  report.ok(
    `${drive}, so it is rescanned: outside changes show within 10 seconds of the drive showing them.`,
  );
  if (name === "FUSE")
    report.ok("If that is sshfs, mount it with -o dcache_timeout=1, or it hides changes for 20 seconds.");
  if (kind !== "other")
    report.ok("The write lock covers this machine only. Let one machine's server write to it.");
}

/** `tools` are those that any client has. */
export async function checkSync(report: Report, root: string, vault: Vault, tools: string[]): Promise<void> {
  const settingOf = (name: string): Promise<unknown> => vault.setting(name).catch(() => undefined);
  const isOn = (plugins: unknown, id: string): boolean =>
    Array.isArray(plugins)
      ? plugins.includes(id)
      : (plugins as Record<string, unknown> | undefined)?.[id] === true;
  const findings = CLOUDS.filter(({ folder }) => root.split(/[\\/]/).some((name) => folder.test(name))).map(
    ({ name, keep }) =>
      `The vault is in ${name}. Notes that are only in the cloud are not searched until they are read, and can ` +
      `hold up a move. "${keep}" on the vault's folder prevents that.`,
  );
  if (isMarked(root, ".stfolder"))
    findings.push(
      "Syncthing syncs the vault. Put (?d).mynote-*.tmp in .stignore to keep temporary files here.",
    );
  const viaApp = "sends the server's changes to other devices only while Obsidian is open on this machine.";
  // The plugin is on in every new vault, with or without an account.
  if (isOn(await settingOf("core-plugins.json"), "sync"))
    findings.push(`Obsidian Sync, if you use it, ${viaApp}`);
  if (isOn(await settingOf("community-plugins.json"), "obsidian-livesync"))
    findings.push(`The LiveSync plugin ${viaApp}`);

  const isMirror = existsSync(join(root, ".livesync"));
  const removing = REMOVING_TOOLS.filter((tool) => tools.includes(tool));
  if (isMirror && removing.length > 0) {
    report.warn(
      "The vault is a LiveSync mirror, which restores missing files, so a deleted note can come back and a moved one " +
        `exist twice. These tools move or delete: ${removing.join(", ")}.`,
      "Leave organize, semantic and claude-code out of toolsets.",
    );
  } else if (isMirror)
    findings.push("The vault is a LiveSync mirror, and moving and deleting are off, as they should be.");
  if (!isMirror && findings.length === 0) findings.push("No sync service was recognised.");
  for (const finding of findings) report.ok(finding);
}

function isMarked(folder: string, mark: string): boolean {
  return existsSync(join(folder, mark)) || (dirname(folder) !== folder && isMarked(dirname(folder), mark));
}
