// Drives the built program, each time with a home folder and a port of its own.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import net from "node:net";
import path from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { WebSocket } from "ws";
import { eventually, type Files, isWindows, isWine, readFiles, scratch } from "./scratch.ts";

// Wine cannot connect a socket that has keep-alive set, as those of `fetch` have.
if (isWine) {
  net.Socket.prototype.setKeepAlive = function () {
    return this;
  };
}

/** Windows cannot show who is calling, so there a test sends the server's own token, as `setup --http` arranges. */
export const ownTokens = new Map<string, string>();

function credentials(url: string | URL, token = ownTokens.get(new URL(url).port)) {
  return token ? { authorization: `Bearer ${token}` } : {};
}

// The SDK's WebSocket transport wants the global, which Node 20 lacks.
globalThis.WebSocket = class extends WebSocket {
  constructor(url, protocol) {
    super(url, protocol, { headers: credentials(url) });
  }
};

export const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));
export const MODERN = "2026-07-28";
export const CLIENT_INFO = { name: "test", version: "1" };
export const INITIALIZE = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: CLIENT_INFO };
export const ENVELOPE = {
  "io.modelcontextprotocol/protocolVersion": MODERN,
  "io.modelcontextprotocol/clientInfo": CLIENT_INFO,
  "io.modelcontextprotocol/clientCapabilities": {},
};

type Test = { after(fn: () => unknown): void };
export type Sdk = "1.x" | "2.x" | "2.x auto" | "2.x modern";

/** The variables that move a user's folders, on every system. */
export function homeAt(home: string) {
  const [APPDATA, LOCALAPPDATA] = ["Roaming", "Local"].map((name) => path.join(home, "AppData", name));
  return { HOME: home, USERPROFILE: home, ...(isWindows && { APPDATA, LOCALAPPDATA }) };
}

/** A vault and a user. `config` is the source of the config file's object; `tools` are the user's plugins. */
export function site(files: Files = {}, { config = "{}", tools = {} as Files, env = {} } = {}) {
  const vault = scratch(files);
  const home = scratch({
    // These two hide the checkout's own settings.
    "config/mynote/.env": "",
    "config/mynote/mynote.config.ts": `import { defineConfig } from "mynote-mcp";\nexport default defineConfig(${config});\n`,
    ...Object.fromEntries(Object.entries(tools).map(([name, text]) => [`config/mynote/tools/${name}`, text])),
  });
  return {
    vault,
    home,
    toolsFolder: path.join(home, "config/mynote/tools"),
    files: () => readFiles(vault),
    /** The words that start the program. */
    program: [process.execPath, CLI],
    env: {
      PATH: process.env.PATH,
      ...homeAt(home),
      XDG_CONFIG_HOME: path.join(home, "config"),
      MYNOTE_VAULT_PATH: vault,
      MYNOTE_PORT: "0",
      ...env,
    } as Record<string, string>,
  };
}

export type Site = ReturnType<typeof site>;

/** The source of a plugin file. `run` is the body of an async function of `(args, context)`. */
export function plugin(name: string, effect: string, run: string) {
  return `import { defineTool, z } from "mynote-mcp";
export default defineTool({ name: "${name}", description: "For a test.", effect: "${effect}",
  input: { text: z.string().optional() }, async run(args, context) { ${run} } });\n`;
}

export function start(t: Test, place: Site, args: string[], env = {}) {
  const [command, ...words] = [...place.program, ...args];
  const child = spawn(command, words, { env: { ...place.env, ...env }, cwd: place.home });
  const exited = once(child, "close").then(([status]) => status as number | null);
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
  child.stdin.on("error", () => {});
  const stop = (signal: NodeJS.Signals = "SIGTERM") => (child.kill(signal), exited);
  t.after(() => stop("SIGKILL"));
  const logged = (pattern: RegExp) =>
    eventually(() => pattern.exec(output.stderr) ?? assert.fail(`No ${pattern} in: ${output.stderr}`));
  return { child, exited, output, stop, logged };
}

/** Runs a command to its end. */
export async function run(t: Test, place: Site, args: string[], { env = {}, input = "" } = {}) {
  const { child, exited, output } = start(t, place, args, env);
  child.stdin.end(input);
  return { status: await exited, ...output };
}

export async function serve(t: Test, place: Site, args = ["serve"], env = {}) {
  const started = start(t, place, args, env);
  const [url, port] = await started.logged(/http:\/\/\S+:(\d+)\/mcp/);
  const token = path.join(place.home, "AppData/Local/mynote/token-0");
  if (isWindows && fs.existsSync(token)) ownTokens.set(port, fs.readFileSync(token, "utf8").trim());
  else ownTokens.delete(port);
  return { ...started, url, port };
}

/** A stdio process that is spoken to in bare JSON-RPC. */
export function rawStdio(t: Test, place: Site, args = ["stdio"], env = {}) {
  const started = start(t, place, args, env);
  const messages: any[] = [];
  createInterface(started.child.stdout).on("line", (line) => messages.push(JSON.parse(line)));
  const find = (fits: (message: any) => boolean) =>
    eventually(() => messages.find(fits) ?? assert.fail(`No such message. ${started.output.stderr}`));
  const send = (message: object) =>
    started.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  let lastId = 0;
  const request = (method: string, params?: object) => {
    const id = ++lastId;
    send({ id, method, params });
    return find((message) => message.id === id);
  };
  const call = async (name: string, args = {}, _meta?: object) =>
    valueOf((await request("tools/call", { name, arguments: args, _meta })).result);
  return { ...started, messages, find, send, request, call };
}

/** The parsed text of a tool's result. */
export function valueOf(result: any) {
  return JSON.parse(result.content[0].text);
}

