import { join } from "node:path";
import { userFolders } from "../core/config/folders.ts";
import { resolveConfig } from "../core/config/resolve.ts";
import { createRuntime, type Runtime, type Session } from "../core/runtime/runtime.ts";
import { builtins } from "../tools/_index.ts";
import type { Launch } from "../transports/bridge/hello.ts";
import type { Backend } from "../transports/bridge/relay.ts";
import { Connection } from "../transports/connection.ts";
import type { Send } from "../transports/messages.ts";
import { offerEditorTypes } from "./_editor-types.ts";
import { followTimeZone, surviveStrayErrors } from "./_process.ts";
import { endIfStuck } from "./_watchdog.ts";

export async function openRuntime({ input }: Launch): Promise<Runtime> {
  const config = resolveConfig(input);
  surviveStrayErrors();
  followTimeZone();
  const ownTools = join(userFolders(process.env).config, "tools");
  if (config.toolFolders.includes(ownTools)) offerEditorTypes(ownTools);
  return createRuntime(config, builtins);
}

/** For a command that does one thing and ends, and so has no latest change or draft. */
export async function withSession<Result>(
  launch: Launch,
  use: (session: Session, runtime: Runtime) => Result | Promise<Result>,
  { isOwner = false } = {},
): Promise<Result> {
  const runtime = await openRuntime(launch);
  try {
    const session = runtime.connect({ client: launch.client, local: true, stateless: true, isOwner });
    return await use(session, runtime);
  } finally {
    await runtime.close();
  }
}

/** Serves a stdio client from a runtime of its own, which reads nothing of the vault before its first reply. */
export async function inProcess(launch: Launch, send: Send): Promise<Backend> {
  const runtime = await openRuntime(launch);
  const session = runtime.connect({ client: launch.client, local: true });
  endIfStuck(runtime);
  let warming: NodeJS.Immediate | undefined;
  const connection = new Connection(runtime, session, (message) => {
    send(message);
    warming ??= setImmediate(() => {
      runtime.warm(session);
      runtime.watchPlugins();
    });
  });
  return {
    receive: (message) => connection.receive(message),
    async close() {
      clearImmediate(warming);
      connection.close();
      await runtime.close();
    },
  };
}
