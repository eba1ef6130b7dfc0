// Templater, as a guest of the sandbox.
import { messageOf } from "../../../base/errors.ts";
import { app, type TFile } from "../../sandbox/guest/app.ts";
import { installGlobals } from "../../sandbox/guest/globals.ts";
import { askAny, refuse, report, VAULT_ROOT } from "../../sandbox/guest/host.ts";
import type { Rendered } from "../protocol.ts";
import { ask, beginPass, job, pass, target } from "./pass.ts";
import { render } from "./render.ts";
import { tp } from "./tp.ts";

async function run(): Promise<Rendered> {
  installGlobals();
  Object.assign(app.fileManager, {
    async processFrontMatter(file: TFile, edit: (properties: Record<string, unknown>) => unknown) {
      if (file.path !== target.path) refuse("Changing another note");
      pass.propertyEdits.push(edit);
    },
  });
  let text: string;
  do {
    beginPass();
    text = (await render(job.text, tp)) + pass.appended;
  } while (pass.isSpoiled);
  try {
    for (const hook of pass.later) await hook();
    for (const edit of pass.propertyEdits) text = withEditedProperties(text, edit);
  } catch (error) {
    report.problems.add(`A hook failed: ${messageOf(error)}`);
  }
  if (text.includes(VAULT_ROOT)) report.problems.add("It wrote a stand-in for the vault's path on disk");
  const problems = [...report.problems];
  const caught = report.refusals.filter((reason) => !problems.some((problem) => problem.endsWith(reason)));
  return { text, path: target.path, problems: [...problems, ...new Set(caught)] };
}

function withEditedProperties(text: string, edit: (properties: Record<string, unknown>) => unknown): string {
  const [before, after] = [ask("properties", text), ask("properties", text)];
  edit(after);
  const set = Object.entries(after).filter(
    ([key, value]) => JSON.stringify(value) !== JSON.stringify(before[key]),
  );
  const removed = Object.keys(before).filter((key) => after[key] === undefined);
  return set.length + removed.length > 0
    ? ask("setProperties", text, Object.fromEntries(set), removed)
    : text;
}

void run()
  .catch((error: unknown) => ({
    text: job.text,
    problems: [`All of its code stays as written: ${messageOf(error)}`],
  }))
  .then((rendered) => askAny("finish", rendered));
