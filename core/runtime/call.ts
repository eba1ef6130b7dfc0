import { MynoteError } from "../errors.ts";
import { importFile } from "../host/import-file.ts";
import type { Gate } from "../vault/gate.ts";
import { vaultHandle } from "../vault/vault.ts";
import { asRecord } from "./arguments.ts";
import { Deadline, withoutSpinning } from "./deadline.ts";
import type { Registered } from "./registry.ts";
import { asMynoteError } from "./reply.ts";
import type { ClientSession } from "./session.ts";
import type { Tool, ToolContext } from "./tool.ts";
import type { CallOptions } from "./types.ts";

const MAX_NESTING = 16;

/** One call by a client, with the calls that its tool makes: the pipeline that every tool runs through. */
export class Call {
  readonly #session: ClientSession;
  readonly #entry: Registered;
  readonly #options: CallOptions;
  readonly #deadline = new Deadline();
  readonly #gates = new Map<string, Gate>();

  constructor(session: ClientSession, entry: Registered, options: CallOptions) {
    this.#session = session;
    this.#entry = entry;
    this.#options = options;
  }

  start(raw: unknown): Promise<unknown> {
    const { name, timeoutMs } = this.#entry.tool;
    const { defaultVault } = this.#session.instance.config;
    return this.#deadline.race(() => this.#run(this.#entry, raw, defaultVault, 0), {
      tool: name,
      timeoutMs,
      signal: this.#options.signal,
      settle: async () => {
        const changes = await Promise.all([...this.#gates.values()].map((gate) => gate.settled()));
        return changes.find(Boolean);
      },
    });
  }

  async #run({ tool, isBuiltIn }: Registered, raw: unknown, vault: string, depth: number): Promise<unknown> {
    const { instance, owner } = this.#session;
    if (depth > MAX_NESTING)
      throw new MynoteError("TOO_LARGE", `Tools called each other ${MAX_NESTING} deep.`);
    const parameters = instance.parametersOf(tool);
    const given = parameters.normalise(asRecord(raw));
    let draft = tool.draft && typeof given.draft === "string" ? given.draft : undefined;
    if (tool.draft && draft) {
      if (given[tool.draft])
        throw new MynoteError("INVALID_ARGUMENT", `Give ${tool.draft} or draft, not both.`);
      given[tool.draft] = instance.drafts.get(owner, draft).text;
    }
    try {
      const args = parameters.validate(given);
      const chosen = !("vault" in tool.input) && typeof args.vault === "string" ? args.vault : vault;
      const run = (): unknown => tool.run(args, this.#context(chosen, depth));
      const result = await (isBuiltIn ? run() : withoutSpinning(tool, run));
      if (draft) instance.drafts.discard(draft);
      return result;
    } catch (thrown) {
      const error = asMynoteError(thrown, tool.name);
      if (error.code === "TOOL_FAILED" && error !== thrown)
        instance.log.error(stackOf(thrown) ?? error.message);
      const text = tool.draft && given[tool.draft];
      if (typeof text === "string") {
        draft ??= instance.drafts.keep(owner, { text, tool: tool.name, args: given });
        error.details.draft = draft;
      }
      throw error;
    }
  }

  #context(vault: string, depth: number): ToolContext {
    const session = this.#session;
    const deadline = this.#deadline;
    const { config, log } = session.instance;
    const { onProgress } = this.#options;
    const call = async (tool: string | Tool, args: unknown): Promise<unknown> => {
      const entry = typeof tool === "string" ? session.tool(tool) : { ...this.#entry, tool };
      return this.#run(entry, args, vault, depth + 1);
    };
    return {
      vault: vaultHandle(this.#gate(vault)),
      call: call as ToolContext["call"],
      log,
      get signal(): AbortSignal {
        return deadline.signal;
      },
      progress: (done, total, message) => onProgress?.(done, total, message),
      importFile: (path) =>
        importFile(path, {
          local: session.caller.local,
          importDirs: config.importDirs,
          vaultRoots: Object.values(config.vaults),
        }),
    };
  }

  #gate(vault: string): Gate {
    let gate = this.#gates.get(vault);
    if (!gate) {
      const { name, effect } = this.#entry.tool;
      gate = this.#session.gate(vault, {
        tool: name,
        effect,
        deadline: this.#deadline,
        progress: this.#options.onProgress,
      });
      this.#gates.set(vault, gate);
    }
    return gate;
  }
}

function stackOf(error: unknown): string | undefined {
  return error instanceof Error ? error.stack : undefined;
}
