import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { isWithin, joinPath } from "../../../core/base/paths.ts";
import { LinkResolver } from "../../../core/links/resolver.ts";
import { seeded } from "../../support/random.ts";
import type { Files } from "../../support/scratch.ts";
import { openVault } from "../../support/vault.ts";
import {
  destinations,
  FOLDERS,
  randomPaths,
  randomTarget,
  randomText,
  TITLES,
} from "../links/random-vault.ts";

/** Checks a move's dry run, its result and its undo. `changed` has null for what is gone. */
function moves(name: string, files: Files, from: string, to: string, changed: Record<string, string | null>) {
  test(name, async (t) => {
    const v = await openVault(t, files);
    const { dryRun, diffs, ...planned } = await v.call("move_note", { from, to, dryRun: true });
    assert.ok(diffs.length > 0);
    assert.deepEqual([dryRun, v.files()], [true, files]);
    const { change, ...done } = await v.call("move_note", { from, to });
    assert.deepEqual(done, planned);
    const expected = Object.entries({ ...files, ...changed }).filter(([, text]) => text !== null);
    assert.deepEqual(v.files(), Object.fromEntries(expected));
    assert.equal((await v.call("undo", {})).undid, change);
    assert.deepEqual(v.files(), files);
  });
}

const everyKind = (name: string, encoded: string, embedded = name) =>
  `\uFEFF---\r\nup: "[[${name}]]"\r\n---\r\n[[${name}#Diet|Cat]] ![[${embedded}#^p]] [[Catalog]] \`[[Cat]]\` ` +
  `[Cat](${encoded}.md#Diet) [c](<${name}.md>) %% [[${name}.md]] %%\r\n\r\n| a |\r\n|---|\r\n| [[${name}\\|c]] |`;

moves(
  "a rename follows every kind of link",
  { "Cat.md": "# Diet\n", "i.md": everyKind("Cat", "Cat", "cat") },
  "Cat",
  "Big Lynx",
  { "Cat.md": null, "Big Lynx.md": "# Diet\n", "i.md": everyKind("Big Lynx", "Big%20Lynx") },
);

moves(
  "each link keeps its style",
  {
    "a/b/N.md": "",
    "a/S.md": "[[N]] [[a/b/N]] [[/a/b/N]] [x](b/N.md) [x](./b/N.md)",
    "c/T.md": "[[../a/b/N]] [[b/N]]",
  },
  "a/b/N.md",
  "c/d/",
  {
    "a/b/N.md": null,
    "c/d/N.md": "",
    "a/S.md": "[[N]] [[c/d/N]] [[/c/d/N]] [x](../c/d/N.md) [x](../c/d/N.md)",
    "c/T.md": "[[d/N]] [[d/N]]",
  },
);

moves(
  "the moved note's own links keep their files",
  { "a/S.md": "![](img/p.png) [[N]] [[./Gone]] [[#H]]", "a/img/p.png": "", "a/N.md": "", "b/N.md": "" },
  "S",
  "b",
  { "a/S.md": null, "b/S.md": "![](../a/img/p.png) [[a/N]] [[./Gone]] [[#H]]" },
);

moves(
  "a vault of relative links stays one",
  { ".obsidian/app.json": '{"newLinkFormat":"relative"}', "a/S.md": "[n](N.md)", "a/N.md": "" },
  "N",
  "/",
  { "a/N.md": null, "N.md": "", "a/S.md": "[n](../N.md)" },
);

moves(
  "a link that the new name would capture is spelled out",
  { "x.md": "", "a/N.md": "", "i.md": "[[N]] [[x]]" },
  "x",
  "N",
  {
    "x.md": null,
    "N.md": "",
    "i.md": "[[a/N]] [[N]]",
  },
);

moves("only the letter case changes", { "cat.md": "", "i.md": "[[cat]]" }, "cat.md", "Cat.md", {
  "cat.md": null,
  "Cat.md": "",
  "i.md": "[[Cat]]",
});

moves("only a folder's letter case changes", { "dir/n.md": "", "i.md": "[[dir/n]]" }, "dir", "Dir", {
  "dir/n.md": null,
  "Dir/n.md": "",
  "i.md": "[[Dir/n]]",
});

moves(
  "a quote in the name leaves YAML valid",
  { "a.md": "", "i.md": `---\nx: '[[a]]' # c\ny: ["[[a|A]]", '[l](a.md)']\n---\n` },
  "a",
  "Tom's",
  {
    "a.md": null,
    "Tom's.md": "",
    "i.md": `---\nx: '[[Tom''s]]' # c\ny: ["[[Tom's|A]]", '[l](Tom''s.md)']\n---\n`,
  },
);

