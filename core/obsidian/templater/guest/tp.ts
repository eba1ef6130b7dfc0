// The `tp` object, as Templater's manual describes it.
import { folderOf, joinPath, nameOf } from "../../../base/paths.ts";
import {
  app,
  entryAt,
  linkedFile,
  loadMoment,
  normalizePath,
  obsidian,
  type TFile,
} from "../../sandbox/guest/app.ts";
import { only, refuse } from "../../sandbox/guest/host.ts";
import { load } from "../../sandbox/guest/modules.ts";
import type { Question } from "../protocol.ts";
import { ask, job, pass, target } from "./pass.ts";
import { render } from "./render.ts";

const moment = loadMoment();

const DAY = "YYYY-MM-DD";
const MAX_INCLUDES = 200;

function dateFrom(reference?: string, format?: string): ReturnType<typeof moment> {
  const date = reference ? moment(reference, format) : moment();
  if (!date.isValid()) throw new Error(`"${reference}" is not a date in the format ${format ?? DAY}`);
  return date;
}

const date = {
  now: (format = DAY, offset: number | string = 0, reference?: string, referenceFormat?: string): string =>
    dateFrom(reference, referenceFormat)
      .add(typeof offset === "string" ? moment.duration(offset) : moment.duration(offset, "days"))
      .format(format),
  tomorrow: (format?: string): string => date.now(format, 1),
  yesterday: (format?: string): string => date.now(format, -1),
  weekday: (format = DAY, weekday = 0, reference?: string, referenceFormat?: string): string =>
    dateFrom(reference, referenceFormat).weekday(weekday).format(format),
};

/** Only records the new path. Whether the note may go there is decided outside the sandbox. */
async function move(to: string, file = target): Promise<void> {
  if (file.path !== target.path) refuse("Moving another note");
  target.path = `${normalizePath(to)}.md`;
}

const fileDate = (format = `${DAY} HH:mm`): string => moment(target.stat.ctime).format(format);

const file = {
  title: target.basename,
  content: "",
  tags: job.tags.map((tag) => `#${tag}`),
  creation_date: fileDate,
  last_modified_date: fileDate,
  folder: (whole = false) => (whole ? folderOf(target.path) || "/" : nameOf(folderOf(target.path))),
  path: (relative = false) => (relative ? target.path : refuse("The path on disk")),
  // A mark for `takeCursor`.
  cursor: (order?: number) => `\u{f8f4}${Number.isInteger(order) ? Math.abs(order!) : ""}\u{f8f5}`,
  cursor_append: (text: string) => void (pass.appended += text),
  selection: () => "",
  exists: async (path: string) => entryAt(path) !== null,
  find_tfile: (name: string) => linkedFile(name),
  move,
  async rename(title: string): Promise<void> {
    if (/^\s*$|[\\/:]/.test(title)) throw new Error(`"${title}" cannot be a note's name`);
    await move(joinPath(folderOf(target.path), title));
  },
  async include(link: string | TFile): Promise<string> {
    if (++pass.includes > MAX_INCLUDES) throw new Error(`there are over ${MAX_INCLUDES} includes`);
    if (typeof link !== "string") return render(ask("read", link.path), tp);
    const [, name = "", subpath] = /^\s*\[\[([^#|]*)(#[^|]*)?(?:\|.*)?\]\]\s*$/.exec(link) ?? [];
    const path = name && ask("resolve", name.trim(), job.templatePath);
    if (!path) throw new Error(`there is no note ${link}`);
    return render(ask("read", path, subpath), tp);
  },
};

function repeatOf(question: Question): number {
  const key = JSON.stringify(question);
  const repeat = pass.timesAsked.get(key) ?? 0;
  pass.timesAsked.set(key, repeat + 1);
  return repeat;
}

type Labels = readonly unknown[] | ((item: unknown) => unknown);

function choose(labels: Labels, items: readonly unknown[], question: string, last: string[] = []): number {
  const choices = (typeof labels === "function" ? items.map((item) => labels(item)) : labels).map(String);
  const asked = { question, choices: [...choices.slice(0, items.length), ...last] };
  return asked.choices.length > 0 ? ask("choose", asked, repeatOf(asked)) : -1;
}

const system = {
  async prompt(text?: string, preset?: string | number | null): Promise<string> {
    const asked = { question: String(text ?? ""), default: preset?.toString() };
    return ask("answer", asked, repeatOf(asked)) || (asked.default ?? "");
  },
  suggester: async (labels: Labels, items: unknown[], _throws?: boolean, placeholder?: string) =>
    items[choose(labels, items, placeholder || "Choose one")] ?? null,
  async multi_suggester(labels: Labels, items: unknown[], _throws?: boolean, title?: string) {
    const question = `${title || "Choose"} (one choice per answer, then an empty answer)`;
    const chosen = new Set<unknown>();
    for (let index; (index = choose(labels, items, question, [""])) < items.length;) chosen.add(items[index]);
    return [...chosen];
  },
};

function userScript(name: string): unknown {
  return load(ask("scriptPath", name) ?? refuse(`tp.user.${name}, which is no script of the vault,`));
}

export const tp: object = {
  app,
  obsidian,
  date: only("tp.date", date),
  file: only("tp.file", file),
  system: only("tp.system", system),
  web: only("tp.web", {}),
  frontmatter: job.properties,
  config: {
    get template_file() {
      return entryAt(job.templatePath);
    },
    target_file: target,
    active_file: target,
    run_mode: 0,
  },
  hooks: { on_all_templates_executed: (hook: () => unknown) => void pass.later.push(hook) },
  user: new Proxy({}, { get: (_, name) => (typeof name === "string" ? userScript(name) : undefined) }),
};
