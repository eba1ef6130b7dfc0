import type { Decided } from "../approval/approvals.ts";
import { Deadline, withoutSpinning } from "../base/deadline.ts";
import { unlessEmpty } from "../base/collections.ts";
import { hasCode, messageOf, MynoteError } from "../base/errors.ts";
import { imagesOf, withImages } from "../base/images.ts";
import { isRecord } from "../base/json.ts";
import { importFile } from "../host/import-file.ts";
import { brokenBy } from "../organize/broken.ts";
import type { Gate } from "../vault/gate.ts";
import type { Held, Plan, PlanState } from "../vault/runner.ts";
import type { Client } from "./client.ts";
import { copyData, copyingVault } from "./copies.ts";
import { appOf, type Vault, vaultHandle } from "./handle.ts";
import { type SentHint, suggest } from "./hints.ts";
import { recordingSaves } from "./memory.ts";
import type { Registered } from "./registry.ts";
import { asMynoteError, withRestartAdvice } from "./reply.ts";
import type { Hint, HintEvent, HintRule, Tool, ToolContext } from "./tool.ts";

const MAX_NESTING = 16;

export interface CallOptions {
  readonly signal?: AbortSignal;
  /** The name that the client gave for itself, for the journal. */
  readonly agent?: string;
  readonly onProgress?: (done: number, total?: number, message?: string) => void;
  /** Hears of a write that waits for the owner, just before the call returns. */
  readonly onHeld?: ((held: HeldCall) => void) | undefined;
}

type Args = Record<string, unknown>;

/** A call whose write waits for the owner. */
export interface HeldCall extends Held {
  readonly vault: string;
  /** The call's result, given what the owner has decided before it is sent, or why that failed. */
  resultAfter(decision: Decided | string | undefined): unknown;
}

const loadPending = (): Promise<typeof import("./pending.ts")> => import("./pending.ts");

/** One call by a client, with the calls that its tool makes: the pipeline that every tool runs through. */
export class Call {
  readonly #session: Client;
  readonly #entry: Registered;
  readonly #options: CallOptions;
  readonly #deadline = new Deadline();
  readonly #gates = new Map<string, Gate>();
  readonly #plans: { gate: Gate; plan: Plan; state: PlanState }[] = [];
  #namesVault = false;

  constructor(session: Client, entry: Registered, options: CallOptions) {
    this.#session = session;
    this.#entry = entry;
    this.#options = options;
  }

