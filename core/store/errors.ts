import { hasCode, MynoteError } from "../base/errors.ts";

const REASONS: Readonly<Record<string, string>> = {
  ENOSPC: "the disk is full. Free some space and try again",
  EDQUOT: "the disk quota is used up. Free some space and try again",
  EROFS: "the disk is mounted read-only",
  EACCES: "permission is denied. The file or its folder may be read-only",
  EPERM: "the system does not permit it. The file may be read-only, or locked by another program",
  EBUSY: "another program is using it. Try again shortly",
  EMFILE: "too many files are open. Try again shortly",
  ENFILE: "too many files are open. Try again shortly",
  ENAMETOOLONG: "the path is too long for this system",
  EXDEV: "it would have to cross to another disk",
  EFBIG: "it is larger than the disk allows",
  EIO: "the disk reported a fault",
  EVICTED: "a file is in the cloud and could not be downloaded",
};

export function isAbsent(error: unknown): boolean {
  return hasCode(error, "ENOENT", "ENOTDIR");
}

/** The cause in words. Node's own messages hold absolute paths, which callers must not see. */
export function reasonOf(error: unknown): string {
  const code = (error as NodeJS.ErrnoException).code ?? "an unknown fault";
  return REASONS[code] ?? `the system reported ${code}`;
}

/** Turns a failed system call into an error for the caller. Any other error is returned as it is. */
export function explain(error: unknown, action: string, path: string): unknown {
  if (error instanceof MynoteError || !(error instanceof Error) || !("code" in error)) return error;
  if (isAbsent(error)) return notFound(path);
  if (hasCode(error, "EVICTED")) return Object.assign(notDownloaded(path), { cause: error });
  // macOS answers EDEADLK, which Node has no name for, when a background process may not start a download.
  if (process.platform === "darwin" && "errno" in error && error.errno === -11) return notDownloaded(path);
  return new MynoteError("IO_ERROR", `Cannot ${action} "${path}": ${reasonOf(error)}.`, { path });
}

export function notFound(path: string): MynoteError {
  return new MynoteError("FILE_NOT_FOUND", `"${path}" does not exist.`, { path });
}

export function invalidPath(path: string, reason: string): MynoteError {
  return new MynoteError("INVALID_PATH", `The path "${path}" cannot be used: ${reason}.`, { path });
}

export function alreadyExists(path: string): MynoteError {
  return new MynoteError("ALREADY_EXISTS", `"${path}" already exists. Choose another name.`, { path });
}

export function changedMeanwhile(path: string): MynoteError {
  const message = `"${path}" was changed by another program meanwhile. Read it again and retry.`;
  return new MynoteError("CONFLICT", message, { path });
}

export function notDownloaded(path: string): MynoteError {
  const message = `"${path}" is in the cloud and not on this device. Download it (iCloud: Download Now; OneDrive: Always keep on this device) and try again.`;
  return new MynoteError("ICLOUD_PLACEHOLDER", message, { path });
}

export function vaultUnavailable(): MynoteError {
  const message =
    "The vault's folder cannot be reached. Check that its disk is connected and that it has not moved.";
  return new MynoteError("VAULT_UNAVAILABLE", message);
}
