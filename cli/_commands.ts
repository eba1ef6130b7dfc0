import type { Writable } from "node:stream";
import { parseArgs } from "node:util";
import { messageOf } from "../core/base/errors.ts";

/** `value` names a flag's argument in the help; a flag with none is a switch. */
const FLAGS = {
  vault: { value: "PATH", help: "The vault's folder, or its name in Obsidian" },
  config: { value: "FILE", help: "A config file" },
  client: { value: "NAME", help: "Use the policy and transport of this entry under `clients`" },
  port: { value: "PORT", help: "The resident process's port (7391)" },
  host: { value: "ADDRESS", help: "The address to listen on (127.0.0.1)" },
  "read-only": { help: "Offer no tool that writes" },
  toolsets: { value: "LIST", help: "Toolset names with commas between, or `all`" },
  demo: { help: "Use a scratch copy of the sample vault" },
  json: { help: "With `tools` or `grants`: print JSON" },
  write: { help: "With `setup`: change the client's settings file" },
  http: { help: "With `setup`: register the resident process's URL, with a token if one is needed" },
  force: { help: "With `setup` or `service install`: drop the limits that an earlier run set" },
  help: { short: "h", help: "Print this help" },
  version: { short: "v", help: "Print the version" },
} satisfies Record<string, { value?: string; short?: string; help: string }>;

export type Flags = {
  [Name in keyof typeof FLAGS]?: (typeof FLAGS)[Name] extends { value: string } ? string : boolean;
};

export interface Invocation {
  readonly flags: Flags;
  readonly operands: readonly string[];
  /** The real standard output. `process.stdout` leads to standard error. */
  readonly output: Writable;
}

interface Command {
  /** As in the help; those in brackets are optional. */
  readonly operands?: readonly string[];
  readonly help: string;
  /** `run` resolves, with the exit status if not 0, when the process should end. */
  load(): Promise<{ run: (invocation: Invocation) => Promise<number | void> }>;
}

/** Only the chosen command is loaded. The empty name stands for no command. */
const COMMANDS: Record<string, Command> = {
  "": { help: "Start the transports that the config or --client names", load: () => import("./start.ts") },
  serve: { help: "Run the resident process: HTTP and WebSocket at /mcp", load: () => import("./serve.ts") },
  stdio: {
    help: "Serve one client over stdio, through the resident process if there is one",
    load: () => import("./stdio.ts"),
  },
  tools: { operands: ["[TOOL]"], help: "List the tools, or describe one", load: () => import("./tools.ts") },
  call: {
    operands: ["TOOL", "[JSON]"],
    help: "Run one tool; JSON holds its arguments, or is - for standard input",
    load: () => import("./call.ts"),
  },
  setup: {
    operands: ["CLIENT"],
    help: "Register with claude-code, claude-desktop, codex, cursor, vscode or gemini",
    load: () => import("./setup.ts"),
  },
  service: {
    operands: ["ACTION"],
    help: "Keep `serve` running with launchd or systemd: install, uninstall, status or print",
    load: () => import("./service.ts"),
  },
  grants: {
    operands: ["[ACTION]", "[ID]"],
    help: "OAuth: `list` the grants, `revoke ID`, `revoke all`, or set the `passphrase`",
    load: () => import("./grants.ts"),
  },
  doctor: { help: "Check the settings, vault, plugins and port", load: () => import("./doctor.ts") },
};

export class UsageError extends Error {
  readonly code = "USAGE";

  constructor(problem: string) {
    super(`${problem} See \`mynote-mcp --help\`.`);
  }
}

export function parseCommandLine(args: string[]): { command: Command; flags: Flags; operands: string[] } {
  const { values: flags, positionals } = parseFlags(args);
  const [name = "", ...operands] = positionals;
  if (!Object.hasOwn(COMMANDS, name)) throw new UsageError(`Unknown command "${name}".`);
  const command = COMMANDS[name]!;
  const expected = command.operands ?? [];
  const missing = expected[operands.length];
  if (missing && !missing.startsWith("[") && !flags.help) throw new UsageError(`${name} needs ${missing}.`);
  if (operands.length > expected.length) {
    throw new UsageError(`Unexpected argument "${operands[expected.length]}". Quote one that has spaces.`);
  }
  // An unset shell variable must not fall back to some other vault or policy.
  const empty = Object.entries(flags).find(([, value]) => value === "");
  if (empty) throw new UsageError(`--${empty[0]} is empty.`);
  return { command, flags, operands };
}

function parseFlags(args: string[]): { values: Flags; positionals: string[] } {
  const options = Object.fromEntries(
    Object.entries(FLAGS).map(([name, flag]) => [
      name,
      { ...flag, type: "value" in flag ? ("string" as const) : ("boolean" as const) },
    ]),
  );
  try {
    return parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    throw new UsageError(`${messageOf(error).split(/\.\s/)[0]}.`);
  }
}

export function usage(): string {
  const row = (words: string[], help: string): string => `  ${words.join(" ").padEnd(22)}${help}`;
  return [
    "mynote-mcp: an MCP server for an Obsidian vault",
    "",
    "Usage: mynote-mcp [COMMAND] [FLAGS]",
    "",
    ...Object.entries(COMMANDS).map(([name, { operands = [], help }]) =>
      row([name || "(none)", ...operands], help),
    ),
    "",
    ...Object.entries(FLAGS).map(([name, flag]) =>
      row([`--${name}`, "value" in flag ? flag.value : ""], flag.help),
    ),
    "",
    "A flag overrides the environment (MYNOTE_VAULT_PATH and others), then .env, then the config file.",
    "",
  ].join("\n");
}