  async start(raw: unknown): Promise<unknown> {
    const { name: tool, timeoutMs } = this.#entry.tool;
    try {
      return await this.#deadline.race(() => this.#guided(raw), {
        tool,
        timeoutMs,
        signal: this.#options.signal,
      });
    } catch (thrown) {
      // The caller hears of a failure only when nothing more can change, and learns what already has.
      const changes = await Promise.all([...this.#gates.values()].map((gate) => gate.runner.settled()));
      const change = changes.find(Boolean);
      const error = withRestartAdvice(asMynoteError(thrown, tool));
      const pending = [...this.#gates.values()].flatMap(({ runner }) => runner.held?.id ?? []);
      if (pending.length > 0) {
        error.message += ` What it wrote before that is not saved, and waits for the owner as ${pending.join(" and ")}.`;
        error.details.pending = pending[0];
      }
      if (!change) throw error;
      throw new MynoteError(error.code, `${error.message} The call had already made a change.`, {
        ...error.details,
        change,
      });
    }
  }

  cancel(): void {
    this.#deadline.cancel();
  }

  /** Runs the client's own call, and adds hints: to any error, and to a guided tool's result. */
  async #guided(raw: unknown): Promise<unknown> {
    const { tool } = this.#entry;
    const { instance } = this.#session;
    const args = instance.parametersOf(tool).normalise(raw);
    const vault = this.#vaultOf(tool, args, instance.config.defaultVault);
    this.#namesVault = args.vault !== undefined;
    let result: unknown;
    try {
      result = await this.#run(this.#entry, args, vault, 0);
    } catch (thrown) {
      const error = asMynoteError(thrown, tool.name);
      const hints = Object.hasOwn(instance.config.vaults, vault)
        ? await this.#hints({ args, error }, vault)
        : [];
      if (hints.length > 0) error.details.hints = hints;
      const waiting = await this.#waiting(
        hasCode(error, "FILE_NOT_FOUND", "ALREADY_EXISTS", "CONFLICT", "TEXT_NOT_FOUND"),
      );
      if (waiting) error.details.waiting = waiting;
      throw error;
    }
    this.#session.remember(vault, args, result);
    const message = tool.guide?.(args, result);
    result = await this.#withWouldWait(await this.#withBrokenLinks(result));
    const next =
      message === undefined ? [] : await this.#hints({ args, result: Object(result) as Args }, vault);
    const guided = (own: unknown, said = message): unknown =>
      message === undefined
        ? own
        : withImages({ result: own, workflow: { message: said, suggested_next: next } }, imagesOf(own));

    const [gate, ...others] = [...this.#gates.values()].filter(({ runner }) => runner.held);
    if (!gate) return guided(await this.#withWaiting(result));
    const [held, saved, { heldResult }] = [
      gate.runner.held!,
      await gate.runner.settled(),
      await loadPending(),
    ];
    const resultAfter = (decision?: Decided | string): unknown =>
      guided(
        heldResult(result, held, saved, decision, others),
        Object(decision).verdict === "approved" && others.length === 0 ? message : "Not saved",
      );
    this.#options.onHeld?.({ ...held, vault: gate.shared.name, resultAfter });
    return resultAfter();
  }

  async #withWouldWait(result: unknown): Promise<unknown> {
    const held = [...this.#gates.values()].find(({ runner }) => runner.wouldWait)?.runner.wouldWait;
    if (!held) return result;
    const approval = `The real write would wait for the owner, because ${(await loadPending()).whyHeld(held)}.`;
    if (typeof result === "string") return `${result}\n${approval}`;
    return isRecord(result) ? { approval, ...result } : result;
  }

  async #withWaiting(result: unknown): Promise<unknown> {
    const { tool } = this.#entry;
    // A write may have found nothing to do only because it waits already.
    const waiting = await this.#waiting(tool.effect !== "read" && !tool.guide && this.#plans.length === 0);
    if (waiting && typeof result === "string") return `${result}\n[waiting: ${JSON.stringify(waiting)}]`;
    return waiting && isRecord(result) ? { waiting, ...result } : result;
  }

  /** The caller's pending changes to the files that it asked for or, after a failure that they may explain, to any. */
  async #waiting(isLost: boolean): Promise<object[] | undefined> {
    const gates = [...this.#gates.values()].filter(
      (gate) => (isLost || gate.asked.size > 0) && gate.hasPending,
    );
    if (gates.length === 0) return undefined;
    const { waitingNotice } = await loadPending();
    const notices = gates.flatMap((gate) => waitingNotice(gate, isLost));
    return unlessEmpty([...new Map(notices.map((notice) => [notice.pending, notice])).values()]);
  }

  /** Adds to the result of any call that wrote, however many tools and commits that took. */
  async #withBrokenLinks(result: unknown): Promise<unknown> {
    const gate = this.#plans[0]?.gate;
    if (!gate || !(typeof result === "string" || isRecord(result))) return result;
    const plans = this.#plans.filter((each) => each.gate === gate);
    // The gate shows the steps that were held as if they had been saved.
    const saved = plans.flatMap(({ plan, state }) => (state === "previewed" ? [] : plan.steps));
    const isSaved = saved.length > 0;
    // The write has happened, so a failure to look must not be reported as its failure.
    const brokenLinks = await brokenBy(gate, isSaved ? saved : plans.at(-1)!.plan.steps, isSaved).catch(
      (error: unknown) => ({ unchecked: messageOf(error) }),
    );
    if (!brokenLinks) return result;
    if (typeof result !== "string") return { ...result, brokenLinks };
    return `${result}\nThese links ${isSaved ? "now" : "would"} lead nowhere: ${JSON.stringify(brokenLinks)}`;
  }

  async #run(entry: Registered, given: Args, vault: string, depth: number): Promise<unknown> {
    const { tool, isBuiltIn } = entry;
    const { instance, owner } = this.#session;
    if (depth > MAX_NESTING)
      throw new MynoteError("TOO_LARGE", `Tools called each other ${MAX_NESTING} deep.`);
    const reused =
      tool.draft && typeof given.draft === "string" ? instance.drafts.get(owner, given.draft) : undefined;
    if (reused && given[tool.draft!])
      throw new MynoteError("INVALID_ARGUMENT", `Give ${tool.draft} or draft, not both.`);
    const filled = reused ? { ...given, [tool.draft!]: reused.text } : given;
    try {
      const args = instance.parametersOf(tool).validate(filled);
      const gate = await this.#gateFor(tool, vault, depth);
      const run = (): unknown => tool.run(args, this.#context(entry, gate, depth));
      const result = await (isBuiltIn ? run() : withoutSpinning(tool, run));
      if (reused) instance.drafts.discard(reused.id);
      return result;
    } catch (thrown) {
      const error = asMynoteError(thrown, tool.name);
      if (error.code === "TOOL_FAILED" && error !== thrown)
        instance.log.error(stackOf(thrown) ?? error.message);
      const text = tool.draft && filled[tool.draft];
      if (typeof text === "string") {
        const path = typeof error.details.path === "string" ? error.details.path : undefined;
        error.details.draft =
          reused?.id ?? instance.drafts.keep(owner, { text, tool: tool.name, args: given, vault, path });
      }
      throw error;
    }
  }

  #vaultOf(tool: Tool, args: Args, otherwise: string): string {
    return typeof args.vault === "string" && !("vault" in tool.input) ? args.vault : otherwise;
  }

  #context(caller: Registered, gate: Gate, depth: number): ToolContext {
    const { name: vault } = gate.shared;
    const session = this.#session;
    const deadline = this.#deadline;
    const { instance } = session;
    const { onProgress } = this.#options;
    const call = async (tool: string | Tool, raw: unknown): Promise<unknown> => {
      const entry = typeof tool === "string" ? session.tool(tool) : session.toolFor(caller, tool);
      const args = instance.parametersOf(entry.tool).normalise(raw);
      this.#namesVault ||= args.vault !== undefined;
      const result = await this.#run(entry, args, this.#vaultOf(entry.tool, args, vault), depth + 1);
      return caller.isBuiltIn || !entry.isBuiltIn ? result : copyData(result);
    };
    const handle = vaultHandle(gate, (whole) => this.#forSession(whole, gate));
    return {
      vault: caller.isBuiltIn ? handle : copyingVault(handle),
      call: call as ToolContext["call"],
      effectOf: (name) => session.tool(name).tool.effect,
      accepts: (tool, args) => session.accepts(tool, args),
      log: instance.log,
      app: appOf(instance.vault(vault)),
      get signal(): AbortSignal {
        return deadline.signal;
      },
      get memory(): ToolContext["memory"] {
        return session.memory(vault);
      },
      progress: (done, total, message) => onProgress?.(done, total, message),
      importFile: (path) =>
        importFile(path, {
          local: session.caller.local,
          importDirs: instance.config.importDirs,
          vaultRoots: Object.values(instance.config.vaults),
        }),
    };
  }

  /** The latest change in the default vault may not be the client's latest, so `undo` does not guess. */
  #forSession(handle: Vault, gate: Gate): Vault {
    const { name: vault } = gate.shared;
    // The handle is new, and this call's alone.
    Object.assign(handle, recordingSaves(handle, this.#session.shown(vault)));
    if (!this.#session.mayUseOthersChanges("undo"))
      Object.assign(handle, ownChanges({ ...handle }, gate, this.#session));
    const undoSaved = handle.undo.bind(handle);
    const undo: Vault["undo"] = async (id, options = {}) => {
      const changed = this.#session.changedVaults();
      if (id === undefined && !this.#namesVault && changed.some((name) => name !== vault)) {
        const message = `This session has made changes in: ${changed.join(", ")}. Give \`vault\` to say where to undo.`;
        throw new MynoteError("AMBIGUOUS", message);
      }
      const held = this.#session.heldWrites(vault);
      const meansHeld = id === undefined && !options.since && held.length > 0;
      if (!meansHeld && !(typeof id === "string" && gate.hasPending)) return undoSaved(id, options);
      return (await (await loadPending()).withdraw(gate, id, held, options)) ?? undoSaved(id, options);
    };
    return Object.assign(handle, { undo });
  }

  /** A tool that writes builds on the caller's pending changes. One that only reads is shown what is saved. */
  async #gateFor(tool: Tool, vault: string, depth: number): Promise<Gate> {
    const isAside =
      depth > 0 && tool.effect === "read" && this.#entry.isBuiltIn && this.#entry.tool.effect !== "read";
    const key = `${isAside}:${vault}`;
    let gate = this.#gates.get(key);
    if (!gate) {
      const { name, effect } = isAside ? tool : this.#entry.tool;
      gate = this.#session.gate(vault, {
        tool: name,
        effect,
        deadline: this.#deadline,
        progress: this.#options.onProgress,
        agent: this.#options.agent,
        onPlan: (plan, state) => this.#plans.push({ gate: gate!, plan, state }),
      });
      this.#gates.set(key, gate);
      if (effect !== "read") await gate.runner.buildOnPending();
    }
    gate.policy.assertNoneMissing();
    return gate;
  }

  async #hints(outcome: Pick<HintEvent, "args" | "result" | "error">, vault: string): Promise<SentHint[]> {
    const session = this.#session;
    const { config, log } = session.instance;
    const tool = this.#entry.tool.name;
    const gate = session.gate(vault, { tool, effect: "read", deadline: this.#deadline, progress: undefined });
    const runnable = (hint: Hint): Hint | undefined => {
      const args = vault === config.defaultVault ? hint.args : { ...hint.args, vault };
      return session.accepts(hint.tool, args) ? { ...hint, args } : undefined;
    };
    return suggest(
      { ...outcome, tool, vault: vaultHandle(gate), memory: session.memory(vault) },
      {
        tools: session.instance.plugins.tools.values(),
        overrides: config.hints as Record<string, HintRule | false>,
        runnable,
        warn: (message) => log.warn(message),
      },
    );
  }
}

/** Lists and undoes only the client's own changes. */
function ownChanges(handle: Vault, gate: Gate, client: Client): Partial<Vault> {
  const changes: Vault["changes"] = async () =>
    (await handle.changes()).filter(({ change, client }) => gate.isOwn(change, client));
  const history: Vault["history"] = (filter) =>
    handle.history(client.mayUseOthersChanges("read") ? filter : { ...filter, own: true });
  const undo: Vault["undo"] = async (id, options) => {
    const own = new Set(id === undefined ? [] : (await changes()).map(({ change }) => change));
    const other = [id ?? []].flat().find((each) => !own.has(each));
    if (other === undefined) return handle.undo(id, { ...options, own: true });
    const { toolset } = client.toolsFor("undo")[0] ?? {};
    const message = `This client has made no change "${other}". Undoing another's needs the ${toolset} toolset.`;
    throw new MynoteError("FORBIDDEN", message);
  };
  return { changes, history, undo };
}

function stackOf(error: unknown): string | undefined {
  return error instanceof Error ? error.stack : undefined;
}
