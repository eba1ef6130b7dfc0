// DataviewJS, as a guest of the sandbox.
import * as luxon from "luxon";
import { app, obsidian } from "../../../../obsidian/sandbox/guest/app.ts";
import { installGlobals } from "../../../../obsidian/sandbox/guest/globals.ts";
import { askAny, beginReport, idle, only, report, watch } from "../../../../obsidian/sandbox/guest/host.ts";
import type { Script, Shown } from "../protocol.ts";
import { Element, type Options } from "./dom.ts";
import { dvFor, execute } from "./dv.ts";
import { inline, toMarkdown } from "./markdown.ts";
import { followPromises, watchUnheeded } from "./promises.ts";
import { ask, job, Link } from "./values.ts";

function install(): void {
  installGlobals();
  followPromises();
  luxon.Settings.defaultLocale = job.locale;
  const api = dvFor(new Element("div"));
  const plugins = only("app.plugins.plugins", { dataview: { api, settings: job.settings } });
  Object.assign(app, {
    plugins: only("app.plugins", { plugins, getPlugin: (id: "dataview") => plugins[id] }),
  });
  for (const name of ["resolvedLinks", "unresolvedLinks"]) {
    let counts: object | undefined;
    const get = (): object => (counts ??= ask("linkCounts", name === "resolvedLinks"));
    Object.defineProperty(app.metadataCache, name, { get });
  }
  const createEl = (tag: string, options?: Options): Element => new Element(tag, options);
  Object.assign(globalThis, {
    luxon,
    obsidian,
    // The plugin lets scripts see these too.
    DateTime: luxon.DateTime,
    Duration: luxon.Duration,
    Link,
    DataviewAPI: api,
    HTMLElement: Element,
    createEl,
    createDiv: (options?: Options) => createEl("div", options),
    createSpan: (options?: Options) => createEl("span", options),
    document: only("document", {
      createElement: (tag: string) => createEl(tag),
      createDocumentFragment: () => createEl("span"),
      createTextNode: (text: unknown) => createEl("span", { text }),
      head: createEl("head"),
      addEventListener() {},
    }),
  });
}

async function show({ code, isInline }: Script): Promise<Shown> {
  beginReport();
  const container = new Element("div");
  let isDone = false;
  void watch(
    execute(code, dvFor(container)).then((value) => {
      // `dv.span()` gives the element that it has already put on the page.
      if (isInline && value !== undefined) container.append(value instanceof Element ? value : inline(value));
    }),
  ).then(() => (isDone = true));
  await idle();
  watchUnheeded();
  await idle();
  let text = "";
  await watch((async () => (text = toMarkdown(container, job.maxBytes)))());
  // What a script makes of a refusal is not what Obsidian shows.
  const [problem] = [...report.refusals, ...report.problems];
  if (problem) return { error: problem.replace(/\.?$/, ".") };
  return isDone ? { text } : { error: "The script waits for something that never happens." };
}

async function run(): Promise<void> {
  install();
  for (let script = ask("next"); script;) script = ask("next", await show(script));
  askAny("finish");
}

void run();
