import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import * as forTools from "../core/api.ts";
import * as unstable from "../core/unstable.ts";
import * as api from "../mod.ts";
import { needsBuildTools, needsLinks, scratch } from "./support/scratch.ts";
import { openVault } from "./support/vault.ts";

const PUBLIC =
  `MynoteError appendToNote applySplices clip compareText compileRegex createMynote defineConfig defineTool
  describeEdit editNote editPart editProperty editTags escapeRegExp extensionOf findSection folderOf forEachInSlices
  guardRegex guardRegexOver hasCode isWithin joinPath jsonBytes listTags localDate localDateTime nameKey overwriteNote
  page pageBytes parseDateArgument parseNote proseOf replaceText searchFragments searchNotes setProperties
  sortInSlices titleOf withImages withNoteExtension within z`.split(/\s+/);

test("the public API is one explicit list, and the manual names each value", () => {
  assert.deepEqual(Object.keys(api).sort(), PUBLIC);
  assert.ok(PUBLIC.length <= 45);
  const manual = readFileSync("docs/plugins.md", "utf8");
  assert.deepEqual(
    PUBLIC.filter((name) => !new RegExp(`\`${name}[\`(]`).test(manual)),
    [],
  );
  for (const file of ["mod.ts", "core/api.ts"])
    assert.doesNotMatch(readFileSync(file, "utf8"), /export (type )?\*/);
});

// Names may leave this list, and none may join it.
const UNSTABLE = `FRAGMENT_STRATEGIES MATCH_MODES MAX_ATTACHMENT_BYTES MIN_FUZZY_THRESHOLD NOT_UTF8_WARNING
  PERIODS PRIORITIES SORT_ORDERS TASK_STATUSES VERSION addCount addItem attachmentFilename
  awaitEachInSlices countWhile counted editData fetchWeb fieldAlias fittingEnd headOf
  inlineFieldsNamed inlineFieldsOf isDataFile isDrawing lineOfText matchGlob
  nameOf nextLine numberedPath outlineEntry propertyKey propertyTypes readLinkText
  readingsOf refuseInvalidYaml renameProperty replaceEvery replaceInData resolveSubpath restFrom
  sample sampleRecord sceneLine splitLines unlessEmpty updateProperties withSameForm
  withoutNoteExtension`.split(/\s+/);

test("the unstable entry only shrinks, and the built-in tools use all of it", () => {
  assert.deepEqual(Object.keys(unstable).sort(), UNSTABLE);
  assert.ok(UNSTABLE.length <= 50);
  const tools = readdirSync("tools").map((name) => readFileSync(join("tools", name), "utf8"));
  assert.deepEqual(
    UNSTABLE.filter((name) => !tools.some((text) => new RegExp(`\\b${name}\\b`).test(text))),
    [],
  );
});

test("the package exports all that a loaded plugin can import, types included", () => {
  assert.deepEqual([...Object.keys(forTools), "createMynote"].sort(), PUBLIC);
  const namesIn = (file) =>
    [...readFileSync(file, "utf8").matchAll(/\{([^}]*)\}/g)].flatMap(([, list]) => list.match(/\w+/g));
  const listed = new Set([...namesIn("mod.ts"), "type"]);
  assert.deepEqual(
    namesIn("core/api.ts").filter((name) => !listed.has(name)),
    [],
  );
});

test("a plugin cannot alter what other clients see", async (t) => {
  const attempt = (change) => {
    try {
      change();
    } catch (error) {
      assert.ok(error instanceof TypeError);
    }
  };
  class Careless {
    set(file) {
      file.tags.length = 0;
      delete file.properties.status;
      attempt(() => (file.parsed.headings.length = 0));
      file.text = "";
    }
    delete() {}
  }
  const careless = api.defineTool({
    name: "careless",
    description: "Changes all that it is given.",
    effect: "write",
    input: {},
    async run(_, { vault }) {
      await vault.index(Careless);
      await vault.change.call(undefined, async (tx) =>
        new Careless().set((await tx.notes({ glob: "a.md" }))[0]),
      );
      const tags = await api.listTags(vault);
      attempt(() => (tags[0].count = 99));
      tags.reverse().splice(0, 1);
      const graph = await vault.links();
      const [backlinks, [missing]] = [graph.backlinks("b.md"), await graph.unresolved()];
      attempt(() => (backlinks[0].line = 99));
      attempt(() => (missing.links[0].path = "elsewhere.md"));
      attempt(() => graph.delete("a.md"));
      attempt(() => (graph.backlinks = () => []));
      backlinks.length = missing.links.length = graph.linksFrom("a.md").length = 0;
      (await api.searchNotes(vault, { query: "Plan" })).results[0].tags.length = 0;
      throw new api.MynoteError("FORBIDDEN", "Done.");
    },
  });
  const hints = { careless: async ({ vault }) => void ((await vault.read("a")).tags.length = 0) };
  const files = { "a.md": "---\nstatus: open\n---\n# Plan\n#one #two [[b]] [[gone]]\n", "b.md": "#one\n" };
  const v = await openVault(t, files, { plugins: [careless], hints });
  const other = v.connect();
  const seen = () =>
    Promise.all([
      ...["list_tags", "find_unresolved_links"].map((name) => other.text(name)),
      ...["read_note", "get_note_info", "get_outgoing_links"].map((name) => other.text(name, { note: "a" })),
      other.text("get_backlinks", { note: "b" }),
    ]);
  const before = await seen();
  assert.equal((await v.fail("careless")).message, "Done.");
  assert.deepEqual(await seen(), before);
  assert.deepEqual(v.logged, []);
});

