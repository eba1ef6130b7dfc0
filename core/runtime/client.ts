import { randomUUID } from "node:crypto";
import { CHECKPOINT } from "../approval/checkpoint.ts";
import { getOrAdd } from "../base/collections.ts";
import { messageOf, MynoteError } from "../base/errors.ts";
import { clip } from "../base/text.ts";
import { assertKnownClient } from "../config/clients.ts";
import { DEFAULT_TOOLSETS, type Policy } from "../config/schema.ts";
import { Gate, type Visit } from "../vault/gate.ts";
import type { OpenVault } from "../vault/open.ts";
import { PathPolicy } from "../vault/policy.ts";
import type { Held } from "../vault/runner.ts";
import type { VaultOptions } from "../vault/types.ts";
import type { Instance } from "./instance.ts";
import type { Memory, ShownNotes } from "./memory.ts";
import { listingOf, type Registered, type ToolListing } from "./registry.ts";
import type { Effect, Tool } from "./tool.ts";

const MAX_HISTORY = 1000;
const MAX_AGENT_NAME = 80;

export interface Caller {
  /** A name under `clients` in the config. */
  readonly client?: string;
  /** Narrows the policy further. */
  readonly policy?: Policy;
  /** On this machine, and did not come with a token. */
  readonly local: boolean;
  /** Has neither a connection nor an MCP session, so there is no "latest" change or draft. */
  readonly stateless?: boolean;
  /** The vault's owner, through a route that no agent has. Its writes never wait, and it sees all that do. */
  readonly isOwner?: boolean;
}

/** What the client did lately in one vault. */
interface Recent {
  readonly changes: string[];
  /** Its writes that were held since it last saved one, oldest first. */
  readonly held: Held[];
  note?: string;
  query?: string;
  edit?: Memory["edit"];
}

/** One caller's policy, the tools that it is offered, and what it did lately. */
export class Client {
  readonly instance: Instance;
  readonly caller: Caller;
  /** In the default vault. */
  readonly policy: PathPolicy;
  readonly #layers: readonly Policy[];
  readonly #policies = new Map<OpenVault, PathPolicy>();
  readonly #recent = new Map<string, Recent>();
  readonly #id = randomUUID();

