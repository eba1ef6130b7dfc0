// `setup` with no client: what is installed, and the questions.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline/promises";
import type { Writable } from "node:stream";
import { MynoteError } from "../../core/base/errors.ts";
import { hasVault } from "../../core/config/folders.ts";
import { type Flags, UsageError } from "../_commands.ts";
import { knownVaults } from "../_find-vault.ts";
import { loadLaunch } from "../_launch.ts";
import { aligned, asText, plain } from "../_terminal.ts";
import { type Client, CLIENTS } from "./clients.ts";
import { savedEntry } from "./entry.ts";

/** A client makes its settings folder when it first runs. */
function isInstalled(client: Client): boolean {
  const file = client.file(process.env);
  return (
    existsSync(file) || existsSync(dirname(file) === homedir() ? join(homedir(), ".claude") : dirname(file))
  );
}

/** Lists the clients and, on a terminal, asks which to change. Gives none if nothing is to be done. */
export async function askForClients(
  flags: Flags,
  output: Writable,
): Promise<{ chosen: Client[]; flags: Flags }> {
  const fits = (client: Client): unknown =>
    flags.remove ? savedEntry(client) : isInstalled(client) && (client.http || !flags.http);
  const found = Object.entries(CLIENTS).filter(([, client]) => fits(client));
  const command = `\`mynote-mcp setup CLIENT ${flags.http ? "--http " : ""}--${flags.remove ? "remove" : "write"}\``;
  if (found.length === 0) {
    const advice = `No client was found. Run ${command} with one of: ${Object.keys(CLIENTS).join(", ")}.`;
    output.write(`${flags.remove ? "No client has an entry." : advice}\n`);
    return { chosen: [], flags };
  }
  const rows = found.map(([name, client]) => [
    name,
    client.title,
    savedEntry(client) ? "already set up" : "",
  ]);
  output.write(`These clients are on this computer:\n${numbered(rows)}`);
  if (!process.stdin.isTTY) {
    if (flags.write || flags.remove) throw new UsageError("Name the client to change.", "setup");
    output.write(`To set one up, run ${command}.\n`);
    return { chosen: [], flags };
  }
  const verb = flags.remove ? "Remove the entry from" : "Write the entry for";
  const chosen = await choose(
    `${verb} which? Type one or more numbers, or Enter for none: `,
    found,
    Infinity,
  );
  const needsVault =
    chosen.length > 0 && !flags.remove && !flags.http && !hasVault((await loadLaunch(flags)).input);
  const vault = needsVault ? await askForVault(output) : flags.vault;
  return { chosen: chosen.map(([, client]) => client), flags: { ...flags, vault, write: true } };
}

async function askForVault(output: Writable): Promise<string | undefined> {
  const known = [...knownVaults().keys()];
  if (known.length === 1) return undefined;
  if (known.length > 1) output.write(`There are several vaults:\n${numbered(known.map((path) => [path]))}`);
  const vault =
    known.length > 1
      ? (await choose("Use which one? Type its number: ", known, 1))[0]
      : (await question("Where is your vault? Type the path of its folder: ")).replace(
          /^(["'])(.*)\1$/,
          "$2",
        );
  if (!vault) throw new MynoteError("CANCELLED", "No vault was chosen, so nothing was changed.");
  return vault;
}

function numbered(rows: readonly string[][]): string {
  return asText(aligned(rows.map((row, at) => [`  ${at + 1}`, ...row.map(plain)])));
}

async function choose<Item>(prompt: string, items: readonly Item[], most: number): Promise<Item[]> {
  for (;;) {
    // A Japanese keyboard may give full-width digits.
    const words = (await question(prompt)).normalize("NFKC").split(/[\s,、]+/);
    const picked = [...new Set(words.filter(Boolean))].map((word) => items[Number(word) - 1]);
    if (picked.length <= most && !picked.includes(undefined)) return picked as Item[];
    process.stderr.write(`Type a number from 1 to ${items.length}.\n`);
  }
}

/** Ctrl-C and Ctrl-D give an empty answer. */
function question(prompt: string): Promise<string> {
  const reader = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise<string>((resolve) => {
    const giveUp = (): void => resolve("");
    reader.once("close", giveUp);
    reader.question(prompt).then((line) => resolve(line.trim()), giveUp);
  }).finally(() => reader.close());
}
