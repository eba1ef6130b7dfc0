// What each store and client is told of the package. Its name, version and description come from package.json.
import manifest from "../package.json" with { type: "json" };

const { name, version, description, license } = manifest;
const author = { name: "The mynote-mcp authors" };
const vault = {
  type: "directory",
  title: "Vault",
  description: "The folder that you open in Obsidian.",
  required: true,
};

/** The Claude Desktop extension's manifest.json. cli/_extension.ts reads its arguments. */
export const extensionManifest = {
  manifest_version: "0.3",
  name,
  display_name: "mynote (Obsidian vault)",
  version,
  description,
  author,
  license,
  server: {
    type: "node",
    entry_point: "dist/cli.js",
    mcp_config: {
      command: "node",
      // Only as a whole argument is a list expanded, and a path with `$&` or a comma passed on unharmed.
      args: [
        "${__dirname}/dist/cli.js",
        "${user_config.vault}",
        "${user_config.read_only}",
        "${user_config.write_folders}",
      ],
    },
  },
  tools_generated: true,
  compatibility: { platforms: ["darwin", "win32", "linux"], runtimes: { node: ">=20.19.0" } },
  user_config: {
    vault,
    read_only: {
      type: "boolean",
      title: "Read-only",
      description: "Turn this off to let Claude create and change notes.",
      default: true,
    },
    write_folders: {
      type: "directory",
      title: "Writable folders",
      description:
        "With Read-only off: the only folders of the vault that Claude may write in. With none, all.",
      multiple: true,
      default: [],
    },
  },
};

/** The files that are read straight from the repository, by path. `npm run docs` writes them. */
export const committedManifests = {
  ".claude-plugin/marketplace.json": {
    name,
    owner: author,
    description,
    plugins: [{ name: "mynote", source: "./plugin", description }],
  },
  "plugin/.claude-plugin/plugin.json": {
    name: "mynote",
    version,
    description,
    author,
    license,
    userConfig: { vault },
  },
  // The installed program, so that a plugin's update can never run code that the owner did not install.
  "plugin/.mcp.json": {
    mcpServers: {
      mynote: { command: name, args: ["stdio"], env: { MYNOTE_VAULT_PATH: "${user_config.vault}" } },
    },
  },
  "server.json": {
    $schema: "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
    name: manifest.mcpName,
    title: extensionManifest.display_name,
    description,
    version,
    packages: [
      {
        registryType: "npm",
        identifier: name,
        version,
        transport: { type: "stdio" },
        packageArguments: [{ type: "positional", value: "stdio" }],
        environmentVariables: [
          { name: "MYNOTE_VAULT_PATH", description: vault.description, format: "filepath", isRequired: true },
          { name: "MYNOTE_READONLY", description: "Allows no writing.", format: "boolean" },
        ],
      },
    ],
  },
};
