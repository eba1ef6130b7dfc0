import assert from "node:assert/strict";
import { test } from "node:test";
import { seeded } from "../../support/random.ts";
import { openVault } from "../../support/vault.ts";

const pathsOf = ({ results }) => results.map((hit) => hit.path).sort();

test("a phrase is found through emphasis and links, with its line", async (t) => {
  const v = await openVault(t, {
    "bold.md": "Top\n\nA **quiet** walk by [[River Avon|the river]].\n",
    "link.md": "A ==quiet== [walk](https://example.com/a) by `the` [[river]]\n",
    "plain.md": "a quiet walk by the river",
    "apart.md": "a quiet walk by [[the river|a lake]], and a quiet, walk by a river",
    "ja.md": "前書き\n今日は**静かな**[[散歩道|散歩]]をした\n",
    "ja-apart.md": "静かな朝に散歩をした",
  });
  const search = (query, match?) => v.call("search_notes", { query, match });
  const found = await search('"quiet walk by the river"');
  assert.deepEqual(pathsOf(found), ["bold.md", "link.md", "plain.md"]);
  assert.equal(found.results.find((hit) => hit.path === "bold.md").line, 3);
  assert.deepEqual(pathsOf(await search("by the river", "phrase")), pathsOf(found));
  assert.deepEqual(pathsOf(await search('river -"by the river"', "all")), ["apart.md"]);
  const { results } = await search('"静かな散歩をした"');
  assert.deepEqual(
    results.map(({ path, line }) => [path, line]),
    [["ja.md", 2]],
  );
  assert.deepEqual(pathsOf(await search('"**quiet** walk"')), ["bold.md"]);
  assert.deepEqual(pathsOf(await search('"River Avon"')), ["bold.md"]);
});

test("however its words are marked up, the index finds exactly the notes that show a phrase", async (t) => {
  const random = seeded(7);
  const WORDS = ["a", "of", "red", "fox", "den"];
  const MARKS = ["$", "$", "**$**", "_$_", "~~$~~", "[[$]]", "[[Page|$]]", "[$](x.md)", "***$***"];
  const notes = random.some(80, 80, () => random.some(4, 9, () => random.pick(WORDS)));
  const marked = (words) => words.map((word) => random.pick(MARKS).replace("$", word)).join(" ");
  const v = await openVault(t, Object.fromEntries(notes.map((words, at) => [`${at}.md`, marked(words)])));
  await v.call("related_notes", { note: "0" });
  for (let round = 0; round < 60; round++) {
    const query = random.some(2, 4, () => random.pick(WORDS)).join(" ");
    const expected = notes.flatMap((words, at) => (words.join(" ").includes(query) ? `${at}.md` : []));
    const found = await v.call("search_notes", { query, match: "phrase", limit: 100 });
    assert.deepEqual(pathsOf(found), expected.sort(), query);
  }
});

test("Persian and Arabic forms of one letter match", async (t) => {
  const v = await openVault(t, { "arabic.md": "كيك", "persian.md": "کیک", "other.md": "نان" });
  for (const query of ["كيك", "کیک"])
    assert.deepEqual(pathsOf(await v.call("search_notes", { query })), ["arabic.md", "persian.md"]);
});
