import assert from "node:assert/strict";
import { test } from "node:test";
import { MAX_REPLY_BYTES } from "../../core/base/limits.ts";
import { pdf, png } from "../core/media/fixtures.ts";
import { seeded } from "../support/random.ts";
import { openVault } from "../support/vault.ts";

type Vault = Awaited<ReturnType<typeof openVault>>;

/** Follows `next` to the end. No reply may have needed the last-resort cut. */
async function pages(v: Vault, args: object) {
  const replies = [];
  for (let next = {}; next; next = replies.at(-1).next) {
    const text = await v.text("read_note", { ...args, ...next });
    assert.ok(Buffer.byteLength(text) <= MAX_REPLY_BYTES);
    replies.push(JSON.parse(text));
    assert.equal(replies.at(-1).notice, undefined);
  }
  return replies;
}

const joined = async (v: Vault, args: object) =>
  (await pages(v, args)).map((r) => r.body ?? r.content).join("");

const trip = "---\nid: 7\n---\n#go\n\n# Trip\n## Bags\nsocks ^s1\n\n### Small\nkey\n## Food\nrice #eat\n";

test("a note comes with its name's parts, tags and properties, and its body without the head", async (t) => {
  const title = "議事録 2026-07-30 1145-2";
  const v = await openVault(t, { [`${title}.md`]: `\uFEFF${trip}`, "3. Areas/Node.js.md": "runtime\n" });
  const { hash, ...reply } = await v.call("read_note", { title });
  assert.deepEqual(reply, {
    path: `${title}.md`,
    filename: `${title}.md`,
    title,
    prefix: "議事録",
    datetime: "2026-07-30T11:45",
    tags: ["go", "eat"],
    frontmatter: { id: 7 },
    body: trip.slice(trip.indexOf("# Trip")),
  });
  const raw = await v.call("read_note", { title, raw: true });
  assert.deepEqual([raw.content, raw.hash, raw.body], [`\uFEFF${trip}`, hash, undefined]);
  assert.equal((await v.call("read_note", { note: "Node.js" })).path, "3. Areas/Node.js.md");
});

test("a section, block or line window, by argument or by link text", async (t) => {
  const v = await openVault(t, {
    "a/My Trip.md": trip,
    "C.md": "# notes\nwrong\n",
    "b/C# notes.md": "right\n",
  });
  const body = async (note: string, args = {}) => (await v.call("read_note", { note, ...args })).body;
  const bags = "## Bags\nsocks ^s1\n\n### Small\nkey\n";
  assert.equal(await body("My Trip", { section: "Trip > Bags" }), bags);
  for (const link of [
    "[[My Trip#Bags|x]]",
    "![[my trip#Trip#Bags]]",
    "My Trip#Bags",
    "[t](../a/My%20Trip.md#Bags)",
  ]) {
    assert.equal(await body(link), bags, link);
  }
  assert.equal(await body("My Trip", { block: "S1" }), "socks ^s1");
  assert.equal(await body("[[My Trip#^s1]]"), "socks ^s1");
  assert.equal(await body("C# notes"), "right\n");
  const window = await v.call("read_note", { note: "My Trip", offset: 2, limit: 3 });
  assert.deepEqual(
    [window.body, window.startLine, window.endLine, window.totalLines, window.next],
    ["id: 7\n---\n#go\n", 2, 4, 13, { offset: 5 }],
  );
  assert.equal(await joined(v, { note: "My Trip", section: "Bags", limit: 2 }), bags);

  assert.ok((await v.fail("read_note", { note: "[[My Trip#Bgas]]" })).headings.includes("## Bags"));
  assert.match((await v.fail("read_note", { note: "My Trip", offset: 14 })).message, /last line, 13/);
  assert.equal((await v.fail("read_note", {})).code, "INVALID_ARGUMENT");
});