moves(
  "decomposed and percent-encoded Japanese",
  {
    ["ガイド.md".normalize("NFD")]: "",
    "i.md": `[[${"ガイド".normalize("NFD")}]]`,
    "j.md": `[x](${encodeURI("ガイド.md")})`,
  },
  "ガイド",
  "手引き",
  {
    ["ガイド.md".normalize("NFD")]: null,
    "手引き.md": "",
    "i.md": "[[手引き]]",
    "j.md": `[x](${encodeURI("手引き.md")})`,
  },
);

const canvas = (path: string, name: string) =>
  `{"nodes":[\n\t{"type":"file","file":"${path}","x":1.0},\n\t{"type":"group","background":"${path}"},\n` +
  `\t{"type":"text","text":"\\u732b\\/\\n![[${name}]]"}]}`;

moves("canvases", { "p.png": "", "b.canvas": canvas("p.png", "p.png") }, "p.png", "img/q", {
  "p.png": null,
  "img/q.png": "",
  "b.canvas": canvas("img/q.png", "q.png"),
});

const base = (name: string) =>
  `filters:\n  and:\n    - c.contains(link("${name}", "Books")) # Books\n    - '!file.hasLink("${name.replace("'", "''")}")'\n` +
  `    - up == "[[${name}]]"\n    - title == "Books"\n    - link("Books" + x)\nformulas:\n  f: |\n    file('${name.replace("'", "\\'")}.md')\n`;
const blocks = (name: string) =>
  `\`\`\`base\n${base(name)}\`\`\`\n\n> \`\`\`base\n> filters:\n>   - link("${name}")\n> \`\`\`\n`;

moves(
  "bases and base blocks",
  { "Books.md": "", "b.base": base("Books"), "i.md": blocks("Books"), "f.base": 'or: [link("Books"), b]' },
  "Books",
  "Al's, new",
  {
    "Books.md": null,
    "Al's, new.md": "",
    "b.base": base("Al's, new"),
    "i.md": blocks("Al's, new"),
    "f.base": `or: ["link(\\"Al's, new\\")", b]`,
  },
);

moves(
  "a folder goes with its dot-files, and its inner links stay as they are",
  { "d/a.md": "[b](./s/b.md)", "d/s/b.md": "", "d/.keep": "k", "old/x.md": "[[d/a]]" },
  "d",
  "old",
  {
    "d/a.md": null,
    "d/s/b.md": null,
    "d/.keep": null,
    "old/d/a.md": "[b](./s/b.md)",
    "old/d/s/b.md": "",
    "old/d/.keep": "k",
    "old/x.md": "[[old/d/a]]",
  },
);

moves("a folder moves into a new one", { "d/a.md": "" }, "d", "e/", { "d/a.md": null, "e/d/a.md": "" });

moves("two trailing slashes rename", { "d/a.md": "" }, "d/", "e/", { "d/a.md": null, "e/a.md": "" });

const descriptions = (folder: string) =>
  `| パス | 説明 |\n| --- | --- |\n| ${folder}/ | [[${folder}/s/a]] |\n| dd/ | 別 |\n| ${folder}/s/ | 下 |\n`;

moves(
  "a folder's descriptions go with it",
  { "d/s/a.md": "", "_directory_descriptions.md": descriptions("d") },
  "d",
  "e",
  { "d/s/a.md": null, "e/s/a.md": "", "_directory_descriptions.md": descriptions("e") },
);

moves(
  "a base nested beyond the limit does not stop a move",
  { "a.md": "", "deep.base": `a: ${"[".repeat(100_000)}` },
  "a",
  "b",
  { "a.md": null, "b.md": "" },
);

const unindexed = (raw: string, encoded: string) =>
  `\uFEFF<img src="../${raw}"> <IMG SRC='/${encoded}?raw=true'>\r\n\r\n` +
  `<div><a href=../${encoded}#x>a</a>\r\n<video\r\n  poster = "${encoded}"></video> ![[${raw}]] <code>[[my pic.png]]</code>\r\n</div>\r\n\r\n` +
  `[r]: ../${encoded} 'title'\r\n> [s]:\r\n> <../${raw}>\r\n\r\n` +
  `1. item\r\n\t\`\`\`\`ad-note\r\n\t![[${raw}|90]]\r\n\r\n\t\`\`\`ad-tip\r\n\t![](${encoded})\r\n\t\`\`\`\r\n\t\`[[my pic.png]]\`\r\n\t\`\`\`\`\r\n\r\n` +
  `<img alt="src='img/my pic.png'" src="//host/img/my pic.png">\r\n\r\n\`\`\`html\r\n<img src="img/my pic.png">\r\n\`\`\``;

