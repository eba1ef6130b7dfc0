import assert from "node:assert/strict";
import { test } from "node:test";
import { periodAskedFor } from "../../../core/search/rank/periods.ts";
import { seeded } from "../../support/random.ts";
import type { Files } from "../../support/scratch.ts";
import { openVault } from "../../support/vault.ts";

const FILLER = "Nothing of interest happened. ".repeat(200);

async function searching(t: any, files: Files, config = {}) {
  const v = await openVault(t, files, config);
  const search = async (query: string, rest = {}) => {
    const reply = await v.call("search_notes", { query, ...rest });
    return { ...reply, titles: reply.results.map((hit: any) => hit.title) };
  };
  return { v, search };
}

test("a long note with every word stays, but does not hide the right one", async (t) => {
  const { search } = await searching(t, {
    "Log.md": `#log\n\nA tyre burst. ${FILLER} Sold the bicycle. ${FILLER} The roof needs repair. A kit came.`,
    "Bicycle tyres.md": "Repair a bicycle tyre with a patch.",
    "Tax.md": "File by March.",
  });
  const query = "bicycle tyre repair kit";
  const { match, total, withAllWords, results } = await search(query);
  assert.deepEqual([match, total, withAllWords], ["ranked", 2, 1]);
  assert.deepEqual(
    results.map((hit: any) => [hit.title, hit.missing]),
    [
      ["Bicycle tyres", ["kit"]],
      ["Log", undefined],
    ],
  );
  for (const rest of [{ match: "all" }, { sort: "date" }])
    assert.deepEqual((await search(query, rest)).titles, ["Log"]);
  for (const strict of ['bicycle tyre repair "kit"', `${query} -patch`, `${query} tag:log`, `${query} #log`])
    assert.deepEqual((await search(strict)).titles, ["Log"], strict);
});

test("a short exact query is not padded", async (t) => {
  const { search } = await searching(t, {
    "Log.md": `${FILLER} The gas invoice came. ${FILLER} Paid INV-204.`,
    "Invoice.md": "An invoice, such as INV-203, is paid monthly.",
  });
  for (const query of ["gas invoice", "invoice INV-204"])
    assert.deepEqual((await search(query)).titles, ["Log"]);
  assert.deepEqual((await search("invoice paid gas")).titles, ["Invoice", "Log"]);
});

test("a date inside an identifier does not widen the query", async (t) => {
  const { search } = await searching(t, {
    "2026-07-01.md": "Shipped build 2026-07-28-beta.",
    "2026-07-28.md": "Shipped build 2026-07-11-alpha.",
  });
  assert.deepEqual((await search("build 2026-07-28-beta")).titles, ["2026-07-01"]);
});

test("an exact title, and then an alias, comes first", async (t) => {
  const { search } = await searching(t, {
    "A big red barn plan.md": "# Big red barn plan\n".repeat(9),
    "Farm.md": `---\naliases: [Big red barn plan]\n---\n${FILLER}`,
    "z/Big red barn plan.md": FILLER,
  });
  assert.deepEqual((await search("big red barn plan")).titles, [
    "Big red barn plan",
    "Farm",
    "A big red barn plan",
  ]);
});

test("a very long note is judged by its best passage", async (t) => {
  const far = FILLER.repeat(3);
  const { search } = await searching(t, {
    "a.md": `${far} heron ${far} nest ${far} bridge ${far}`,
    "b.md": `${far} ${far} ${far} heron ${FILLER.slice(0, 300)} nest ${FILLER.slice(0, 300)} bridge ${far}`,
  });
  assert.deepEqual((await search("heron nest bridge", { match: "ranked" })).titles, ["b", "a"]);
});

test("a rare word is also searched as the vault spells it", async (t) => {
  const pairs = {
    coworker: "co-worker",
    "on-line": "online",
    hairdryer: "hair dryer",
    Mortage: "mortgage",
    recieve: "receive",
    acomodation: "accommodation",
    превет: "привет",
    みかん: "ミカン",
    ウサギ: "うさぎ",
    インタフェース: "インターフェース",
    プレイヤー: "プレーヤー",
    スパーゲティ: "スパゲティ",
    頭髮: "头发",
    软件: "軟件",
  };
  const files = Object.values(pairs).map((text, at) => [`${at}.md`, `${text}\n`]);
  const { search } = await searching(t, Object.fromEntries(files));
  for (const [at, [typed, written]] of Object.entries(pairs).entries()) {
    const { titles, alsoSearched } = await search(typed);
    assert.deepEqual([titles, alsoSearched], [[String(at)], { [typed]: written }]);
    assert.equal((await search(typed, { match: "all" })).total, 0, typed);
    assert.equal((await search(`"${typed}"`)).total, 0, typed);
  }
});

test("words are respelt inside a sentence, and are not then called missing", async (t) => {
  const { search } = await searching(t, {
    "a.md": "バックリンクを開く",
    "b.md": "Renew the passport.",
    "c.md": "表示",
  });
  assert.equal((await search("ばっくりんくの表示")).titles[0], "a");
  const { results, alsoSearched } = await search("When do I renew my visa or pasport?");
  assert.deepEqual([results[0].missing, alsoSearched], [["visa"], { "pasport?": "passport" }]);
});

