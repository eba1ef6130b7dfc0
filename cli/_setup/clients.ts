import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { absolutePath, baseFolders, type Environment } from "../../core/config/folders.ts";
import type { Format } from "./format.ts";
import { jsonc } from "./jsonc.ts";
import { toml } from "./toml.ts";

export interface Client {
  readonly title: string;
  /** The user-wide settings file. */
  file(env: Environment): string;
  readonly format: Format;
  /** The key that holds the servers by name. */
  readonly key: string;
  /** Whether an entry says `type: "stdio"`. */
  readonly isTyped?: boolean;
  /** What the client replaces in an entry's text. None has a way to escape it. */
  readonly expands?: RegExp;
  /** The keys of an entry for a server at a URL, if the client takes one. */
  readonly http?: { readonly type?: string; readonly url: string; readonly headers: string };
  readonly nextStep: string;
}

const BRACED_VARIABLE = /\$\{[^}]*\}/;

export const CLIENTS: Readonly<Record<string, Client>> = {
  "claude-code": {
    title: "Claude Code",
    file: (env) => join(folderIn(env.CLAUDE_CONFIG_DIR) ?? homedir(), ".claude.json"),
    format: jsonc,
    key: "mcpServers",
    isTyped: true,
    expands: BRACED_VARIABLE,
    http: { type: "http", url: "url", headers: "headers" },
    nextStep: "Check it with `claude mcp list`, and start a new session.",
  },
  "claude-desktop": {
    title: "Claude Desktop",
    file: (env) => join(packagedAppData(env) ?? appData(env), "Claude", "claude_desktop_config.json"),
    format: jsonc,
    key: "mcpServers",
    nextStep: "Quit Claude Desktop fully and open it again.",
  },
  codex: {
    title: "Codex",
    file: (env) => join(folderIn(env.CODEX_HOME) ?? join(homedir(), ".codex"), "config.toml"),
    format: toml,
    key: "mcp_servers",
    http: { url: "url", headers: "http_headers" },
    nextStep: "Check it with `codex mcp get mynote`, and start a new session.",
  },
  cursor: {
    title: "Cursor",
    file: () => join(homedir(), ".cursor", "mcp.json"),
    format: jsonc,
    key: "mcpServers",
    isTyped: true,
    expands: BRACED_VARIABLE,
    http: { url: "url", headers: "headers" },
    nextStep: "Restart Cursor.",
  },
  vscode: {
    title: "VS Code",
    file: (env) => join(appData(env), "Code", "User", "mcp.json"),
    format: jsonc,
    key: "servers",
    isTyped: true,
    expands: BRACED_VARIABLE,
    http: { type: "http", url: "url", headers: "headers" },
    nextStep: 'Run "MCP: List Servers" in VS Code and start mynote.',
  },
  gemini: {
    title: "Gemini CLI",
    file: (env) => join(folderIn(env.GEMINI_CLI_HOME) ?? homedir(), ".gemini", "settings.json"),
    format: jsonc,
    key: "mcpServers",
    expands: /\$\{[^}]*\}|\$\w+/,
    http: { url: "httpUrl", headers: "headers" },
    nextStep: "Check it with `gemini mcp list`, and start a new session.",
  },
};

function folderIn(variable: string | undefined): string | undefined {
  return variable ? absolutePath(variable) : undefined;
}

/** Desktop apps heed XDG_CONFIG_HOME only on Linux. */
function appData(env: Environment): string {
  return baseFolders(process.platform === "linux" ? env : { APPDATA: env.APPDATA }).config;
}

/** Windows gives an app that was installed as a package a private copy of %APPDATA%. */
function packagedAppData({ LOCALAPPDATA }: Environment): string | undefined {
  const packages = LOCALAPPDATA && join(LOCALAPPDATA, "Packages");
  if (!packages || !existsSync(packages)) return undefined;
  return readdirSync(packages)
    .filter((name) => name.startsWith("Claude_"))
    .map((name) => join(packages, name, "LocalCache", "Roaming"))
    .find((folder) => existsSync(join(folder, "Claude")));
}
