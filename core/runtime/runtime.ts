import type { Config } from "../config/schema.ts";
import { Instance } from "./instance.ts";
import { stderrLogger } from "./log.ts";
import type { Builtins } from "./plugins.ts";
import type { Logger } from "./tool.ts";
import type { Runtime } from "./types.ts";

/** Loads the tools. No vault is read until `warm` or the first call that needs it. */
export async function createRuntime(
  config: Config,
  builtins: Builtins,
  log: Logger = stderrLogger,
): Promise<Runtime> {
  const instance = new Instance(config, builtins, log);
  await instance.load();
  return instance;
}
