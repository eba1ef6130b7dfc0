import { MynoteError, orNothing } from "../base/errors.ts";
import { MAX_ATTACHMENT_BYTES } from "../base/limits.ts";
import { kindOf } from "../vault/files.ts";
import type { Gate } from "../vault/gate.ts";
import type { Attachment } from "../vault/types.ts";
import type { View } from "../vault/view.ts";

/** More than this is for the person to download. */
const MAX_DOWNLOADS = 16;
const MAX_NAMED = 20;
/** A system makes these at the top of a drive, and users cannot open them. */
const SYSTEM_FOLDER = /^(?:lost\+found|System Volume Information|\$RECYCLE\.BIN\/.*)$/i;

/**
 * Refuses a change that must reach every link or tag while a note that cannot be read may hold one. Notes in the
 * cloud that were last written before `sinceMs` are of no concern.
 */
export async function refuseUnread(
  gate: Gate,
  whole: View,
  mayConcern: (text: string, path: string) => boolean,
  sinceMs = -Infinity,
): Promise<void> {
  if (whole.problems().length === 0) return;
  const unreadFiles = (): Attachment[] =>
    whole
      .files()
      .filter((file): file is Attachment => file.kind === "attachment" && kindOf(file.path) !== "attachment")
      .filter(({ evicted, mtimeMs }) => !evicted || mtimeMs >= sinceMs);
  const evicted = unreadFiles().filter((file) => file.evicted);
  if (evicted.length <= MAX_DOWNLOADS)
    await Promise.allSettled(evicted.map(({ path }) => gate.current(path)));

  // A note that is too large or too odd to parse can still be searched for a name.
  const isClear = ({ path }: Attachment): boolean => {
    // The outcome would confirm a guess at a secret.
    if (gate.shared.config.hideSecrets) return false;
    const read = (): string => gate.catalogue.read(path, MAX_ATTACHMENT_BYTES).bytes.toString();
    return orNothing(() => !mayConcern(read(), path)) ?? false;
  };
  const inDoubt = new Set([
    ...unreadFiles().flatMap((file) => (isClear(file) ? [] : [file.path])),
    ...whole.folders().filter((path) => !SYSTEM_FOLDER.test(path)),
  ]);
  const problems = whole.problems().filter(([path]) => inDoubt.has(path));
  if (problems.length === 0) return;
  const shown = problems.filter(([path]) => !gate.policy.isHidden(path));
  const unread = shown.slice(0, MAX_NAMED).map(([path, reason]) => ({ path, reason }));
  throw new MynoteError(
    "UNREAD_NOTES",
    "Notes that cannot be read may have to change too, so nothing was changed. Make them readable, and try again. " +
      "In iCloud or OneDrive, have the vault's folder kept on this device.",
    shown.length > 0 ? { unread, total: shown.length } : {},
  );
}
