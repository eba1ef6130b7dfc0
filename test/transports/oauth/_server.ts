import { scryptSync } from "node:crypto";
import { resolveConfig } from "../../../core/config/resolve.ts";
import { createRuntime } from "../../../core/runtime/runtime.ts";
import { builtins } from "../../../tools/_index.ts";
import { OAuthStore } from "../../../transports/oauth/store.ts";
import { startResident } from "../../../transports/resident.ts";
import { PASSPHRASE } from "../../support/oauth.ts";
import { scratch } from "../../support/scratch.ts";

export const PUBLIC = "https://notes.example";

// The resident leaves its record in the home folder.
process.env.HOME = process.env.USERPROFILE = scratch();
// Far cheaper than the real one, as these tests enter it a hundred times.
const cost = { N: 16, r: 8, p: 1 };
const hash = scryptSync(PASSPHRASE, Buffer.of(0), 32, cost).toString("hex");
const passphrase = { algorithm: "scrypt", ...cost, salt: "00", hash };

/** A resident in this process, as if behind a proxy at PUBLIC. `wait` moves its clock. */
export async function oauthServer(t, settings = {}, client?: string) {
  const input = {
    vault: scratch({ "a.md": "alpha" }),
    stateDir: scratch(),
    port: 0,
    oauth: { url: `${PUBLIC}/mcp` },
    ...settings,
  };
  const store = new OAuthStore(input.stateDir);
  await store.update((state) => void (state.passphrase = passphrase));
  const logged: string[] = [];
  const log = (line: string) => void logged.push(line);
  const runtime = await createRuntime(resolveConfig(input), builtins, { info: log, warn: log, error: log });
  const resident = await startResident(runtime, { input, client }, ["http", "websocket"]);
  t.after(() => resident.close().then(() => runtime.close()));
  const wait = (ms: number) => {
    const now = Date.now();
    t.mock.timers.reset();
    t.mock.timers.enable({ apis: ["Date"], now: now + ms });
  };
  return { url: resident.url, origin: new URL(resident.url).origin, input, store, logged, wait };
}
