import { join } from "node:path";
import { baseFolders, type Environment, userFolders } from "../../core/config/folders.ts";
import { ask, type Manager, order, type Service } from "./manager.ts";

const UNIT = "mynote-mcp.service";

export function systemd(env: Environment): Manager {
  const unitFile = join(baseFolders(env).config, "systemd", "user", UNIT);
  // Not beside the unit, as people publish that folder with their dotfiles.
  const secretsFile = join(userFolders(env).state, "service.env");
  const systemctl = (...args: string[]): void => order("systemctl", "--user", ...args);
  return {
    paths: [unitFile, secretsFile],
    log: `journalctl --user -u ${UNIT}`,
    files(service) {
      const secrets = Object.entries(service.secrets).map(
        ([name, value]) => `${name}="${value.replace(/["\\`$]/g, "\\$&")}"\n`,
      );
      if (secrets.length === 0) return [{ path: unitFile, text: unitOf(service), mode: 0o644 }];
      return [
        { path: unitFile, text: unitOf(service, secretsFile), mode: 0o644 },
        { path: secretsFile, text: secrets.join(""), mode: 0o600 },
      ];
    },
    start() {
      systemctl("daemon-reload");
      systemctl("enable", UNIT);
      systemctl("restart", UNIT);
    },
    remove(removeFiles) {
      systemctl("disable", "--now", UNIT);
      removeFiles();
      systemctl("daemon-reload");
    },
    state() {
      const { ok, stdout, stderr } = ask("systemctl", "--user", "is-active", UNIT);
      return { isRunning: ok, word: stdout || stderr };
    },
  };
}

function unitOf({ words, variables }: Service, secretsFile?: string): string {
  // systemd refuses a program whose path holds a quote or a backslash, and has no escape for `$` there.
  const command = /["'\\$]/.test(words[0]!) ? ["/usr/bin/env", ...words] : words;
  return [
    "[Unit]",
    "Description=mynote-mcp (MCP server for an Obsidian vault)",
    "",
    "[Service]",
    "Type=exec",
    `ExecStart=${command.map((word) => quoted(word.replaceAll("$", "$$$$"))).join(" ")}`,
    ...Object.entries(variables).map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`),
    // This one takes no quotes, and is a glob.
    ...(secretsFile
      ? [`EnvironmentFile=${secretsFile.replace(/[*?[\\]/g, "\\$&").replaceAll("%", "%%")}`]
      : []),
    "Restart=on-failure",
    "RestartSec=3",
    "",
    "[Install]",
    "WantedBy=default.target",
    "",
  ].join("\n");
}

function quoted(word: string): string {
  return `"${word.replace(/["\\]/g, "\\$&").replaceAll("%", "%%")}"`;
}
