import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { MynoteError } from "../core/base/errors.ts";
import { isRecord } from "../core/base/json.ts";
import type { MynoteConfig } from "../core/config/schema.ts";

const USUAL_IMPORT = /import\s*\{\s*defineConfig\s*\}\s*from\s*["']mynote-mcp["'];?/;
const ANY_IMPORT = /\b(?:import|require)\b|\bfrom\s*["']/;
/** The rest of the file as it ships, without its comments and spaces. */
const EMPTY_CONFIG = "exportdefaultdefineConfig({});";

/** Runs a config file. Plugins that it names become paths, found from its own folder. */
export async function readConfigFile(file: string, cacheDir: string): Promise<MynoteConfig> {
  // Every bridge reads this file. The compiler, and the plugin API, each take longer to load than all the rest.
  const code = readFileSync(file, "utf8")
    .replace(/^[ \t]*\/\/.*/gm, "")
    .replace(USUAL_IMPORT, "");
  if (code.replace(/\s/g, "") === EMPTY_CONFIG) return {};
  const { ModuleLoader } = await import("../core/runtime/modules.ts");
  const api = ANY_IMPORT.test(code) ? undefined : { defineConfig: (config: unknown) => config };
  const loader = new ModuleLoader(cacheDir, api);
  const config = await loader.load(file);
  if (!isRecord(config)) {
    throw new MynoteError("INVALID_CONFIG", `${file} must end with: export default defineConfig({ ... });`);
  }
  const { plugins } = config as MynoteConfig;
  if (!Array.isArray(plugins)) return config;
  const located = plugins.map(async (plugin) =>
    typeof plugin === "string" ? loader.locate(plugin, dirname(file)) : plugin,
  );
  return { ...config, plugins: await Promise.all(located) };
}
