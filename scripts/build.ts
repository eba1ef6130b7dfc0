// Bundles the program into dist/ and writes its type declarations.
import "./tool-index.ts";
import { execFileSync } from "node:child_process";
import { chmodSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { build, type Plugin } from "esbuild";
import manifest from "../package.json" with { type: "json" };
import { bundleOptions } from "./bundle.ts";

/** Loading these from node_modules, file by file, would double the time to the handshake. */
const BUNDLED =
  /^(?:@modelcontextprotocol\/.*|zod|ws|yaml|micromark.*|fast-glob|picomatch|dotenv|fastest-levenshtein|porter2|jsonc-parser)$/;

rmSync("dist", { recursive: true, force: true });
const external = Object.keys(manifest.dependencies).filter((name) => !BUNDLED.test(name));

// Clients start the bridge for every session and each file costs time, so all that it runs is one file.
// What else the command line loads on demand becomes an entry point of the main bundle.
const entryPoints: Record<string, string> = { mod: "mod.ts" };
const bridgeAlone: Plugin = {
  name: "bridge-alone",
  setup(build) {
    build.onResolve({ filter: /\.ts$/ }, ({ kind, path, resolveDir }) => {
      const name = basename(path, ".ts");
      if (kind !== "dynamic-import" || ["start", "stdio", "dial"].includes(name)) return undefined;
      entryPoints[name] = join(resolveDir, path);
      return { path: `./${name}.js`, external: true };
    });
  },
};
await build({
  ...bundleOptions,
  entryPoints: ["cli/main.ts"],
  outfile: "dist/cli.js",
  splitting: false,
  plugins: [bridgeAlone],
  external,
});
await build({ ...bundleOptions, entryPoints, outdir: "dist", external });
chmodSync("dist/cli.js", 0o755);

const tsc = ["node_modules/typescript/bin/tsc", "--project", "tsconfig.build.json"];
execFileSync(process.execPath, tsc, { stdio: "inherit" });
