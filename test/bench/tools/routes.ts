// The ways into the product other than plain stdio.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { WebSocketClientTransport } from "@modelcontextprotocol/sdk/client/websocket.js";
import {
  type Connection,
  connect,
  environment,
  mynote,
  newHome,
  type Server,
  spawnServer,
  textOf,
} from "../client.ts";
import { TOOLSETS } from "./cases.ts";
import { HELD } from "./fixtures.ts";

const FLAGS = ["--toolsets", TOOLSETS.join(",")];
const ENV = { MYNOTE_APPROVE_PATHS: HELD };

export function startStdio(vault: string, home: string, port?: string): Promise<Server> {
  return spawnServer({ ...mynote("stdio", vault, { port, flags: FLAGS }), env: ENV }, home);
}

/** What the owner types in a shell, which starts a process of its own. */
export function approve(vault: string, home: string, pending: string): void {
  const [command, ...args] = mynote("approve", vault).command;
  execFileSync(command, [...args, pending], { env: { ...environment(home), ...ENV } });
}

export interface Resident {
  pid: number;
  bridge(): Promise<Server>;
  http(): Promise<Connection>;
  websocket(): Promise<Connection>;
  stop(): Promise<unknown>;
}

export async function startResident(vault: string): Promise<Resident> {
  const home = newHome();
  const [command, ...args] = mynote("serve", vault, { flags: [...FLAGS, "--host", "127.0.0.1"] }).command;
  const child = spawn(command, args, {
    env: { ...environment(home), ...ENV },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exited = once(child, "exit");
  // Unlike a stdio server, it would outlive an interrupted benchmark.
  process.once("exit", () => child.kill());
  const url = await new Promise<URL>((resolve, reject) => {
    let log = "";
    child.stderr.setEncoding("utf8").on("data", (text) => {
      const [address] = /http:\/\/\S+\/mcp/.exec((log += text)) ?? [];
      if (address) resolve(new URL(address));
    });
    exited.then(() => reject(new Error(`serve did not start.\n${log}`)), reject);
  });
  return {
    pid: child.pid!,
    async bridge() {
      const server = await startStdio(vault, home, url.port);
      if (server.log().includes("Bridged")) return server;
      await server.close();
      throw new Error(`stdio did not bridge.\n${server.log()}`);
    },
    http: () => connect(new StreamableHTTPClientTransport(url)),
    websocket: () => connect(new WebSocketClientTransport(new URL(url.href.replace("http", "ws")))),
    stop: () => (child.kill(), exited),
  };
}

/** The built library, in this process. */
export async function embed(vault: string): Promise<Connection> {
  const { createMynote } = await import(new URL("../../../dist/mod.js", import.meta.url).href);
  const home = newHome();
  const folders = { stateDir: path.join(home, "state"), cacheDir: path.join(home, "cache") };
  const { callTool, close } = await createMynote({
    vault,
    toolsets: TOOLSETS,
    approvePaths: [HELD],
    ...folders,
  });
  return { call: async (tool, args) => textOf(tool, await callTool(tool, args)), close };
}
