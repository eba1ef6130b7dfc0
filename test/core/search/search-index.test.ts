import assert from "node:assert/strict";
import { test } from "node:test";
import { titleOf } from "../../../core/base/paths.ts";
import { Document } from "../../../core/search/document.ts";
import { fold } from "../../../core/search/fold.ts";
import { ByteLists } from "../../../core/search/index/byte-lists.ts";
import { SearchIndex } from "../../../core/search/index/search-index.ts";
import { matching } from "../../../core/search/query/evaluate.ts";
import { parseQuery } from "../../../core/search/query/parse.ts";
import { searchNotes } from "../../../core/search/search-notes.ts";
import { decode } from "../../../core/vault/files.ts";
import { type Random, seeded } from "../../support/random.ts";

const PIECES = [
  ..."a in the plan plans planning planet Study studies café CAFE straße x1 42 don't c++ ＡＰＩ".split(" "),
  ..."予算 会議 の が か か\u3099 サーバー サーバ ｶﾞｲﾄﾞ ガイドブック 𠮷 🍣 한국어 ภาษาไทย книга книги हिन्दी".split(
    " ",
  ),
  ...[" ", " ", " ", " ", "-", "。", "\n", "\r\n", "\n\n", "\n# ", "\n```\n", "\n- [ ] ", " #tag "],
];

const phrase = (random: Random, most: number) => random.some(1, most, () => random.pick(PIECES)).join("");

function noteAt(path: string, text: string) {
  const bytes = Buffer.from(text);
  const snapshot = { bytes, size: bytes.length, mtimeMs: 0, birthtimeMs: 0 };
  return decode(path, "note", snapshot as any, { hideSecrets: false, excluded: false }).file;
}

/** An index that does only the work that the test gives it. */
function vaultOver(index: SearchIndex): any {
  return { index: async () => index, skipped: async () => undefined };
}

function finish(index: SearchIndex) {
  while (index.work());
  return index;
}

function indexOf(notes: Map<string, string>) {
  const index = new SearchIndex();
  for (const [path, text] of notes) index.set(noteAt(path, text));
  return index;
}

const pathsOf = ({ results }: { results: { path: string }[] }) => results.map((hit) => hit.path).sort();

