import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { test } from "node:test";
import glob from "fast-glob";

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

test("core names no tool", () => {
  // The other names, such as undo and vault, are ordinary words as well.
  const names = glob.sync("[a-z]*_*.ts", { cwd: "tools" }).map((file) => file.slice(0, -3));
  const named = new RegExp(`\\b(?:${names.join("|")})\\b`);
  const naming = sources.filter(({ file, text }) => file.startsWith("core/") && named.test(text));
  assert.deepEqual(
    naming.map(({ file }) => file),
    [],
  );
});
