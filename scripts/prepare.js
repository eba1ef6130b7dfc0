// Installs and builds whatever is missing, so that `npm start` and `npm test` work on a fresh clone.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

// Their output goes to standard error, as standard output may be a client's stdio or `npm pack --json`.
const options = { stdio: ["ignore", 2, 2] };

if (!existsSync("node_modules/.bin/tsx") && !existsSync("node_modules/.bin/tsx.cmd")) {
  // A global install from git hands its --global on to this script.
  execSync("npm ci --include=dev --ignore-scripts --global=false --location=project", options);
}
execSync("node --import tsx scripts/build.ts", options);
