import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { eventually, scratch, writeFiles } from "../../support/scratch.ts";
import { openVault } from "../../support/vault.ts";

const source = (name, value, more = "") => `
import { defineTool, z } from "mynote-mcp";
export default defineTool({
  name: "${name}", description: "A test tool.", effect: "read", ${more}
  input: { n: z.number().optional() },
  run: () => ({ value: ${value} }),
});`;

test("tools load from a folder, a file and a package, in TypeScript or JavaScript", async (t) => {
  const home = scratch({
    "tools/a.ts": `import { one } from "./_helper.ts";${source("a", "one as number")}`,
    "tools/_helper.ts": "export const one: number = 1;",
    "tools/b.js": `\uFEFF${source("b", 2).replaceAll("\n", "\r\n")}`,
    "tools/notes.txt": "not a tool",
    "c.mjs": source("c", 3),
    "node_modules/pack/package.json": '{"name":"pack","type":"module","exports":"./main.js"}',
    "node_modules/pack/main.js": 'export { default } from "./inner.js";',
    "node_modules/pack/inner.js": source("d", 4),
  });
  const started = process.cwd();
  process.chdir(home);
  const v = await openVault(t, {}, { plugins: ["./tools", "c.mjs", "pack"] }).finally(() =>
    process.chdir(started),
  );
  for (const [index, name] of ["a", "b", "c", "d"].entries()) {
    assert.deepEqual(await v.call(name), { value: index + 1 });
  }
});

test("a broken plugin stops start-up with its file and cause", async (t) => {
  const cases = [
    [{ "bad.ts": "export default (" }, /bad\.ts could not be loaded: .*Unexpected token/],
    [{ "bad.ts": 'throw new Error("no key");' }, /bad\.ts.*no key/],
    [{ "bad.ts": "export const tool = 1;" }, /bad\.ts.*export default/],
    [{ "bad.ts": source("bad name", 1) }, /bad\.ts.*name: must be/],
    [{ "bad.ts": source("read_note", 1) }, /bad\.ts.*read_note is taken.*replaces/],
    [{ "bad.ts": source("x", 1, 'replaces: "nothing",') }, /bad\.ts.*nothing/],
    [{ "bad.ts": source("x", 1, "timeoutMs: Infinity,") }, /bad\.ts.*timeoutMs/],
    [{ "a.ts": source("twin", 1), "b.ts": source("twin", 2) }, /b\.ts.*twin is taken by .*a\.ts/],
  ];
  for (const [files, message] of cases)
    await assert.rejects(openVault(t, {}, { plugins: [scratch(files)] }), message);
  await assert.rejects(openVault(t, {}, { plugins: ["./no-such-plugin"] }), /no-such-plugin/);
  await assert.rejects(openVault(t, {}, { toolsets: ["nots"] }), /Unknown toolset "nots"/);
});

test("`replaces` overrides a built-in, and keeps its toolset", async (t) => {
  const v = await openVault(
    t,
    {},
    { plugins: [scratch({ "r.ts": source("read_note", 9, "replaces: true,") })] },
  );
  assert.deepEqual(await v.call("read_note"), { value: 9 });
  assert.ok(
    !v
      .connect({ policy: { toolsets: ["edit"] } })
      .session.toolNames()
      .includes("read_note"),
  );
});

test("saving reloads a plugin, and a broken save keeps the last good version", async (t) => {
  const folder = join(scratch(), "not/yet/tools");
  const v = await openVault(t, {}, { toolFolders: [folder] });
  let notices = 0;
  v.runtime.onToolsChanged(() => notices++);
  v.runtime.watchPlugins();
  const valueIs = (name, value) => eventually(async () => assert.deepEqual(await v.call(name), { value }));

  writeFiles(folder, { "a.js": `import n from "./_n.js";${source("a", "n")}`, "_n.js": "export default 1;" });
  await valueIs("a", 1);
  writeFiles(folder, { "_n.js": "export default 22;" });
  await valueIs("a", 22);
  assert.ok(notices >= 2);

  writeFiles(folder, { "a.js": "export default (", "b.ts": source("b", 3) });
  await valueIs("b", 3);
  await eventually(() => assert.match(v.logged.join("\n"), /a\.js could not be loaded.*last good version/));
  await valueIs("a", 22);

  rmSync(join(folder, "a.js"));
  await eventually(() => assert.ok(!v.session.toolNames().includes("a")));
});

test("a CommonJS plugin loads its own packages, and reloads with its JSON and its helpers", async (t) => {
  const folder = scratch({
    "a.cjs": `const { z } = require("zod/v4");
      module.exports = require("mynote-mcp").defineTool({
        name: "a", description: "A test tool.", effect: "read", input: { n: z.number().optional() },
        run: () => [require("own"), helper, data.n],
      });
      const helper = require("./_helper.cjs"), data = require("./_data.json");`,
    "node_modules/own/index.js": 'module.exports = "own";',
    "_helper.cjs": "module.exports = 1;",
    "_data.json": '{"n":1}',
  });
  const v = await openVault(t, {}, { plugins: [folder] });
  assert.deepEqual(await v.call("a"), ["own", 1, 1]);
  v.runtime.watchPlugins();
  writeFiles(folder, { "_helper.cjs": "module.exports = 22;", "_data.json": '{"n":22}' });
  await eventually(async () => assert.deepEqual(await v.call("a"), ["own", 22, 22]));
});
