import type moment from "moment";
import { addCount } from "../../base/collections.ts";
import { MynoteError } from "../../base/errors.ts";
import { MAX_NOTE_BYTES } from "../../base/limits.ts";
import { nameOf, withoutNoteExtension } from "../../base/paths.ts";
import { forEachInSlices } from "../../base/slices.ts";
import { setProperties } from "../../edit/properties.ts";
import { FileNames } from "../../links/resolver.ts";
import { withoutBom } from "../../markdown/lines.ts";
import { parseNote } from "../../markdown/parse.ts";
import { resolveSubpath } from "../../markdown/section.ts";
import type { Link, ParsedNote, Span } from "../../markdown/types.ts";
import { spanOf } from "../../vault/find.ts";
import type { Attachment } from "../../vault/types.ts";
import type { VaultFiles } from "../../vault/vault.ts";
import type { AppRequests, FileRow, Host, Job } from "./protocol.ts";

/** What every guest is told. `now` is in the vault's language. */
export function jobFor(vault: VaultFiles, path: string, now: moment.Moment): Job {
  return {
    path,
    vaultName: vault.options.name,
    clockShiftMs: now.valueOf() - Date.now(),
    locale: now.locale().split("-x-")[0]!,
    firstWeekday: now.localeData().firstDayOfWeek(),
  };
}

/** Answers a guest's `app` with what the caller may read. Nothing here writes. */
export function appHost(vault: VaultFiles): Host<AppRequests> {
  const resolve = async (link: string, from: string): Promise<string | undefined> =>
    (await vault.index(FileNames)).resolve(link.normalize("NFC"), from)?.path;
  return {
    resolve,
    properties: (text) => parseNote(text).properties,
    setProperties: (text, set, remove) => setProperties(parseNote(text), set, remove).text,
    async files() {
      const files = (await vault.list({ withExcluded: true })).map(
        ({ path, birthtimeMs, mtimeMs, size }): FileRow => [path, birthtimeMs, mtimeMs, size],
      );
      return { files, folders: await vault.folders() };
    },
    async linkText(path, from) {
      const whole = withoutNoteExtension(path);
      const name = nameOf(whole);
      return ((await resolve(name, from)) ?? path) === path ? name : whole;
    },
    async read(path, subpath) {
      const file = await vault.file(path);
      if (!file) throw new Error(`there is no note ${path}`);
      if (file.kind === "attachment") return attachmentText(vault, file);
      if (!subpath || file.kind !== "note") return withoutBom(file.text);
      const part = resolveSubpath(file.parsed, subpath);
      if (!part) throw new Error(`${path} has no ${subpath}`);
      const { start, end } = spanOf(part);
      return file.text.slice(start, end);
    },
    async metadata(path) {
      const file = await vault.file(path);
      return file?.kind === "note" ? metadataOf(file.parsed) : undefined;
    },
    async tagCounts() {
      const counts = new Map<string, number>();
      await forEachInSlices(await vault.notes(), ({ tags }) => {
        for (const tag of tags) addCount(counts, `#${tag}`, 1);
      });
      return Object.fromEntries(counts);
    },
  };
}

async function attachmentText(vault: VaultFiles, { path, size }: Attachment): Promise<string> {
  // Code could copy a script's text, and any key in it, into a note or a reply.
  if (vault.options.hideSecrets) throw new MynoteError("FORBIDDEN", `secret mode cannot inspect ${path}`);
  if (size > MAX_NOTE_BYTES) throw new MynoteError("TOO_LARGE", `${path} is too large to read as text`);
  return new TextDecoder().decode(await vault.readBytes(path));
}

/** The commonly read parts of Obsidian's CachedMetadata, which leaves out empty lists. */
function metadataOf(note: ParsedNote): object {
  const point = (offset: number): object => {
    const line = note.lineAt(offset);
    return { line: line - 1, col: offset - note.lineSpan(line).start, offset };
  };
  const listed = <Item extends Span>(items: readonly Item[], fields: (item: Item) => object): unknown =>
    items.length === 0
      ? undefined
      : items.map((item) => ({
          ...fields(item),
          position: { start: point(item.start), end: point(item.end) },
        }));
  const link = ({ target, subpath = "", label, start, end }: Link): object => ({
    link: target + subpath,
    original: note.text.slice(start, end),
    displayText: label ?? target,
  });
  const links = (embeds: boolean): Link[] =>
    note.links.filter(({ embed, property }) => !property && embed === embeds);
  return {
    frontmatter: note.frontmatter && note.properties,
    headings: listed(note.headings, ({ text, level }) => ({ heading: text, level })),
    tags: listed(
      note.tags.filter(({ place }) => place !== "frontmatter"),
      ({ name }) => ({ tag: `#${name}` }),
    ),
    links: listed(links(false), link),
    embeds: listed(links(true), link),
  };
}
