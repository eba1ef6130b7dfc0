// Works as it stands. Remove the // before what you need, here or in a copy in your config folder
// (~/.config/mynote on Linux). Flags, environment variables and .env win over this file.
// docs/settings.md explains every setting.
import { defineConfig } from "mynote-mcp";

export default defineConfig({
  // The vault's folder, or its name in Obsidian's vault list.
  // vault: "~/Documents/My Vault",
  //
  // Or several; every tool then takes `vault`.
  // vaults: { work: "~/Work", home: "~/Home" },
  // defaultVault: "work",
  //
  // What agents may do.
  // readOnly: true,
  // writePaths: ["Inbox", "Daily"],
  // hiddenPaths: ["Private"],
  // hideSecrets: true,
  // approvePaths: ["Projects"],
  // approveOver: 20,
  // toolsets: ["notes", "edit", "graph", "organize", "explore"],
  //
  // Where new things go.
  // tagStyle: "frontmatter",
  // notesDir: "Inbox",
  // attachmentsDir: "attachments",
  // daily: { prefix: "日記", tags: ["Diary"] },
  //
  // Your own tools: files, folders or npm packages.
  // plugins: ["./my-tools"],
  //
  // What `mynote-mcp` with no command serves, and where.
  // transports: ["http", "websocket"],
  // host: "127.0.0.1",
  // port: 7391,
  //
  // A transport and a narrower policy per client, chosen by --client NAME or by token.
  // clients: {
  //   codex: { transport: "stdio", toolsets: ["notes"] },
  //   phone: { transport: "http", token: process.env.PHONE_TOKEN, readOnly: true },
  // },
  //
  // Sign-in for claude.ai and ChatGPT; see docs/remote.md.
  // oauth: { url: "https://notes.example.com/mcp" },
});
