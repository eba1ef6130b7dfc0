import manifest from "../package.json" with { type: "json" };

/** The Claude Desktop extension's manifest.json. cli/_extension.ts reads its arguments. */
export const extensionManifest = {
  manifest_version: "0.3",
  name: manifest.name,
  display_name: "mynote (Obsidian vault)",
  version: manifest.version,
  description: manifest.description,
  author: { name: "The mynote-mcp authors" },
  license: manifest.license,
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
    vault: {
      type: "directory",
      title: "Vault",
      description: "The folder that you open in Obsidian.",
      required: true,
    },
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
