import { MynoteError } from "../../base/errors.ts";
import { nameKey } from "../../base/paths.ts";
import { LinkGraph } from "../../links/graph.ts";
import type { Vault } from "../../vault/vault.ts";
import { Budget } from "./budget.ts";
import { createCollate } from "./compare.ts";
import { type Base, parseBase } from "./definition.ts";
import { quote } from "./faults.ts";
import { Files } from "./files.ts";
import { type BaseSource, findFile, locateBases } from "./locate.ts";
import { presentTable } from "./present.ts";
import { runView } from "./table.ts";
import type { BaseRequest, BaseResult } from "./types.ts";

interface Choice {
  readonly source: BaseSource;
  readonly base: Base;
  readonly view: Base["views"][number];
}

export async function runBase(vault: Vault, request: BaseRequest): Promise<BaseResult> {
  // Resolving a link needs only the files' names, so most bases never wait for the whole graph.
  const graph = await vault.index(LinkGraph, { wait: false });
  const sources = await locateBases(vault, graph, request);
  const { source, base, view } = choose(sources, request);
  const thisFile = request.this === undefined ? source.host : await findFile(vault, request.this);
  const settings = (await vault.setting("types.json")) as { types?: object } | undefined;
  // The graph would otherwise be finished in one go when first asked, and hold up every other call.
  if (/backlinks|hasLink/.test(source.text)) await vault.index(LinkGraph);
  const all = await vault.list({ withExcluded: true });
  const query = {
    files: new Files(all, graph, settings?.types ?? {}),
    budget: new Budget(all.length),
    nowMs: Date.now(),
    thisFile,
    collate: createCollate(),
  };
  const views = base.views.length > 1 ? base.views.map(({ name }) => name) : undefined;
  try {
    const table = presentTable(
      await runView(base, view.read(), all, query, request.includeExcluded),
      base,
      request,
    );
    const blocks = sources.length > 1 ? sources.length : undefined;
    const named = thisFile?.path === source.path ? undefined : thisFile?.path;
    return { base: source.path, blocks, view: view.name, views, this: named, ...table };
  } catch (error) {
    if (!(error instanceof MynoteError)) throw error;
    throw new MynoteError(error.code, `View ${quote(view.name)}: ${error.message}`, {
      path: source.path,
      views,
    });
  }
}

/** The first of the bases that has the view asked for. */
function choose(sources: readonly BaseSource[], { block, view: asked }: BaseRequest): Choice {
  if (block !== undefined && block > sources.length) {
    throw new MynoteError("INVALID_ARGUMENT", `There is no block ${block}: the last is ${sources.length}.`);
  }
  const candidates = block === undefined ? sources : [sources[block - 1]!];
  const views: string[] = [];
  let unreadable: unknown;
  let wanted = asked;
  for (const source of candidates) {
    wanted ??= source.view;
    let base: Base;
    try {
      base = parseBase(source.text);
    } catch (error) {
      if (wanted === undefined) throw error;
      unreadable ??= error;
      continue;
    }
    const name = wanted ?? base.views[0]!.name;
    const view =
      base.views.find((it) => it.name === name) ??
      base.views.find((it) => nameKey(it.name) === nameKey(name));
    if (view) return { source, base, view };
    views.push(...base.views.map((it) => it.name));
    if (asked === undefined) break;
  }
  throw unreadable ?? new MynoteError("INVALID_ARGUMENT", `There is no view ${quote(wanted!)}.`, { views });
}
