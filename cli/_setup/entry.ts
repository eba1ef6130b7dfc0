import { isDeepStrictEqual } from "node:util";
import { orNothing } from "../../core/base/errors.ts";
import { isRecord } from "../../core/base/json.ts";
import { withoutBom } from "../../core/markdown/lines.ts";
import { readUserFile } from "../_user-file.ts";
import type { Client } from "./clients.ts";
import type { Table } from "./format.ts";

const ENTRY_NAME = "mynote";

export interface Registration {
  readonly entry: Table;
  /** The bearer token that the entry holds. */
  readonly token?: string;
}

/** What clients keep for a server at a URL. They refuse these beside `command`, or prefer them to it. */
const REMOTE_KEYS =
  /^(?:type|url|httpUrl|headers|headersHelper|oauth|auth|bearer_token(?:_env_var)?|(?:env_)?http_headers)$/;
const LOCAL_KEYS = /^(?:command|args|cwd|env|envFile|env_vars)$/;

/** Our entry in the text of a client's settings, if it has one. Throws for text that the client could not use. */
export function entryIn(client: Client, text: string): Table | undefined {
  const servers = client.format.parse(withoutBom(text))[client.key] ?? {};
  if (!isRecord(servers)) throw new Error(`"${client.key}" does not hold servers by name`);
  const entry = servers[ENTRY_NAME];
  if (entry === undefined || isRecord(entry)) return entry;
  throw new Error(`"${ENTRY_NAME}" is not a server's entry`);
}

/** Our entry in a client's own file. A file that cannot be read has none, and `doctor` reports it. */
export function savedEntry(client: Client): Table | undefined {
  return orNothing(() => entryIn(client, readUserFile(client.file(process.env)) ?? ""));
}

/** The text with `entry` in force. What the user added to an earlier entry, such as a timeout, stays. */
export function withEntry(client: Client, text: string, entry: Table): string {
  const { format, key } = client;
  const present = entryIn(client, text);
  const body = withoutBom(text);
  const wanted = merged(present ?? {}, entry);

  let edited = body;
  const update = (path: string[], from: unknown, to: unknown): void => {
    if (isRecord(from) && isRecord(to)) {
      for (const name of Object.keys({ ...to, ...from })) update([...path, name], from[name], to[name]);
    } else if (!isDeepStrictEqual(from, to)) {
      edited = to === undefined ? format.remove(edited, path) : format.set(edited, path, to);
    }
  };
  update([key, ENTRY_NAME], present, wanted);

  // A key that occurs twice, for one, makes an edit miss.
  const before = format.parse(body);
  const expected = { ...before, [key]: { ...(before[key] as Table), [ENTRY_NAME]: wanted } };
  if (!isDeepStrictEqual(structuredClone(format.parse(edited)), structuredClone(expected))) {
    throw new Error("the entry cannot be added without changing something else");
  }
  return text.slice(0, text.length - body.length) + edited;
}

/** The text without our entry. */
export function withoutEntry(client: Client, text: string): string {
  const { format, key } = client;
  if (!entryIn(client, text)) return text;
  const body = withoutBom(text);
  const edited = format.remove(body, [key, ENTRY_NAME]);
  const others = (settings: Table): Table =>
    structuredClone({ ...settings, [key]: { ...(settings[key] as Table), [ENTRY_NAME]: undefined } });
  if (entryIn(client, edited) || !isDeepStrictEqual(others(format.parse(edited)), others(format.parse(body))))
    throw new Error("the entry cannot be removed without changing something else");
  return text.slice(0, text.length - body.length) + edited;
}

function merged(present: Table, entry: Table): Table {
  const isLocal = "command" in entry;
  const kept = Object.entries(present).filter(([name, value]) =>
    isLocal
      ? value === "stdio" || !REMOTE_KEYS.test(name)
      : !REMOTE_KEYS.test(name) && !LOCAL_KEYS.test(name),
  );
  const env = isLocal && isRecord(present.env) ? { env: { ...present.env, ...(entry.env as Table) } } : {};
  return { ...Object.fromEntries(kept), ...entry, ...env };
}
