import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { lastingRuntime, runtimeOptions } from "../../cli/_installation.ts";
import manifest from "../../package.json" with { type: "json" };
import { CLI, connect, ENVELOPE, INITIALIZE, rawStdio, serve, site } from "../support/process.ts";
import { eventually, needsLinks, scratch } from "../support/scratch.ts";

test("an entry never names the link that fnm makes for one shell", needsLinks, () => {
  const root = scratch({ "v22/node.exe": "", "fnm_multishells/.keep": "" });
  const [real, shell, alias] = ["v22", "fnm_multishells/81_17", "default"].map((name) =>
    path.join(root, name),
  );
  for (const link of [shell, alias]) fs.symlinkSync(real, link, "junction");
  const chosen = (from, ...folders) =>
    path.dirname(lastingRuntime(path.join(from, "node.exe"), { PATH: folders.join(path.delimiter) }));
  assert.equal(chosen(shell, shell), real);
  assert.equal(chosen(shell, shell, alias), alias);
  assert.equal(chosen(real, shell, alias), alias);
  assert.equal(chosen(alias), alias);
});

test("Deno is started with its permissions, and Node with nothing", () => {
  assert.deepEqual(runtimeOptions({ node: "24.0.0", deno: "2.9.0" }).slice(0, 3), [
    "run",
    "-A",
    "--no-config",
  ]);
  assert.deepEqual(runtimeOptions({ node: "24.0.0" }), []);
});

test("the README's install commands need no shell to expand them, and name this version", () => {
  for (const file of ["README.md", "README.ja.md"]) {
    const text = fs.readFileSync(file, "utf8");
    assert.deepEqual(
      [...new Set(text.match(/mynote-mcp-\S*\.tgz/g))],
      [`mynote-mcp-${manifest.version}.tgz`],
    );
    // Windows PowerShell 5 has no &&.
    assert.doesNotMatch(text, /^npm .*&&/m);
  }
});

/** A site with its own copy of the program. `upgrade` leaves another build, with other names for its parts. */
function installed() {
  const root = scratch({ "package.json": '{"type":"module"}' });
  const dist = path.join(root, "dist");
  const parts = fs.readdirSync(path.dirname(CLI)).filter((name) => /\.(?:js|txt)$/.test(name));
  fs.mkdirSync(dist);
  for (const name of parts) fs.copyFileSync(path.join(CLI, "..", name), path.join(dist, name));
  const place = site({ "a.md": "alpha\n", "a.base": "views:\n  - type: table\n    name: All\n" });
  fs.unlinkSync(path.join(place.home, "config/mynote/mynote.config.ts"));
  const stamp = () => fs.writeFileSync(path.join(dist, "build-id.txt"), "another");
  const upgrade = () => {
    for (const name of parts.filter((part) => /-\w{8}\.js$/.test(part))) fs.unlinkSync(path.join(dist, name));
    stamp();
  };
  return { place: { ...place, program: [process.execPath, path.join(dist, "cli.js")] }, stamp, upgrade };
}

test("after an upgrade, what can no longer be loaded says to restart", async (t) => {
  const { place, upgrade } = installed();
  const { request, call } = rawStdio(t, place);
  await request("initialize", INITIALIZE);
  assert.doesNotMatch((await call("read_note", { note: "absent" })).error.message, /upgraded/);
  await call("read_note", { note: "a" });
  upgrade();
  assert.equal((await call("read_note", { note: "a" })).path, "a.md");
  assert.equal((await call("query_base", { base: "a.base" })).error.code, "RESTART_NEEDED");
  const others = [
    await call("read_note", { note: "a", limit: "many" }),
    await request("tools/list", { _meta: ENVELOPE }),
  ];
  for (const { error } of others) {
    assert.match(error.message, /upgraded while it was running\. Restart it/);
    assert.doesNotMatch(error.message, /Cannot find/);
  }
});

test("a session that starts after an upgrade does not use the resident from before it", async (t) => {
  const { place, stamp } = installed();
  const { port } = await serve(t, place);
  stamp();
  const { stderr } = await connect(t, "1.x", { place, args: ["stdio", "--port", port] });
  await eventually(() => assert.match(stderr(), /in-process.*differs in build/));
});
