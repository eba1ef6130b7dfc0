// Installs and builds whatever is missing, so that `npm start` and `npm test` work on a fresh clone.
import { execSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";

// Their output goes to standard error, as standard output may be a client's stdio or `npm pack --json`.
const options = { stdio: ["ignore", 2, 2] };

/**
 * To install from git, npm runs a second npm in a temporary clone. With --global, that one replaces the
 * half-filled destination with a link to the clone, which is then deleted. Gives such a destination.
 *
 * The first npm must not be unpacking our dependencies there meanwhile. It waits for a package that bundles any,
 * which is the only reason why package.json has `bundleDependencies`.
 */
function linkedDestination() {
  const { _PACOTE_NO_PREPARE_, npm_config_global, npm_config_location, npm_package_name } = process.env;
  if (!_PACOTE_NO_PREPARE_ || !(npm_config_global || npm_config_location === "global")) return undefined;
  const place = join(execSync("npm root --global", { encoding: "utf8" }).trim(), npm_package_name);
  const isLink = fs.lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink && fs.realpathSync(place) === fs.realpathSync(".") ? place : undefined;
}

const destination = linkedDestination();
if (destination) {
  fs.unlinkSync(destination);
  fs.mkdirSync(destination, { recursive: true });
}

if (!fs.existsSync("node_modules/.bin/tsx") && !fs.existsSync("node_modules/.bin/tsx.cmd")) {
  // A global install from git hands its --global on to this script.
  execSync("npm ci --ignore-scripts --global=false --location=project --include=dev --prefix .", options);
}
execSync("node --import tsx scripts/build.ts", options);
