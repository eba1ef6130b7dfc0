import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { type Files, eventually } from "../../support/scratch.ts";
import { openVault } from "../../support/vault.ts";

async function searching(t: any, files: Files, config = {}) {
  const v = await openVault(t, files, config);
  const search = (args: string | object) =>
    v.call("search_notes", typeof args === "string" ? { query: args } : args);
  const ordered = async (args: string | object): Promise<string[]> =>
    (await search(args)).results.map((hit: any) => hit.path.replace(/\.md$/, ""));
  const finds = async (args: string | object, ...expected: string[]) =>
    assert.deepEqual((await ordered(args)).sort(), expected.sort(), JSON.stringify(args));
  const first = async (args: string | object) => (await search(args)).results[0];
  return { v, search, ordered, finds, first };
}

test("a hit carries its place, and what its name and tags say", async (t) => {
  const { search } = await searching(t, {
    "議事録 2026-07-30 1145.md": "#work\n\n# 概要\n\n## 決定\n\n明日の会議で予算を決める\n",
    "sub/plain.md": "予算",
  });
  const { results, ...rest } = await search({ query: "予算", sort: "name" });
  assert.deepEqual(rest, { match: "all", total: 2, count: 2, limit: 50, truncated: false });
  assert.deepEqual(results, [
    { path: "sub/plain.md", title: "plain", line: 1, snippet: "予算" },
    {
      path: "議事録 2026-07-30 1145.md",
      filename: "議事録 2026-07-30 1145.md",
      title: "議事録 2026-07-30 1145",
      prefix: "議事録",
      datetime: "2026-07-30T11:45",
      date: "2026-07-30",
      time: "11:45",
      tags: ["work"],
      line: 7,
      heading: "決定",
      snippet: "明日の会議で予算を決める",
    },
  ]);
});

test("words match as substrings in any script, whatever their case and width", async (t) => {
  const { finds, first } = await searching(t, {
    "m.md": "明日の会議で予算を決める\n",
    "n.md": "ＡＰＩのｶﾞｲﾄﾞ\n",
    "z.md": "別件 Résumé かぎ\n",
    "ko.md": "회의록을 작성했다".normalize("NFD"),
    "th.md": "การประชุมวันนี้",
    "ar.md": "قرأت الكِتَاب",
    "ru.md": "Годовой БЮДЖЕТ",
    "hi.md": "यह किताबें हैं",
  });
  for (const query of ["予算", "会議 予算", "算", "会議で予算"]) await finds(query, "m");
  await finds("api ガイド", "n");
  assert.equal((await first("api ガイド")).snippet, "ＡＰＩのｶﾞｲﾄﾞ");
  await finds("ESUME", "z");
  for (const query of ["かき", "カイト", "議事録"]) await finds(query);
  const words = { ko: "회의록", th: "ประชุม", ar: "كتاب", ru: "бюджет", hi: "किताब" };
  for (const [name, query] of Object.entries(words)) await finds(query, name);
});

test("a snippet never splits a character", async (t) => {
  const fillers = ["𠮷", "🍣", "👨‍👩‍👧", "🇯🇵", "か\u3099", "ｶﾞ"];
  const files = fillers.flatMap((filler, at) =>
    [0, 1, 2].map((pad) => [`${at}${"x".repeat(pad)}.md`, `${filler.repeat(300)}key${filler.repeat(300)}\n`]),
  );
  const { search } = await searching(t, Object.fromEntries(files));
  const { results } = await search("key");
  assert.equal(results.length, files.length);
  for (const { path, snippet } of results) {
    assert.equal(snippet.replaceAll(fillers[Number(path[0])], ""), "…key…");
  }
});

test("the snippet goes where the words meet, even far down a long note", async (t) => {
  const { first } = await searching(t, {
    "long.md": `---\ntopic: otter\nowner: ada\n---\n${"the river runs\n".repeat(3000)}## Seen\nthe otter swam\n`,
  });
  const { line, heading, snippet } = await first("the otter");
  assert.deepEqual([line, heading, snippet], [3006, "Seen", "the otter swam"]);
  assert.equal((await first("ada")).line, 3);
  assert.equal((await first("long")).line, undefined);
});

test("BOM, CRLF and NFD change nothing", async (t) => {
  const text = "---\nk: v\n---\n# Café\n\nfirst line\nガイド line\n";
  const { search } = await searching(t, {
    "a/n.md": text,
    "b/n.md": `\ufeff${text.replaceAll("\n", "\r\n").normalize("NFD")}`,
  });
  for (const query of ["ガイド", "/line\\nガイド line$/", '"line\nガイド"', "match-case:Café", "/^---/"]) {
    const { results } = await search({ query, sort: "name" });
    const [a, b] = results.map((hit: object) => JSON.stringify({ ...hit, path: "" }).normalize());
    assert.equal(b, a, query);
    assert.equal(results.length, 2);
  }
});

