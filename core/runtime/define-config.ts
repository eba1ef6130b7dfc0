import type { ConfigInput } from "../config/schema.ts";
import type { HintRule } from "./hints.ts";
import type { Tool } from "./tool.ts";

export interface MynoteConfig extends ConfigInput {
  /** Tools, or the files, folders and npm packages that export them. */
  plugins?: (string | Tool)[];
  /** Hint rules by name. A built-in rule's name replaces it, and `false` turns it off. */
  hints?: Record<string, HintRule | false>;
}

/** Gives a config file its types. */
export function defineConfig(config: MynoteConfig): MynoteConfig {
  return config;
}