test("problems are reported and the text is still given", async (t) => {
  const v = await openVault(t, {
    "n.md": "---\ntitle: Plan: phase two\n---\nfindme\n",
    "old.md": Buffer.from("k/qWe4zqCg==", "base64"),
    "a/Twin.md": "# H\none\n# H\ntwo\n",
    "bb/Twin.md": "",
    ".obsidian/x.md": "hush\n",
  });
  const broken = await v.call("read_note", { note: "n" });
  assert.deepEqual([broken.body, broken.yamlProblem.line], ["findme\n", 2]);
  assert.match((await v.call("read_note", { note: "old" })).warning, /UTF-8/);
  const twin = await v.call("read_note", { note: "Twin", section: "H" });
  assert.deepEqual([twin.ambiguous, twin.body], [["bb/Twin.md"], "# H\none\n"]);
  assert.match(twin.warning, /line 3/);
  for (const note of [".obsidian/x.md", "[[.obsidian/x]]", "../x#a"]) await v.fail("read_note", { note });
});

test("a long note gives its first page and an outline that spans it", async (t) => {
  const sections = Array.from(
    { length: 600 },
    (_, index) => `${index % 100 ? "###" : "#"} 見出し${index}\n${"本文".repeat(30)}\n`,
  );
  const v = await openVault(t, { "n.md": `---\na: 1\n---\n${sections.join("")}` });
  const [first, ...rest] = await pages(v, { note: "n" });
  assert.deepEqual([first.frontmatter, first.startLine, first.totalHeadings], [{ a: 1 }, 4, 600]);
  assert.deepEqual(first.outline.at(-1), { level: 1, text: "見出し500", line: 1004 });
  assert.ok(rest.every(({ body, outline }) => body.endsWith("\n") && !outline));
  assert.equal(await joined(v, { note: "n" }), sections.join(""));
});

test("every byte is reached by paging: a 1 MB line, huge frontmatter, any characters", async (t) => {
  const random = seeded(5);
  const pieces = ["a", "語", "𠮷", '"', "\\", "\u0001", "\t", "\r\n", "\n", "\r", "# h\n", " #tag"];
  const noise = () =>
    random.some(5, 30, () => random.pick(pieces).repeat(random.pick([1, 3, 500, 6000]))).join("");
  const keys = Array.from({ length: 3000 }, (_, index) => `key${index}: value`);
  const tags = Array.from({ length: 9000 }, (_, index) => `#t${index}`);
  const files = {
    "line.md": `\uFEFF${"語𠮷x".repeat(131_072)}`,
    "head.md": `---\n${keys.join("\n")}\n---\n${tags.join(" ")}\n\nshort\n`,
    "empty.md": "",
    "data.csv": noise(),
    ...Object.fromEntries(random.some(8, 8, (index) => [`r${index}.md`, noise()])),
  };
  const v = await openVault(t, files);
  for (const [note, text] of Object.entries(files)) {
    assert.ok((await joined(v, { note, raw: true })) === text, note);
    if (note.endsWith(".md"))
      assert.ok((await joined(v, { note })) === (await v.vault.read(note)).body, note);
  }
  const head = await v.call("read_note", { note: "head" });
  assert.deepEqual(
    [head.body, head.omitted, head.truncated],
    ["short\n", ["tags", "frontmatter"], undefined],
  );
});

test("embeds stand beside the text, except in code, in a cycle or when missing", async (t) => {
  const v = await openVault(t, {
    "a.md": "A ![[b]] `![[b]]` ![[p.png]] ![[gone]]\n![[#Own]]\n# Own\nmine\n",
    "b.md": "---\nx: 1\n---\nB ![[a]] ![[c#^q]] ![[c#Nope]]\n",
    "c.md": "skip\n\nquote ^q\n",
    "p.png": png(1, 1),
  });
  const reply = await v.call("read_note", { note: "a", expandEmbeds: true });
  assert.equal(reply.body, v.files()["a.md"]);
  assert.deepEqual(reply.expansions, [
    { source: "![[b]]", line: 1, path: "b.md", text: "B ![[a]] ![[c#^q]] ![[c#Nope]]\n" },
    { source: "![[c#^q]]", in: "b.md", line: 4, path: "c.md", text: "quote ^q" },
    { source: "![[#Own]]", line: 2, path: "a.md", text: "# Own\nmine\n" },
  ]);
  assert.deepEqual(reply.unexpanded, [
    { link: "![[a]]", reason: "CYCLE" },
    { link: "![[c#Nope]]", reason: "HEADING_NOT_FOUND" },
    { link: "![[gone]]", reason: "FILE_NOT_FOUND" },
  ]);
});