test("Obsidian's operators", async (t) => {
  const { finds, first } = await searching(t, {
    "cake.md":
      "#food/sweet\n\n# Mix\nflour and sugar\nthen eggs\n\nbutter\n# Bake\noven\n- [ ] buy flour\n- [x] buy eggs\n",
    "bread.md": "---\ntags: [Food]\n---\nFlour\n\n- sugar\n- salt\n\n`#code` 2026-01-02\n",
    "work/plan.md": "#myjob/food\n\nbuy a cake\n",
    "work/cake photo.png": "x",
  });
  await finds("cake", "cake", "work/plan");
  await finds("content:cake", "work/plan");
  await finds("file:cake", "cake", "work/cake photo.png");
  await finds("path:work/ -file:.md", "work/cake photo.png");
  await finds("-flour OR file:bread", "work/plan", "bread");
  await finds("flour -(sugar eggs)", "bread");
  await finds('"flour and"', "cake");
  await finds('"and flour"');
  await finds("match-case:Flour", "bread");
  await finds("/\\d{4}-\\d\\d/", "bread");
  await finds("tag:#FOOD", "cake", "bread");
  await finds("tag:code OR tag:foo");
  await finds("tag:/^#my/", "work/plan");
  await finds("line:(flour sugar)", "cake");
  await finds("flour -line:(flour sugar)", "bread");
  await finds("block:(sugar then)", "cake");
  await finds("block:(sugar butter) OR block:(sugar salt)");
  await finds("section:(sugar butter)", "cake");
  await finds("section:(sugar oven)");
  await finds('task:""', "cake");
  await finds("task-todo:flour task-done:eggs", "cake");
  await finds("task-todo:eggs");
  assert.equal((await first("task:flour")).line, 10);
  assert.equal((await first('task-done:""')).line, 11);
});

test("properties", async (t) => {
  const { finds } = await searching(t, {
    "a.md": "---\nStatus: Draft copy\nn: 3\ndone: true\ndue: 2026-05-01\nlist: [x, y]\nblank:\n---\n",
    "b.md": '---\nstatus: draft\nn: 12\ndone: false\ndue: 2026-11-01\nlist: []\nblank: ""\n---\n',
    "c.md": "status: draft",
  });
  await finds("[status]", "a", "b");
  await finds("-[status]", "c");
  await finds("[status:draft]", "a", "b");
  await finds('[status:"draft"]', "b");
  await finds("[status:copy OR gone]", "a");
  await finds("[/^stat/:/copy$/]", "a");
  await finds("[n:<5]", "a");
  await finds("[n:>5]", "b");
  await finds("[n:>=3 <=12]", "a", "b");
  await finds("[status:>5]");
  await finds("[due:>2026-06-01]", "b");
  await finds("[done:TRUE]", "a");
  await finds("[done:FALSE]", "b");
  await finds("[list:x y]", "a");
  await finds("[list:EMPTY]", "b");
  await finds("[blank:null]", "a");
});

test("pasted text is searched as text", async (t) => {
  const lines = [
    "TypeError: f(x) failed (see a[0]",
    "git commit -m",
    "[WIP] rewrite",
    "Task: call Ada",
    "[[A b]]",
  ];
  const { finds } = await searching(t, Object.fromEntries(lines.map((line, at) => [`${at}.md`, line])));
  for (const [at, line] of lines.entries()) await finds(line, String(at));
});

test("a question, or words that nothing holds together, is ranked", async (t) => {
  const { search, ordered, finds } = await searching(t, {
    "backup.md": "Backing up a vault protects the notes. Run rsync -av nightly.",
    "garden.md": "#home\n\nWatering the garden is done in the morning.",
    "梅雨.md": "北海道には梅雨がない。",
    "猫.md": "猫は魚が好きだ。",
    "首都.md": "中国的首都是北京。",
  });
  for (const [query, best] of Object.entries({
    "When should I water my gardens?": "garden",
    "how are notes protected": "backup",
    "What does -av do?": "backup",
    "watered zebra": "garden",
    protecting: "backup",
    梅雨がないのはどこですか: "梅雨",
    猫に餌をやる方法: "猫",
    "中国的首都在哪里？": "首都",
  })) {
    const { match, limit, results } = await search(query);
    assert.deepEqual([match, limit, results[0].title], ["ranked", 10, best], query);
  }
  assert.deepEqual(await ordered("notes or mornings? tag:home"), ["garden"]);
  await finds({ query: "vault garden -rsync", match: "ranked" }, "garden");
  await finds({ query: "watered zebra", match: "all" });
  await finds("garden-hose");
  assert.equal((await search("zebra the")).match, "all");
});

