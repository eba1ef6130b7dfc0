import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { getMcpConfigForManifest, MANIFEST_SCHEMAS } from "@anthropic-ai/mcpb";
import glob from "fast-glob";
import { extensionLaunch } from "../../cli/_extension.ts";
import ownPackage from "../../package.json" with { type: "json" };
import { bundle, LICENCES_FILE } from "../../scripts/bundle.ts";
import { EMBEDDED_CODE } from "../../scripts/embedded-code.ts";
import { extensionManifest as manifest } from "../../scripts/manifests.ts";
import { INITIALIZE, plugin, rawStdio, site } from "../support/process.ts";
import { needsBuildTools, needsLinks, scratch, writeFiles } from "../support/scratch.ts";

const place = site({ "$$ vault/受信, 箱/a.md": "", "$$ vault/!Inbox/a.md": "" });
const vault = path.join(place.vault, "$$ vault");
process.env = place.env;

/** The settings that result when the extension host's own code fills in the manifest. */
async function settingsFor(form) {
  const host = { extensionPath: "/extension", systemDirs: {}, pathSeparator: path.sep };
  const { args } = await getMcpConfigForManifest({ manifest, ...host, userConfig: { vault, ...form } });
  return (await extensionLaunch(args.slice(1))).input;
}

test("the manifest is valid", () => {
  assert.equal(MANIFEST_SCHEMAS[manifest.manifest_version].safeParse(manifest).error, undefined);
});

test("only an explicit false allows writing", async () => {
  const untouched = await settingsFor({});
  assert.deepEqual([untouched.readOnly, Object.values(untouched.vaults)], [true, [vault]]);
  assert.equal((await settingsFor({ read_only: "" })).readOnly, true);
  assert.equal((await settingsFor({ read_only: false })).readOnly, undefined);
  await assert.rejects(settingsFor({ vault: " " }), /Choose a vault/);
});

test("writable folders become paths in the vault", needsLinks, async () => {
  const pathsFor = async (write_folders) =>
    (await settingsFor({ read_only: false, write_folders })).writePaths;
  const link = path.join(scratch(), "link");
  fs.symlinkSync(vault, link, "junction");
  assert.deepEqual(await pathsFor([path.join(link, "受信, 箱"), path.join(vault, "!Inbox"), "Daily/2026"]), [
    "受信, 箱",
    "./!Inbox",
    "Daily/2026",
  ]);
  for (const everywhere of [[], "", [""], [vault]]) assert.equal(await pathsFor(everywhere), undefined);
  await assert.rejects(pathsFor([place.home]), /is not in the vault/);
});

let bundled;
const standalone = () => (bundled ??= bundle("cli/extension.ts", { isStandalone: true }));

test(
  "a bundle that holds every package has the notices of what is compiled into them",
  needsBuildTools,
  async () => {
    const notices = (await standalone()).get(LICENCES_FILE)!;
    const holders = ["PDFium Authors", "FreeType Project LICENSE", "Herve Drolon", "Independent JPEG Group"];
    for (const holder of [
      ...holders,
      "Fabrice Bellard",
      "PistonDevelopers",
      "== Leptonica ==",
      "== tessdata_best ==",
      "== Babel ==",
    ])
      assert.ok(notices.includes(holder), holder);
    for (const name of Object.keys(ownPackage.dependencies)) {
      const hasWasm = glob.sync("**/*.wasm", { cwd: `node_modules/${name}` }).length > 0;
      assert.ok(!hasWasm || name in EMBEDDED_CODE, `${name} needs notices`);
    }
  },
);

test(
  "the extension outlives a stray rejection, in a host that would exit on one",
  needsBuildTools,
  async (t) => {
    const stray = plugin("stray", "read", 'void Promise.reject(new Error("astray")); return {};');
    const user = site({ "a.md": "" }, { tools: { "stray.ts": stray } });
    const files = await standalone();
    const dist = path.join(scratch({ "package.json": '{"type":"module"}' }), "dist");
    writeFiles(dist, {
      ...Object.fromEntries(files),
      "host.js": `for (const event of ["uncaughtException", "unhandledRejection"]) process.on(event, () => process.exit(1));
      await import("./cli.js");`,
    });
    const host = { ...user, program: [process.execPath, path.join(dist, "host.js")] };
    const { request, call, logged } = rawStdio(t, host, [user.vault, "true"]);
    await request("initialize", INITIALIZE);
    await call("stray");
    await logged(/Carrying on.*astray/);
    assert.equal((await call("list_notes")).total, 1);
  },
);