moves(
  "HTML, link definitions and admonitions follow, and code does not",
  { "img/my pic.png": "", "n/a.md": unindexed("img/my pic.png", "img/my%20pic.png") },
  "img/my pic.png",
  "画像/new one.png",
  {
    "img/my pic.png": null,
    "画像/new one.png": "",
    "n/a.md": unindexed("画像/new one.png", "画像/new%20one.png"),
  },
);

const sources = (path: string) =>
  `<img srcset="https://example.com/p.png 1x, ${path} 2x,q.png, ${path}">\n\ntext <source SRCSET='${path} 640w'>`;

moves(
  "each address of a srcset follows",
  { "p.png": "", "q.png": "", "a.md": sources("p.png") },
  "p.png",
  "img/my pic.png",
  { "p.png": null, "img/my pic.png": "", "a.md": sources("img/my%20pic.png") },
);

moves(
  "a moved note's HTML and definitions stay right for a browser too",
  {
    "d/a.md": '<img src="p.png"> <img src=".\\s\\q&amp;r.png">\n\n[r]: p.png\n',
    "d/p.png": "",
    "d/s/q&r.png": "",
  },
  "d/a.md",
  "e/",
  { "d/a.md": null, "e/a.md": '<img src="../d/p.png"> <img src="../d/s/q&amp;r.png">\n\n[r]: ../d/p.png\n' },
);

moves(
  "a new name cannot end an attribute, and dialogue is no definition",
  {
    "Yes.md": "",
    "i.md":
      '<a href=\'Yes.md\'>a</a> <a class="internal-link" href="Yes">b</a>\n\n[Ann]: Yes\n[b]: Yes\n\n[b]',
  },
  "Yes",
  "Al's A&B",
  {
    "Yes.md": null,
    "Al's A&B.md": "",
    "i.md":
      "<a href='Al%27s%20A&amp;B.md'>a</a> <a class=\"internal-link\" href=\"Al's A&amp;B\">b</a>\n\n[Ann]: Yes\n[b]: Al's%20A&B\n\n[b]",
  },
);

test("a refused move changes nothing, and its dry run is refused too", async (t) => {
  const files = {
    "a.md": "A",
    "b.md": "[[a]] `",
    "p.png": "",
    "d/x.md": "",
    "e/x.md": "",
    "e.md": "",
    "C#/k.md": "",
    "full.md": "[[d/x]]",
  };
  const v = await openVault(t, files);
  const refusals = {
    ALREADY_EXISTS: [
      ["a", "b.md"],
      ["a", "B"],
      ["d/x", "e/"],
    ],
    AMBIGUOUS: [
      ["x", "y"],
      ["e", "f"],
    ],
    FILE_NOT_FOUND: [
      ["nope", "y"],
      ["nope/", "y"],
    ],
    FORBIDDEN: [
      ["a", "CLAUDE.md"],
      ["a", "d/agents"],
    ],
    INVALID_ARGUMENT: [
      ["a", "a.md"],
      ["a", ""],
      ["a", "x`y"],
      ["d/x", "C#"],
    ],
    INVALID_PATH: [
      ...["a#b", "x[1]", "a^b", "a|b", "a:b", "a%%b", "n#/a", "a .md", "../a", ".trash/a", "b.md/c"].map(
        (to) => ["a", to],
      ),
      ...[
        ["a", "a.txt"],
        ["a", "a.canvas"],
        ["p.png", "p.md"],
        ["d", "d/in"],
        ["/", "x"],
      ],
    ],
  };
  for (const [code, cases] of Object.entries(refusals)) {
    for (const [from, to] of cases) {
      for (const dryRun of [true, false]) {
        assert.equal((await v.fail("move_note", { from, to, dryRun })).code, code, `${from} to ${to}`);
      }
    }
  }
  assert.deepEqual(v.files(), files);
});

test("a note that is not UTF-8 moves intact, and is never rewritten", async (t) => {
  const files = { "a.md": "", "sjis.md": Buffer.concat([Buffer.from([0x94, 0x4c]), Buffer.from(" [[a]]")]) };
  const v = await openVault(t, files);
  assert.equal((await v.fail("move_note", { from: "a", to: "b" })).code, "NOT_UTF8");
  await v.call("move_note", { from: "sjis", to: "old/" });
  assert.deepEqual(v.files(), { "a.md": "", "old/sjis.md": files["sjis.md"] });
});

test("a link written a moment ago by another program is rewritten, and the graph follows", async (t) => {
  const v = await openVault(t, { "a.md": "" });
  await v.call("find_orphans", {});
  v.write({ "new.md": "[[a]]" });
  const reply = await v.call("move_note", { from: "a", to: "b" });
  assert.deepEqual([reply.linksRewritten, reply.updated.items], [1, [{ path: "new.md", count: 1 }]]);
  assert.equal((await v.call("get_backlinks", { note: "b" })).total, 1);
});

