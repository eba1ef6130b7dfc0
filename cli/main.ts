#!/usr/bin/env node
import { hasCode, messageOf } from "../core/base/errors.ts";
import { stderrLogger } from "../core/base/log.ts";
import { VERSION } from "../core/package.ts";
import { COMMANDS, parseCommandLine } from "./_commands.ts";
import { claimStdout, exit } from "./_process.ts";

// Before any config file or plugin can run and print.
const output = claimStdout();

async function main(): Promise<number | void> {
  const { name, flags, operands } = parseCommandLine(process.argv.slice(2));
  if (flags.version) return void output.write(`${VERSION}\n`);
  if (flags.help) return void output.write((await import("./_help.ts")).helpFor(name));
  const { run } = await COMMANDS[name].load();
  return run({ flags, operands, output });
}

void main()
  .catch((error: unknown) => {
    stderrLogger.error(messageOf(error));
    return hasCode(error, "USAGE") ? 2 : 1;
  })
  .then((status) => exit(output, status ?? 0));
