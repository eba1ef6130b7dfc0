import assert from "node:assert/strict";
import { test } from "node:test";
import { mediaNamesIn } from "../../core/check/facts.ts";
import { seeded } from "../support/random.ts";
import { openVault } from "../support/vault.ts";

const found = async (client, check, args = {}) =>
  (await client.call("check_vault", { checks: [check], ...args }))[check].items ?? [];
const paths = async (client, check, args = {}) => (await found(client, check, args)).map(({ path }) => path);

const UNTIDY = {
  "My Plan.md": "---\naliases: [計画]\nkind: [a]\ntags: [project]\n---\n## Next steps\n\ntext ^id-1\n",
  "b.md":
    "---\nkind: [b]\ntags: [project]\n---\n[[my-plan|p]] [[計画]]\n[n](My%20Plan.md#next-steps) ![[My Plan#^id1]]\n",
  "c.md": "---\nkind: c\n---\n#projects\n",
  "x/same.md": "x",
  "x/i.md": "[[same]]",
  "y/z/same.md": "y",
  "Untitled.md": " \n",
  "c (conflicted copy 2027-01-02).md": "only here\n",
  "text.md": "twice\n",
  "text 2.md": "\uFEFFtwice\r\n",
  "old.png": "",
};

test("each fault is found at its place, and its fix mends it", async (t) => {
  const v = await openVault(t, UNTIDY);
  const counts = async () =>
    Object.fromEntries(
      Object.entries<any>(await v.call("check_vault")).flatMap(([name, { total }]) =>
        total ? [[name, total]] : [],
      ),
    );
  assert.deepEqual(await counts(), {
    missingFiles: 2,
    missingHeadings: 1,
    missingBlocks: 1,
    ambiguousLinks: 1,
    unusedAttachments: 1,
    emptyNotes: 1,
    duplicateNotes: 1,
    conflictCopies: 2,
    mixedTypes: 1,
    similarTags: 1,
  });
  assert.deepEqual(
    (await found(v, "missingBlocks")).map(({ path, line }) => [path, line]),
    [["b.md", 6]],
  );
  for (const check of Object.keys(await counts()))
    for (const { fix } of await found(v, check)) if (fix) await v.call(fix.tool, fix.args);
  assert.deepEqual(await counts(), { conflictCopies: 1 });
  assert.match(
    v.files()["b.md"],
    /\[\[My Plan\|p\]\] \[\[My Plan\|計画\]\]\n\[n\]\(My%20Plan.md#Next%20steps\) !\[\[My Plan#\^id-1\]\]/,
  );
  assert.equal(v.files()["x/i.md"], "[[x/same|same]]");
});

test("an attachment that anything may use is not called unused", async (t) => {
  const uses = {
    "html.md": '<img src="img/a%20b.png">',
    "property.md": "---\ncover: img/cover.png\n---\n",
    "comment.md": "%% ![[comment.png]] %%",
    "Archive/excluded.md": "![[excluded.png]]",
    "T/template.md": "![[template.png]]",
    "c.canvas": JSON.stringify({ nodes: [{ id: "1", type: "file", file: "img/card.png" }] }),
    "b.base": 'formulas:\n  p: image("base.png")\n',
    "web.md": "![](https://example.org/raw/img/%E5%86%99%E7%9C%9F.png?raw=1)",
    "gallery.md": "```img-gallery\npath: trip\n```\n",
    "publish.css": "a { background: url(img/style.png) }",
    ".obsidian/bookmarks.json": JSON.stringify({ items: [{ type: "file", path: "img/marked.png" }] }),
    ".obsidian/app.json": JSON.stringify({ userIgnoreFilters: ["Archive/"] }),
    ".obsidian/templates.json": JSON.stringify({ folder: "T" }),
  };
  const names = [
    "a b",
    "cover",
    "comment",
    "excluded",
    "template",
    "card",
    "base",
    "写真",
    "style",
    "marked",
    "over",
    "spare",
  ];
  const v = await openVault(t, {
    ...uses,
    ...Object.fromEntries(names.map((name) => [`img/${name}.png`, ""])),
    "trip/1.jpg": "",
    "user.js": "",
  });
  assert.deepEqual(await paths(v, "unusedAttachments"), ["img/over.png", "img/spare.png"]);
  await v.call("append_to_note", { note: "web", content: "![[over.png]]" });
  assert.deepEqual(await paths(v, "unusedAttachments"), ["img/spare.png"]);
});

test("a client that may not see every link, or may not delete, is offered no deletion", async (t) => {
  const files = {
    "Private/p.md": "![[a.png]]",
    "s.md": "==![[b.png]]==",
    "a.png": "",
    "b.png": "",
    "c.png": "",
  };
  const v = await openVault(t, files);
  const secret = await openVault(t, files, { hideSecrets: true });
  for (const client of [v.connect({ policy: { hiddenPaths: ["Private"] } }), secret]) {
    const { items, caution } = (await client.call("check_vault")).unusedAttachments;
    assert.ok(caution && items.length === 2 && items.every(({ fix }) => !fix));
  }
  for (const policy of [{ readOnly: true }, { toolsets: ["explore"] }])
    assert.deepEqual(await found(v.connect({ policy }), "unusedAttachments"), [{ path: "c.png", size: 0 }]);
});

test("what only looks like a fault is left alone", async (t) => {
  const v = await openVault(t, {
    "Chapter.md":
      "---\nday: 2027-01-02\nnote:\n---\n[[doc.pdf#page=2]] [[Chapter 2#]] [[Chapter 2#^a1]] `[[code]]` #y2026 #y2027 #a/b #a/c #cat #car #css #cs #clientA #clientB",
    "Chapter 2.md": "---\nday: 2027-01-03T10:00\nnote: x\n---\nquite another text：^a1",
    "Chapter (conflict resolution).md": "on quarrels",
    "doc.pdf": "",
    "T/t.md": "---\nday: {{date}\n---\n[[Someone]]",
    ".obsidian/templates.json": JSON.stringify({ folder: "T" }),
  });
  const { checked, notice, ...checks } = await v.call("check_vault");
  assert.deepEqual(
    Object.values<any>(checks).filter(({ total }) => total > 0),
    [],
  );
  assert.deepEqual([checked, notice.slice(0, 2)], [4, "1 "]);
  assert.deepEqual(await paths(v, "invalidYaml", { folder: "T" }), ["T/t.md"]);
});

test("unreadable files are named, long lists come in pages, and an unknown check is refused", async (t) => {
  const links = Array.from({ length: 130 }, (_, at) => `[[n${at}]]`).join("\n");
  const v = await openVault(t, { "a.md": links, "sjis.md": Buffer.from([0x82, 0xa0]), "c.canvas": "{" });
  assert.deepEqual(await paths(v, "unreadable"), ["c.canvas", "sjis.md"]);
  const lines = [];
  for (let next = {}; next;) {
    const { missingFiles } = await v.call("check_vault", next);
    lines.push(...missingFiles.items.map(({ line }) => line));
    ({ next } = missingFiles);
  }
  assert.deepEqual(
    lines,
    Array.from({ length: 130 }, (_, at) => at + 1),
  );
  assert.match((await v.fail("check_vault", { checks: ["links"] })).message, /missingFiles/);
});

test("an attachment's name is found whatever stands before it", () => {
  const random = seeded(3);
  const pieces = ["/", '"', "\n", "%", "%E5", " ", "[[", ".png", "写", "\\", "x".repeat(300)];
  for (let round = 0; round < 500; round++) {
    const lead = Array.from({ length: random.int(0, 8) }, () => random.pick(pieces)).join("");
    assert.ok(mediaNamesIn(`${lead} My%20図.PNG)`).at(-1)!.endsWith(" my 図.png"));
  }
});

test("a name that YAML spells with escapes is a use", async (t) => {
  const v = await openVault(t, {
    "n.md": "---\na: 'Jo''s.png'\nb: \"th\\xE9.png\"\nc: long\n  name.png\n---\n",
    ...Object.fromEntries(["Jo's", "thé", "long name", "spare"].map((name) => [`${name}.png`, ""])),
  });
  assert.deepEqual(await paths(v, "unusedAttachments"), ["spare.png"]);
});

test("only a picture that nothing may be showing is offered for deletion", async (t) => {
  const offered = async (more) => {
    const v = await openVault(t, {
      "Art/2027/a.png": "",
      "b.png": "",
      "book.pdf": "",
      "talk.mp3": "",
      ...more,
    });
    const items = await found(v, "unusedAttachments");
    assert.equal(items.length, 4);
    return items.filter(({ fix }) => fix).map(({ path }) => path);
  };
  assert.deepEqual(await offered({ "n.base": 'filters: file.ext == "md"\n' }), ["Art/2027/a.png", "b.png"]);
  assert.deepEqual(await offered({ "n.base": 'filters: file.inFolder("Art")\n' }), ["b.png"]);
  const settings = {
    ".obsidian/community-plugins.json": '["maps"]',
    ".obsidian/plugins/maps/data.json": '{"m":"b.png"}',
  };
  assert.deepEqual(await offered(settings), ["Art/2027/a.png"]);
  for (const code of [
    { "n.base": 'formulas:\n  c: image(file.basename + ".png")\n' },
    { "n.base": "filters: '!file.ext.containsAny(\"md\")'\n" },
    { "n.md": "```dataviewjs\ndv.span(`![[${name}.png]]`)\n```\n" },
    { "view.js": "files.filter((f) => /\\.(png|jpg)$/.test(f.path))" },
  ])
    assert.deepEqual(await offered(code), []);
});
