// npm run smoke -- [TARGET...]: builds each packaged form and uses it away from the checkout. It needs npm's
// registry. A target is one of the names below, or the path of another Node, Bun or Deno; the default is every name.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { getMcpConfigForManifest, unpackExtension } from "@anthropic-ai/mcpb";
import { runtimeOptions } from "../../cli/_installation.ts";
import { lackOfWine } from "../../scripts/wine.ts";
import { CLI, connect, run, site } from "../support/process.ts";
import { eventually, scratch, writeFiles } from "../support/scratch.ts";
import { checkProgram, checkStdio, smokeSite } from "./checks.ts";

/** npm hands its own settings, this checkout's folder among them, to the scripts that it runs. */
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("npm_")));
const exec = (cwd: string, command: string, ...args: string[]) =>
  execFileSync(command, args, { cwd, env, encoding: "utf8", stdio: "pipe" });
const script = (file: string) => exec(".", process.execPath, "--import", "tsx", file);
const repository = `git+${pathToFileURL(process.cwd()).href}`;

const CONSUMER = `import { createMynote, defineTool, z } from "mynote-mcp";
import * as unstable from "mynote-mcp/unstable";
if (Object.keys(unstable).length === 0) throw new Error("The unstable entry is empty.");
z.config(z.locales.ja());
const shout = defineTool({
  name: "shout", description: "Shout.", effect: "read", input: { text: z.string() },
  run: async ({ text }) => ({ loud: text.toUpperCase() }),
});
const mynote = await createMynote({ vault: "./vault", stateDir: "./state", plugins: [shout] });
const { results } = await mynote.call("search_notes", { query: "予算" });
const { loud } = await mynote.call("shout", { text: results[0]!.path });
console.log(loud.trim());
await mynote.close();
export async function mistakes() {
  // @ts-expect-error
  await mynote.call("search_notes", { query: 1 });
  // @ts-expect-error
  return results[0]!.absent;
}
`;

function installed(source: () => string, isGlobal = false) {
  const folder = scratch({ "package.json": '{"type":"module"}' });
  before(() =>
    exec(folder, "npm", "install", ...(isGlobal ? ["--global", "--prefix", folder] : []), source()),
  );
  checkProgram(() => [path.join(folder, isGlobal ? "bin" : "node_modules/.bin", "mynote-mcp")]);
  return folder;
}

const TARGETS = {
  binary() {
    const root = scratch({ "bin/.keep": "", "dist/.keep": "" });
    before(() => {
      script("scripts/compile.ts");
      fs.copyFileSync("dist/mynote-mcp", `${root}/bin/mynote-mcp`);
      fs.linkSync(`${root}/bin/mynote-mcp`, `${root}/dist/mynote-mcp`);
      fs.symlinkSync(`${root}/dist/mynote-mcp`, `${root}/bin/link`);
    });
    checkProgram(() => [`${root}/bin/mynote-mcp`]);

    test("reads the .env above dist/, even through a link, and above no other folder", async (t) => {
      const place = site({ "a.md": "" });
      writeFiles(root, { ".env": `MYNOTE_VAULT_PATH="${place.vault}"\n` });
      const list = (program: string) =>
        run(t, { ...place, program: [program], env: { HOME: place.home } }, ["call", "list_notes"]);
      assert.match((await list(`${root}/bin/link`)).stdout, /a\.md/);
      assert.match((await list(`${root}/bin/mynote-mcp`)).stderr, /No vault is configured/);
    });
  },

  extension() {
    const folder = scratch();
    before(async () => {
      script("scripts/pack-mcpb.ts");
      assert.ok(await unpackExtension({ mcpbPath: "mynote-mcp.mcpb", outputDir: folder, silent: true }));
    });
    async function launch(settings: object) {
      const place = smokeSite([process.execPath]);
      const { args } = await getMcpConfigForManifest({
        manifest: JSON.parse(fs.readFileSync(`${folder}/manifest.json`, "utf8")),
        extensionPath: folder,
        systemDirs: {},
        pathSeparator: path.sep,
        userConfig: { vault: place.vault, ...settings },
      });
      delete place.env.MYNOTE_VAULT_PATH;
      return { place, args };
    }
    checkStdio(() => launch({ read_only: false }));

    test("is read-only until told otherwise", async (t) => {
      const names = await (await connect(t, "1.x", await launch({}))).toolNames();
      assert.ok(names.includes("read_note") && !names.includes("write_note"));
    });
  },

  package() {
    const packed = scratch();
    const folder = installed(() => {
      const listing = JSON.parse(exec(".", "npm", "pack", "--json", "--pack-destination", packed));
      const { filename, files } = Object.values(listing)[0] as any;
      assert.ok(files.every((file) => !file.path.startsWith("dist/mynote-mcp")));
      return path.join(packed, filename);
    });

    test("gives a TypeScript program typed calls", () => {
      writeFiles(folder, { "main.ts": CONSUMER, "vault/a.md": "予算\n" });
      exec(folder, "npm", "install", "typescript", "@types/node@20");
      exec(folder, "npx", "tsc", "--strict", "--module", "nodenext", "--types", "node", "main.ts");
      assert.equal(exec(folder, process.execPath, "main.js"), "A.MD\n");
    });
  },

  git: () => void installed(() => repository),
  "git-global": () => void installed(() => repository, true),

  wine() {
    test("works as Windows", { skip: lackOfWine() }, () => {
      const args = ["--import", "tsx", "scripts/test.ts", "--wine", "e2e/system"];
      execFileSync(process.execPath, args, { stdio: "inherit" });
    });
  },

  clone() {
    test("npm start alone installs, builds and serves the sample", async (t) => {
      const [folder, home] = [scratch(), scratch()];
      exec(".", "git", "clone", ".", folder);
      const own = { XDG_CONFIG_HOME: home, XDG_STATE_HOME: home, MYNOTE_VAULT_PATH: "", MYNOTE_PORT: "0" };
      const child = spawn("npm", ["start"], { cwd: folder, env: { ...env, ...own }, detached: true });
      t.after(() => (process.kill(-child.pid!), once(child, "close")));
      let log = "";
      child.stderr.on("data", (text) => (log += text));
      const [url] = await eventually(() => /http:\/\/127\S+\/mcp/.exec(log) ?? assert.fail(log), 180_000);
      const { call } = await connect(t, "1.x", { url });
      assert.equal((await call("read_note", { note: "Welcome" })).path, "Welcome.md");
    });
  },
};

function runtime(file: string) {
  const options = runtimeOptions({ [path.parse(file).name]: "any" });
  checkProgram(() => [path.resolve(file), ...options, CLI]);

  test("never obeys the working directory's .env", async (t) => {
    const place = site({ "a.md": "" });
    writeFiles(place.home, { ".env": `MYNOTE_VAULT_PATH="${place.vault}"\n` });
    const least = options[0] === "run" ? ["run", "-A"] : [];
    const bare = { ...place, program: [path.resolve(file), ...least, CLI], env: { HOME: place.home } };
    const { stderr } = await run(t, bare, ["call", "list_notes"]);
    assert.match(stderr, /No vault is configured|--no-env-file/);
  });
}

const chosen = process.argv.slice(2);
for (const name of chosen.length > 0 ? chosen : Object.keys(TARGETS)) {
  describe(name, TARGETS[name] ?? (() => runtime(name)));
}
