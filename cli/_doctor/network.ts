import { once } from "node:events";
import { createServer } from "node:net";
import { hasCode, messageOf } from "../../core/base/errors.ts";
import type { Config } from "../../core/config/schema.ts";
import { findResident } from "../../transports/bridge/find.ts";
import type { Launch } from "../../transports/bridge/hello.ts";
import { readRecord } from "../../transports/bridge/record.ts";
import { checkExposure } from "../../transports/http/guard.ts";
import { authorityOf, plainAddress } from "../../transports/loopback.ts";
import { OAuthStore } from "../../transports/oauth/store.ts";
import type { Report } from "./report.ts";

/** Sends nothing to a port unless a resident process of this user has recorded that it holds it. */
export async function checkNetwork(report: Report, config: Config, launch: Launch): Promise<void> {
  const { host, port } = config;
  const address = authorityOf(plainAddress(host), port);
  try {
    checkExposure(config);
  } catch (error) {
    return report.fault(messageOf(error), "`serve` will not start until this is mended.");
  }
  if (config.oauth) checkOAuth(report, config);

  const refusal = await refusalToListen(plainAddress(host), port);
  if (refusal && !hasCode(refusal, "EADDRINUSE")) {
    const remedy = "Set MYNOTE_HOST to an address of this machine, and MYNOTE_PORT to 1024 or above.";
    return report.fault(`Cannot listen on ${address}: ${messageOf(refusal)}`, remedy);
  }
  if (!refusal) {
    report.ok(`${address} is free: \`serve\` is not running.`);
    if (config.url === undefined) {
      return report.ok("`stdio` serves by itself. For HTTP clients, run `mynote-mcp service install`.");
    }
  } else if (!readRecord(port)) {
    return report.warn(
      `${address} is held by another program, or another user's mynote-mcp. \`stdio\` works; \`serve\` cannot start.`,
      `See which with \`lsof -nP -iTCP:${port} -sTCP:LISTEN\`, or choose another port with MYNOTE_PORT.`,
    );
  }
  await checkBridge(report, launch);
}

function checkOAuth(report: Report, { stateDir }: Config): void {
  try {
    if (new OAuthStore(stateDir).read().passphrase) report.ok("OAuth is on, and its passphrase is set.");
    else report.fault("OAuth is on, but has no passphrase.", "Run `mynote-mcp grants passphrase`.");
  } catch (error) {
    report.fault(messageOf(error), "No app can sign in until this is mended. See docs/remote.md.");
  }
}

async function checkBridge(report: Report, launch: Launch): Promise<void> {
  let verdict = "";
  const note = (message: string): void => void (verdict = message);
  const events = { onMessage: () => {}, onLost: () => {} };
  const backend = await findResident(launch, events, { info: note, warn: note, error: note });
  await backend?.close();
  if (backend) return report.ok(`The running server answers. \`stdio\` says: ${verdict}`);
  report.warn(
    `\`stdio\` works, but without the running server. It says: ${verdict}`,
    "Restart that server with these settings, for example with `mynote-mcp service install`.",
  );
}

async function refusalToListen(host: string, port: number): Promise<unknown> {
  const server = createServer((socket) => socket.destroy());
  try {
    await once(server.listen(port, host), "listening");
    await once(server.close(), "close");
    return undefined;
  } catch (error) {
    return error;
  }
}
