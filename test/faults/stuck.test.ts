import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { INITIALIZE, plugin, rawStdio, site } from "../support/process.ts";

async function calling(t, body: string) {
  const tool = plugin("spin", "read", `await context.vault.notes(); console.error("begun"); ${body}`);
  const server = rawStdio(t, site({}, { tools: { "spin.ts": tool } }));
  await server.request("initialize", INITIALIZE);
  server.send({ id: "spin", method: "tools/call", params: { name: "spin" } });
  await server.logged(/begun/);
  return server;
}

describe("a plugin that holds the main thread", { concurrency: true, timeout: 90_000 }, () => {
  for (const loop of ["for (;;);", "for (;;) await null;"]) {
    test(`does not outlive a signal: ${loop}`, async (t) => {
      const { stop, output } = await calling(t, loop);
      await stop("SIGTERM");
      // On Windows, that signal is a kill.
      if (process.platform !== "win32") assert.match(output.stderr, /in a loop for 10 s, .*spin\.ts/);
    });
  }

  test("is left alone while it waits for another program", async (t) => {
    const sleep = 'execFileSync(process.execPath, ["-e", "setTimeout(() => {}, 12000)"])';
    const { find } = await calling(t, `(await import("node:child_process")).${sleep}; return "done";`);
    const reply = await find(({ id }) => id === "spin").catch(() => find(({ id }) => id === "spin"));
    assert.equal(reply.result.content[0].text, "done");
  });
});
