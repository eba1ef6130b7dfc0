import { readFileSync } from "node:fs";
import { parse } from "dotenv";
import { MynoteError } from "../core/base/errors.ts";
import { unknownVariables, VARIABLE_NAMES } from "../core/config/environment.ts";
import type { Environment } from "../core/config/folders.ts";

const OUR_NAME = `(?<![\\w/\\\\])(?:MYNOTE_\\w+|${VARIABLE_NAMES.join("|")})\\b`;
/** One of our names before any `=`, or as a further assignment after a value. */
const MENTION = new RegExp(`^[^=#]*?(${OUR_NAME})`, "i");
const SECOND_ASSIGNMENT = new RegExp(`^[^=#]*=[^#]*[\\s;](${OUR_NAME})\\s*=`, "i");
const ASSIGNMENT = /^\s*(?:export\s+)?([\w.-]+)(?:\s*=|:\s)\s*(.*)$/;

export function readEnvFile(file: string): Environment {
  const text = readFileSync(file, "utf8");
  if (/[\0\uFFFD]/.test(text))
    throw new MynoteError("INVALID_CONFIG", `${file} is not UTF-8. Save it as UTF-8.`);
  const variables = parse(text);
  // A misspelt MYNOTE_READONLY would otherwise leave the vault open in silence.
  const [unknown] = unknownVariables(variables);
  if (unknown) throw new MynoteError("INVALID_CONFIG", `Unknown variable ${unknown} in ${file}.`);
  refuseLostLines(file, text, variables);
  return variables;
}

/** dotenv skips what it cannot read, and keeps the last of two lines. No message quotes a value: it may be a token. */
function refuseLostLines(file: string, text: string, variables: Environment): void {
  const firstLines = new Map<string, number>();
  let previous: string | undefined;
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    if (/^\s*(?:#|$)/.test(line)) continue;
    const refuse = (problem: string): never => {
      throw new MynoteError("INVALID_CONFIG", `${file}, line ${index + 1}: ${problem}`);
    };
    const [, key, value = ""] = ASSIGNMENT.exec(line) ?? [];
    const name = MENTION.exec(line.normalize("NFKC"))?.[1]?.toUpperCase();
    const second = SECOND_ASSIGNMENT.exec(line)?.[1];
    if (second) refuse(`${second} must have a line of its own.`);
    if (previous && !key && !name && !variables[previous]?.includes("\n")) {
      refuse(`this is not NAME=value. If it belongs to ${previous}, put the whole value on one line.`);
    }
    previous = name;
    if (!name) continue;
    if (key !== name) refuse(`write it as ${name}=value, with nothing before the name.`);
    if (variables[name] === undefined) refuse(`${name} lies inside a quote that an earlier line opens.`);
    if (/^["'`]/.test(value) && variables[name]![0] === value[0]) {
      refuse(`the quotes of ${name} must go around its whole value.`);
    }
    if (firstLines.has(name)) {
      refuse(
        `${name} is already set on line ${firstLines.get(name)}. Keep one line; commas separate a list.`,
      );
    }
    firstLines.set(name, index + 1);
  }
}

/** Shows the variables to code that reads `process.env`, and to no program that is started later. */
export async function withVariables<Result>(
  variables: Environment,
  run: () => Promise<Result>,
): Promise<Result> {
  const added = Object.keys(variables).filter((name) => variables[name] && !process.env[name]);
  for (const name of added) process.env[name] = variables[name];
  try {
    return await run();
  } finally {
    for (const name of added) delete process.env[name];
  }
}
