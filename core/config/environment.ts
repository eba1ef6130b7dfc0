import { MynoteError } from "../base/errors.ts";
import type { Environment } from "./folders.ts";
import type { ConfigInput, EmbeddingSettings } from "./schema.ts";

/** Turns the text of a variable or a flag into settings. `name` is for the error. */
export type Reader = (value: string, name: string) => ConfigInput;

function yesOrNo(value: string, name: string): boolean {
  if (/^(?:1|true|yes|on)$/i.test(value)) return true;
  if (/^(?:0|false|no|off)$/i.test(value)) return false;
  throw new MynoteError("INVALID_CONFIG", `${name} must be true or false, not "${value}".`);
}

/** A comma inside braces belongs to a glob. */
function list(value: string): string[] {
  return value.split(/,(?![^{]*\})/).flatMap((item) => item.trim() || []);
}

export const readPort: Reader = (value, name) => {
  if (/^\d{1,5}$/.test(value) && Number(value) <= 65535) return { port: Number(value) };
  throw new MynoteError("INVALID_CONFIG", `${name} must be a port number from 0 to 65535, not "${value}".`);
};

const readApproveOver: Reader = (value, name) => {
  if (/^\d{1,9}$/.test(value)) return { approveOver: Number(value) };
  throw new MynoteError("INVALID_CONFIG", `${name} must be a number of files, not "${value}".`);
};

export const readToolsets: Reader = (value) => ({ toolsets: /^all$/i.test(value) ? "all" : list(value) });

/** The parts are joined before they are checked. */
function embeddingsPart(part: Partial<EmbeddingSettings>): ConfigInput {
  return { embeddings: part as EmbeddingSettings };
}

/** Each setting's variables, the first winning. The OBSIDIAN_ ones are what other vault servers call it. */
const VARIABLES: [names: string[], read: Reader][] = [
  [["MYNOTE_VAULT_PATH", "OBSIDIAN_VAULT_PATH"], (vault) => ({ vault })],
  [["OBSIDIAN_VAULT", "OBSIDIAN_VAULT_NAME"], (defaultVault) => ({ defaultVault })],
  [["MYNOTE_ATTACHMENTS_DIR"], (attachmentsDir) => ({ attachmentsDir })],
  [["MYNOTE_PORT"], readPort],
  [["MYNOTE_HOST"], (host) => ({ host })],
  [["MYNOTE_URL"], (url) => ({ url })],
  [["MYNOTE_TOKEN", "OBSIDIAN_MCP_TOKEN"], (token) => ({ token })],
  [["MYNOTE_ALLOWED_HOSTS", "OBSIDIAN_MCP_ALLOWED_HOSTS"], (value) => ({ allowedHosts: list(value) })],
  [["MYNOTE_READONLY", "OBSIDIAN_MCP_READONLY"], (value, name) => ({ readOnly: yesOrNo(value, name) })],
  [["MYNOTE_WRITE_PATHS", "OBSIDIAN_MCP_WRITE_PATHS"], (value) => ({ writePaths: list(value) })],
  [["MYNOTE_HIDDEN_PATHS"], (value) => ({ hiddenPaths: list(value) })],
  [["MYNOTE_HIDE_SECRET", "OBSIDIAN_HIDE_SECRET"], (value, name) => ({ hideSecrets: yesOrNo(value, name) })],
  [["MYNOTE_APPROVE_PATHS"], (value) => ({ approvePaths: list(value) })],
  [["MYNOTE_APPROVE_OVER"], readApproveOver],
  [["MYNOTE_TRUST_SCRIPTS"], (value, name) => ({ trustScripts: yesOrNo(value, name) })],
  [["MYNOTE_TOOLSETS"], readToolsets],
  [["MYNOTE_EMBEDDINGS_URL"], (url) => embeddingsPart({ url })],
  [["MYNOTE_EMBEDDINGS_MODEL"], (model) => embeddingsPart({ model })],
  [["MYNOTE_EMBEDDINGS_KEY"], (key) => embeddingsPart({ key })],
  [["OBSIDIAN_API_KEY"], (apiKey) => ({ obsidian: { apiKey } })],
  [["OBSIDIAN_API_URL"], (apiUrl) => ({ obsidian: { apiUrl } })],
];

export const VARIABLE_NAMES: readonly string[] = [
  ...VARIABLES.flatMap(([names]) => names),
  "MYNOTE_CONFIG",
  "MYNOTE_ENV_FILE",
];

/** The variables that look like this product's and mean nothing to it. */
export function unknownVariables(env: Environment): string[] {
  return Object.keys(env).filter((name) => /^mynote_/i.test(name) && !VARIABLE_NAMES.includes(name));
}

/** MYNOTE_READ_ONLY would leave the vault open in silence. A name that resembles none of ours is left alone. */
function refuseNearMisses(env: Environment): void {
  const plain = (name: string): string => name.toUpperCase().replace(/(?<=VAULT)_?PATH$|S$|_/g, "");
  for (const name of Object.keys(env).filter((key) => /^mynote/i.test(key) && env[key])) {
    const meant = VARIABLE_NAMES.find((known) => plain(known) === plain(name));
    if (meant && !env[meant]) {
      throw new MynoteError("INVALID_CONFIG", `Unknown variable ${name}. The name is ${meant}.`);
    }
  }
}

/** The settings that an environment holds, by variable. An empty variable counts as unset. */
export function settingsIn(env: Environment): [variable: string, settings: ConfigInput][] {
  refuseNearMisses(env);
  return VARIABLES.flatMap(([names, read]) => {
    const name = names.find((candidate) => env[candidate]?.trim());
    return name ? [[name, read(env[name]!.trim(), name)]] : [];
  });
}
