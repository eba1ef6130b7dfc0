// `setup` with no client: what is installed, and the questions.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline/promises";
import type { Writable } from "node:stream";
import { MynoteError, orNothing } from "../../core/base/errors.ts";
import { hasVault, isBareName, resolveVaults } from "../../core/config/folders.ts";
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
  const chosen = await choose(`${verb} which? Type one or more numbers, or Enter for none: `, found);
  const needsVault =
    chosen.length > 0 && !flags.remove && !flags.http && !hasVault((await loadLaunch(flags)).input);
  const vault = needsVault ? await askForVault(output) : flags.vault;
  return { chosen: chosen.map(([, client]) => client), flags: { ...flags, vault, write: true } };
}

/** Asks until the answer is a folder, or is empty. */
async function askForVault(output: Writable): Promise<string | undefined> {
  const known = [...knownVaults().keys()];
  if (known.length === 1) return undefined;
  if (known.length > 1) output.write(`There are several vaults:\n${numbered(known.map((path) => [path]))}`);
  const prompt =
    known.length > 1
      ? "Use which one? Type its number, or the path of another: "
      : "Where is your vault? Type the path of its folder, or drag it here: ";
  for (let answer; (answer = await question(prompt));) {
    const vault = known[Number(answer.normalize("NFKC")) - 1] ?? folderMeantBy(answer);
    if (vault) return vault;
    process.stderr.write(
      `${plain(answer)} is not a folder that can be opened. Try again, or press Enter to stop.\n`,
    );
  }
  throw new MynoteError("CANCELLED", "No vault was chosen, so nothing was changed.");
}

/** A terminal pastes a path in quotes or with backslashes, and PowerShell puts `&` before it. */
export function folderMeantBy(answer: string): string | undefined {
  const unquoted = answer
    .replace(/^& /, "")
    .replace(/'([^']*)'|"([^"]*)"|\\(.)/g, (_, ...parts: string[]) => parts[0] ?? parts[1] ?? parts[2]!);
  if (unquoted === "") return undefined;
  for (const vault of [answer, unquoted, ...(isBareName(unquoted) ? [`./${unquoted}`] : [])]) {
    const found = orNothing(() => resolveVaults({ vault }, process.env));
    if (found) return Object.values(found.vaults)[0];
  }
  return undefined;
}

function numbered(rows: readonly string[][]): string {
  return asText(aligned(rows.map((row, at) => [`  ${at + 1}`, ...row.map(plain)])));
}

async function choose<Item>(prompt: string, items: readonly Item[]): Promise<Item[]> {
  for (;;) {
    // A Japanese keyboard may give full-width digits.
    const words = (await question(prompt)).normalize("NFKC").split(/[\s,、]+/);
    const picked = [...new Set(words.filter(Boolean))].map((word) => items[Number(word) - 1]);
    if (!picked.includes(undefined)) return picked as Item[];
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
