import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import type { z } from "zod";
import type { Approvals } from "../core/approval/approvals.ts";
import { MynoteError } from "../core/base/errors.ts";
import type { Reading } from "../core/read/types.ts";
import type { Logger } from "../core/base/log.ts";
import { assertTokensHaveValues } from "../core/config/clients.ts";
import { checkedPolicy, resolveConfig } from "../core/config/resolve.ts";
import type { Policy } from "../core/config/schema.ts";
import type { CallOptions } from "../core/runtime/call.ts";
import type { Caller } from "../core/runtime/client.ts";
import { copyingVault } from "../core/runtime/copies.ts";
import type { MynoteConfig, Tool } from "../core/runtime/tool.ts";
import type { Vault } from "../core/runtime/handle.ts";
import type { ToolListing } from "../core/runtime/registry.ts";
import type { ToolReply } from "../core/runtime/reply.ts";
import { createRuntime, type Runtime } from "../core/runtime/runtime.ts";
import { builtins } from "../tools/_index.ts";
import type { Extractor } from "../core/media/extractors.ts";
import type { Endpoint } from "./endpoint.ts";
import { addTools, type ToolServer } from "./mcp/add-tools.ts";

type Plugin = string | Tool;
type Builtin = (typeof builtins)[keyof typeof builtins]["tool"];

/** The plugins that were given as values, and the built-ins whose names they leave free. */
type ToolsOf<Plugins extends Plugin> =
  | Exclude<Plugins, string>
  | Exclude<Builtin, { name: Exclude<Plugins, string>["name"] }>;

/** The pipeline adds `vault` when there are several, and `draft` in place of a tool's text argument. */
type ArgumentsOf<Chosen> = [Chosen] extends [never]
  ? object
  : Chosen extends { input: infer Input extends z.ZodRawShape }
    ? (keyof Input extends never ? object : z.input<z.ZodObject<Input>>) & {
        vault?: string;
        draft?: string;
      }
    : never;

type KeysOf<Union> = Union extends unknown ? keyof Union : never;

/** A tool may reply in several forms. A field that only some have can be read from all, and may be undefined. */
type WithEveryKey<Form, All = Form> = Form extends readonly unknown[] | string | number | boolean | undefined
  ? Form
  : unknown extends Form
    ? Form
    : Form & { [Key in Exclude<KeysOf<Extract<All, object>>, keyof Form>]?: undefined };

type ResultOf<Chosen> = [Chosen] extends [never]
  ? unknown
  : Chosen extends { run(...args: never): infer Result }
    ? WithEveryKey<Awaited<Result>>
    : never;

type CallArguments<Arguments> = object extends Arguments
  ? [args?: Arguments, options?: CallOptions]
  : [args: Arguments, options?: CallOptions];

type ToolNamed<Tools, Name> = Extract<Tools, { name: Name }>;

/** `read_note` gives a list only when it is given `notes`. */
type ForOneNote<Tools> = ArgumentsOf<ToolNamed<Tools, "read_note">> & { notes?: undefined };

declare module "../core/runtime/tool.ts" {
  interface CallTool {
    (name: "read_note", args: { notes?: undefined; [name: string]: unknown }): Promise<Reading>;
  }
}

/** The vault and its tools, under one client's policy. */
export interface MynoteClient<Tools extends { name: string } = Builtin> {
  call(
    this: void,
    name: "read_note",
    args: ForOneNote<Tools>,
    options?: CallOptions,
  ): Promise<Exclude<ResultOf<ToolNamed<Tools, "read_note">>, { total: number; notes: object }>>;
  /** Runs a tool and gives its value. Throws a MynoteError. A tool from a plugin file is untyped. */
  call<Name extends Tools["name"] | (string & {})>(
    this: void,
    name: Name,
    ...rest: CallArguments<ArgumentsOf<ToolNamed<Tools, Name>>>
  ): Promise<ResultOf<ToolNamed<Tools, Name>>>;
  /** The entries of `tools/list`. */
  listTools(this: void): ToolListing[];
  /** Runs a tool and gives the result of `tools/call`, sized for a model, with any failure inside it. */
  callTool(this: void, name: string, args?: unknown, options?: CallOptions): Promise<ToolReply>;
  /** The handle that tools get; the default vault's for no name. */
  vault(this: void, name?: string): Vault;
  /**
   * Registers the tools on an `McpServer` of either SDK, with `prefix` before each name.
   * `local` says that the server has one client, on this machine, as over stdio.
   */
  addTo(this: void, server: ToolServer, options?: { prefix?: string; local?: boolean }): void;
}