test("in generated vaults every link survives a move, and one undo restores every byte", async (t) => {
  let rewritten = 0;
  for (let seed = 0; seed < Number(process.env.SEEDS ?? 40); seed++) {
    const random = seeded(seed);
    const paths = randomPaths(random, 14);
    const files: Files = Object.fromEntries(paths.map((path) => [path, randomText(random, path, paths)]));
    files[".obsidian/app.json"] = JSON.stringify({
      newLinkFormat: random.pick(["shortest", "relative", "absolute"]),
    });
    const v = await openVault(t, files);
    const entries = () => fs.readdirSync(v.root, { recursive: true }).map(String).sort();
    const entriesBefore = entries();
    const before = destinations(files);

    const path = random.pick(paths);
    const isFolder = path.includes("/") && random.chance(0.4);
    const source = isFolder ? `${path.split("/")[0]}/` : `/${path}`;
    const name = isFolder
      ? random.pick(["a", "new"])
      : random.pick(TITLES) + path.slice(path.lastIndexOf("."));
    const { text, isError } = await v.reply("move_note", {
      from: source,
      to: joinPath(random.pick(FOLDERS), name),
    });
    if (isError) {
      assert.match(text, /already|into itself/, `seed ${seed}`);
    } else {
      const { from, to, linksRewritten } = JSON.parse(text);
      const moved = (old: string) => (isWithin(old, from) ? to + old.slice(from.length) : old);
      const after = destinations(v.files());
      assert.equal(after.size, before.size);
      for (const [holder, targets] of before) {
        const now = after.get(moved(holder))!.map((target, index) => targets[index] && target);
        assert.deepEqual(
          now,
          targets.map((target) => target && moved(target)),
          `seed ${seed}, ${holder}`,
        );
      }
      rewritten += linksRewritten;

      // A note written after the move keeps its links through the undo. Its targets are read without our parser.
      const now = paths.map(moved);
      const targets = random.some(4, 4, () => randomTarget(random, "later.md", now));
      const leadsTo = targets.map((target) => new LinkResolver(now).pathOf(target, "later.md"));
      v.write({ "later.md": targets.map((target) => `<img src="${encodeURI(target)}">`).join("\n") });
      await v.call("undo", {});
      const sources = [...String(v.files()["later.md"]).matchAll(/src="(.*)"/g)].map(([, src]) =>
        decodeURI(src),
      );
      const back = sources.map(
        (src, at) => leadsTo[at] && moved(new LinkResolver(paths).pathOf(src, "later.md") ?? ""),
      );
      assert.deepEqual(back, leadsTo, `seed ${seed}`);
      fs.rmSync(`${v.root}/later.md`);
    }
    assert.deepEqual([v.files(), entries()], [files, entriesBefore], `seed ${seed}`);
    await v.runtime.close();
  }
  assert.ok(rewritten > 100);
});

test("a folder note's name never moves its folder", async (t) => {
  const files = { "project/Project.md": "a", "project/other.md": "b" };
  const v = await openVault(t, files);
  const { candidates } = await v.fail("move_note", { from: "Project", to: "Done" });
  assert.deepEqual(candidates, ["project/Project.md", "project/"]);
  assert.equal((await v.fail("move_note", { from: "project/", to: "Done.md" })).code, "INVALID_PATH");
  assert.deepEqual(v.files(), files);
});

moves("two bare names rename a note in its folder", { "P/Old.md": "x" }, "Old", "New", {
  "P/Old.md": null,
  "P/New.md": "x",
});
moves("a leading slash is the root", { "P/Old.md": "x" }, "Old", "/New", { "P/Old.md": null, "New.md": "x" });

test("the order in which files were found shows in no preview and no history", async (t) => {
  const replies = async (names: string[]) => {
    const v = await openVault(t, { "T.md": "" });
    await v.call("list_notes");
    for (const name of names) {
      v.write({ [name]: "[[T]] #tag\n" });
      await v.vault.file(name);
    }
    const seen = [];
    for (const [tool, args] of [
      ["move_note", { from: "T", to: "U" }],
      ["rename_tag", { from: "tag", to: "new" }],
    ] as const) {
      seen.push((await v.call(tool, { ...args, dryRun: true })).diffs);
      const { change } = await v.call(tool, args);
      seen.push((await v.call("history", { change })).files.map(({ path }) => path));
    }
    return seen;
  };
  assert.deepEqual(await replies(["a/n.md", "b/m.md"]), await replies(["b/m.md", "a/n.md"]));
});
