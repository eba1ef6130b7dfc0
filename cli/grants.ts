import { createInterface } from "node:readline";
import { Writable } from "node:stream";
import { text } from "node:stream/consumers";
import { MynoteError } from "../core/base/errors.ts";
import { counted } from "../core/base/text.ts";
import type { State } from "../transports/oauth/format.ts";
import { objectionTo, renewedAt, resourceOf, type Terms } from "../transports/oauth/grants.ts";
import { destinationOf } from "../transports/oauth/redirects.ts";
import { hashPassphrase } from "../transports/oauth/secrets.ts";
import { OAuthStore } from "../transports/oauth/store.ts";
import { type Invocation, UsageError } from "./_commands.ts";
import { loadLaunch } from "./_launch.ts";

/** Lists or revokes OAuth grants, or sets the passphrase. A running server sees the change at once. */
export async function run({ flags, operands: [action = "list", id], output }: Invocation): Promise<void> {
  if (!["list", "revoke", "passphrase"].includes(action)) {
    throw new UsageError("grants takes list, revoke ID, revoke all or passphrase.");
  }
  // It is not repeated, since it may be a passphrase.
  if (action !== "revoke" && id !== undefined) throw new UsageError(`grants ${action} takes no argument.`);
  if (action === "revoke" && !id) throw new UsageError("grants revoke needs a grant's id, or all.");

  const { stateDir, oauth, clients = {} } = (await loadLaunch(flags)).input;
  const store = new OAuthStore(stateDir!);
  if (action === "passphrase") output.write(await setPassphrase(store));
  else if (action === "revoke") output.write(await revoke(store, id!));
  else {
    const resource = oauth && URL.canParse(oauth.url) ? resourceOf(oauth) : undefined;
    const rows = rowsOf(store.read(), { resource, clients });
    output.write(flags.json ? `${JSON.stringify(rows, null, 2)}\n` : listing(rows, store));
  }
}

type Row = Record<"id" | "client" | "redirect" | "createdAt" | "renewedAt", string> & {
  policy: string | null;
  refused?: string;
};

function rowsOf({ grants, clients }: State, terms: Terms): Row[] {
  return grants.map((grant) => ({
    id: grant.id,
    client: clients.find(({ id }) => id === grant.clientId)?.name ?? grant.clientId,
    redirect: destinationOf(grant.redirectUri),
    policy: grant.policy,
    createdAt: grant.createdAt,
    renewedAt: renewedAt(grant),
    refused: objectionTo(grant, terms),
  }));
}

function listing(rows: Row[], store: OAuthStore): string {
  const local = (time: string): string => new Date(time).toLocaleString("sv").slice(0, 16);
  const entries = rows.map(
    (row) =>
      `${row.id}  ${row.redirect}  "${row.client}"\n` +
      `  ${row.policy === null ? "read only" : `policy ${row.policy}`}, ` +
      `allowed ${local(row.createdAt)}, renewed ${local(row.renewedAt)}\n` +
      (row.refused ? `  Refused: ${row.refused}.\n` : ""),
  );
  return entries.join("") || `No grants in ${store.file}.\n`;
}

async function revoke(store: OAuthStore, id: string): Promise<string> {
  const count = await store.update((state) => {
    const before = state.grants.length;
    state.grants = state.grants.filter((grant) => id !== "all" && grant.id !== id);
    return before - state.grants.length;
  });
  if (count > 0 || id === "all") return `Revoked ${counted(count, "grant")} in ${store.file}.\n`;
  throw new MynoteError(
    "INVALID_ARGUMENT",
    `No such grant in ${store.file}. \`mynote-mcp grants\` lists them.`,
  );
}

async function setPassphrase(store: OAuthStore): Promise<string> {
  // A damaged file is reported before anything is typed.
  const { grants } = store.read();
  const passphrase = await hashPassphrase(process.stdin.isTTY ? await askTwice() : await text(process.stdin));
  await store.update((state) => void (state.passphrase = passphrase));
  const note = grants.length > 0 ? " Grants stay as they are; `mynote-mcp grants revoke all` ends them." : "";
  return `Saved the passphrase's hash in ${store.file}.${note}\n`;
}

async function askTwice(): Promise<string> {
  const noEcho = new Writable({ write: (_chunk, _encoding, done) => done() });
  const terminal = createInterface({ input: process.stdin, output: noEcho, terminal: true, historySize: 0 });
  const lines = terminal[Symbol.asyncIterator]();
  const ask = async (prompt: string): Promise<string> => {
    process.stderr.write(prompt);
    const line = await lines.next();
    process.stderr.write("\n");
    if (line.done) throw new MynoteError("CANCELLED", "Cancelled. The passphrase is unchanged.");
    return line.value;
  };
  try {
    const first = await ask("New passphrase: ");
    if (first === (await ask("Once more: "))) return first;
    throw new MynoteError("INVALID_ARGUMENT", "The two differ. The passphrase is unchanged.");
  } finally {
    terminal.close();
  }
}
