import type { MynoteError } from "../../base/errors.ts";
import type { Vault } from "../handle.ts";
import type { Memory } from "../tool.ts";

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