test("through edits, an index answers as a plain scan does, however much of it is built", async () => {
  const random = seeded(3);
  const names = Array.from({ length: 25 }, (_, at) => `${random.pick(PIECES.slice(0, 30))} ${at}.md`);
  const notes = new Map<string, string>();
  const edited = new SearchIndex();
  let found = 0;
  for (let round = 0; round < 150; round++) {
    for (const path of random.some(1, 4, () => random.pick(names))) {
      const head = random.chance(0.3) ? `---\naliases:\n  - ${random.pick(PIECES.slice(0, 30))}\n---\n` : "";
      notes.set(path, head + phrase(random, 60));
      edited.set(noteAt(path, notes.get(path)!));
    }
    const gone = random.pick(names);
    notes.delete(gone);
    edited.delete(gone);
    if (random.chance(0.3)) finish(edited);
    const vaults = [edited, indexOf(notes), finish(indexOf(notes))].map(vaultOver);

    const word = () => {
      const characters = Array.from(phrase(random, 2).replace(/\s/g, "") || "a");
      const start = random.int(0, characters.length - 1);
      return characters.slice(start, start + random.int(1, 8)).join("");
    };
    const [a, b, c] = [word(), word(), word()];
    const has = (path: string, text: string) =>
      [titleOf(path), notes.get(path)!].some((part) => fold(part).includes(fold(text)));
    for (const [query, holds] of Object.entries({
      [`"${a}"`]: (path: string) => has(path, a),
      [`"${a}" "${b}"`]: (path: string) => has(path, a) && has(path, b),
      [`"${a} ${b}" OR "${c}" -"${b}"`]: (path: string) =>
        has(path, `${a} ${b}`) || (has(path, c) && !has(path, b)),
    })) {
      const reply = await searchNotes(vaults[0], { query, match: "all" });
      assert.deepEqual(pathsOf(reply), [...notes.keys()].filter(holds).sort(), query);
      found += reply.total;
    }

    const words = Array.from(random.pick([...notes.values(), "none"]));
    const from = random.int(0, Math.max(words.length - 12, 0));
    const copied = words.slice(from, from + 12).join("");
    if (copied.trim()) {
      const reply = await searchNotes(vaults[2], { query: copied, match: "phrase" });
      assert.deepEqual(pathsOf(reply), [...notes.keys()].filter((path) => has(path, copied)).sort(), copied);
    }

    const scoped = `${random.pick(["", "-"])}${random.pick(["line", "block", "section", "task", "content", "tag"])}:("${a}" ${random.pick(["", "-", "OR "])}"${b}")`;
    const read = await matching(
      parseQuery(scoped),
      [...notes.keys()],
      (path) => new Document(noteAt(path, notes.get(path)!)),
    );
    assert.deepEqual(
      pathsOf(await searchNotes(vaults[0], { query: scoped, match: "all" })),
      read.sort(),
      scoped,
    );

    for (const options of [{ query: `${a} ${b}` }, { query: phrase(random, 6), match: "ranked" as const }]) {
      const [first, ...others] = await Promise.all(vaults.map((vault) => searchNotes(vault, options)));
      // Other spellings come from the finished index, for which only a real vault waits.
      if (others.at(-1)!.alsoSearched) continue;
      for (const other of others) assert.deepEqual(other, first, options.query);
    }
  }
  assert.ok(found > 1000, "the queries should not be idle");
});

test("a long note is indexed in steps, and is found whole at every one", async () => {
  const index = indexOf(
    new Map([["long.md", `first words\n${"a line of filler\n".repeat(20_000)}last words\n`]]),
  );
  let steps = 0;
  for (let isBehind = true; isBehind; steps++) {
    isBehind = index.work();
    for (const query of ['"first words" "last words"', '"filler\na line"', "of", "-zz"]) {
      assert.equal((await searchNotes(vaultOver(index), { query, match: "all" })).total, 1, query);
    }
  }
  assert.ok(steps > 5);
});

test("the index drops old versions once they outweigh the vault, and stays right", async () => {
  const index = new SearchIndex();
  index.set(noteAt("still.md", "steady"));
  for (let version = 0; version < 60; version++) {
    index.set(noteAt("busy.md", `version${version}x ${"filler ".repeat(20_000)}`));
    finish(index);
  }
  assert.ok((await index.lookUp([])).documents.length < 40);
  const total = async (query: string) => (await searchNotes(vaultOver(index), { query, match: "all" })).total;
  assert.deepEqual([await total("version59x"), await total("version58x"), await total("steady")], [1, 0, 1]);
});

test("a search sees the vault as it was when the search began", async () => {
  const index = indexOf(
    new Map([
      ["a.md", "alpha"],
      ["b.md", "alpha"],
    ]),
  );
  const pending = searchNotes(vaultOver(index), { query: "/alpha/" });
  await new Promise(setImmediate);
  index.set(noteAt("a.md", "alpha again"));
  assert.equal((await pending).total, 2);
});

test("byte lists give back what was pushed", () => {
  const random = seeded(4);
  const lists = new ByteLists();
  const expected = Array.from({ length: 200 }, (): number[] => []);
  for (let step = 0; step < 50_000; step++) {
    const list = Math.floor(random.next() ** 4 * 199);
    const value = Math.floor(2 ** (random.next() * 31)) - 1;
    lists.advance(list, step);
    lists.push(list, value);
    expected[list].push(value);
  }
  expected.forEach((values, list) => {
    const count = lists.read(list);
    assert.deepEqual([...lists.values.subarray(0, count)], values);
  });
});
