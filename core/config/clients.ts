import { MynoteError } from "../base/errors.ts";
import type { Config, ConfigInput } from "./schema.ts";

export function tokensOf(config: Config): string[] {
  return [config, ...Object.values(config.clients)].flatMap(({ token }) => token ?? []);
}

export function hiddenPathsOf(config: Config): string[] {
  return [
    ...new Set([config, ...Object.values(config.clients)].flatMap(({ hiddenPaths }) => hiddenPaths ?? [])),
  ];
}

/** A `token` read from an unset variable would leave its client to come in without one, under a wider policy. */
export function assertTokensHaveValues(input: ConfigInput): void {
  const clients = Object.entries(input.clients ?? {}).map(
    ([name, own]) => [`clients.${name}.`, own] as const,
  );
  for (const [prefix, holder] of [["", input] as const, ...clients]) {
    if (!Object.hasOwn(holder ?? {}, "token") || String(holder.token ?? "").trim()) continue;
    throw new MynoteError(
      "INVALID_CONFIG",
      `Setting ${prefix}token has no value. Set the variable that it is read from, or remove the key.`,
    );
  }
}

export function assertKnownClient(client: string | undefined, clients: object = {}): void {
  if (client === undefined || Object.hasOwn(clients, client)) return;
  const known = Object.keys(clients).join(", ") || "none";
  throw new MynoteError("INVALID_CONFIG", `Unknown client "${client}". The config names: ${known}.`);
}
