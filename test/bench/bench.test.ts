import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { builtins } from "../../tools/_index.ts";
import { needsLinks, readFiles, scratch } from "../support/scratch.ts";
import { type Call, closing } from "./client.ts";
import { generateNotes } from "./generate/notes.ts";
import { percentile } from "./measure.ts";
import { CASES, timeCase } from "./tools/cases.ts";
import { addFixtures, HELD } from "./tools/fixtures.ts";
import { embed } from "./tools/routes.ts";
import { copyVault, generateVault } from "./vaults.ts";
import { drawWorkload } from "./workload.ts";

test("a seed decides the generated vault", () => {
  const notes = [...generateNotes(50, 7)];
  assert.deepEqual([...generateNotes(50, 7)], notes);
  assert.notDeepEqual([...generateNotes(50, 8)], notes);
});

test("a generated vault has distinct names and a large vocabulary in both languages", () => {
  const notes = [...generateNotes(1500)];
  const text = notes.map((note) => note.text).join("");
  assert.equal(new Set(notes.map((note) => note.path.toLowerCase())).size, 1500);
  assert.ok(new Set(text.match(/[a-z]+/g)).size > 20_000);
  assert.ok(new Set(text.match(/\p{sc=Han}/gu)).size > 2500);
});

test("queries are seeded, distinct, one to three words long, and in both languages", () => {
  const vault = generateVault(scratch(), 40, 1);
  const { queries, warmUp } = drawWorkload(vault, 200, 1);
  assert.deepEqual(drawWorkload(vault, 200, 1).queries, queries);
  assert.equal(new Set([...queries, ...warmUp]).size, 200 + warmUp.length);
  assert.deepEqual(new Set(queries.map((query) => query.split(" ").length)), new Set([1, 2, 3]));
  for (const script of [/[a-z]/, /\p{sc=Han}/u]) {
    assert.ok(queries.filter((query) => script.test(query)).length > 50);
  }
});

test("a vault's copy has no link that leads back out", needsLinks, () => {
  const source = scratch({ "a.md": "text" });
  fs.symlinkSync(scratch({ "b.md": "real" }), path.join(source, "elsewhere"), "junction");
  const copy = copyVault(source);
  assert.deepEqual(fs.readdirSync(copy), ["a.md"]);
  assert.deepEqual(readFiles(copy), { "a.md": "text" });
});

test("percentiles go by nearest rank", () => {
  const samples = Array.from({ length: 200 }, (_, index) => 200 - index);
  assert.deepEqual(
    [percentile(samples, 50), percentile(samples, 95), percentile([], 50)],
    [100, 190, undefined],
  );
});

test("every built-in tool that works offline has a case", () => {
  const offline = Object.values(builtins).filter(({ tool }) => !["web", "app"].includes(tool.toolset));
  assert.deepEqual(new Set(CASES.map(({ tool }) => tool)), new Set(offline.map(({ tool }) => tool.name)));
});

test("the product accepts every case, and the cases leave the vault as it was", async () => {
  const vault = generateVault(scratch(), 20, 1);
  const workload = drawWorkload(vault, 20, 1);
  addFixtures(vault);
  const files = readFiles(vault);
  await closing(embed(vault), async (connection) => {
    for (const [serial, each] of CASES.entries()) await timeCase(connection, each, workload, serial);
  });
  assert.deepEqual(readFiles(vault), files);
});

test("the fixtures give results, so that no case times an error", async () => {
  const vault = scratch();
  addFixtures(vault);
  await closing(embed(vault), async ({ call }) => {
    const reply = async (...args: Call) => JSON.parse(await call(...args));
    for (const extension of ["docx", "pdf", "csv", "txt"])
      assert.match(
        await call("read_note", { note: `Ledger.${extension}` }),
        /Item 1 of the quarterly ledger/,
      );
    assert.equal((await reply("list_tasks", { status: "open" })).total, 50);
    const { expansions } = await reply("read_note", { note: "Dashboard", expandEmbeds: true });
    assert.match(expansions[0].text, /\| Note/);
    assert.ok((await reply("write_note", { path: `${HELD}/a.md`, content: "" })).pending);
  });
});
