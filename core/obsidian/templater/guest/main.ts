// The program that runs inside the sandbox. The build bundles this folder into one script for QuickJS.
import { messageOf } from "../../../base/errors.ts";
import type { Rendered } from "../protocol.ts";
import { installGlobals } from "./globals.ts";
import { ask, beginPass, job, pass, VAULT_ROOT } from "./host.ts";
import { render } from "./render.ts";
import { tp } from "./tp.ts";

async function run(): Promise<Rendered> {
  installGlobals();
  let text: string;
  do {
    beginPass();
    text = (await render(job.text, tp)) + pass.appended;
  } while (pass.isSpoiled);
  try {
    for (const hook of pass.later) await hook();
    for (const edit of pass.propertyEdits) text = withEditedProperties(text, edit);
  } catch (error) {
    pass.problems.add(`A hook failed: ${messageOf(error)}`);
  }
  if (text.includes(VAULT_ROOT)) pass.problems.add("It wrote a stand-in for the vault's path on disk");
  const problems = [...pass.problems];
  const caught = pass.refusals.filter((reason) => !problems.some((problem) => problem.endsWith(reason)));
  return { text, path: pass.path, problems: [...problems, ...new Set(caught)] };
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
  .then((rendered) => ask("finish", rendered));
