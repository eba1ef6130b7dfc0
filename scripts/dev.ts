// Runs the program with the given arguments, and builds and restarts it whenever its source changes.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { watch } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** An editor saves a file in several steps. */
const SETTLE_MS = 200;

let notice = (): void => {};
for (const folder of ["cli", "core", "tools", "transports"]) {
  // The build itself writes tools/_index.ts.
  watch(folder, { recursive: true }, (_event, file) => {
    if (file?.endsWith(".ts") && file !== "_index.ts") notice();
  });
}

for (;;) {
  const changed = new Promise<void>((resolve) => (notice = resolve));
  const { status } = spawnSync(process.execPath, ["scripts/prepare.js"], { stdio: "inherit" });
  const args = ["dist/cli.js", ...process.argv.slice(2)];
  const server = status === 0 ? spawn(process.execPath, args, { stdio: "inherit" }) : undefined;
  const ended = server && once(server, "exit");
  const stop = (): void => {
    server?.kill();
    process.exit();
  };
  process.once("SIGTERM", stop);
  await changed;
  process.off("SIGTERM", stop);
  console.error("The source has changed. Building again.");
  server?.kill();
  await Promise.all([ended, sleep(SETTLE_MS)]);
}
