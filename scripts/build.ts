// Bundles the program into dist/ and writes its type declarations.
import "./tool-index.ts";
import { execFileSync } from "node:child_process";
import { chmodSync, rmSync } from "node:fs";
import { build } from "esbuild";
import manifest from "../package.json" with { type: "json" };
import { bundleOptions } from "./bundle.ts";

/** Loading these from node_modules, file by file, would double the time to the handshake. */
const BUNDLED =
  /^(?:@modelcontextprotocol\/sdk|zod|ws|yaml|micromark.*|fast-glob|picomatch|dotenv|fastest-levenshtein|porter2|jsonc-parser)$/;

rmSync("dist", { recursive: true, force: true });
await build({
  ...bundleOptions,
  entryPoints: { cli: "cli/main.ts", mod: "mod.ts" },
  outdir: "dist",
  external: Object.keys(manifest.dependencies).filter((name) => !BUNDLED.test(name)),
});
chmodSync("dist/cli.js", 0o755);

const tsc = ["node_modules/typescript/bin/tsc", "--project", "tsconfig.build.json"];
execFileSync(process.execPath, tsc, { stdio: "inherit" });
