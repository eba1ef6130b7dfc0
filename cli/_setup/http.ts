import { MynoteError } from "../../core/base/errors.ts";
import { DEFAULT_PORT } from "../../core/base/limits.ts";
import type { Launch } from "../../transports/bridge/hello.ts";
import { ownToken } from "../../transports/http/auth.ts";
import { canShowUser } from "../../transports/http/peer.ts";
import { authorityOf, reachableAt } from "../../transports/loopback.ts";
import { type Flags, UsageError } from "../_commands.ts";
import { clientTransport, loadLaunch } from "../_launch.ts";
import type { Client } from "./clients.ts";
import type { Registration } from "./entry.ts";

const SERVERS_OWN = ["vault", "demo", "read-only", "toolsets"] as const;

/** The entry for a client that connects to the resident process by its URL, and the token in it. */
export async function httpEntry(client: Client, flags: Flags): Promise<Registration> {
  if (!client.http) throw new UsageError(`${client.title} takes no URL in its settings. Leave out --http.`);
  const misplaced = SERVERS_OWN.find((flag) => flags[flag]);
  if (misplaced)
    throw new UsageError(`With --http, give --${misplaced} to \`serve\` or \`service install\`.`);
  const launch = await loadLaunch(flags);
  const { host = "127.0.0.1", port = DEFAULT_PORT } = launch.input;
  const token = await tokenFor(launch, port);
  if (token && client.expands?.test(token)) {
    throw new MynoteError("INVALID_CONFIG", `${client.title} would read part of the token as a variable.`);
  }
  const { type, url, headers } = client.http;
  const entry = {
    ...(type && { type }),
    [url]: `http://${authorityOf(reachableAt(host), port)}/mcp`,
    ...(token && { [headers]: { Authorization: `Bearer ${token}` } }),
  };
  return { entry, token };
}

async function tokenFor(launch: Launch, port: number): Promise<string | undefined> {
  const { input, client } = launch;
  if (client !== undefined) {
    const { token } = input.clients![client]!;
    if (token && (clientTransport(launch) ?? "http") === "http") return token;
    throw new MynoteError("INVALID_CONFIG", `Client "${client}" needs a token and the http transport.`);
  }
  if (input.token) return input.token;
  if (input.oauth || Object.values(input.clients ?? {}).some(({ token }) => token)) {
    throw new MynoteError("INVALID_CONFIG", "The server needs a token. Give --client, or set MYNOTE_TOKEN.");
  }
  // A client sends its token to whatever holds the port, so it gets one only where it must.
  return (await canShowUser()) ? undefined : ownToken(port);
}
