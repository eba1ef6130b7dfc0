import assert from "node:assert/strict";
import { test } from "node:test";
import { openVault } from "../support/vault.ts";

const OTHERS = { "Tax.md": "File the return by March.", "Bike.md": "Oil the chain." };

test("notes are related by words, links and tags, and each says why and whether it is linked", async (t) => {
  const v = await openVault(t, {
    ...OTHERS,
    "Rye.md":
      "---\ntags: [baking]\n---\nA sourdough with a lively starter, from the [[Mill]]. See [[Spelt]].",
    "Spelt.md": "Sourdough again, with the same starters.",
    "Oats.md": "[[Mill|There]]",
    "Scones.md": "---\ntags: [Baking]\n---\nButter.",
    "Mill.md": "",
  });
  const { results } = await v.call("related_notes", { note: "Rye" });
  const byPath = Object.fromEntries(results.map(({ path, ...why }) => [path, why]));
  assert.deepEqual(Object.keys(byPath).sort(), ["Mill.md", "Oats.md", "Scones.md", "Spelt.md"]);
  assert.deepEqual(byPath["Spelt.md"].words.sort(), ["sourdough", "spelt", "starter"]);
  assert.equal(byPath["Spelt.md"].linked, true);
  assert.deepEqual([byPath["Oats.md"].links, byPath["Oats.md"].linked], [["Mill.md"], false]);
  assert.deepEqual(byPath["Scones.md"], { linked: false, tags: ["baking"] });
  assert.deepEqual((await v.call("related_notes", { note: "Tax" })).results, []);
});

test("Japanese notes are related by whole words, and excluded files are left out", async (t) => {
  const v = await openVault(t, {
    ...OTHERS,
    "甲.md": "来年度の予算会議でサーバーの購入を決めた。",
    "乙.md": "サーバーの予算は足りない。",
    "丙.md": "散歩の途中で猫を見た。",
    "Old/丁.md": "サーバーの予算",
    ".obsidian/app.json": '{"userIgnoreFilters":["Old/"]}',
  });
  const { results } = await v.call("related_notes", { note: "甲" });
  assert.deepEqual(
    results.map(({ path, words }) => [path, words.sort()]),
    [["乙.md", ["サーバー", "予算"]]],
  );
});
