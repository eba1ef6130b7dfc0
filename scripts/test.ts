// Runs every test file, or those whose path holds one of the arguments. Node 20 cannot glob for itself.
import { spawnSync } from "node:child_process";
import { availableParallelism } from "node:os";
import glob from "fast-glob";

const filters = process.argv.slice(2);
const files = glob
  .sync("test/**/*.test.ts")
  .filter((file) => filters.length === 0 || filters.some((filter) => file.includes(filter)));
const flags = [
  "--import",
  "tsx",
  "--test",
  "--test-reporter=spec",
  `--test-concurrency=${availableParallelism()}`,
];

if (files.length === 0) throw new Error(`No test file matches ${filters.join(", ")}`);
process.exitCode = spawnSync(process.execPath, [...flags, ...files.sort()], { stdio: "inherit" }).status ?? 1;
