import { type Hint, type HintEvent, type HintRule, titleOf } from "mynote-mcp";
import { faceOf } from "./_recovery.ts";

const SHOWN = 2;

interface Result {
  readonly path?: string;
  readonly total?: number;
  readonly truncated?: boolean;
  readonly next?: object;
  readonly change?: string;
  readonly diff?: { readonly line: number };
  readonly results?: readonly { readonly path: string }[];
  readonly notes?: readonly { readonly path: string }[];
  readonly fragmentMetadata?: object;
  readonly content?: unknown;
}

/** A rule for some actions of the semantic tools, named as `tool.action`. */
function after(
  actions: RegExp,
  rule: (result: Result, event: HintEvent) => Hint[] | Promise<Hint[]>,
): HintRule {
  return (event) =>
    event.result && actions.test(`${event.tool}.${String(event.args.action)}`)
      ? rule(event.result, event)
      : [];
}

async function followLinks(path: string | undefined, event: HintEvent): Promise<Hint[]> {
  const file = path === undefined ? undefined : await event.vault.file(path);
  if (file?.kind !== "note" || file.parsed.links.length === 0) return [];
  // Resolving needs only the files' names, so do not wait for every note to be parsed.
  const graph = await event.vault.links({ wait: false });
  const targets = new Set<string>();
  for (const link of file.parsed.links) {
    const target = link.commented ? undefined : graph.pathOf(link.target, file.path);
    if (target?.endsWith(".md") && target !== file.path && targets.add(target).size === SHOWN) break;
  }
  return [...targets].map((target) => ({
    description: `Follow the link to ${titleOf(target)}`,
    reason: `${file.title} links to it`,
    ...faceOf(event).read(target),
  }));
}

/** The rules for calls that went well, by the name that replaces one in the config. */
export const workflowRules: Record<string, HintRule> = {
  continue: after(
    /^(vault\.(list|read|search)|view\.file|system\.(commands|fetch_web))$/,
    ({ next }, { tool, args }) =>
      next
        ? [
            {
              description: "Get the next page",
              reason: "The reply was cut",
              tool,
              args: { ...args, ...next },
            },
          ]
        : [],
  ),

  readWhole: after(/^vault\.read$/, ({ path, fragmentMetadata }) =>
    fragmentMetadata
      ? [
          {
            description: "Read the whole note",
            reason: "Only fragments were shown",
            tool: "vault",
            args: { action: "read", path, returnFullFile: true },
          },
        ]
      : [],
  ),

  followLinks: after(/^(vault\.read|view\.(file|active))$/, ({ path }, event) => followLinks(path, event)),

  readResults: after(/^vault\.(search|list|fragments)$/, ({ results, notes, content }, event) => {
    const found = results ?? notes ?? (content as Result["results"]) ?? [];
    const paths = [...new Set(found.map(({ path }) => path))].slice(0, SHOWN);
    return paths.map((path) => ({
      description: `Read ${titleOf(path)}`,
      reason: "It is among the first",
      ...faceOf(event).read(path),
    }));
  }),

  narrowSearch: after(/^vault\.search$/, ({ truncated, total, results = [] }, event) => {
    const { query, directory } = event.args;
    if (!truncated || typeof query !== "string") return [];
    const reason = `${total} notes match`;
    const folder = results.find(({ path }) => path.includes("/"))?.path.split("/")[0];
    const inFolder =
      folder && !directory
        ? [{ description: `Search only in ${folder}`, reason, ...faceOf(event).search(query, folder) }]
        : [];
    return [
      ...inFolder,
      { description: "Get the best passages", reason, tool: "vault", args: { action: "fragments", query } },
    ];
  }),

  checkEdit: after(/^(edit\.\w+|vault\.(create|update))$/, ({ path, change, diff }) =>
    change
      ? [
          {
            description: "See the change in its place",
            reason: "To check that it landed as meant",
            tool: "view",
            args: { action: "window", path, lineNumber: diff?.line },
          },
        ]
      : [],
  ),

  undoDelete: after(/^vault\.delete$/, ({ change }) => [
    {
      description: "Bring it back",
      reason: "If this was a mistake",
      tool: "vault",
      args: { action: "undo", change },
    },
  ]),

  suggest: after(/^workflow\.suggest$/, async (_, event) => {
    const { note, query, drafts } = event.memory;
    const face = faceOf(event);
    const pending = drafts.findLast((draft) => draft.path !== undefined);
    const hints: Hint[] = [];
    if (pending) {
      const reason = `An edit failed there, and its text waits as draft ${pending.id}`;
      hints.push({ description: `Look at ${pending.path}`, reason, ...face.read(pending.path!) });
    }
    hints.push(...(await followLinks(note, event)));
    if (query) {
      const args = { action: "fragments", query };
      hints.push({ description: "Get the best passages", reason: "Your last search", tool: "vault", args });
    }
    return [
      ...hints,
      { description: "List the recent notes", reason: "To see what has changed", ...face.list() },
    ];
  }),
};
