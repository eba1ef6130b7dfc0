// Makes mynote-mcp.mcpb, the Claude Desktop extension.
import { copyFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { packExtension } from "@anthropic-ai/mcpb";
import { extensionManifest } from "./manifests.ts";
import { stage } from "./stage.ts";

const FILE = "mynote-mcp.mcpb";
const SYSTEMS = ["darwin", "linux", "win32"].flatMap((system) => [`${system}-arm64`, `${system}-x64`]);

const folder = await stage("cli/extension.ts", SYSTEMS);
writeFileSync(join(folder, "manifest.json"), JSON.stringify(extensionManifest, null, 2));
copyFileSync("LICENSE", join(folder, "LICENSE"));

// This validates the manifest first.
if (await packExtension({ extensionPath: folder, outputPath: resolve(FILE), silent: true })) {
  console.log(`Wrote ${FILE}`);
} else {
  process.exitCode = 1;
}
