import { messageOf, MynoteError } from "../../base/errors.ts";
import { nameKey, titleOf } from "../../base/paths.ts";
import { clip } from "../../base/text.ts";
import type { VaultFiles } from "../../vault/vault.ts";
import { appHost } from "../sandbox/app-host.ts";
import type { Host } from "../sandbox/protocol.ts";
import { Halt, runInSandbox } from "../sandbox/run.ts";
import type { TemplaterSettings } from "../settings.ts";
import type { Question, Rendered, Requests, TemplateJob } from "./protocol.ts";

const MAX_LISTED_CHOICES = 100;
const MAX_LABEL_LENGTH = 200;

/** Runs a template's Templater code. Only a missing or unfit answer is an error; the rest are `problems`. */
export async function runTemplater(
  vault: VaultFiles,
  { scriptFolder }: TemplaterSettings,
  job: TemplateJob,
  answers: readonly string[],
): Promise<Rendered> {
  const host: Host<Requests> = {
    job: () => job,
    ...interview(job.templatePath, answers),
    ...appHost(vault),
    async scriptPath(name) {
      if (scriptFolder === undefined || vault.hides(scriptFolder)) return undefined;
      const files = await vault.list({ folder: scriptFolder, glob: "**/*.js", withExcluded: true });
      return files.find(({ path }) => titleOf(path) === name)?.path;
    },
  };
  try {
    // A template can alter the code that reports on it, so the report is not trusted.
    const { text, path, problems } = (await runInSandbox("templater", host)) as Rendered;
    return { text: text.toWellFormed(), path: path && String(path), problems: problems.map(String) };
  } catch (error) {
    if (error instanceof Halt) throw error.cause;
    return { text: job.text, problems: [`All of its code stays as written: ${messageOf(error)}`] };
  }
}

/** Hands out the answers in order. A pass that is run again gets the same answer to the same question. */
function interview(template: string, answers: readonly string[]): Pick<Requests, "answer" | "choose"> {
  const given = new Map<string, string>();
  const halt = (asked: Question, advice: string): Halt => {
    const short = (text: string): string => clip(text, MAX_LABEL_LENGTH);
    const [question, choices] = [short(asked.question), asked.choices ?? []];
    const message = `Nothing was written. The template ${template} asks ${JSON.stringify(question)}. ${advice}`;
    const cause = new MynoteError("ANSWER_NEEDED", message, {
      question,
      default: asked.default && short(asked.default),
      choices: asked.choices?.slice(0, MAX_LISTED_CHOICES).map(short),
      totalChoices: choices.length > MAX_LISTED_CHOICES ? choices.length : undefined,
    });
    return new Halt(message, { cause });
  };
  const answer = (asked: Question, repeat: number): string => {
    const key = JSON.stringify([asked, repeat]);
    const text = given.get(key) ?? answers[given.size];
    if (text === undefined) throw halt(asked, `Repeat the call with item ${given.size + 1} of answers.`);
    given.set(key, text);
    return text;
  };
  return {
    answer,
    choose(asked, repeat) {
      const { choices = [] } = asked;
      const text = answer(asked, repeat);
      if (choices.includes(text)) return choices.indexOf(text);
      const key = nameKey(text.trim());
      const index = choices.findIndex((choice) => nameKey(choice.trim()) === key);
      if (index >= 0) return index;
      throw halt(asked, `Item ${given.size} of answers must be one of the choices.`);
    },
  };
}