test("embeds that multiply stay within one reply, and hidden notes stay out", async (t) => {
  const levels = Array.from({ length: 12 }, (_, level) => [`n${level}.md`, `![[n${level + 1}]] `.repeat(40)]);
  const files = { ...Object.fromEntries(levels), "open.md": "![[private/x]]", "private/x.md": "hush" };
  const v = await openVault(t, files, { hiddenPaths: ["private"] });
  const replies = await pages(v, { note: "n0", expandEmbeds: true });
  assert.deepEqual([replies.length, replies[0].unexpanded[0].reason], [1, "TOO_DEEP"]);
  assert.doesNotMatch(await v.text("read_note", { note: "open", expandEmbeds: true }), /hush/);
});

test("a picture comes as image content; a broken one and other binaries as metadata", async (t) => {
  const picture = png(8, 4);
  const v = await openVault(t, {
    "i/a.png": picture,
    "bad.png": "text",
    "b.zip": Buffer.from([80, 75, 0, 255]),
    "s.mp3": "ID3",
  });
  const { content, text } = await v.reply("read_note", { note: "![[a.png|200]]" });
  assert.deepEqual(content[1], { type: "image", mimeType: "image/png", data: picture.toString("base64") });
  assert.deepEqual([JSON.parse(text).path, JSON.parse(text).width], ["i/a.png", 8]);
  for (const note of ["bad.png", "b.zip", "s.mp3"]) {
    const reply = await v.reply("read_note", { note });
    const { kind, size, content } = JSON.parse(reply.text);
    assert.deepEqual([reply.content.length, kind, size > 0, content], [1, "binary", true, undefined]);
  }
});

test("a PDF gives its text by page, in Japanese too", async (t) => {
  const long = Array.from({ length: 300 }, (_, line) => `第${line}行${"予算".repeat(30)}`).join("\n");
  const v = await openVault(t, {
    "d/a.pdf": pdf(["日本語の資料", "second", long, "end"]),
    "bad.pdf": "%PDF-no",
  });
  const linked = await v.call("read_note", { note: "a.pdf#page=2" });
  assert.deepEqual([linked.totalPages, linked.pages], [4, [{ page: 2, text: "second" }]]);
  const texts = ["", "", "", ""];
  for (const reply of await pages(v, { note: "a.pdf" }))
    for (const { page, text } of reply.pages) texts[page - 1] += text;
  assert.deepEqual(texts, ["日本語の資料", "second", long, "end"]);
  assert.match((await v.fail("read_note", { note: "a.pdf", offset: 5 })).message, /has 4/);
  assert.match((await v.call("read_note", { note: "bad.pdf" })).warning, /could not be read/);
});

test("a canvas gives its nodes and edges; a base or a broken canvas its text", async (t) => {
  const nodes = Array.from({ length: 200 }, (_, id) => ({
    id: `${id}`,
    type: "text",
    text: "付箋".repeat(30),
    x: id,
    y: 0,
  }));
  const edges = nodes.map(({ id }) => ({ id: `e${id}`, fromNode: "0", toNode: id }));
  const v = await openVault(t, {
    "c.canvas": JSON.stringify({ nodes, edges }),
    "huge.canvas": JSON.stringify({ nodes: [{ id: "1", text: "語".repeat(30_000) }] }),
    "bad.canvas": "{oops",
    "b.base": "views: []\n",
  });
  const replies = await pages(v, { note: "[[c.canvas]]" });
  assert.deepEqual([replies.flatMap((r) => r.nodes), replies.flatMap((r) => r.edges)], [nodes, edges]);
  assert.match((await pages(v, { note: "huge.canvas" }))[0].warning, /raw/);
  const bad = await v.call("read_note", { note: "bad.canvas" });
  assert.deepEqual([bad.content, /JSON/.test(bad.warning)], ["{oops", true]);
  assert.equal(await joined(v, { note: "![[b.base#View]]" }), "views: []\n");
});

