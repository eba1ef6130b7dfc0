import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { MynoteError } from "../core/base/errors.ts";
import { isRecord } from "../core/base/json.ts";
import { readPort, readToolsets, settingsIn } from "../core/config/environment.ts";
import {
  absolutePath,
  type Environment,
  hasVault,
  isBareName,
  resolveVaults,
  userFolders,
} from "../core/config/folders.ts";
import type { ConfigInput } from "../core/config/schema.ts";
import { packageRoot } from "../core/package.ts";
import { readEnvFile, withVariables } from "./_env-file.ts";

export interface SettingFlags {
  readonly vault?: string;
  readonly config?: string;
  readonly port?: string;
  readonly host?: string;
  readonly toolsets?: string;
  readonly readOnly?: boolean;
}

export interface Settings {
  readonly input: ConfigInput;
  readonly sources: {
    readonly configFile?: string;
    readonly envFile?: string;
    /** The flag, variable or file that gave each setting. */
    readonly settings: Readonly<Record<string, string>>;
  };
}

type Layer = [source: string, settings: ConfigInput];

const CONFIG_NAMES = ["ts", "mts", "js", "mjs"].map((extension) => `mynote.config.${extension}`);

/** A file that was asked for must exist. Otherwise look in the trusted folders, never the working one. */
function chooseFile(explicit: string | undefined, what: string, candidates: string[]): string | undefined {
  if (!explicit) return candidates.find(existsSync);
  if (existsSync(explicit)) return explicit;
  throw new MynoteError("INVALID_CONFIG", `The ${what} ${explicit} does not exist.`);
}

/** Makes the paths of a file's settings relative to that file, as the working directory is the client's. */
function anchored(settings: ConfigInput, file: string): ConfigInput {
  const path = (value: unknown): unknown =>
    typeof value === "string" ? absolutePath(value, dirname(file)) : value;
  const paths = (value: unknown): unknown => (Array.isArray(value) ? value.map(path) : value);
  const vault = (value: unknown): unknown =>
    typeof value === "string" && isBareName(value) ? value : path(value);
  const rules: Record<string, (value: unknown) => unknown> = {
    vault,
    vaults: (value) =>
      Object.fromEntries(Object.entries(value ?? {}).map(([name, root]) => [name, vault(root)])),
    importDirs: paths,
    toolFolders: paths,
    stateDir: path,
    cacheDir: path,
  };
  // A token that was meant and is missing must stay noticeable.
  const entries = Object.entries(settings).filter(([key, value]) => value !== undefined || key === "token");
  return Object.fromEntries(
    entries.map(([key, value]) => [key, rules[key]?.(value) ?? value]),
  ) as ConfigInput;
}

function flagLayers({ vault, port, host, toolsets, readOnly }: SettingFlags): Layer[] {
  const layers: Layer[] = [];
  // At a prompt, a bare name may well be a folder right here.
  if (vault !== undefined)
    layers.push(["--vault", { vault: existsSync(vault) ? absolutePath(vault) : vault }]);
  if (port !== undefined) layers.push(["--port", readPort(port, "--port")]);
  if (host !== undefined) layers.push(["--host", { host }]);
  if (toolsets !== undefined) layers.push(["--toolsets", readToolsets(toolsets, "--toolsets")]);
  if (readOnly) layers.push(["--read-only", { readOnly }]);
  return layers;
}

/** Later layers win. Naming a vault picks it among the configured ones, or else takes their place. */
function merge(layers: readonly Layer[]): { input: ConfigInput; settings: Record<string, string> } {
  let input: ConfigInput = {};
  const settings: Record<string, string> = {};
  for (const [source, layer] of layers) {
    const { vaults, obsidian, embeddings } = input;
    const named = layer.vaults ? undefined : (layer.vault ?? layer.defaultVault);
    input = { ...input, ...layer };
    if (named !== undefined) {
      const isAmongThem = vaults && (layer.vault === undefined || Object.hasOwn(vaults, named));
      if (isAmongThem) input = { ...input, vault: undefined, defaultVault: named };
      else input = { ...input, vault: named, vaults: undefined, defaultVault: undefined };
    }
    if (layer.obsidian) input.obsidian = { ...obsidian, ...layer.obsidian };
    if (layer.embeddings) input.embeddings = { ...embeddings, ...layer.embeddings };
    for (const key of Object.keys(layer)) settings[key] = source;
  }
  return { input, settings };
}

/** Within one environment, a vault's path says more than its name. */
function variableLayers(env: Environment): Layer[] {
  return settingsIn(env).reverse();
}

/** Merges the settings. Precedence: flag, environment, `.env`, config file. */
export async function loadSettings(flags: SettingFlags, env: Environment = process.env): Promise<Settings> {
  const folders = userFolders(env);
  const trusted = [folders.config, packageRoot];
  const envFile = chooseFile(
    env.MYNOTE_ENV_FILE && absolutePath(env.MYNOTE_ENV_FILE),
    "MYNOTE_ENV_FILE",
    trusted.map((folder) => join(folder, ".env")),
  );
  const fromFile = envFile ? readEnvFile(envFile) : {};
  const named = flags.config || env.MYNOTE_CONFIG;
  const configFile = chooseFile(
    named
      ? absolutePath(named)
      : fromFile.MYNOTE_CONFIG && absolutePath(fromFile.MYNOTE_CONFIG, dirname(envFile!)),
    "config file",
    trusted.flatMap((folder) => CONFIG_NAMES.map((name) => join(folder, name))),
  );

  const toolFolders = [join(folders.config, "tools")];
  const layers: Layer[] = [["default", { stateDir: folders.state, cacheDir: folders.cache, toolFolders }]];
  if (configFile) {
    const settings = await withVariables(fromFile, () => readConfigFile(configFile, folders.cache));
    layers.push([configFile, anchored(settings, configFile)]);
  }
  for (const [name, settings] of variableLayers(fromFile)) {
    layers.push([`${name} in ${envFile}`, anchored(settings, envFile!)]);
  }
  const { input, settings } = merge([...layers, ...variableLayers(env), ...flagLayers(flags)]);

  // Obsidian's vault list is found through the environment, which the rest of the product does not read.
  const vaults = hasVault(input) ? { ...resolveVaults(input, env), vault: undefined } : {};
  return { input: { ...input, ...vaults }, sources: { configFile, envFile, settings } };
}

const USUAL_IMPORT = /import\s*\{\s*defineConfig\s*\}\s*from\s*["']mynote-mcp["'];?/;
const ANY_IMPORT = /\b(?:import|require)\b|\bfrom\s*["']/;
/** The rest of the file as it ships, without its comments and spaces. */
const EMPTY_CONFIG = "exportdefaultdefineConfig({});";

/** Runs a config file. Plugins that it names become paths, found from its own folder. */
async function readConfigFile(file: string, cacheDir: string): Promise<ConfigInput> {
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
  const { plugins } = config as ConfigInput;
  if (!Array.isArray(plugins)) return config;
  const located = plugins.map(async (plugin) =>
    typeof plugin === "string" ? loader.locate(plugin, dirname(file)) : plugin,
  );
  return { ...config, plugins: await Promise.all(located) };
}
