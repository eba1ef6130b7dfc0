import { MynoteError } from "../errors.ts";
import type { Config } from "./schema.ts";

export function tokensOf(config: Config): string[] {
  return [config, ...Object.values(config.clients)].flatMap(({ token }) => token ?? []);
}

export function assertKnownClient(client: string | undefined, clients: object = {}): void {
  if (client === undefined || Object.hasOwn(clients, client)) return;
  const known = Object.keys(clients).join(", ") || "none";
  throw new MynoteError("INVALID_CONFIG", `Unknown client "${client}". The config names: ${known}.`);
}
