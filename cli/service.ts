import { existsSync } from "node:fs";
import type { Writable } from "node:stream";
import { MynoteError } from "../core/base/errors.ts";
import { stderrLogger } from "../core/base/log.ts";
import { removeIfPresent } from "../core/store/disk/write.ts";
import { checkExposure } from "../transports/http/guard.ts";
import { authorityOf } from "../transports/loopback.ts";
import { type Flags, type Invocation, UsageError } from "./_commands.ts";
import { carriedVariables, describeInstallation, refuseDroppedPolicy } from "./_installation.ts";
import { assertMayConnect } from "./_launch.ts";
import { withSession } from "./_runtime.ts";
import { launchd } from "./_service/launchd.ts";
import type { Manager, Service } from "./_service/manager.ts";
import { systemd } from "./_service/systemd.ts";
import { backUp, readUserFile, writeUserFile } from "./_user-file.ts";

type Action = (manager: Manager, output: Writable, flags: Flags) => Promise<number | void> | number;

const ACTIONS: Readonly<Record<string, Action>> = { install, uninstall, status, print };

/** Keeps `serve` running for this user, with launchd or systemd. */
export async function run({ flags, operands: [action], output }: Invocation): Promise<number | void> {
  if (!Object.hasOwn(ACTIONS, action!)) {
    throw new UsageError(`Unknown action "${action}". There are: ${Object.keys(ACTIONS).join(", ")}.`);
  }
  if (process.platform !== "darwin" && process.platform !== "linux") {
    const message = "A service needs launchd or systemd. Have this system run `mynote-mcp serve` at login.";
    throw new MynoteError("UNSUPPORTED", message);
  }
  return ACTIONS[action!]!(process.platform === "darwin" ? launchd() : systemd(process.env), output, flags);
}

/** Refuses what `serve` would, since nobody sees the error of a service that cannot start. */
async function describeService(flags: Flags): Promise<Service & { url: string }> {
  const { launch, config, words, variables, secrets } = await describeInstallation("serve", flags);
  assertMayConnect(launch, "network");
  checkExposure(config);
  await withSession(launch, () => {});
  // Notes are named in local time, and the `app` toolset looks for `obsidian` on PATH.
  const all = { ...variables, ...carriedVariables(["TZ", "PATH"]) };
  if ([...words, ...Object.values({ ...all, ...secrets })].some((text) => /\p{Cc}/u.test(text))) {
    throw new MynoteError(
      "INVALID_CONFIG",
      "A service's paths and variables cannot hold control characters.",
    );
  }
  return { words, variables: all, secrets, url: `http://${authorityOf(config.host, config.port)}/mcp` };
}

async function install(manager: Manager, output: Writable, flags: Flags): Promise<void> {
  const service = await describeService(flags);
  const files = manager.files(service);
  const [unit] = manager.paths;
  const before = readUserFile(unit);
  refuseDroppedPolicy(unit, before ?? "", files[0]!.text, flags);
  // It may have been written by hand.
  if (before !== undefined && before !== files[0]!.text)
    output.write(`Backed up to ${backUp(unit, before)}\n`);
  for (const { path, text, mode } of files) {
    writeUserFile(path, text, mode);
    output.write(`Wrote ${path}\n`);
  }
  const unused = manager.paths.filter((path) => !files.some((file) => file.path === path));
  for (const path of unused) removeIfPresent(path);
  await manager.start();
  output.write(`Started, to serve ${service.url}\nCheck it with \`mynote-mcp service status\`.\n`);
}

async function uninstall(manager: Manager, output: Writable): Promise<void> {
  const [unit] = manager.paths;
  if (!existsSync(unit)) return void output.write("The service is not installed.\n");
  await manager.remove(() => manager.paths.forEach((path) => removeIfPresent(path)));
  output.write(`Stopped the service and removed ${unit}\n`);
}

function status(manager: Manager, output: Writable): number {
  const [unit] = manager.paths;
  if (!existsSync(unit)) {
    output.write("The service is not installed. Install it with `mynote-mcp service install`.\n");
    return 1;
  }
  const { isRunning, word } = manager.state();
  output.write(`The service is ${isRunning ? "running" : `not running (${word})`}.\n`);
  output.write(`Unit: ${unit}\nLog:  ${manager.log}\n`);
  return isRunning ? 0 : 1;
}

async function print(manager: Manager, output: Writable, flags: Flags): Promise<void> {
  const service = await describeService(flags);
  const names = Object.keys(service.secrets);
  const secrets = Object.fromEntries(names.map((name) => [name, ""]));
  const files = manager.files({ ...service, secrets });
  stderrLogger.info(`\`mynote-mcp service install\` writes this to ${files[0]!.path}`);
  if (names.length > 0) {
    stderrLogger.info(`It also saves ${names.join(", ")}, not shown here, in ${files.at(-1)!.path}`);
  }
  output.write(files[0]!.text);
}
