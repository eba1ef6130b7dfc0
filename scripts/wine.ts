// Runs Windows' Node under Wine. docs/dev/platforms.md says how to install both.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, mkdirSync, openSync, readSync } from "node:fs";
import { resolve } from "node:path";

/** Why it cannot be done here, if it cannot. */
export function lackOfWine(): string | undefined {
  if (!existsSync(process.env.WINDOWS_NODE ?? "")) return "Set WINDOWS_NODE to the path of a node.exe.";
  return spawnSync("wine", ["--version"]).error && "Wine is not installed.";
}

/** Wine shows the whole of this system as drive Z. */
export function onDriveZ(path: string): string {
  return `Z:${resolve(path)}`;
}

/** Gives Node's exit status. Its output passes through the file `log`, as it cannot use a pipe from outside Wine. */
export async function runUnderWine(args: string[], variables: object, log: string): Promise<number> {
  const lack = lackOfWine();
  if (lack) throw new Error(lack);
  // A prefix of its own, since every program in it is ended afterwards. Making one is slow, so it is kept.
  const prefix = resolve("node_modules/.cache/wine");
  // The locale decides how Wine spells file names on this system.
  const env = { ...process.env, ...variables, WINEPREFIX: prefix, WINEDEBUG: "-all", LC_ALL: "C.UTF-8" };
  if (!existsSync(`${prefix}/user.reg`)) {
    mkdirSync(prefix, { recursive: true });
    spawnSync("wine", ["winecfg", "-v", "win10"], { env, stdio: "ignore" });
  }
  const [writer, reader] = [openSync(log, "a"), openSync(log, "r")];
  const passOn = (): void => {
    for (let chunk, size; (size = readSync(reader, (chunk = Buffer.alloc(65_536)))) > 0;)
      process.stdout.write(chunk.subarray(0, size));
  };
  const timer = setInterval(passOn, 200);
  try {
    const child = spawn("wine", [process.env.WINDOWS_NODE!, ...args], {
      env,
      stdio: ["ignore", writer, writer],
    });
    const [status] = (await once(child, "exit")) as [number | null];
    return status ?? 1;
  } finally {
    clearInterval(timer);
    passOn();
    [writer, reader].forEach((file) => closeSync(file));
    spawnSync("wineserver", ["--kill"], { env });
  }
}
