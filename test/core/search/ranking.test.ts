import assert from "node:assert/strict";
import { test } from "node:test";
import type { Files } from "../../support/scratch.ts";
import { openVault } from "../../support/vault.ts";

const FILLER = "Nothing of interest happened. ".repeat(40);

// Ties go by path, so in each case the note that should win sorts last.
async function ranked(t: any, files: Files, query: string): Promise<string[]> {
  const v = await openVault(t, files);
  const { results } = await v.call("search_notes", { query, match: "ranked" });
  return results.map((hit: any) => hit.title);
}

test("words count for more in a note's opening", async (t) => {
  const files = { "a.md": `${FILLER}\nSourdough starter.`, "b.md": `Sourdough starter.\n${FILLER}` };
  assert.deepEqual(await ranked(t, files, "sourdough starter"), ["b", "a"]);
});

test("a note gains from what another says beside a link to it", async (t) => {
  for (const link of ["[[v1.2]]", "[it](sub/v1.2.md)"]) {
    const files = {
      "sub/v1.1.md": "flour",
      "sub/v1.2.md": "flour",
      "index.md": `- [[v1.1]] cake\r\n- ${link} sourdough starter\r\n`,
    };
    assert.deepEqual(await ranked(t, files, "sourdough starter flour"), ["index", "v1.2", "v1.1"]);
  }
});

test("a word that notes are about outweighs an equally rare one that they only use", async (t) => {
  const files = {
    "a.md": "mistake",
    "b.md": "backups",
    "c.md": `mistake ${FILLER}`,
    "d.md": `# Backups\nbackups ${FILLER}`,
  };
  const order = await ranked(t, files, "mistake backups");
  assert.ok(order.indexOf("b") < order.indexOf("a"), order.join());
});

test("the words that a question is asked with count for little", async (t) => {
  assert.equal(
    (await ranked(t, { "a.md": "want something", "b.md": "visa" }, "I want something on visas"))[0],
    "b",
  );
  const notes = { "a.md": "どうすればいい", "b.md": "端末の同期", "c.md": "にはを別" };
  assert.equal((await ranked(t, notes, "別の端末と同期するにはどうすればいいですか"))[0], "b");
});

test("a katakana compound finds its words", async (t) => {
  assert.deepEqual(await ranked(t, { "a.md": "リンク", "b.md": "タグ" }, "ハッシュタグ"), ["b"]);
});

test("pages of a ranked search join up", async (t) => {
  const note = (at: number) => `${"filler ".repeat(at)}plan\n[[n${(at * 7) % 60}]] ${at % 3 ? "" : "budget"}`;
  const v = await openVault(
    t,
    Object.fromEntries(Array.from({ length: 60 }, (_, at) => [`n${at}.md`, note(at)])),
  );
  const page = async (offset: number, limit: number) =>
    (await v.call("search_notes", { query: "budget plan", match: "ranked", offset, limit })).results;
  const pages = await Promise.all([0, 12, 24, 36, 48].map((offset) => page(offset, 12)));
  assert.deepEqual(pages.flat(), await page(0, 60));
});
