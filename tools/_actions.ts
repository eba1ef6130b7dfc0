import { defineTool, type Effect, MynoteError, type Tool, type ToolContext, z } from "mynote-mcp";

type Args<Input extends z.ZodRawShape> = Partial<z.output<z.ZodObject<Input>>>;

export interface Action<Input extends z.ZodRawShape> {
  readonly effect: Effect;
  /** A toolset that must be on as well. */
  readonly needs?: string;
  /** Its arguments, as in "path, content?". Any other is refused. */
  readonly takes: string;
  /** Starts the reply's message. */
  readonly says: string;
  /** Typed as if every argument were given; only those without `?` are sure to be. */
  run(args: Required<Args<Input>>, context: ToolContext): Promise<object>;
}

interface Definition<Name extends string, Input extends z.ZodRawShape> {
  readonly name: Name;
  readonly summary: string;
  readonly instructions?: string;
  readonly input: Input;
  readonly aliases?: Record<string, string>;
  readonly hints?: Tool["hints"];
  readonly othersChanges?: Tool["othersChanges"];
  readonly actions: Record<string, Action<Input>>;
}

const namesIn = (takes: string): string[] => takes.match(/\w+/g) ?? [];

function toolOf<Name extends string, Input extends z.ZodRawShape>(
  definition: Definition<Name, Input>,
  names: string[],
) {
  const { name, summary, input, aliases, actions } = definition;
  const offered = names.map((action) => actions[action]!);
  const used = new Set(offered.flatMap(({ takes }) => namesIn(takes)));
  const fields = Object.entries(input).flatMap(([key, type]) =>
    used.has(key) ? [[key, z.optional(type)] as const] : [],
  );
  const effects = offered.map(({ effect }) => effect);
  return defineTool({
    name,
    description: `${summary} Actions: ${names.map((action) => `${action}(${actions[action]!.takes})`).join("; ")}`,
    instructions: definition.instructions,
    toolset: "semantic",
    standsAlone: true,
    effect: effects.includes("destructive") ? "destructive" : effects.includes("write") ? "write" : "read",
    openWorld: offered.some(({ needs }) => needs === "web"),
    input: { action: z.enum(names), ...Object.fromEntries(fields) } as z.ZodRawShape,
    aliases,
    unwrap({ params, operation, ...rest }) {
      const withheld = Object.keys(actions).find(
        (action) => action === rest.action && !names.includes(action),
      );
      if (withheld) {
        const { needs } = actions[withheld]!;
        throw new Error(
          `${withheld} is off: ${needs ? `it needs the ${needs} toolset` : "this client is read-only"}.`,
        );
      }
      const nested: unknown = typeof params === "string" ? JSON.parse(params || "{}") : params;
      // Beside `params`, `operation` names the tool; a patch has one of its own.
      return {
        ...rest,
        ...(operation === name || operation === undefined ? {} : { operation }),
        ...(nested as object),
      };
    },
    guide: ({ action }, result) => {
      // A plugin that replaces the tool behind an action may answer in words of its own.
      if (typeof result === "string") return result;
      const { path, total, changed } = Object(result) as { path?: string; total?: number; changed?: boolean };
      const says = changed === false ? "Nothing needed to change in" : actions[action as string]!.says;
      return [says, path ?? total].filter((part) => part !== undefined).join(": ");
    },
    run({ action, ...args }, context): Promise<object> {
      const { takes } = actions[action as string]!;
      const missing = takes.match(/\w+\b(?!\?)/g)?.find((key) => args[key] === undefined);
      const taken = [...namesIn(takes), "vault"];
      const extra = Object.keys(args).find((key) => args[key] !== "" && !taken.includes(key));
      if (missing ?? extra) {
        const problem = missing ? `${missing} is required` : `${extra} does not apply`;
        throw new MynoteError(
          "INVALID_ARGUMENT",
          `${problem}. ${name}'s ${String(action)} takes: ${takes || "nothing"}.`,
        );
      }
      return actions[action as string]!.run(args as Required<Args<Input>>, context);
    },
  });
}

/** One tool with several actions, of which each client is offered those that it may use. */
export function defineActions<const Name extends string, Input extends z.ZodRawShape>(
  definition: Definition<Name, Input>,
) {
  const forms = new Map<string, Tool>();
  const all = Object.entries(definition.actions);
  return defineTool({
    ...toolOf(definition, Object.keys(definition.actions)),
    hints: definition.hints,
    othersChanges: definition.othersChanges,
    forClient({ readOnly, hasToolset }) {
      const usable = all.filter(
        ([, { effect, needs }]) => (effect === "read" || !readOnly) && (!needs || hasToolset(needs)),
      );
      const names = usable.map(([name]) => name);
      if (names.length > 0 && !forms.has(names.join())) forms.set(names.join(), toolOf(definition, names));
      return forms.get(names.join());
    },
  });
}
