import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { needsBuildTools, readFiles, scratch } from "./support/scratch.ts";
import { openVault } from "./support/vault.ts";

const files = {
  "a.md": "#done\n\n今日は budget meeting\n",
  "b.md": "#done\n\nbudget\n",
  "c.md": "[b](b.md)\n",
};
const open = (t) => openVault(t, files, { plugins: [resolve("docs/examples")] });

test("word_count", async (t) => {
  assert.deepEqual(await (await open(t)).call("word_count", { note: "a" }), { path: "a.md", words: 4 });
});

test("make_index", async (t) => {
  const v = await open(t);
  await v.call("make_index", { query: "budget", path: "Index" });
  assert.equal(v.files()["Index.md"], "- [[b]]\n- [[a]]\n");
});

test("archive_tagged, taken back by one undo", async (t) => {
  const v = await open(t);
  assert.deepEqual(await v.call("archive_tagged", { tag: "done" }), { archived: 2 });
  assert.deepEqual(Object.keys(v.files()).sort(), ["Archive/a.md", "Archive/b.md", "c.md"]);
  await v.call("undo");
  assert.deepEqual(v.files(), files);
});

test("due_for_review, whose index follows the vault and is shown in the manual as it is", async (t) => {
  const v = await open(t);
  const due = async () => (await v.call("due_for_review", { by: "2026-05-01" })).items;
  await v.vault.create("late.md", "---\nreview: 2026-04-30\n---\n");
  await v.vault.create("later.md", "---\nreview: 2026-05-02\n---\n");
  assert.deepEqual(await due(), [{ path: "late.md", review: "2026-04-30" }]);
  await v.call("update_frontmatter", { note: "later", set: { review: "2026-01-01" } });
  await v.call("delete_note", { note: "late" });
  assert.deepEqual(await due(), [{ path: "later.md", review: "2026-01-01" }]);
  const example = readFileSync("docs/examples/due_for_review.ts", "utf8");
  assert.ok(readFileSync("docs/plugins.md", "utf8").includes(example));
});

test("every `call` in the manual succeeds on the sample vault, and gives the JSON shown for it", async (t) => {
  const sample = readFiles("sample-vault");
  for (const page of ["everyday", "search", "queries"]) {
    const v = await openVault(t, sample);
    const text = readFileSync(`docs/${page}.md`, "utf8");
    const calls = [...text.matchAll(/^mynote-mcp call (\w+) '(.*)'$/gm)];
    assert.ok(calls.length > 0);
    let replies = "";
    for (const [, tool, args] of calls) {
      // That example needs a picture in the reader's home folder.
      if (tool === "save_attachment") continue;
      const reply = await v.call(tool, JSON.parse(args));
      assert.notEqual(reply.total ?? reply.matched, 0, `${tool} ${args}`);
      replies += JSON.stringify(reply);
    }
    for (const [, shown] of text.matchAll(/```json\n(.*?)```/gs))
      assert.ok(replies.includes(JSON.stringify(JSON.parse(shown))), shown);
  }
});

/** What a short example takes from the text around it, and fields that only some forms of a reply have. */
const AROUND = `
  import type { McpServer } from "@modelcontextprotocol/server";
  import type { Mynote, Vault } from "mynote-mcp";
  declare global { const mynote: Mynote; const vault: Vault; const server: McpServer; }
  (await mynote.call("move_note", { from: "a", to: "b" })).change satisfies string | undefined;
  (await mynote.call("history")).changes?.[0]?.change satisfies string | undefined;
  (await mynote.call("read_note", { note: "a" })).path satisfies string;
  // @ts-expect-error: no form of the reply has it
  (await mynote.call("history")).chagnes;`;

test(
  "every example in the manual passes strict TypeScript against the published types",
  needsBuildTools,
  () => {
    const sources = Object.fromEntries(Object.entries(readFiles("docs/examples")));
    for (const page of readdirSync("docs").filter((name) => name.endsWith(".md"))) {
      const blocks = [...readFileSync(join("docs", page), "utf8").matchAll(/^```ts\n(.*?)^```/gms)];
      blocks.forEach(([, code], at) => (sources[`${page}-${at}.ts`] = `${code}\nexport {};`));
    }
    assert.ok(Object.keys(sources).length > 15);
    const compilerOptions = {
      strict: true,
      noEmit: true,
      skipLibCheck: true,
      target: "es2023",
      module: "preserve",
      types: ["node"],
      paths: { "mynote-mcp": [resolve("dist/types/mod.d.ts")] },
    };
    const project = scratch({
      ...sources,
      "around.ts": AROUND,
      "tsconfig.json": JSON.stringify({ compilerOptions }),
    });
    symlinkSync(resolve("node_modules"), join(project, "node_modules"), "junction");
    const tsc = spawnSync(process.execPath, ["node_modules/typescript/bin/tsc", "--project", project]);
    assert.equal(tsc.status, 0, String(tsc.stdout));
  },
);
