// The ways into the product other than plain stdio.
import { spawn } from "node:child_process";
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

export const FLAGS = ["--toolsets", TOOLSETS.join(",")];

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
  const child = spawn(command, args, { env: environment(home), stdio: ["ignore", "ignore", "pipe"] });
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
      const server = await spawnServer(mynote("stdio", vault, { port: url.port, flags: FLAGS }), home);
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
  const { callTool, close } = await createMynote({ vault, toolsets: TOOLSETS, ...folders });
  return { call: async (tool, args) => textOf(tool, await callTool(tool, args)), close };
}
