import { mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ask, type Manager, order, type Service } from "./manager.ts";

const LABEL = "com.mynote.mcp";
/** launchd kills a job 20 seconds after asking it to stop. */
const STOP_MS = 25_000;

export function launchd(): Manager {
  const plist = join(homedir(), "Library", "LaunchAgents", `${LABEL}.plist`);
  const log = join(homedir(), "Library", "Logs", "mynote-mcp.log");
  const domain = `gui/${process.getuid!()}`;
  const job = `${domain}/${LABEL}`;
  const isLoaded = (): boolean => ask("launchctl", "print", job).ok;

  /** `bootout` returns before the job has gone, and until then `bootstrap` fails. */
  async function unload(): Promise<void> {
    if (!isLoaded()) return;
    order("launchctl", "bootout", job);
    for (const deadline = Date.now() + STOP_MS; isLoaded() && Date.now() < deadline;) await sleep(100);
  }

  return {
    paths: [plist],
    log,
    // launchd has no file of variables, so the agent's own holds the secrets.
    files: (service) => [{ path: plist, text: plistOf(service, log), mode: 0o600 }],
    async start() {
      mkdirSync(dirname(log), { recursive: true });
      await unload();
      order("launchctl", "enable", job);
      order("launchctl", "bootstrap", domain, plist);
    },
    async remove(removeFiles) {
      await unload();
      removeFiles();
    },
    state() {
      const word = /^\s*state = (.+)$/m.exec(ask("launchctl", "print", job).stdout)?.[1] ?? "not loaded";
      return { isRunning: word === "running", word };
    },
  };
}

function plistOf({ words, variables, secrets }: Service, log: string): string {
  const string = (text: string): string =>
    `<string>${text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;")}</string>`;
  const environment = Object.entries({ ...variables, ...secrets });
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${string(LABEL)}
  <key>ProgramArguments</key>
  <array>
${words.map((word) => `    ${string(word)}`).join("\n")}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
${environment.map(([name, value]) => `    <key>${name}</key>${string(value)}`).join("\n")}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><true/>
  <key>ProcessType</key><string>Interactive</string>
  <key>StandardOutPath</key>${string(log)}
  <key>StandardErrorPath</key>${string(log)}
</dict>
</plist>
`;
}