  constructor(instance: Instance, caller: Caller) {
    const { config } = instance;
    const { client, policy } = caller;
    assertKnownClient(client, config.clients);
    this.instance = instance;
    this.caller = caller;
    this.#layers = [
      config,
      ...(client === undefined ? [] : [config.clients[client]!]),
      ...(policy ? [policy] : []),
    ];
    this.policy = this.#policyIn(instance.vault());
  }

  /** The key under which this caller's drafts are kept. */
  get owner(): unknown {
    return this.caller.stateless ? (this.caller.client ?? "") : this;
  }

  listTools(): ToolListing[] {
    return this.#offeredTools().map((tool) => listingOf(tool, this.instance.parametersOf(tool)));
  }

  /** Much cheaper than `listTools`. */
  toolNames(effect?: Effect): string[] {
    const tools = this.#offeredTools().filter((tool) => effect === undefined || tool.effect === effect);
    return tools.map(({ name }) => name);
  }

  /** The tool as this client is offered it. */
  tool(name: string): Registered {
    const entry = this.instance.plugins.tools.get(name);
    const tool = entry && this.#offered(entry.tool);
    if (entry && tool) return { ...entry, tool };
    let reason = "";
    if (entry)
      reason = this.isOn(entry.tool.toolset)
        ? ": this client is read-only"
        : `: its toolset, ${entry.tool.toolset}, is off`;
    throw new MynoteError("UNKNOWN_TOOL", `Unknown tool ${name.slice(0, 100)}${reason}.`);
  }

  /** What runs when `caller` calls a tool that it imported: for a built-in, whichever now holds its place. */
  toolFor(caller: Registered, imported: Tool): Registered {
    const { tools } = this.instance.plugins;
    const entry =
      caller.isBuiltIn &&
      ([...tools.values()].find(({ replaced }) => replaced === imported.name) ?? tools.get(imported.name));
    if (!entry || !(entry.isBuiltIn || entry.replaced)) return { ...caller, tool: imported };
    const tool = this.#formOf(entry.tool);
    if (tool) return { ...entry, tool };
    throw new MynoteError("UNKNOWN_TOOL", `${entry.tool.name} is not offered to this client.`);
  }

  /** The lines that this client's tools add to the server's instructions: each once, those that read first. */
  instructions(options: VaultOptions): string[] {
    const tools = this.#offeredTools().toSorted((a, b) => +(a.effect !== "read") - +(b.effect !== "read"));
    const hasTool = (wanted: string): boolean => tools.some(({ name }) => name === wanted);
    const lines = tools.flatMap(({ name, instructions }) => {
      try {
        const text = typeof instructions === "function" ? instructions({ options, hasTool }) : instructions;
        return text ? text.split("\n") : [];
      } catch (error) {
        this.instance.log.warn(`The instructions of ${name} failed: ${messageOf(error)}`);
        return [];
      }
    });
    return [...new Set(lines)];
  }

  /** Whether this client has the tool, and the tool's schema takes these arguments. */
  accepts(name: string, args: object): boolean {
    try {
      const { tool } = this.tool(name);
      const parameters = this.instance.parametersOf(tool);
      const given = parameters.normalise(args);
      parameters.validate(tool.draft && given.draft ? { ...given, [tool.draft]: "" } : given);
      return true;
    } catch {
      return false;
    }
  }

  remember(vault: string, args: Record<string, unknown>, result: unknown): void {
    if (this.caller.stateless) return;
    const { path, hash, change } = Object(result) as { path?: string; hash?: string; change?: unknown };
    const recent = this.#recentIn(vault);
    if (typeof path === "string") recent.note = path;
    if (typeof args.query === "string") recent.query = args.query;
    if (change) recent.edit = { args, path, hash };
  }

  changedVaults(): string[] {
    if (this.caller.stateless) return [];
    return [...this.#recent].flatMap(([vault, { changes, held }]) =>
      changes.length + held.length > 0 ? vault : [],
    );
  }

  memory(vault: string): Memory {
    const { drafts } = this.instance;
    const { note, query, edit } = this.#recentIn(vault);
    const own = this.caller.stateless ? [] : drafts.of(this.owner).filter((draft) => draft.vault === vault);
    return {
      note,
      query,
      edit,
      shown: this.shown(vault),
      drafts: own,
      draft: (id) => drafts.get(this.owner, id),
    };
  }

  shown(vault: string): ShownNotes {
    const { stateless = false, client = "" } = this.caller;
    return this.instance.shown.for(`${stateless ? client : this.#id}\0${vault}`, stateless);
  }

  /** Toolsets choose what is offered, so with none set for the vault a client may pick any. */
  isOn(toolset: string | undefined): boolean {
    if (toolset === undefined) return true;
    const lists = this.#layers.flatMap(({ toolsets }) => (toolsets ? [toolsets] : []));
    if (lists.length === 0) return DEFAULT_TOOLSETS.includes(toolset);
    return lists.every((toolsets) => toolsets === "all" || toolsets.includes(toolset));
  }

  /** The tools whose toolsets give a right over other clients' changes. */
  toolsFor(right: Tool["othersChanges"]): Tool[] {
    const tools: Tool[] = [];
    for (const { tool } of this.instance.plugins.tools.values())
      if (tool.othersChanges === right) tools.push(tool);
    return tools;
  }

  mayUseOthersChanges(right: Tool["othersChanges"]): boolean {
    return this.toolsFor(right).some(({ toolset }) => this.isOn(toolset));
  }

  gate(name: string | undefined, visit: Omit<Visit, "client" | "history" | "stateless">): Gate {
    const vault = this.instance.vault(name);
    const { client, stateless = false, isOwner } = this.caller;
    const { changes: history, held } = this.#recentIn(vault.name);
    const onPlan: Visit["onPlan"] = (plan, state) => {
      const { id } = plan.origin;
      if (state === "saved" && !history.includes(id) && history.push(id) > MAX_HISTORY) history.shift();
      if (state === "saved") held.length = 0;
      if (
        state === "held" &&
        !stateless &&
        held.at(-1)?.call !== id &&
        held.push(gate.runner.held!) > MAX_HISTORY
      )
        held.shift();
      visit.onPlan?.(plan, state);
    };
    const agent = visit.agent && clip(visit.agent, MAX_AGENT_NAME).toWellFormed();
    const checkpoint = isOwner ? undefined : CHECKPOINT;
    const gate = new Gate(vault, this.#policyIn(vault), {
      ...visit,
      client,
      agent,
      history,
      stateless,
      isOwner,
      checkpoint,
      onPlan,
    });
    return gate;
  }

  /** The writes that were held since this client last saved one. `undo` takes them from the end. */
  heldWrites(vault: string): Held[] {
    return this.#recentIn(vault).held;
  }

  #policyIn(vault: OpenVault): PathPolicy {
    const { config, pluginFolders } = this.instance;
    const make = (): PathPolicy => new PathPolicy(this.#layers, config.scan, pluginFolders, vault.hidden);
    return getOrAdd(this.#policies, vault, make);
  }

  #recentIn(vault: string): Recent {
    return getOrAdd(this.#recent, vault, () => ({ changes: [], held: [] }));
  }

  #offeredTools(): Tool[] {
    return [...this.instance.plugins.tools.values()].flatMap(({ tool }) => this.#offered(tool) ?? []);
  }

  #offered(tool: Tool): Tool | undefined {
    if (!this.isOn(tool.toolset) && !(tool.comesWithWrites && this.#hasWritingTool())) return undefined;
    const form = this.#formOf(tool);
    return this.policy.readOnly && form?.effect !== "read" ? undefined : form;
  }

  #formOf(tool: Tool): Tool | undefined {
    const { readOnly } = this.policy;
    return tool.forClient ? tool.forClient({ readOnly, hasToolset: (name) => this.isOn(name) }) : tool;
  }

  #hasWritingTool(): boolean {
    return [...this.instance.plugins.tools.values()].some(
      ({ tool }) =>
        !tool.comesWithWrites && !tool.standsAlone && (this.#offered(tool)?.effect ?? "read") !== "read",
    );
  }
}
