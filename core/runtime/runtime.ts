// What the transports use. Imports run one way: runtime, call, client, instance.
import type { Approvals } from "../approval/approvals.ts";
import { Deadline } from "../base/deadline.ts";
import { messageOf, MynoteError } from "../base/errors.ts";
import { type Logger, stderrLogger } from "../base/log.ts";
import type { Config } from "../config/schema.ts";
import { prepareSearch } from "../search/index/search-index.ts";
import { Call, type CallOptions } from "./call.ts";
import { type Caller, Client } from "./client.ts";
import { copyData } from "./copies.ts";
import { type Vault, vaultHandle } from "./handle.ts";
import { Instance } from "./instance.ts";
import type { Builtins } from "./plugins.ts";
import { asMynoteError, errorReply, successReply, type ToolReply } from "./reply.ts";

const NOTICE_DELAY_MS = 50;

/** A client that can make calls. Cheap to make, and holds nothing that needs closing. */
export class Session extends Client {
  /** Reports a tool's failure in the reply. Throws only UNKNOWN_TOOL. */
  async callTool(name: string, args: unknown, options: CallOptions = {}): Promise<ToolReply> {
    const call = new Call(this, this.tool(name), options);
    try {
      return successReply(await this.#run(call, args));
    } catch (error) {
      return errorReply(asMynoteError(error, name));
    }
  }

  /** The tool's own value, uncut. Throws a MynoteError. */
  async call(name: string, args: unknown, options: CallOptions = {}): Promise<unknown> {
    const entry = this.tool(name);
    const result = await this.#run(new Call(this, entry, options), args);
    return entry.isBuiltIn ? copyData(result) : result;
  }

  /** A handle under this client's policy; the default vault for no name. A write that must wait throws. */
  vault(name?: string): Vault {
    const onPlan = (_plan: unknown, state: string): void => {
      if (state !== "held") return;
      const pending = gate.runner.held!.id;
      throw new MynoteError("PENDING", `Nothing is saved yet. The change ${pending} waits for the owner.`, {
        pending,
      });
    };
    const gate = this.gate(name, { tool: "vault", deadline: new Deadline(), progress: undefined, onPlan });
    return vaultHandle(gate);
  }

  /** Only for a route that has made sure of the owner's word. `agent` is the name that the client gave for itself. */
  async approvals(vault?: string, agent?: string): Promise<Approvals> {
    const { Approvals } = await import("../approval/approvals.ts");
    return new Approvals(() =>
      this.gate(vault, { tool: "approve", agent, deadline: new Deadline(), progress: undefined }),
    );
  }

  /** Reports changes to the files of the default vault that this client can see. Returns a way to stop. */
  onFilesChanged(listener: (paths: string[], listChanged: boolean) => void): () => void {
    const { catalogue, scanner } = this.instance.vault(undefined);
    const paths = new Set<string>();
    let listChanged = false;
    let timer: NodeJS.Timeout | undefined;
    const flush = (): void => {
      timer = undefined;
      listener([...paths], listChanged);
      paths.clear();
      listChanged = false;
    };
    const stop = catalogue.subscribe((path, file, before) => {
      if ((!scanner.isLoaded && !before) || this.policy.isHidden(path)) return;
      paths.add(path);
      listChanged ||= !file || !before;
      timer ??= setTimeout(flush, NOTICE_DELAY_MS).unref();
    });
    return () => {
      stop();
      clearTimeout(timer);
    };
  }

  #run(call: Call, args: unknown): Promise<unknown> {
    return this.instance.run(
      () => call.start(args),
      () => call.cancel(),
    );
  }
}

/** An instance that clients can connect to. */
export class Runtime extends Instance {
  #isWarm = false;
  /** Keeps the indexes of the server's own policy while no client is connected. */
  #own: Session | undefined;

  connect(caller: Caller): Session {
    return new Session(this, caller);
  }

  /** Starts reading and indexing the vaults, as a session sees them. Without it, the first call that needs to does. */
  warm(session: Session = (this.#own ??= this.connect({ local: true }))): void {
    const warn = (problem: unknown): void => {
      if (!this.isClosing) this.log.warn(messageOf(problem));
    };
    for (const name of Object.keys(this.config.vaults)) prepareSearch(session.vault(name)).catch(warn);
    if (this.#isWarm) return;
    this.#isWarm = true;
    // A vault that cannot be read has just been reported.
    this.idleHiddenPaths().then(
      (entries) =>
        entries.forEach((entry) =>
          warn(
            `hiddenPaths: "${entry}" hides nothing that exists now. Entries are paths from the top of the vault.`,
          ),
        ),
      () => {},
    );
  }
}

/** Loads the tools. No vault is read until `warm` or the first call that needs it. */
export async function createRuntime(
  config: Config,
  builtins: Builtins,
  log: Logger = stderrLogger,
): Promise<Runtime> {
  const runtime = new Runtime(config, builtins, log);
  await runtime.load();
  return runtime;
}