test("a word that exists, a short one and a number are not taken for typos", async (t) => {
  const { search } = await searching(t, { "a.md": "trail", "b.md": "trial cart 20451", "c.md": "trial" });
  assert.deepEqual((await search("trail")).titles, ["a"]);
  for (const query of ["card", "20452"]) assert.equal((await search(query)).total, 0);
});

test("no spelling comes from hidden, secret, excluded or deleted text", async (t) => {
  const { v, search } = await searching(
    t,
    {
      ".obsidian/app.json": JSON.stringify({ userIgnoreFilters: ["Old/"] }),
      "Old/a.md": "pelican",
      "private/b.md": "narwhal",
      "c.md": "walrus",
      "d.md": "==axolotl==",
    },
    { hideSecrets: true, hiddenPaths: ["private"] },
  );
  assert.deepEqual((await search("walrsu")).titles, ["c"]);
  await v.vault.update("c", () => "Gone.");
  for (const query of ["pelikan", "narwal", "axolotel", "walrsu"])
    assert.equal((await search(query)).alsoSearched, undefined, query);
});

test("a query in a rare script is told the vault's languages", async (t) => {
  const english = await searching(t, {
    "a.md": "The meeting about the budget was moved to the end of the week.",
  });
  assert.deepEqual((await english.search("予算の会議")).vaultLanguages, ["English"]);
  assert.equal((await english.search("zebra")).vaultLanguages, undefined);
  const japanese = await searching(t, { "a.md": "来年度予算編成会議の議事録。Docker を使う。" });
  assert.deepEqual((await japanese.search("budget meeting")).vaultLanguages, ["Japanese"]);
  for (const query of ["docker", "決算"])
    assert.equal((await japanese.search(query)).vaultLanguages, undefined);
});

test("a date in the query favours the notes of that time, wherever they keep their date", async (t) => {
  const text = "Saw the dentist. 歯医者に行った。";
  const { search } = await searching(t, {
    "2025-02-10.md": text,
    "2026-02-10.md": text,
    "Visit.md": `---\ndate: 2026-06-20\n---\n${text}`,
    "log/2026/09/15.md": text,
    "20261120.md": "Rain.",
  });
  for (const [query, best] of Object.entries({
    "dentist February 2026": "2026-02-10",
    "dentist on 10 Feb 2026": "2026-02-10",
    "dentist in June": "Visit",
    "9月に行った歯医者": "15",
    "What did I do on November 20?": "20261120",
  })) {
    const { results } = await search(query);
    assert.deepEqual([results[0].title, results[0].missing], [best, undefined], query);
  }
});

test("the times that a query can name", () => {
  const now = new Date(2026, 0, 7);
  const daysOf = (query: string) =>
    periodAskedFor(query, now)
      ?.daysIn(2024)
      .map((day) => new Date(day * 86_400_000).toISOString().slice(0, 10))
      .join(" ");
  for (const [query, days] of Object.entries({
    "may 8th, 2023": "2023-05-08 2023-05-08",
    "in feb": "2024-02-01 2024-02-29",
    "2023年5月の会議": "2023-05-01 2023-05-31",
    "taxes 2021": "2021-01-01 2021-12-31",
    "last week": "2025-12-29 2026-01-04",
    先月: "2025-12-01 2025-12-31",
    "the last week of may": "2024-05-01 2024-05-31",
    "it may help": undefined,
    "jan said": undefined,
    "13月": undefined,
  }))
    assert.equal(daysOf(query), days, query);

  const random = seeded(5);
  const pieces = [
    "may",
    "in",
    "2023",
    "31",
    "0",
    "99",
    "-",
    "/",
    " ",
    " ",
    "月",
    "年",
    "日",
    "feb",
    ",",
    "last week",
  ];
  for (let round = 0; round < 2000; round++) {
    const query = random.some(1, 8, () => random.pick(pieces)).join("");
    const [first, last] = periodAskedFor(query, now)?.daysIn(2024) ?? [0, 0];
    assert.ok(Number.isInteger(first) && last >= first && last - first < 366, query);
  }
});

test("a rare word finds its other hyphenation before the index is built, as it does after", async (t) => {
  const files = {
    "One.md": "A workflow, a check-list and a rare zeppelin.",
    ...Object.fromEntries([1, 2, 3].map((n) => [`Many ${n}.md`, "The Work-flow has a checklist."])),
    // Enough that indexing is far from done when the first search ends.
    ...Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`Filler ${n}.md`, FILLER])),
  };
  const spellings = { workflow: "work-flow", "check-list": "checklist", zeppelin: undefined };
  for (const [word, spelling] of Object.entries(spellings)) {
    const { search } = await searching(t, files);
    const first = await search(word);
    assert.equal(first.alsoSearched?.[word], spelling);
    await search("nothing of any interest has ever happened here");
    assert.deepEqual(await search(word), first);
  }
});
