// The entry point of the Claude Desktop extension: VAULT READ_ONLY [WRITABLE_FOLDER...]
import { messageOf } from "../core/base/errors.ts";
import { stderrLogger } from "../core/base/log.ts";
import { extensionLaunch } from "./_extension.ts";
import { claimStdout, exit, STRAY_ERRORS } from "./_process.ts";
import { serveStdio } from "./stdio.ts";

const output = claimStdout();

// Claude Desktop imports this file into a process of its own making, whose handlers exit on any stray error.
for (const event of STRAY_ERRORS) process.removeAllListeners(event);

void extensionLaunch(process.argv.slice(2))
  .then((launch) => serveStdio(launch, output))
  .then(
    () => exit(output, 0),
    (error: unknown) => {
      stderrLogger.error(messageOf(error));
      return exit(output, 1);
    },
  );
