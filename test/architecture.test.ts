import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { test } from "node:test";
import glob from "fast-glob";
import { builtins } from "../tools/_index.ts";

const sources = glob.sync(["{cli,core,tools,transports}/**/*.ts", "!tools/_index.ts"]).map((file) => {
  const text = readFileSync(file, "utf8");
  const specifiers = [
    ...text.matchAll(/^(?:import|export|\}).*?["']([^"']+)["'](?: with .*)?;$|\bimport\("([^"]+)"\)/gm),
  ]
    .filter(([line]) => /from "|^import "|import\(/.test(line))
    .map((match) => match[1] ?? match[2]);
  const imports = specifiers.map((name) =>
    name.startsWith(".") ? posix.join(posix.dirname(file), name) : name,
  );
  return { file, text, imports };
});

function offenders(files: RegExp, forbidden: (name: string) => boolean) {
  const checked = sources.filter(({ file }) => files.test(file));
  assert.ok(checked.some(({ imports }) => imports.length > 0));
  return checked.flatMap(({ file, imports }) =>
    imports.filter(forbidden).map((name) => `${file} -> ${name}`),
  );
}

test("imports go one way: cli, transports, core", () => {
  assert.deepEqual(
    offenders(/^core\//, (name) => /^(cli|tools|transports)\/|^mod\.ts|^mynote-mcp/.test(name)),
    [],
  );
  assert.deepEqual(
    offenders(/^transports\//, (name) => name.startsWith("cli/")),
    [],
  );
});

const LAYERS =
  "base markdown store config media vault edit links obsidian organize approval check search query read host runtime".split(
    " ",
  );

/** package.ts lies below every folder, and the two entries above them. */
function layerOf(file: string) {
  if (/^core\/(api|unstable)\.ts$/.test(file)) return LAYERS.length;
  if (file === "core/package.ts") return -1;
  const layer = LAYERS.indexOf(file.split("/")[1]);
  assert.notEqual(layer, -1, `${file} is in no layer`);
  return layer;
}

test("each folder of core imports only those before it, types included", () => {
  const backEdges = sources
    .filter(({ file }) => file.startsWith("core/"))
    .flatMap(({ file, imports }) => {
      const layer = layerOf(file);
      return imports
        .filter((name) => name.startsWith("core/") && layerOf(name) > layer)
        .map((name) => `${file} -> ${name}`);
    });
  // A plugin's "mynote-mcp" is this running copy, so the loader fetches the entries when it first needs them.
  assert.deepEqual(
    backEdges,
    ["api", "unstable"].map((entry) => `core/runtime/modules.ts -> core/${entry}.ts`),
  );
});

test("the architecture page lists the layers in their order", () => {
  const listed = readFileSync("docs/dev/architecture.md", "utf8").match(/(?<=^ {2})[a-z]+(?=\/)/gm);
  assert.deepEqual(listed, LAYERS);
});

test("the runtime's files form no cycle", () => {
  const left = new Map(
    sources.flatMap(({ file, imports }) => (file.startsWith("core/runtime/") ? [[file, imports]] : [])),
  );
  assert.ok(left.size > 0);
  for (let size; size !== left.size;) {
    size = left.size;
    for (const [file, imports] of left) if (!imports.some((name) => left.has(name))) left.delete(file);
  }
  assert.deepEqual([...left.keys()], []);
});

test("core and the server's instructions name no tool", () => {
  // A name that is also a plain word, such as "undo", cannot be told from that word.
  const names = Object.values(builtins).flatMap(({ tool }) => (tool.name.includes("_") ? tool.name : []));
  const pattern = new RegExp(`\\b(?:${names.join("|")})\\b`, "g");
  const naming = sources
    .filter(({ file }) => /^core\/|^transports\/mcp\/instructions/.test(file))
    .flatMap(({ file, text }) => [...new Set(text.match(pattern))].map((name) => `${file}: ${name}`));
  assert.deepEqual(naming, []);
});

test("built-in tools use only what plugins get", () => {
  assert.deepEqual(
    offenders(/^tools\//, (name) => !/^(?:mynote-mcp(?:\/unstable)?$|tools\/)/.test(name)),
    [],
  );
});

test("only transports import an MCP SDK", () => {
  assert.deepEqual(
    offenders(/^(cli|core)\//, (name) => name.startsWith("@modelcontextprotocol/")),
    [],
  );
});

test("the pure parts do not touch the disk", () => {
  const pure = /^core\/(markdown|edit|links|search|query|obsidian)\//;
  assert.deepEqual(
    offenders(pure, (name) => /^node:fs|^core\/store\/(?!types)/.test(name)),
    [],
  );
});

test("only the command line touches argv, the environment, signals or exit", () => {
  const touching = sources.filter(({ text }) => /process\.(argv|env|exit|exitCode|on|once)\b/.test(text));
  assert.deepEqual(
    touching.map(({ file }) => file).filter((file) => !file.startsWith("cli/")),
    [],
  );
});
