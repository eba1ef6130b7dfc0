import { hasCode } from "../../core/base/errors.ts";
import { nameKey } from "../../core/base/paths.ts";
import { compareText } from "../../core/base/text.ts";
import type { Session } from "../../core/runtime/runtime.ts";
import type { Note } from "../../core/vault/types.ts";
import { INVALID_PARAMS, ProtocolError, RESOURCE_NOT_FOUND } from "../messages.ts";

const PREFIX = "mynote://note/";
const TEMPLATE = `${PREFIX}{+path}`;
const MIME_TYPE = "text/markdown";
const PAGE_SIZE = 1000;
const MAX_COMPLETIONS = 100;
const NOTE_READERS = ["read_note", "Read", "vault", "view"];

/** The template's own expansion, but for the two characters that would end a path. */
export function uriOf(path: string): string {
  return PREFIX + encodeURI(path.toWellFormed()).replace(/[#?]/g, encodeURIComponent);
}

/** Throws for a URI that cannot name a note. */
export function pathOf(uri: string): string {
  if (!uri.startsWith(PREFIX)) throw notFound(uri);
  try {
    return decodeURIComponent(uri.slice(PREFIX.length));
  } catch {
    throw notFound(uri);
  }
}

/** A client whose toolsets let it read no note gets none as a resource either. */
export function canReadNotes(session: Session): boolean {
  return session.toolNames().some((name) => NOTE_READERS.includes(name));
}

/** The cursor is the last URI sent, so a note made between two pages shifts nothing. */
export async function listResources(session: Session, cursor: string | undefined): Promise<object> {
  if (cursor !== undefined && !cursor.startsWith(PREFIX)) {
    throw new ProtocolError(INVALID_PARAMS, "Invalid cursor: pass a nextCursor from an earlier page.");
  }
  const after = cursor === undefined ? "" : pathOf(cursor);
  const rest = (await notesOf(session))
    .filter((note) => note.path > after)
    .sort((one, other) => compareText(one.path, other.path));
  const resources = rest
    .slice(0, PAGE_SIZE)
    .map(({ path, title }) => ({ uri: uriOf(path), name: path, title, mimeType: MIME_TYPE }));
  return rest.length > PAGE_SIZE ? { resources, nextCursor: resources.at(-1)!.uri } : { resources };
}

export function listTemplates(session: Session): object {
  const description = "A note's whole text, by its path in the vault.";
  const template = { uriTemplate: TEMPLATE, name: "note", description, mimeType: MIME_TYPE };
  return { resourceTemplates: canReadNotes(session) ? [template] : [] };
}

export async function readResource(session: Session, uri: string): Promise<object> {
  if (!canReadNotes(session)) throw notFound(uri);
  const file = await session
    .vault()
    .file(pathOf(uri))
    .catch((error: unknown) => {
      throw hasCode(error, "INVALID_PATH", "FORBIDDEN", "FILE_NOT_FOUND") ? notFound(uri) : error;
    });
  if (file?.kind !== "note") throw notFound(uri);
  return { contents: [{ uri, mimeType: MIME_TYPE, text: file.text }] };
}

/** Paths that hold the typed text; first those whose path or title starts with it. */
export async function completePath(
  session: Session,
  uri: string | undefined,
  typed: string,
): Promise<object> {
  const key = nameKey(typed);
  const leading: string[] = [];
  const others: string[] = [];
  for (const { path, title } of uri === TEMPLATE ? await notesOf(session) : []) {
    const index = nameKey(path).indexOf(key);
    if (index >= 0) (index === 0 || nameKey(title).startsWith(key) ? leading : others).push(path);
  }
  const paths = [...leading.sort(), ...others.sort()];
  const values = paths.slice(0, MAX_COMPLETIONS);
  return { completion: { values, total: paths.length, hasMore: paths.length > values.length } };
}

async function notesOf(session: Session): Promise<Note[]> {
  return canReadNotes(session) ? session.vault().notes() : [];
}

function notFound(uri: string): ProtocolError {
  return new ProtocolError(RESOURCE_NOT_FOUND, `Resource not found: ${uri}. Notes are at ${TEMPLATE}.`, {
    uri,
  });
}
