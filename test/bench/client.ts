// One MCP client for every server and route, so that the client's own cost is the same for all.
import fs from "node:fs";
import path from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { CLI } from "../support/process.ts";
import { scratch } from "../support/scratch.ts";

const PATIENCE = { timeout: 20 * 60_000 };

export type Call = [tool: string, args: Record<string, unknown>];

export interface Connection {
  /** The reply's text. Throws if the tool failed. */
  call(this: void, ...call: Call): Promise<string>;
  close(): Promise<void>;
}

export interface Launch {
  command: string[];
  env?: Record<string, string>;
}

export interface Server extends Connection {
  pid: number;
  handshakeMs: number;
  sinceSpawn(): number;
  log(): string;
}

/** Port 0 has no resident process to bridge to, and lets `serve` choose a free one. */
export function mynote(command: string, vault: string, { port = "0", flags = [] as string[] } = {}): Launch {
  return { command: [process.execPath, CLI, command, "--vault", vault, "--port", port, ...flags] };
}

/** A user with no caches. The empty .env hides the checkout's own. */
export const newHome = () => scratch({ ".config/mynote/.env": "" });

/** `node` in a command or a shebang line is the one that runs the benchmark. */
export function environment(home: string): Record<string, string> {
  return {
    PATH: [path.dirname(process.execPath), process.env.PATH].join(path.delimiter),
    HOME: home,
    USERPROFILE: home,
    XDG_CONFIG_HOME: path.join(home, ".config"),
    XDG_CACHE_HOME: path.join(home, ".cache"),
    XDG_STATE_HOME: path.join(home, ".state"),
  };
}

export function textOf(tool: string, result: any): string {
  const text = result.content?.[0]?.text;
  if (result.isError || !text) throw new Error(`${tool} failed: ${JSON.stringify(result).slice(0, 400)}`);
  return text;
}

export async function connect(transport: Transport): Promise<Connection> {
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(transport, PATIENCE);
  return {
    call: async (name, args) =>
      textOf(name, await client.callTool({ name, arguments: args }, undefined, PATIENCE)),
    close: () => client.close(),
  };
}

/** Spawns a stdio server and shakes hands. Its log goes to a file, which costs the client nothing. */
export async function spawnServer(
  { command: [command, ...args], env }: Launch,
  home: string,
): Promise<Server> {
  const logFile = path.join(scratch(), "stderr");
  const log = () => fs.readFileSync(logFile, "utf8");
  const stderr = fs.openSync(logFile, "w");
  const transport = new StdioClientTransport({
    command,
    args,
    env: { ...environment(home), ...env },
    stderr,
  });
  const start = performance.now();
  const sinceSpawn = () => performance.now() - start;
  try {
    const connection = await connect(transport);
    return { ...connection, handshakeMs: sinceSpawn(), pid: transport.pid!, sinceSpawn, log };
  } catch (cause) {
    throw new Error(`${[command, ...args].join(" ")} did not start.\n${log().slice(-2000)}`, { cause });
  } finally {
    fs.closeSync(stderr);
  }
}

export async function closing<Open extends Connection, T>(
  open: Promise<Open>,
  use: (open: Open) => T | Promise<T>,
) {
  const connection = await open;
  try {
    return await use(connection);
  } finally {
    await connection.close();
  }
}
