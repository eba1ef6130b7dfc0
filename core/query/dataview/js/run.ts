import { addCount } from "../../../base/collections.ts";
import { messageOf } from "../../../base/errors.ts";
import { folderOf, joinPath } from "../../../base/paths.ts";
import { forEachInSlices } from "../../../base/slices.ts";
import { calendarOf } from "../../../obsidian/daily.ts";
import { appHost, jobFor } from "../../../obsidian/sandbox/app-host.ts";
import type { AppRequests, Host } from "../../../obsidian/sandbox/protocol.ts";
import { runInSandbox } from "../../../obsidian/sandbox/run.ts";
import type { VaultFiles } from "../../../vault/vault.ts";
import { compile } from "../evaluate.ts";
import { FUNCTIONS } from "../functions/all.ts";
import { dataValue, headingInLink, inlineValue } from "../literals.ts";
import { withIndexes } from "../pages.ts";
import { Parser } from "../parse.ts";
import { open, outcomeOf, valueOf } from "../query.ts";
import { Sources } from "../sources.ts";
import type { Fields, Value } from "../values.ts";
import type { Requests, Script, Settings, Shown, Wire } from "./protocol.ts";
import { Codec } from "./wire.ts";

const MAX_SCRIPT_LENGTH = 500_000;

export interface ScriptLimits {
  readonly maxBytes: number;
  /** No sandbox is started after this time. */
  readonly stopAt: number;
}

/**
 * Runs a note's scripts in order. They share a sandbox, as they share a window in Obsidian. When one has to be
 * stopped, the rest go on in a new sandbox.
 */
export async function runScripts(
  vault: VaultFiles,
  scripts: readonly Script[],
  from: string,
  { maxBytes, stopAt }: ScriptLimits,
): Promise<Shown[]> {
  const results: Shown[] = [];
  const job = jobFor(vault, from, (await calendarOf(vault))(new Date()));
  while (results.length < scripts.length && Date.now() < stopAt) {
    const [waiting, done] = [scripts.slice(results.length), [] as Shown[]];
    const { settings, renew, requests } = await engineFor(vault, from);
    const host: Host<Requests> = {
      ...appHost(vault),
      ...requests,
      job: () => ({ ...job, clockShiftMs: 0, settings, functions: [...FUNCTIONS.keys()], maxBytes }),
      async next(shown) {
        // A script can alter the code that reports on it, so the report is not trusted.
        if (shown)
          done.push("text" in shown ? { text: shown.text.toWellFormed() } : { error: String(shown.error) });
        while ((waiting[done.length]?.code.length ?? 0) > MAX_SCRIPT_LENGTH)
          done.push({ error: `A script may have ${MAX_SCRIPT_LENGTH} characters.` });
        await renew();
        return waiting[done.length];
      },
    };
    const failure = await runInSandbox("dataview", host).then(() => "it ended the sandbox", messageOf);
    // A later script may only have lacked the time or the memory that earlier ones took, so it gets another try.
    results.push(...(done.length > 0 ? done : [{ error: `The script was stopped: ${failure}.` }]));
  }
  return scripts.map((_, index) => results[index] ?? { error: "The scripts before this one took too long." });
}

interface Engine {
  readonly requests: Omit<Host<Requests>, keyof AppRequests | "job" | "next">;
  readonly settings: Settings;
  /** Gives the next script a query's whole budget of work. */
  readonly renew: () => Promise<void>;
}

/** Answers a script's questions from the engine that runs Dataview's queries. */
async function engineFor(vault: VaultFiles, from: string): Promise<Engine> {
  const codec = new Codec();
  let { pages, context } = await open(vault, from);
  const answer = (work: () => Value): Wire => codec.encode(valueOf(work, context), context);
  const sources = (): Sources => new Sources(vault, pages, context);
  const requests: Engine["requests"] = {
    watched: async (code) => (await import("./watched.ts")).watched(code),
    async pages(source) {
      context.work.nextRow();
      const found = await sources().find(new Parser(source, context.site).source());
      return found.flatMap((page) => (typeof page === "string" ? [] : codec.idOf(page)));
    },
    page(link, origin) {
      const page = pages.page(pages.pathOf(link.normalize(), origin));
      return page && codec.idOf(page);
    },
    async column(id, count, key) {
      const column: Wire[] = [];
      await forEachInSlices(codec.objects.slice(id, id + count), (fields) => {
        context.work.nextRow();
        column.push(key === undefined ? [...fields.keys()] : codec.field(fields, key.normalize(), context));
      });
      return column;
    },
    async query(text, origin) {
      const { type, columns, rows } = await outcomeOf(vault, text, origin);
      const encoded: Wire[] = [];
      await forEachInSlices(rows, (row) => encoded.push(answer(() => row)));
      return { type, columns, rows: encoded };
    },
    evaluate: (expression, variables) =>
      answer(() =>
        compile(
          new Parser(expression, context.site).inline(),
          context,
        )(codec.decode(variables, context) as Fields),
      ),
    call: (name, args) => answer(() => FUNCTIONS.get(name)!(codec.decode(args, context) as Value[], context)),
    parse: (text) => answer(() => inlineValue(text, { ...context.site, keepsSpelling: true })),
    headingInLink,
    literal: (data) => answer(() => dataValue(data, { ...context.site, keepsSpelling: true })),
    locate: (path, origin) =>
      [joinPath(folderOf(origin), path), path.replace(/^\//, "")]
        .map((candidate) => candidate.normalize())
        .find((candidate) => pages.has(candidate)),
    async csv(name) {
      const encoded: Wire[] = [];
      const rows = await sources().rows({ kind: "csv", name: `/${name}` }, false);
      await forEachInSlices(rows, ({ fields }) => encoded.push(answer(() => fields)));
      return { dataArray: encoded };
    },
    async linkCounts(isResolved) {
      const byNote: Record<string, Record<string, number>> = {};
      await forEachInSlices(pages.inFolder(""), ({ note, outlinks }) => {
        const counts = new Map<string, number>();
        for (const { file, path } of outlinks)
          if ((file !== undefined) === isResolved) addCount(counts, path, 1);
        byNote[note.path] = Object.fromEntries(counts);
      });
      return byNote;
    },
  };
  const renew = async (): Promise<void> => void ({ pages, context } = await open(vault, from));
  for (const [name, request] of Object.entries<(...args: never[]) => unknown>(requests))
    Object.assign(requests, { [name]: (...args: never[]) => withIndexes(() => request(...args)) });
  return { requests, settings: context.work.settings, renew };
}
