import { buffer } from "node:stream/consumers";
import { messageOf } from "../core/base/errors.ts";
import { stderrLogger } from "../core/base/log.ts";
import { parseJson } from "../transports/messages.ts";
import { type Invocation, UsageError } from "./_commands.ts";
import { loadLaunch } from "./_launch.ts";
import { stopRequested } from "./_process.ts";
import { withSession } from "./_runtime.ts";

/** Runs one tool and prints what a client would get: a reply on standard output, a failure on standard error. */
export async function run({ flags, operands: [name, json = "{}"], output }: Invocation): Promise<number> {
  const args = parseArguments(json === "-" ? await buffer(process.stdin) : Buffer.from(json));
  const reply = await withSession(await loadLaunch(flags), (session) => {
    const cancel = new AbortController();
    void stopRequested().then(() => cancel.abort());
    return session.callTool(name!, args, { signal: cancel.signal });
  });
  for (const block of reply.content) {
    if (block.type === "text") (reply.isError ? process.stderr : output).write(`${block.text}\n`);
    else stderrLogger.info(`The reply also holds an image (${block.mimeType}), which is not printed.`);
  }
  return reply.isError ? 1 : 0;
}

function parseArguments(bytes: Buffer): unknown {
  try {
    return parseJson(bytes);
  } catch (error) {
    throw new UsageError(`The arguments are not JSON, such as '{"note":"Welcome"}': ${messageOf(error)}.`);
  }
}