export interface Mynote<Tools extends { name: string } = Builtin> extends MynoteClient<Tools> {
  /** A handle with its own undo history and drafts, under a policy from `clients` or one given here. */
  client(this: void, client?: string | Policy, options?: { local?: boolean }): MynoteClient<Tools>;
  /** The changes that wait for the owner, of every client. Never give this to a model. */
  approvals(this: void, vault?: string): Promise<Pick<Approvals, "list" | "find" | "approve" | "reject">>;
  /** Serves Streamable HTTP on whatever path it is mounted at. Never rejects. */
  handleRequest(this: void, request: IncomingMessage, response: ServerResponse): Promise<void>;
  /** Serves WebSocket, from a server's `upgrade` event. Never rejects. */
  handleUpgrade(this: void, request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void>;
  /** Gives calls in flight 10 seconds to finish, ends every session and lets go of the vault. */
  close(this: void): Promise<void>;
}

/** Opens a vault in this process. It uses `config` alone: no config file, `.env` or environment variable. */
export async function createMynote<Plugins extends Plugin = never>(
  config: Omit<MynoteConfig, "plugins"> & { plugins?: readonly (Plugins | Extractor)[] },
  options: { log?: Logger } = {},
): Promise<Mynote<ToolsOf<Plugins>>> {
  const resolved = resolveConfig(config as MynoteConfig);
  assertTokensHaveValues(config as MynoteConfig);
  if (resolved.oauth) {
    throw new MynoteError("INVALID_CONFIG", "Only `mynote-mcp serve` serves OAuth. Leave `oauth` out here.");
  }
  // The network code loads on the first request, which is too late to hear of a bad setting.
  (await import("./http/guard.ts")).checkExposure(resolved);
  const runtime = await createRuntime(resolved, builtins, options.log);
  let endpoint: Promise<Endpoint> | undefined;
  let closing: Promise<void> | undefined;
  const network = (): Promise<Endpoint> =>
    (endpoint ??= import("./endpoint.ts").then(async ({ Endpoint }) => {
      const opened = new Endpoint(runtime, { transports: resolved.transports });
      if (closing) await opened.close();
      return opened;
    }));
  const close = async (): Promise<void> => {
    await (await endpoint)?.close();
    await runtime.close();
  };

  return {
    ...clientOf(runtime, { local: true }),
    client: (client, { local = false } = {}) =>
      clientOf(
        runtime,
        typeof client === "string"
          ? { client, local }
          : { policy: checkedPolicy(client ?? {}, resolved), local },
      ),
    approvals: (vault) => runtime.connect({ local: true, isOwner: true }).approvals(vault),
    handleRequest: async (request, response) => (await network()).handleRequest(request, response),
    handleUpgrade: async (request, socket, head) => {
      socket.on("error", () => socket.destroy());
      await (await network()).handleUpgrade(request, socket, head);
    },
    close: () => (closing ??= close()),
  };
}

function clientOf<Tools extends { name: string }>(runtime: Runtime, caller: Caller): MynoteClient<Tools> {
  const session = runtime.connect(caller);
  return {
    call: (name: string, args?: unknown, options?: CallOptions) =>
      session.call(name, args ?? {}, options) as Promise<never>,
    listTools: () => session.listTools(),
    callTool: (name, args, options) => session.callTool(name, args ?? {}, options),
    vault: (name) => copyingVault(session.vault(name)),
    // A host's clients could be anyone, so by default they get neither local files nor each other's undo.
    addTo: (server, { prefix = "", local = false } = {}) =>
      addTools(local ? session : runtime.connect({ ...caller, local, stateless: true }), server, prefix),
  };
}
