import type { Writable } from "node:stream";
import { parseArgs } from "node:util";
import { messageOf } from "../core/base/errors.ts";

interface Flag {
  /** What the help calls its value. A flag without one is a switch. */
  readonly value?: string;
  readonly short?: string;
  readonly help: string;
}

const SETTINGS = {
  vault: { value: "PATH", help: "The vault's folder, or its name in Obsidian" },
  config: { value: "FILE", help: "A config file" },
  client: { value: "NAME", help: "Use the policy of this entry under `clients`" },
  port: { value: "PORT", help: "The port of `serve` (7391)" },
  host: { value: "ADDRESS", help: "The address to listen on (127.0.0.1)" },
  "read-only": { help: "Offer no tool that writes" },
  toolsets: { value: "LIST", help: "Toolset names with commas between, or `all`" },
  demo: { help: "Use a scratch copy of the sample vault" },
};
/** A command takes only those of these that it names. */
const OWN = {
  json: { help: "Print JSON, for a script" },
  limit: { value: "N", help: "How many to print, or `all`" },
  folder: { value: "PATH", help: "Look only in this folder of the vault" },
  since: { value: "DATE", help: "Only changes from this date or time on" },
  reason: { value: "TEXT", help: "Tell the agent why" },
  "dry-run": { help: "Show what would change, and change nothing" },
  "skip-conflicts": { help: "Leave the files that cannot go back, and undo the rest" },
  write: { help: "Change the client's settings file, after a backup" },
  http: { help: "Register the URL of `serve` instead" },
  remove: { help: "Take back what this command set up" },
  force: { help: "Drop the limits that an earlier run set" },
  "forget-missing": { help: "Serve again, though the hidden files that it lists are gone" },
};
const ALL = {
  ...SETTINGS,
  ...OWN,
  help: { short: "h", help: "Print this help, or that of a command" },
  version: { short: "v", help: "Print the version" },
};

export type Flags = {
  [Name in keyof typeof ALL]?: "value" extends keyof (typeof ALL)[Name] ? string : boolean;
};
export const FLAGS: Readonly<Record<keyof Flags, Flag>> = ALL;

export const SETTING_FLAGS = Object.keys(SETTINGS) as (keyof Flags)[];

export interface Invocation {
  readonly flags: Flags;
  readonly operands: readonly string[];
  /** The real standard output. `process.stdout` leads to standard error. */
  readonly output: Writable;
}

interface Command {
  /** As in the help. Those in brackets are optional, and one with dots can be repeated. */
  readonly operands?: readonly string[];
  readonly flags?: readonly (keyof typeof OWN)[];
  /** `run` resolves, with the exit status if not 0, when the process should end. */
  load(): Promise<{ run: (invocation: Invocation) => Promise<number | void> }>;
}

/** Only the chosen command is loaded. The empty name stands for no command. */
const commands = {
  "": { load: () => import("./start.ts") },
  serve: { load: () => import("./serve.ts") },
  stdio: { load: () => import("./stdio.ts") },
  search: { operands: ["WORDS..."], flags: ["folder", "limit", "json"], load: () => import("./search.ts") },
  review: { load: () => import("./review.ts") },
  log: { operands: ["[NOTE]"], flags: ["since", "limit", "json"], load: () => import("./log.ts") },
  show: { operands: ["ID", "[NOTE]"], flags: ["json"], load: () => import("./show.ts") },
  approve: {
    operands: ["ID", "[FILE...]"],
    flags: ["json"],
    load: async () => ({ run: (await import("./approve.ts")).approve }),
  },
  reject: {
    operands: ["ID", "[FILE...]"],
    flags: ["reason", "json"],
    load: async () => ({ run: (await import("./approve.ts")).reject }),
  },
  undo: {
    operands: ["[ID]", "[NOTE...]"],
    flags: ["since", "skip-conflicts", "dry-run", "json"],
    load: () => import("./undo.ts"),
  },
  check: { operands: ["[CHECK]"], flags: ["folder", "limit", "json"], load: () => import("./check.ts") },
  index: { flags: ["remove"], load: () => import("./index.ts") },
  tools: { operands: ["[TOOL]"], flags: ["json"], load: () => import("./tools.ts") },
  call: { operands: ["TOOL", "[JSON]"], flags: ["json"], load: () => import("./call.ts") },
  setup: {
    operands: ["[CLIENT]"],
    flags: ["write", "http", "remove", "force"],
    load: () => import("./setup.ts"),
  },
  service: { operands: ["ACTION"], flags: ["force"], load: () => import("./service.ts") },
  grants: { operands: ["[ACTION]", "[ID]"], flags: ["json"], load: () => import("./grants.ts") },
  doctor: { flags: ["forget-missing"], load: () => import("./doctor.ts") },
} satisfies Record<string, Command>;

export type CommandName = keyof typeof commands;
export const COMMANDS: Readonly<Record<CommandName, Command>> = commands;

export class UsageError extends Error {
  readonly code = "USAGE";

  constructor(problem: string, command = "") {
    super(`${problem} See \`mynote-mcp ${command && `${command} `}--help\`.`);
  }
}

export function parseCommandLine(args: string[]): { name: CommandName; flags: Flags; operands: string[] } {
  const { values: flags, positionals } = parseFlags(args);
  if (positionals[0] === "help") return parseCommandLine([...positionals.slice(1), "--help"]);
  const [name = "", ...operands] = positionals as [CommandName?, ...string[]];
  if (!Object.hasOwn(COMMANDS, name)) throw new UsageError(`Unknown command "${name}".`);
  const problem = flags.help ? undefined : mistakeIn(name, flags, operands);
  if (problem) throw new UsageError(problem, name);
  return { name, flags, operands };
}

function mistakeIn(name: CommandName, flags: Flags, operands: readonly string[]): string | undefined {
  const { operands: expected = [], flags: own = [] } = COMMANDS[name];
  const missing = expected.find((operand, at) => !operands[at] && !operand.startsWith("["));
  if (missing) return `${name} needs ${missing.replace("...", "")}.`;
  if (operands.length > expected.length && !expected.at(-1)?.includes("..."))
    return `Unexpected argument "${operands[expected.length]}". Quote one that has spaces.`;
  // A --dry-run that was ignored would do harm.
  const foreign = Object.keys(flags).find((flag) => flag in OWN && !own.some((each) => each === flag));
  if (foreign) return `${name || "The server"} takes no --${foreign}.`;
  // An unset shell variable must not fall back to some other vault or policy.
  const empty = Object.entries(flags).find(([, value]) => value === "");
  return empty && `--${empty[0]} is empty.`;
}

function parseFlags(args: string[]): { values: Flags; positionals: string[] } {
  const options = Object.entries(FLAGS).map(
    ([name, flag]) => [name, { ...flag, type: flag.value ? "string" : "boolean" }] as const,
  );
  try {
    return parseArgs({ args, options: Object.fromEntries(options), allowPositionals: true });
  } catch (error) {
    const advice = args[0] === "search" ? " Put a query that has a -word after `--`." : "";
    throw new UsageError(`${messageOf(error).split(/\.\s/)[0]}.${advice}`);
  }
}
