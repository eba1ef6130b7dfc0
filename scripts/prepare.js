// Installs and builds whatever is missing, so that `npm start` and `npm test` work on a fresh clone.
import { execSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";

// Their output goes to standard error, as standard output may be a client's stdio or `npm pack --json`.
const options = { stdio: ["ignore", 2, 2] };
// A global install from git hands its --global on to this script.
const INSTALL = "npm ci --ignore-scripts --global=false --location=project";

/**
 * To install from git, npm runs a second npm in a temporary clone. With --global, that one replaces the
 * half-filled destination with a link to the clone, which is then deleted. Gives such a destination.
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
  execSync(`${INSTALL} --include=dev --prefix .`, options);
}
execSync("node --import tsx scripts/build.ts", options);

if (destination) {
  // The first npm has lost some of the packages that it unpacked, and may still be unpacking others.
  // So a whole set goes where it never writes, and where the program looks first.
  const cwd = join(destination, "dist");
  const manifests = ["package.json", "package-lock.json"];
  fs.mkdirSync(cwd, { recursive: true });
  for (const file of manifests) fs.copyFileSync(file, join(cwd, file));
  execSync(`${INSTALL} --include=prod --omit=dev --prefix .`, { ...options, cwd });
  for (const file of manifests) fs.unlinkSync(join(cwd, file));
}
