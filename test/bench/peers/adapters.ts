// How each server is launched and asked for the same things, with its default settings.
import { type Call, type Launch, mynote } from "../client.ts";

export const LIMIT = 10;

export interface Question {
  ask(subject: string): Call;
  /** How much the parsed reply holds: hits, tags, links or characters. */
  count(reply: any): number;
}

export interface Adapter {
  name: string;
  launch(vault: string): Launch;
  search: Question;
  tags: Question;
  read: Question;
  backlinks?: Question;
  append(note: string, content: string): Call;
}

export const OURS: Adapter = {
  name: "mynote-mcp",
  launch: (vault) => mynote("stdio", vault),
  search: { ask: (query) => ["search_notes", { query, limit: LIMIT }], count: (reply) => reply.count },
  tags: { ask: () => ["list_tags", {}], count: (reply) => reply.total },
  read: { ask: (note) => ["read_note", { note }], count: (reply) => reply.body.length },
  backlinks: { ask: (note) => ["get_backlinks", { note }], count: (reply) => reply.total },
  append: (note, content) => ["append_to_note", { note, content }],
};

const PEERS: Record<string, (command: string[]) => Omit<Adapter, "name">> = {
  seekstone: (command) => ({
    launch: (vault) => ({ command, env: { SEEKSTONE_VAULT: vault } }),
    search: { ask: (query) => ["search", { query, limit: LIMIT }], count: (reply) => reply.length },
    tags: { ask: () => ["list_tags", {}], count: (reply) => reply.tags.length },
    read: { ask: (path) => ["read_note", { path }], count: (reply) => reply.content.length },
    backlinks: { ask: (path) => ["get_backlinks", { path }], count: (reply) => reply.backlinks.length },
    append: (path, content) => ["append_note", { path, content }],
  }),
  mcpvault: (command) => ({
    launch: (vault) => ({ command: [...command, vault] }),
    search: { ask: (query) => ["search_notes", { query, limit: LIMIT }], count: (reply) => reply.length },
    tags: { ask: () => ["list_all_tags", {}], count: (reply) => reply.length },
    read: { ask: (path) => ["read_note", { path }], count: (reply) => reply.content.length },
    append: (path, content) => ["write_note", { path, content, mode: "append" }],
  }),
};

/** From `NAME=COMMAND`. The command is split at spaces outside double quotes; the adapter adds the vault. */
export function peerFrom(option: string): Adapter {
  const [, name = "", command] = /^([^=]+)=(.+)$/.exec(option) ?? [];
  if (!Object.hasOwn(PEERS, name)) {
    throw new Error(`--peer takes NAME=COMMAND, where NAME is ${Object.keys(PEERS).join(" or ")}: ${option}`);
  }
  const words = Array.from(command.matchAll(/"([^"]*)"|\S+/g), ([word, quoted]) => quoted ?? word);
  return { name, ...PEERS[name](words) };
}