test("titles, aliases, headings and nearness raise a note", async (t) => {
  const filler = "Other things were said. ".repeat(20);
  const { ordered } = await searching(t, {
    "a.md": `${filler}\nA heron came. Solar power. ${filler} Wind farm. ${filler}`,
    "b.md": `${filler}\n# Heron\n${filler} Solar farm. Wind power. ${filler}`,
    "c.md": `---\naliases: [Heron]\n---\n${filler.repeat(3)}`,
    "Heron.md": filler,
    "Notes on a heron seen in May.md": filler,
  });
  const order = await ordered("heron");
  assert.deepEqual([order[0], order.at(-1)], ["Heron", "a"]);
  assert.deepEqual(await ordered("solar farm"), ["b", "a"]);
  assert.deepEqual(await ordered("wind farm"), ["a", "b"]);
});

test("phrase and regex modes take the query as it is", async (t) => {
  const { v, finds } = await searching(t, { "a.md": "x OR y\n", "b.md": `y x\n${"a".repeat(60)}!` });
  await finds({ query: "X or Y", match: "phrase" }, "a");
  await finds({ query: "^y\\s", match: "regex" }, "b");
  assert.equal((await v.fail("search_notes", { query: "(", match: "regex" })).code, "INVALID_QUERY");
  assert.equal((await v.fail("search_notes", { query: "/(a+)+$/" })).code, "TIMEOUT");
  await finds("/a+!/", "b");
});

test("filters and orders", async (t) => {
  const [early, late, later, day] = [
    "Idea 2026-07-29 0900",
    "Memo 2026-07-30 1145",
    "Memo 2026-07-30 1145-2",
    "log/2026-07-31",
  ];
  const { v, finds, ordered } = await searching(t, {
    [`${early}.md`]: "#a #b\n\ntext",
    [`${late}.md`]: "text #A/sub",
    [`${later}.md`]: "text",
    [`${day}.md`]: "---\ntags: b\n---\n",
    "logbook.md": "text",
  });
  const times = { [early]: 2025, [late]: 2021, [later]: 2022, [day]: 2023, logbook: 2020 };
  for (const [name, year] of Object.entries(times)) {
    fs.utimesSync(path.join(v.root, `${name}.md`), new Date(year, 5), new Date(year, 5));
  }
  await eventually(async () =>
    assert.deepEqual(await ordered({ sort: "modified" }), [early, day, later, late, "logbook"]),
  );
  assert.deepEqual(await ordered({}), [day, later, late, early, "logbook"]);
  await finds({ modifiedSince: "2023-01-01" }, early, day);
  await finds({ tags: ["#a"] }, early, late);
  await finds({ tags: ["a", "b"] }, early);
  await finds({ tags: ["a/sub", "b"], tagMode: "or" }, early, late, day);
  await finds({ from: "2026-07-30", to: "2026-07-30" }, late, later);
  await finds({ from: "2026-07-30T11:46" }, day);
  await finds({ to: "2026-07-30T11:44", query: "text" }, early);
  await finds({ prefix: "me" }, late, later);
  await finds({ folder: "Log/" }, day);
  assert.equal((await v.fail("search_notes", { folder: "nope" })).code, "FILE_NOT_FOUND");
  assert.match((await v.fail("search_notes", { from: "2026-02-30" })).message, /from is not a real date/);
  assert.match(
    (await v.fail("search_notes", { from: "2026-02-02", to: "2026-02-01" })).message,
    /later than/,
  );
});

test("pages cover every match once", async (t) => {
  const files = Array.from({ length: 260 }, (_, at) => [
    `n${at}.md`,
    `red ${"pad ".repeat(at % 70)}fox ${"語".repeat(99)}`,
  ]);
  const { search } = await searching(t, Object.fromEntries(files));
  for (const limit of [7, 9999]) {
    const seen: string[] = [];
    for (let next = { offset: 0 }; next;) {
      const reply = await search({ query: "red fox", limit, ...next });
      assert.deepEqual(
        [reply.total, reply.limit, reply.truncated],
        [260, Math.min(limit, 500), "next" in reply],
      );
      seen.push(...reply.results.map((hit: any) => hit.path));
      next = reply.next;
    }
    assert.deepEqual(seen.sort(), files.map(([name]) => name).sort());
  }
});

