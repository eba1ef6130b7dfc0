import type { Writable } from "node:stream";
import { messageOf, MynoteError } from "../core/base/errors.ts";
import { stderrLogger } from "../core/base/log.ts";
import { type Flags, type Invocation, UsageError } from "./_commands.ts";
import { describeInstallation, refuseDroppedPolicy } from "./_installation.ts";
import { assertMayConnect } from "./_launch.ts";
import { withSession } from "./_runtime.ts";
import { askForClients } from "./_setup/ask.ts";
import { type Client, CLIENTS } from "./_setup/clients.ts";
import { entryIn, type Registration, withEntry, withoutEntry } from "./_setup/entry.ts";
import type { Table } from "./_setup/format.ts";
import { httpEntry } from "./_setup/http.ts";
import { backUp, readUserFile, writeUserFile } from "./_user-file.ts";

/** Prints a client's entry for this server, puts it in the client's settings, or takes it out. */
export async function run({ flags: given, operands: [name], output }: Invocation): Promise<void> {
  if (name !== undefined && !Object.hasOwn(CLIENTS, name)) {
    throw new UsageError(`Unknown client "${name}". There are: ${Object.keys(CLIENTS).join(", ")}.`, "setup");
  }
  const { chosen, flags } =
    name === undefined ? await askForClients(given, output) : { chosen: [CLIENTS[name]!], flags: given };
  for (const client of chosen) {
    if (flags.remove) remove(client, output);
    else await register(client, flags, output);
  }
}

async function register(client: Client, flags: Flags, output: Writable): Promise<void> {
  const { entry, token } = await (flags.http ? httpEntry : stdioEntry)(client, flags);
  const file = client.file(process.env);
  if (flags.write) return apply(client, file, { entry, token }, flags, output);
  stderrLogger.info(`Add this to ${file}, or run again with --write.`);
  output.write(withEntry(client, "", entry));
}

async function stdioEntry(client: Client, flags: Flags): Promise<Registration> {
  const { launch, words, variables, secrets } = await describeInstallation("stdio", flags);
  assertMayConnect(launch, "stdio");
  const expanded = [...words, ...Object.values(variables)].find((word) => client.expands?.test(word));
  if (expanded) {
    const message = `${client.title} would read part of ${expanded} as a variable. Name it in a config file instead.`;
    throw new MynoteError("INVALID_CONFIG", message);
  }
  // Over stdio, no bearer token is used.
  for (const secret of Object.keys(secrets).filter((name) => !name.endsWith("_TOKEN"))) {
    stderrLogger.warn(`${secret} may be a secret, so the entry leaves it out. Add it under "env" if needed.`);
  }
  // Clients hide a server's errors, so a broken plugin or an unknown toolset is best found now.
  await withSession(launch, () => {});
  const entry = {
    ...(client.isTyped && { type: "stdio" }),
    command: words[0]!,
    args: words.slice(1),
    ...(Object.keys(variables).length > 0 && { env: variables }),
  };
  return { entry };
}

function apply(
  client: Client,
  file: string,
  { entry, token }: Registration,
  flags: Flags,
  output: Writable,
): void {
  const before = readUserFile(file);
  const after = edited(file, () => withEntry(client, before ?? "", entry));
  if (after === before) return void output.write(`${file} already has this entry.\n`);
  const earlier = entryIn(client, before ?? "") ?? {};
  if (flags.http && !flags.force && (earlier.command ?? earlier[client.http!.headers])) {
    const message = `The entry in ${file} may have a narrower policy than this one. Give --force to replace it.`;
    throw new MynoteError("INVALID_CONFIG", message);
  }
  refuseDroppedPolicy(file, JSON.stringify(earlier.args ?? []), JSON.stringify(entry.args ?? []), flags);

  save(file, before, after, output, token ? 0o600 : undefined);
  const shown = token ? { ...entry, [client.http!.headers]: { Authorization: "Bearer ..." } } : entry;
  output.write(`Wrote this to ${file}:\n\n${withEntry(client, "", shown)}\n`);
  const kept = Object.keys(entryIn(client, after)!.env ?? {}).filter(
    (name) => !(entry.env as Table | undefined)?.[name],
  );
  if (kept.length > 0) output.write(`The entry's earlier variables still apply: ${kept.join(", ")}\n`);
  output.write(`${client.nextStep}\n`);
}

function remove(client: Client, output: Writable): void {
  const file = client.file(process.env);
  const before = readUserFile(file) ?? "";
  const after = edited(file, () => withoutEntry(client, before));
  if (after === before) return void output.write(`${file} has no entry to remove.\n`);
  save(file, before, after, output);
  output.write(`Removed the entry from ${file}. Restart ${client.title}.\n`);
}

function edited(file: string, edit: () => string): string {
  try {
    return edit();
  } catch (error) {
    const remedy = "Mend it, or change the entry by hand. Without --write, `setup CLIENT` prints the entry.";
    throw new MynoteError("INVALID_CONFIG", `${file} was left alone: ${messageOf(error)}. ${remedy}`);
  }
}

function save(
  file: string,
  before: string | undefined,
  after: string,
  output: Writable,
  mode?: number,
): void {
  if (before !== undefined) output.write(`Backed up to ${backUp(file, before)}\n`);
  // Claude Code keeps its running state in the same file.
  if (readUserFile(file) !== before) {
    throw new MynoteError("CONFLICT", `${file} changed just now, and was left alone. Run this again.`);
  }
  writeUserFile(file, after, mode);
}
