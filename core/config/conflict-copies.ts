// The names that sync tools give to the second version of a file or folder.

/** Each matches at the end of a name, before any extension. */
const MARKS = [
  // Syncthing, and older Nextcloud and ownCloud.
  /(?:\.sync-|_)conflict-\d{8}-\d{6}(?:-\w+)?/i,
  // Dropbox, Obsidian Sync, Nextcloud and others, in the user's language. A device's name may hold brackets.
  / ?[(（[](?=.*(?:[ck]onfli[ck]?t|競合|冲突|衝突|충돌|конфликт)).*[)）\]]/i,
  // iCloud and Google Drive.
  / (?:[2-9]|[1-9]\d)| ?\(\d{1,2}\)/,
  // OneDrive adds the computer's name, which Windows writes in capitals.
  /-[A-Z]{2}[A-Z\d-]{2,13}(?:-\d+)?/,
  /-[^.]*(?:PC|MacBook|iMac|Mac[ -](?:mini|Studio|Pro)|iPhone|iPad)[^.]*/,
].map(({ source, flags }) => new RegExp(`^(?:${source})$`, flags));

const MARK_START = /[-._ (（[]/g;
const MAY_HOLD_MARK = /conflict-|[)）\]]| \d\d?(?:$|[./])|-[A-Z]{2}|PC|Mac|iP[ha]/i;
/** No file system in use takes a longer name. */
const MAX_NAME_LENGTH = 255;

/** The paths that this one may be a copy of, or lie in a copy of. */
export function originalsOf(path: string): string[] {
  if (!MAY_HOLD_MARK.test(path)) return [];
  const names = path.split("/");
  return names.flatMap((name, depth) =>
    withoutMarks(name).map((plain) => names.with(depth, plain).join("/")),
  );
}

function withoutMarks(name: string): string[] {
  if (name.length > MAX_NAME_LENGTH) return [];
  const extension = /\.[a-z\d]+$/i.exec(name)?.[0] ?? "";
  // The set grows as it is read, as a copy can be copied again.
  const stems = new Set([name.slice(0, name.length - extension.length)]);
  for (const stem of stems) {
    for (const { index } of stem.matchAll(MARK_START)) {
      const rest = stem.slice(index);
      if (index > 0 && MARKS.some((mark) => mark.test(rest))) stems.add(stem.slice(0, index));
    }
  }
  return [...stems].slice(1).map((stem) => stem + extension);
}
