import { buffer } from "node:stream/consumers";
import { messageOf } from "../core/base/errors.ts";
import { parseIfJson } from "../core/base/json.ts";
import { printable, stderrLogger } from "../core/base/log.ts";
import { parseJson } from "../transports/messages.ts";
import { type Invocation, UsageError } from "./_commands.ts";
import { loadWithVault } from "./_launch.ts";
import { callOptions, completely } from "./_one-shot.ts";
import { withSession } from "./_runtime.ts";
import { asJson } from "./_terminal.ts";

/** Runs one tool and prints what a client would get: a reply on standard output, a failure on standard error. */
export async function run({ flags, operands: [name, json = "{}"], output }: Invocation): Promise<number> {
  const args = parseArguments(json === "-" ? await buffer(process.stdin) : Buffer.from(json));
  const reply = await withSession(await loadWithVault(flags), (session) => {
    const options = callOptions();
    return completely(session, { tool: name!, args: Object(args), signal: options.signal }, (onProgress) =>
      session.callTool(name!, args, { ...options, onProgress }),
    );
  });
  const { isTTY } = reply.isError ? process.stderr : process.stdout;
  for (const block of reply.content) {
    if (block.type === "text") {
      (reply.isError ? process.stderr : output).write(isTTY ? readable(block.text) : `${block.text}\n`);
    } else stderrLogger.info(`The reply also holds an image (${block.mimeType}), which is not printed.`);
  }
  return reply.isError ? 1 : 0;
}

function readable(text: string): string {
  const json = parseIfJson(text);
  // Some tools answer in plain text.
  return json === text ? `${printable(text.replaceAll("\r\n", "\n"))}\n` : asJson(json, true);
}

function parseArguments(bytes: Buffer): unknown {
  try {
    return parseJson(bytes);
  } catch (error) {
    throw new UsageError(`The arguments are not JSON, such as '{"note":"Welcome"}': ${messageOf(error)}.`);
  }
}