test("in secret mode, only text that was masked is returned", async (t) => {
  const v = await openVault(
    t,
    {
      "n.md": "![[e]]",
      "e.md": "is ==Aurora==",
      "a.txt": "==Aurora==",
      "a.svg": "<svg><text>Aurora</text></svg>",
      "a.pdf": pdf(["Aurora"]),
      "a.canvas": JSON.stringify({ nodes: [{ id: "1", type: "text", text: "==Aurora==" }] }),
    },
    { hideSecrets: true },
  );
  const text = await v.text("read_note", {
    notes: ["n", "a.txt", "a.svg", "a.pdf", "a.canvas"],
    expandEmbeds: true,
  });
  assert.doesNotMatch(text, /Aurora/);
  assert.deepEqual([text.match(/SECRET:/g)?.length, text.match(/withheld/g)?.length], [2, 3]);
});

test("several notes share one reply: short ones whole, and a failure is its own", async (t) => {
  const long = "長い行です\n".repeat(5000);
  const many = Array.from({ length: 30 }, (_, index) => `m${index}`);
  const v = await openVault(t, {
    "long.md": long,
    "s.md": "short\n",
    "p.png": png(2, 2),
    ...Object.fromEntries(many.map((name) => [`${name}.md`, long])),
  });
  const { text, content } = await v.reply("read_note", { notes: ["long", "nope", "s", "m0", "p.png"] });
  const [first, missing, short, second] = JSON.parse(text).notes;
  assert.deepEqual([missing.error.code, short.body, content.length], ["FILE_NOT_FOUND", "short\n", 2]);
  assert.ok(first.next && Math.abs(first.body.length - second.body.length) < 50 && text.length > 8000);
  const paths = (await pages(v, { notes: many })).flatMap(({ notes }) =>
    notes.map(({ title }: any) => title),
  );
  assert.deepEqual(paths, many);
  assert.equal((await pages(v, { notes: Array(9).fill("p.png") })).length, 3);
});

test("an embedded base becomes a table of its view, seen from the note", async (t) => {
  const v = await openVault(t, {
    "Ada.md": "![[Books.base#Own]]\n\n![[Books.base#Gone]]\n",
    "One.md": '---\nauthor: "[[Ada]]"\nmotto: a|b\n---\n',
    "Two.md": '---\nauthor: "[[Bo]]"\n---\n',
    "Books.base":
      "views:\n  - type: table\n    name: Own\n    filters: author == this\n    order: [file.name, motto]\n",
  });
  const { expansions, unexpanded } = await v.call("read_note", { note: "Ada", expandEmbeds: true });
  assert.equal(expansions[0].text, "| path | motto |\n| --- | --- |\n| One.md | a\\|b |\n\n(1 of 1 rows)");
  assert.deepEqual(unexpanded, [{ link: "![[Books.base#Gone]]", reason: "INVALID_ARGUMENT" }]);
});

test("a canvas that nests too deeply comes as text, with a warning", async (t) => {
  const v = await openVault(t, {
    "c.canvas": `{"nodes":[{"x":${"[".repeat(10_000)}${"]".repeat(10_000)}}]}`,
  });
  const { warning, content } = await v.call("read_note", { note: "c.canvas" });
  assert.match(warning, /64 levels/);
  assert.ok(content.startsWith('{"nodes"'));
});
