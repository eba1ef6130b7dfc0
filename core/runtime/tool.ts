import type { z } from "zod";
import type { MynoteError } from "../base/errors.ts";
import type { Logger } from "../base/log.ts";
import type { ConfigInput } from "../config/schema.ts";
import type { ObsidianApp } from "../host/app/app.ts";
import type { Extractor } from "../media/extractors.ts";
import type { VaultOptions } from "../vault/types.ts";
import type { Vault } from "./handle.ts";
import type { Memory } from "./memory.ts";

/** What a tool may do to the vault. It sets the MCP annotations; read-only clients get `read` tools alone. */
export type Effect = "read" | "write" | "destructive";

export interface CallTool {
  <Result = Record<string, unknown>>(name: string, args?: object): Promise<Result>;
  /** A tool given as a value is part of the calling one, so its toolset need not be on. A built-in's replacement runs in its place. */
  <Input extends z.ZodRawShape, Result>(
    tool: Tool<string, Input, Result>,
    args: z.input<z.ZodObject<Input>>,
  ): Promise<Result>;
}

export interface ToolContext {
  readonly vault: Vault;
  /** Runs another tool under the caller's own policy. Throws a MynoteError when it fails. */
  readonly call: CallTool;
  /** The effect of a tool that the caller has. Throws UNKNOWN_TOOL for any other. */
  readonly effectOf: (name: string) => Effect;
  /** Whether the caller has a tool, and it takes these arguments. */
  readonly accepts: (tool: string, args: object) => boolean;
  /** Writes to standard error, so it cannot corrupt stdio. */
  readonly log: Logger;
  /** Fires when the client cancels or the call runs out of time. */
  readonly signal: AbortSignal;
  readonly progress: (done: number, total?: number, message?: string) => void;
  readonly memory: Memory;
  /** The running Obsidian app, if there is one. */
  readonly app: ObsidianApp;
  /** Reads a file from outside the vault, if this client may import it. */
  readonly importFile: (path: string) => Promise<Buffer>;
}

/** A call that may help next. It is dropped unless the client has the tool and the arguments fit it. */
export interface Hint {
  readonly description: string;
  readonly reason?: string;
  readonly tool: string;
  readonly args: Readonly<Record<string, unknown>>;
}

/** A finished call: any that failed, or one to a guided tool. */
export interface HintEvent {
  readonly tool: string;
  readonly args: Readonly<Record<string, unknown>>;
  readonly result?: Readonly<Record<string, unknown>>;
  readonly error?: MynoteError;
  /** A handle that can only read. */
  readonly vault: Vault;
  readonly memory: Memory;
}

export type HintRule = (
  event: HintEvent,
) => readonly Hint[] | undefined | Promise<readonly Hint[] | undefined>;

type Arguments<Input extends z.ZodRawShape> = z.output<z.ZodObject<Input>>;

export interface Tool<
  Name extends string = string,
  Input extends z.ZodRawShape = z.ZodRawShape,
  Result = unknown,
> {
  readonly name: Name;
  readonly description: string;
  /** A tool with no toolset is always on. */
  readonly toolset?: string;
  /** Also on, whatever its toolset, for a client that has another tool that writes. */
  readonly comesWithWrites?: boolean;
  /** Brings no tool that `comesWithWrites`, since it has actions of its own for those. */
  readonly standsAlone?: boolean;
  /** While its toolset is on, the client may read, or also undo, the changes of other clients. */
  readonly othersChanges?: "read" | "undo";
  readonly effect: Effect;
  readonly input: Input;
  /** Other names that callers use for an argument, such as `{ path: "file_path" }`. */
  readonly aliases?: Readonly<Record<string, string>>;
  /** A text argument that is kept when the call fails. The tool gains `draft`, which sends it again by id. */
  readonly draft?: string;
  /** The built-in tool that this one takes the place of; `true` for the one with the same name. */
  readonly replaces?: string | true;
  /** A line for the server's instructions, sent to each client that has this tool. Equal lines are sent once. */
  readonly instructions?:
    | string
    | ((client: { options: VaultOptions; hasTool: (name: string) => boolean }) => string | undefined);
  /** Reaches beyond the vault, such as to the web. */
  readonly openWorld?: boolean;
  /** How long a call may take; 60 seconds by default. */
  readonly timeoutMs?: number;
  /** Gives the form of this tool that a client is offered, or undefined for none. Return the same object each time. */
  forClient?(client: { readOnly: boolean; hasToolset: (name: string) => boolean }): Tool | undefined;
  /** Hint rules by name. They see the calls of every tool, and the config can replace them. */
  readonly hints?: Readonly<Record<string, HintRule>>;
  /** Reshapes the arguments before they are normalised. */
  unwrap?(args: Record<string, unknown>): Record<string, unknown>;
  /** Makes the reply `{ result, workflow: { message, suggested_next } }`, and gives its message. */
  guide?(args: Record<string, unknown>, result: unknown): string;
  /** A string is sent as plain text and anything else as JSON. */
  run(args: Arguments<Input>, context: ToolContext): Result | Promise<Result>;
}

/** Declares a tool. It does nothing else: default-export the result from a file in a tools folder. */
export function defineTool<const Name extends string, Input extends z.ZodRawShape, Result>(
  tool: Tool<Name, Input, Result>,
): Tool<Name, Input, Result> {
  return tool;
}

export interface MynoteConfig extends ConfigInput {
  /** Tools and extractors, or the files, folders and npm packages that export them. */
  plugins?: (string | Tool | Extractor)[];
  /** Hint rules by name. A built-in rule's name replaces it, and `false` turns it off. */
  hints?: Record<string, HintRule | false>;
}

/** Gives a config file its types. */
export function defineConfig(config: MynoteConfig): MynoteConfig {
  return config;
}