/** An SDK takes longer to load than most tests take to run, so only those that connect load one. */
const CLIENTS = {
  1: async () => ({
    ...(await import("@modelcontextprotocol/sdk/client/index.js")),
    ...(await import("@modelcontextprotocol/sdk/client/stdio.js")),
    ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
  }),
  2: async () => ({
    ...(await import("@modelcontextprotocol/client")),
    ...(await import("@modelcontextprotocol/client/stdio")),
  }),
};

/** Connects one of the SDKs' clients to a URL (http or ws), or over stdio to a new process. */
export async function connect(
  t: Test,
  sdk: Sdk,
  target: { url: string; token?: string } | { place: Site; args?: string[] },
  onQuestion?: (params: any) => unknown,
) {
  const mode = { "2.x auto": "auto", "2.x modern": { pin: MODERN } }[sdk];
  const { Client, StdioClientTransport, StreamableHTTPClientTransport } = await CLIENTS[sdk[0]]();
  const capabilities = onQuestion ? { elicitation: {} } : {};
  const client = new Client(CLIENT_INFO, { capabilities, ...(mode && { versionNegotiation: { mode } }) });
  if (onQuestion) {
    const { ElicitRequestSchema } = await import("@modelcontextprotocol/sdk/types.js");
    client.setRequestHandler(sdk === "1.x" ? ElicitRequestSchema : "elicitation/create", ({ params }) =>
      onQuestion(params),
    );
  }
  let transport;
  let stderr = "";
  if ("place" in target) {
    const [command, ...args] = [...target.place.program, ...(target.args ?? ["stdio"])];
    const options = { command, args, cwd: target.place.home };
    transport = new StdioClientTransport({ ...options, env: target.place.env, stderr: "pipe" });
    transport.stderr.on("data", (text) => (stderr += text));
  } else if (target.url.startsWith("ws")) {
    const { WebSocketClientTransport } = await import("@modelcontextprotocol/sdk/client/websocket.js");
    transport = new WebSocketClientTransport(new URL(target.url));
  } else {
    const headers = credentials(target.url, target.token);
    transport = new StreamableHTTPClientTransport(new URL(target.url), { requestInit: { headers } });
  }
  const notices: any[] = [];
  client.fallbackNotificationHandler = async (notice) => notices.push(notice);
  t.after(() => client.close());
  await client.connect(transport);
  const callTool = (name: string, args = {}, options?: object) =>
    client.callTool({ name, arguments: args }, ...(sdk === "1.x" ? [undefined, options] : [options]));
  return {
    client,
    notices,
    callTool,
    stderr: () => stderr,
    toolNames: async (): Promise<string[]> => (await client.listTools()).tools.map((tool) => tool.name),
    call: async (name: string, args = {}, options?: object) => {
      const result = await callTool(name, args, options);
      assert.ok(!result.isError, `${name} failed: ${result.content[0].text}`);
      return valueOf(result);
    },
  };
}

export const ROUTES = ["stdio", "bridge", "http", "websocket"] as const;

/** Connects over one of the four routes. All but `stdio` lead to `resident`. */
export async function connectOver(
  t: Test,
  sdk: Sdk,
  route: string,
  place: Site,
  resident: { url: string; port: string },
  onQuestion?: (params: any) => unknown,
) {
  if (route === "http") return connect(t, sdk, { url: resident.url }, onQuestion);
  if (route === "websocket") return connect(t, sdk, { url: resident.url.replace("http", "ws") }, onQuestion);
  const peer = await connect(
    t,
    sdk,
    {
      place,
      args: ["stdio", "--port", route === "bridge" ? resident.port : "0"],
    },
    onQuestion,
  );
  await eventually(() => assert.match(peer.stderr(), route === "bridge" ? /Bridged/ : /in-process/));
  return peer;
}

/** One HTTP exchange with any headers, which `fetch` does not allow. An object body is sent as JSON-RPC. */
export async function exchange(url: string, { method = "", headers = {}, body = undefined as unknown } = {}) {
  const defaults = { accept: "application/json, text/event-stream", "content-type": "application/json" };
  const request = http.request(url, {
    method: method || (body ? "POST" : "GET"),
    headers: { ...defaults, ...credentials(url), ...headers },
  });
  const isMessage = body?.constructor === Object;
  request.end(isMessage ? JSON.stringify({ jsonrpc: "2.0", ...(body as object) }) : body);
  const [response] = await once(request, "response");
  const text = Buffer.concat(await response.toArray()).toString();
  const json = text && response.headers["content-type"]?.includes("json") ? JSON.parse(text) : undefined;
  return { status: response.statusCode as number, headers: response.headers, text, json };
}

/** Opens an HTTP session, and gives the headers that go on with it. */
export async function openSession(url: string, headers = {}) {
  const reply = await exchange(url, { headers, body: { id: 0, method: "initialize", params: INITIALIZE } });
  assert.equal(reply.status, 200, reply.text);
  return { ...credentials(url), ...headers, "mcp-session-id": reply.headers["mcp-session-id"] };
}

/** An open WebSocket, or the HTTP status that refused it. */
export function openSocket(t: Test, url: string, options = {}): Promise<any> {
  const socket = new WebSocket(url.replace("http", "ws"), "mcp", { headers: credentials(url), ...options });
  t.after(() => socket.terminate());
  return new Promise((resolve, reject) => {
    socket.on("open", () => resolve(socket)).on("error", reject);
    socket.on("unexpected-response", (_, response) => resolve(response.statusCode));
  });
}

/** A stand-in for a test's context, for what several tests share. Pass `end` to `after`. */
export function shared() {
  const cleanups: (() => unknown)[] = [];
  return {
    after: (fn: () => unknown) => void cleanups.push(fn),
    end: () => Promise.all(cleanups.map((fn) => fn())),
  };
}