test("a canvas is searched by what it shows", async (t) => {
  const canvas = {
    nodes: [{ id: "1", type: "text", text: "first\nquokka" }],
    edges: [{ id: "2", label: "feeds" }],
  };
  const { finds, first } = await searching(t, {
    "map.canvas": JSON.stringify(canvas),
    "bad.canvas": "{nodes",
  });
  assert.deepEqual(await first("quokka"), {
    path: "map.canvas",
    filename: "map.canvas",
    title: "map",
    snippet: "quokka feeds",
  });
  await finds("nodes");
});

test("excluded files, hidden paths and secrets are not found", async (t) => {
  const { finds } = await searching(
    t,
    {
      ".obsidian/app.json": JSON.stringify({ userIgnoreFilters: ["Archive/"] }),
      "Archive/a.md": "open",
      "private/b.md": "open",
      "n.md": "open ==Aurora== text\n\n> [!SECRET]\n> fee 5000yen\n",
    },
    { hideSecrets: true, hiddenPaths: ["private"] },
  );
  await finds("open", "n");
  for (const query of ["Aurora", "5000yen", "/5000y/"]) await finds(query);
});

test("results follow changes on disk", async (t) => {
  const { v, finds } = await searching(t, { "a.md": "walrus", "b.md": "walrus" });
  await finds("walrus", "a", "b");
  await v.vault.update("a", () => "narwhal");
  await finds("walrus", "b");
  fs.renameSync(path.join(v.root, "b.md"), path.join(v.root, "c.md"));
  await eventually(() => finds("walrus OR narwhal", "a", "c"));
});

test("a bare #tag is found in the tags property too", async (t) => {
  const { finds } = await searching(t, {
    "head.md": "---\ntags: [music/jazz]\n---\nx",
    "body.md": "x #music",
    "word.md": "x music",
  });
  await finds("#music", "head", "body");
  await finds("x -#music", "word");
  await finds('"#music"', "body");
});

test("tags and properties are found when YAML spells them with escapes", async (t) => {
  const { finds } = await searching(t, {
    "escaped.md": '---\ntags: ["\\u4ed5\\u4e8b"]\n"\\u72b6\\u614b": done\n---\n',
    "other.md": "仕事 状態",
  });
  // The first search scans, and later ones use the index.
  for (const args of ["tag:仕事", { tags: ["仕事"] }, "[状態:done]", "tag:仕事"])
    await finds(args, "escaped");
  await finds("-tag:仕事", "other");
});

test("pasted text with signs that stand alone is tried as written first", async (t) => {
  const { finds } = await searching(t, { "task.md": "- [ ] call Ada", "prose.md": "A well-known [[call]]" });
  await finds("- [ ] call", "task");
  await finds("Ada - call", "task");
});

test("a hit for a property shows that property", async (t) => {
  const { first } = await searching(t, {
    "a.md": "---\nyear: 1982\nRating: 7\ncast:\n  - Ada\n  - Bo\n---\nText",
  });
  const [rating, cast] = [await first("[rating:>5]"), await first("[cast:Bo]")];
  assert.deepEqual([rating.line, rating.snippet, cast.snippet], [3, "Rating: 7", "cast: - Ada - Bo"]);
});

test("a long note that was searched before is read as it is now", async (t) => {
  const filler = "Übung macht den Meister.\n".repeat(2000);
  const long = (word: string) => `${filler}The heron eats ${word}.\n`;
  const { v, first, search } = await searching(t, { "a.md": long("carp"), "b.md": `\n${long("eels")}` });
  for (let round = 0; round < 2; round++) {
    const { results } = await search({ query: "heron eats", sort: "name" });
    assert.deepEqual(
      results.map(({ line, snippet }: any) => [line, snippet]),
      [
        [2001, "The heron eats carp."],
        [2002, "The heron eats eels."],
      ],
    );
  }
  await v.call("replace_in_note", {
    note: "a",
    oldText: "The heron eats carp",
    newText: "Carp feed the heron",
  });
  assert.equal((await first("heron carp")).snippet, "Carp feed the heron.");
});

test("a number counts for more before the counter that the query gives it", async (t) => {
  const { ordered } = await searching(t, {
    "a.md": "第7回の大会は3位で終わった。会場は遠かった。",
    "b.md": "第3回の大会は7位で終わった。会場は遠かった。",
  });
  assert.deepEqual(await ordered("大会の3回はどこですか？"), ["b", "a"]);
  assert.deepEqual(await ordered("大会の7回はどこですか？"), ["a", "b"]);
  assert.deepEqual(await ordered("3位だった大会はどこですか？"), ["a", "b"]);
  assert.deepEqual(await ordered("7位だった大会はどこですか？"), ["b", "a"]);
});