test(
  "a tool in the user's folder runs with both entries, and gets editor types",
  needsBuildTools,
  async () => {
    const home = scratch({
      "vault/a.md": "text",
      "mynote/tools/mine.ts": `
      import { defineTool } from "mynote-mcp";
      import { nameOf } from "mynote-mcp/unstable";
      import { z } from "zod";
      import { EOL } from "node:os";
      export default defineTool({ name: "mine", description: "Mine.", effect: "read", input: { note: z.string() },
        async run({ note }, { vault, call }) {
          Buffer.from(EOL + process.pid);
          // @ts-expect-error: the argument is a string
          note satisfies number;
          // @ts-expect-error: the handle has no such member
          vault.root;
          return nameOf((await call("read_note", { note })).path);
        } });`,
    });
    const env = { XDG_CONFIG_HOME: home, XDG_STATE_HOME: home, XDG_CACHE_HOME: home, HOME: home };
    const node = (...args) => promisify(execFile)(process.execPath, args, { env });
    const run = () => node("dist/cli.js", "call", "mine", '{"note":"a"}', "--vault", join(home, "vault"));
    assert.equal((await run()).stdout.trim(), "a.md");
    const project = join(home, "mynote/tools/tsconfig.json");
    await node("node_modules/typescript/bin/tsc", "--project", project).catch((error) =>
      assert.fail(error.stdout),
    );
    writeFileSync(project, "{}");
    await run();
    assert.equal(readFileSync(project, "utf8"), "{}");
  },
);

test(
  "an edited built-in loads from its source with the unstable entry, and is what other tools call",
  needsLinks,
  async () => {
    const home = scratch({ "vault/a.md": "text" });
    const copy = join(home, "clone");
    const filter = (path) => !/^dist.(?:types|mynote-mcp)/.test(path);
    for (const name of ["package.json", "dist", "tools"])
      cpSync(name, join(copy, name), { recursive: true, filter });
    symlinkSync(resolve("node_modules"), join(copy, "node_modules"), "junction");
    const source = readFileSync("tools/delete_note.ts", "utf8");
    writeFileSync(
      join(copy, "tools/delete_note.ts"),
      source.replace("...removed,", "...removed, edited: pageBytes(),"),
    );
    const env = { XDG_CONFIG_HOME: home, XDG_STATE_HOME: home, XDG_CACHE_HOME: home, HOME: home };
    const call = ["call", "vault", '{"action":"delete","path":"a"}', "--toolsets", "semantic"];
    const args = [join(copy, "dist/cli.js"), ...call, "--vault", join(home, "vault")];
    const { stdout } = await promisify(execFile)(process.execPath, args, { env });
    assert.ok(JSON.parse(stdout).result.edited > 0);
  },
);

test("a plugin that puts an object into a note's text is refused", async (t) => {
  const slip = api.defineTool({
    name: "slip",
    description: "Forgets `.text`.",
    effect: "write",
    input: { note: api.z.string() },
    async run({ note }, { vault }) {
      await vault.update(note, ({ text, parsed }) => text + (api.appendToNote(parsed, "more") as any));
      return {};
    },
  });
  const v = await openVault(t, { "a.md": "text", "js.md": "[object Object] " }, { plugins: [slip] });
  assert.match((await v.fail("slip", { note: "a" })).message, /\[object Object\]/);
  await v.call("slip", { note: "js" });
  assert.deepEqual(v.files(), { "a.md": "text", "js.md": "[object Object] [object Object]" });
});
