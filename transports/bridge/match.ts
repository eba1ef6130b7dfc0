import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { hasVault } from "../../core/config/folders.ts";
import { resolveConfig } from "../../core/config/resolve.ts";
import { type Config, DEFAULT_TOOLSETS, type Policy } from "../../core/config/schema.ts";
import type { Caller } from "../../core/runtime/client.ts";
import type { Hello } from "./hello.ts";

/** Settings that make no difference to what a stdio client sees. Any other, new ones too, must be equal. */
const UNSEEN = ["transports", "host", "port", "url", "allowedHosts", "oauth", "stateDir", "cacheDir"];
const COMPARED_APART = ["toolsets", "readOnly", "writePaths", "hiddenPaths", "clients"];

/**
 * The caller under which the resident behaves just as the bridge would by itself.
 * Throws, naming the difference, when there is none.
 */
export function callerFor(residentHello: Hello, given: Hello): Caller {
  const bridgeHello = hasVault(given.settings) ? given : filledIn(given, residentHello);
  const resident = configOf(residentHello);
  const bridge = configOf(bridgeHello);
  const { client } = bridgeHello;
  const own = client === undefined ? {} : bridge.clients[client];
  const theirs = client === undefined ? {} : resident.clients[client];
  const { readOnly, writePaths, hiddenPaths, toolsets = own?.toolsets ?? DEFAULT_TOOLSETS } = bridge;
  const policy = { toolsets, readOnly, writePaths, hiddenPaths };

  const difference =
    differingKey(residentHello.program, bridgeHello.program, []) ??
    differingKey(resident, bridge, [...UNSEEN, ...COMPARED_APART]) ??
    (own && theirs && !differingKey(own, theirs, ["transport"]) ? undefined : `clients.${client}`) ??
    stricterKey(resident, policy);
  if (difference) throw new Error(`it differs in ${difference}`);
  return { client, policy, local: true };
}

/** A bridge that names no vault takes from the resident whatever it has not set itself. */
function filledIn({ settings, client, program }: Hello, resident: Hello): Hello {
  const { clients, toolFolders } = resident.settings;
  return {
    settings: {
      ...resident.settings,
      ...settings,
      clients: { ...clients, ...settings.clients },
      toolFolders,
    },
    client: client ?? resident.client,
    program: { ...resident.program, version: program.version },
  };
}

function configOf({ settings }: Hello): Config {
  const config = resolveConfig(JSON.parse(JSON.stringify(settings)));
  // Clients strip the XDG variables, which moves the user's tools folder. If there is none, nothing changes.
  return { ...config, toolFolders: config.toolFolders.filter((folder) => existsSync(folder)) };
}

function differingKey(one: object, other: object, ignored: readonly string[]): string | undefined {
  return Object.keys({ ...one, ...other }).find(
    (key) => !ignored.includes(key) && !isDeepStrictEqual(Reflect.get(one, key), Reflect.get(other, key)),
  );
}

/** A policy can only be narrowed, so a stricter resident cannot give the bridge what it was started with. */
function stricterKey(resident: Policy, bridge: Policy): keyof Policy | undefined {
  const covers = (whole: readonly string[] | "all" = "all", part: typeof whole = "all"): boolean =>
    whole === "all" || (part !== "all" && part.every((item) => whole.includes(item)));
  if (!covers(resident.toolsets, bridge.toolsets)) return "toolsets";
  if (!covers(bridge.hiddenPaths ?? [], resident.hiddenPaths ?? [])) return "hiddenPaths";
  if (bridge.readOnly) return undefined;
  if (resident.readOnly) return "readOnly";
  return covers(resident.writePaths, bridge.writePaths) ? undefined : "writePaths";
}
