// Runs the quick tests, or with --slow the others. Arguments choose, from both, the files whose path holds one.
// With --wine, Windows' Node runs them.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { build, type Plugin } from "esbuild";
import glob from "fast-glob";
import { reviewView } from "./review-view.ts";
import { onDriveZ, runUnderWine } from "./wine.ts";

/** These start, crowd and kill real processes. */
const SLOW = /^test\/(?:e2e|faults)\//;

/** Ends a test that hangs. Node 20 applies it to a whole file, and the variables that lengthen a run lift it. */
const TIME_LIMIT_MS = process.env.FUZZ_RUNS || process.env.FAULTS_SCALE ? 24 * 3_600_000 : 10 * 60_000;

const { values, positionals } = parseArgs({
  options: { slow: { type: "boolean" }, wine: { type: "boolean" } },
  allowPositionals: true,
});
const urlOf = (path: string): string => pathToFileURL(values.wine ? `/${onDriveZ(path)}` : path).href;

/** Code that finds a file beside itself still looks beside its source. */
const sourceUrls: Plugin = {
  name: "source-urls",
  setup(build) {
    build.onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replaceAll("import.meta.url", JSON.stringify(urlOf(path))),
      loader: "ts",
    }));
  },
};

const isChosen = (file: string): boolean =>
  positionals.length > 0
    ? positionals.some((part) => file.includes(part.replaceAll("\\", "/")))
    : SLOW.test(file) === Boolean(values.slow);
const files = glob.sync("test/**/*.test.ts").filter(isChosen).sort();
if (files.length === 0) throw new Error(`No test file matches ${positionals.join(", ")}`);

// Each file runs in a process of its own. Loading hundreds of modules through tsx takes most of them longer
// than their tests do, so each is bundled first, in a folder from which the packages can be found.
const outdir = mkdtempSync(resolve("dist", ".tests-"));
process.on("exit", () => rmSync(outdir, { recursive: true, force: true }));
// Ctrl-C ends the tests, and this process must outlive them to clear up.
process.on("SIGINT", () => {});
await build({
  // A test finds the program that it starts, a _child.ts, in BUNDLED_TESTS.
  entryPoints: [...files, ...glob.sync("test/**/_child.ts")],
  outdir,
  outbase: ".",
  outExtension: { ".js": ".mjs" },
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  packages: "external",
  sourcemap: true,
  sourcesContent: false,
  logLevel: "error",
  define: (await reviewView()).define,
  plugins: [sourceUrls],
});

const flags = [
  "--enable-source-maps",
  "--test",
  "--test-reporter=spec",
  `--test-timeout=${TIME_LIMIT_MS}`,
  `--test-concurrency=${availableParallelism()}`,
];
// Relative paths, since a command line on Windows holds only 32,767 characters.
const args = [...flags, ...files.map((file) => relative(".", join(outdir, file.replace(/\.ts$/, ".mjs"))))];
// Dates follow the system's locale.
const env = { ...process.env, LC_ALL: "C.UTF-8", BUNDLED_TESTS: outdir };
process.exitCode = values.wine
  ? await runUnderWine(args, { BUNDLED_TESTS: onDriveZ(outdir) }, join(outdir, "log"))
  : (spawnSync(process.execPath, args, { env, stdio: "inherit" }).status ?? 1);
