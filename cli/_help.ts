import { type CommandName, COMMANDS, type Flags, FLAGS, SETTING_FLAGS } from "./_commands.ts";

interface Page {
  readonly summary: string;
  readonly details?: string;
  readonly examples?: readonly string[];
}

const PAGES: Record<CommandName, Page> = {
  setup: {
    summary: "Register with an MCP client",
    details: `CLIENT is claude-code, claude-desktop, codex, cursor, vscode or gemini.
With none, it lists those that are installed, and asks. With one, it only
prints the entry, until you add --write.`,
    examples: ["", "codex --read-only --write", "cursor --http --write", "codex --remove"],
  },
  search: {
    summary: "Find notes by words or a question",
    details: `It takes "a phrase", OR, -word, /regex/, path:, tag: and [property:value].
Put the whole query in quotes if it has any of these.`,
    examples: ["京都 旅行", "'tag:book -draft' --limit 30"],
  },
  review: {
    summary: "See, approve and undo changes in a browser",
    details: `It prints a private link to a page on this machine, and opens it. The page
works until you press Ctrl-C. It takes a free port unless you give --port.`,
  },
  index: {
    summary: "Read the text in pictures and scans, for search",
    details: `It works offline, and can be stopped and run again. From then on, the server
reads this vault's new pictures by itself, until you run it with --remove.
With an embedding server set, it also embeds the notes.`,
  },
  log: {
    summary: "List the changes that agents made",
    details:
      "Those that wait for you come first, then the saved ones from the newest.\nEdits made in Obsidian are not recorded.",
    examples: ["", "'Reading list' --since 2026-04-01"],
  },
  show: {
    summary: "Show one change as a unified diff",
    details: "`mynote-mcp log` gives the ID. NOTE picks one of the change's files.",
  },
  approve: {
    summary: "Save a change that waits for you",
    details: `\`mynote-mcp log\` gives the ID, and its first characters are enough. After
\`show\` or \`log\`, it saves only what was shown. Give paths to save only those files.`,
  },
  reject: {
    summary: "Drop a change that waits for you",
    details: "Give paths to drop only those files.",
    examples: ["3fa2 --reason 'Keep the old headings'"],
  },
  undo: {
    summary: "Take changes back",
    details: `\`mynote-mcp log\` gives the ID. With --since, give no ID: all changes from
then on go back as one. Name notes to take back only those. Later edits are
kept. If they touch the change, nothing is done. An undo can be undone.`,
    examples: ["3fa2c1d09b7e", "--since 2027-01-04T13:00 Sourdough"],
  },
  check: {
    summary: "Look for broken links, duplicates and other flaws",
    details: `It prints the first findings of each check, and changes nothing. Give the
name of one check to get all of its findings.`,
    examples: ["", "missingFiles --folder Projects"],
  },
  doctor: {
    summary: "Check the settings, vault, plugins and port",
    details: "It prints a remedy under each problem, and fails only for a fault.",
  },
  tools: { summary: "List the tools, or describe one", examples: ["--toolsets all", "create_note"] },
  call: {
    summary: "Run one tool",
    details: `JSON holds the tool's arguments, or is - for standard input. The reply is
indented on a terminal. A script gets it as a client would.`,
    examples: [`read_note '{"note":"Welcome"}'`],
  },
  stdio: {
    summary: "Serve one client over standard input and output",
    details: `It uses the running server if there is one, and otherwise serves by itself.
With MYNOTE_URL and no vault, it uses only that process, with its settings.`,
  },
  serve: {
    summary: "Keep one server running for many clients",
    details: "It serves Streamable HTTP and WebSocket at /mcp, and answers at /health.",
    examples: ["--vault ~/Notes --port 7400"],
  },
  service: {
    summary: "Keep `serve` running with launchd or systemd",
    details: "ACTION is install, uninstall, status or print.",
    examples: ["install --vault ~/Notes"],
  },
  grants: {
    summary: "Manage the clients that signed in with OAuth",
    examples: ["list", "revoke ID", "revoke all", "passphrase"],
  },
  "": { summary: "Serve what the config names, or stdio to a client" },
};

function row(words: readonly string[], help: string): string {
  return `  ${words.join(" ").padEnd(22)}${help}`;
}

function flagRows(names: readonly (keyof Flags)[]): string[] {
  return names.map((name) => row([`--${name}`, FLAGS[name].value ?? ""], FLAGS[name].help));
}

/** The help of one command, or for none, of the program. */
export function helpFor(name: CommandName): string {
  const { operands = [], flags = [] } = COMMANDS[name];
  const { summary, details, examples = [] } = PAGES[name];
  const commands = (Object.keys(PAGES) as CommandName[]).map((each) =>
    row([each || "(none)", ...(COMMANDS[each].operands ?? [])], PAGES[each].summary),
  );
  const paragraphs = [
    [`Usage: ${["mynote-mcp", name || "[COMMAND]", ...operands].join(" ")} [FLAGS]`],
    [name ? `${summary}.` : "An MCP server for an Obsidian vault. To begin, run `mynote-mcp setup`."],
    name ? (details?.split("\n") ?? []) : commands,
    examples.map((example) => `  mynote-mcp ${name} ${example}`.trimEnd()),
    flagRows(name ? flags : ["help", "version"]),
    ["Settings, which override the environment, .env and the config file:", ...flagRows(SETTING_FLAGS)],
  ];
  return `${paragraphs.flatMap((lines) => lines.join("\n") || []).join("\n\n")}\n`;
}
