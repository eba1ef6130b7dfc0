import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import type { MynoteConfig } from "../core/config/schema.ts";
import { MynoteError } from "../core/errors.ts";

/** The file as it ships, without its comments and spaces. */
const EMPTY_CONFIG = 'import{defineConfig}from"mynote-mcp";exportdefaultdefineConfig({});';

/** Runs a config file. Plugins that it names become paths, found from its own folder. */
export async function readConfigFile(file: string, cacheDir: string): Promise<MynoteConfig> {
  // Loading TypeScript takes longer than the rest of start-up, so spare it for a file that sets nothing.
  const code = readFileSync(file, "utf8").replace(/^[ \t]*\/\/.*/gm, "");
  if (code.replace(/\s/g, "") === EMPTY_CONFIG) return {};
  const { ModuleLoader } = await import("../core/runtime/modules.ts");
  const loader = new ModuleLoader(cacheDir);
  const config = await loader.load(file);
  if (typeof config !== "object" || config === null || Array.isArray(config)) {
    throw new MynoteError("INVALID_CONFIG", `${file} must end with: export default defineConfig({ ... });`);
  }
  const { plugins } = config as MynoteConfig;
  if (!Array.isArray(plugins)) return config;
  const located = plugins.map(async (plugin) =>
    typeof plugin === "string" ? loader.locate(plugin, dirname(file)) : plugin,
  );
  return { ...config, plugins: await Promise.all(located) };
}
