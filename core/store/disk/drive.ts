import fs from "node:fs";
import os from "node:os";
import { hasCode } from "../../base/errors.ts";

export interface Drive {
  /** A `virtual` drive is served by a program. An `other` one is of a type that is not known here. */
  readonly kind: "local" | "network" | "virtual" | "other";
  readonly name?: string;
}

/** By the numbers that statfs(2) gives on Linux. */
const FILE_SYSTEMS: Readonly<Record<number, Drive>> = {
  0xef53: { kind: "local", name: "ext4" },
  0x58465342: { kind: "local", name: "XFS" },
  0x9123683e: { kind: "local", name: "Btrfs" },
  0x2fc12fc1: { kind: "local", name: "ZFS" },
  0xf2f52010: { kind: "local", name: "F2FS" },
  0x01021994: { kind: "local", name: "tmpfs" },
  0x794c7630: { kind: "local", name: "OverlayFS" },
  0x6969: { kind: "network", name: "NFS" },
  0xff534d42: { kind: "network", name: "SMB" },
  0xfe534d42: { kind: "network", name: "SMB" },
  0x00c36400: { kind: "network", name: "Ceph" },
  0x01021997: { kind: "network", name: "9P, as in WSL's /mnt" },
  0x786f4256: { kind: "network", name: "VirtualBox shared folder" },
  0x65735546: { kind: "virtual", name: "FUSE" },
};

/** What can be told of the drive that holds a real path. Only a hint: a drive may be other than it seems. */
export function driveOf(place: string): Drive {
  if (process.platform === "win32") {
    // The real path of a mapped drive names its server.
    if (place.startsWith("\\\\")) return { kind: "network" };
    return { kind: systemPath(place) === undefined ? "virtual" : "local" };
  }
  if (process.platform === "linux") return FILE_SYSTEMS[fs.statfsSync(place).type >>> 0] ?? { kind: "other" };
  // Elsewhere, the numbers of file systems differ from one machine to the next.
  const home = fs.statSync(os.homedir(), { throwIfNoEntry: false });
  return { kind: fs.statSync(place).dev === home?.dev ? "local" : "other" };
}

/** A place with its links followed. Its letter case is the disk's own only where the system can tell. */
export function realPath(place: string): string {
  return systemPath(place) ?? fs.realpathSync(place);
}

/** Undefined on Windows' RAM disks and cloud drives that lack the call, which Node reports as EISDIR. */
function systemPath(place: string): string | undefined {
  try {
    return fs.realpathSync.native(place);
  } catch (error) {
    if (hasCode(error, "EISDIR", "UNKNOWN")) return undefined;
    throw error;
  }
}
