import assert from "node:assert/strict";
import { test } from "node:test";
import { joinPath } from "../../../core/base/paths.ts";
import { encodeDestination } from "../../../core/links/generate.ts";
import { linksIn } from "../../../core/links/references.ts";
import { LinkResolver } from "../../../core/links/resolver.ts";
import { parseNote } from "../../../core/markdown/parse.ts";
import { resolveSubpath } from "../../../core/markdown/section.ts";
import { kindOf } from "../../../core/vault/files.ts";
import { type Random, seeded } from "../../support/random.ts";
import type { Files } from "../../support/scratch.ts";
import { openVault } from "../../support/vault.ts";
import { FOLDERS, randomPaths, randomTarget, randomText, TITLES } from "../links/random-vault.ts";

/** Checks a call's dry run, its result and its undo. `changed` has null for what goes to the trash. */
function gives(name: string, tool: string, args: object, files: Files, changed: object, reply: object = {}) {
  test(name, async (t) => {
    const v = await openVault(t, files);
    const { dryRun, diffs, ...planned } = await v.call(tool, { ...args, dryRun: true });
    assert.deepEqual([dryRun, diffs.length, v.files()], [true, Object.keys(changed).length, files]);
    const { change, ...done } = await v.call(tool, args);
    assert.deepEqual(done, { ...planned, ...reply });
    const expected = Object.entries({ ...files, ...changed }).map(([path, text]) =>
      text === null ? [`.trash/${path.split("/").at(-1)}`, files[path]] : [path, text],
    );
    assert.deepEqual(v.files(), Object.fromEntries(expected));
    assert.deepEqual([(await v.call("undo", {})).undid, v.files()], [change, files]);
  });
}

gives(
  "a merge joins properties and tags, reports conflicts, and keeps the old name as an alias",
  "merge_notes",
  { from: "Teas", into: "Tea" },
  {
    "Tea.md": "---\r\nstatus: new # mine\r\nkinds: [a]\r\nby:\r\ntags: [x]\r\n---\r\ngreen",
    "old/Teas.md": "\uFEFF---\nStatus: old\nkinds: [a, b]\nby: Ann\naliases: Cha\n---\n#y #X\n\n![](p.png)\n",
    "old/p.png": "",
    "p.png": "",
    "n.md": "[[Teas|tea]] [x](old/Teas.md)",
  },
  {
    "Tea.md":
      "---\r\nstatus: new # mine\r\nkinds: [a, b]\r\nby: Ann\r\ntags: [x, y]\r\naliases:\r\n  - Cha\r\n  - Teas\r\n---\r\ngreen\r\n\r\n![](p.png)\r\n",
    "old/Teas.md": null,
    "n.md": "[[Tea|tea]] [x](Tea.md)",
  },
  { conflicts: { total: 1, items: [{ property: "status", kept: "new", dropped: "old" }] } },
);

gives(
  "ids, labels and linked headings that both notes have are told apart",
  "merge_notes",
  { from: "x/A.md", into: "/A.md" },
  {
    "A.md": "## Log\n## Free\none[^1] [r] ^k\n\n[^1]: first\n\n[r]: https://a.example\n",
    "x/A.md":
      "## Log\n## Free\ntwo[^1] `[^1]` [r] [R][] [t][r] [[#Log]] ^k\n\n[^1]: second\n\n[r]: https://b.example\n",
    "n.md": "[[x/A#Log]] ![[x/A#^k]] [[A#Log]] [[A#^k]] [[x/A#Gone]]",
  },
  {
    "A.md":
      "## Log\n## Free\none[^1] [r] ^k\n\n[^1]: first\n\n[r]: https://a.example\n\n## Log (A)\n## Free\n" +
      "two[^1-2] `[^1]` [r][r-2] [R][r-2] [t][r-2] [[#Log (A)]] ^k-2\n\n[^1-2]: second\n\n[r-2]: https://b.example\n",
    "x/A.md": null,
    "n.md": "[[A#Log (A)]] ![[A#^k-2]] [[A#Log]] [[A#^k]] [[A#Gone]]",
  },
);

gives(
  "an extracted section leaves a link, and takes along its footnotes and the links into it",
  "extract_note",
  { note: "N", heading: "Go", to: "sub/Part" },
  {
    "N.md":
      "# Top\n[[#Deep]] a[^both][^in]\n\n## Go\nb[^both][^own] [[#Stay]] [[#Deep]] ![](./p.png) ^b\n\n### Deep\n[^in]: inside\n" +
      "## Stay\n[^both]: shared\n[^own]: only [[#Top]]\n",
    "p.png": "",
    "l.md": "[[N#Top#Go]] ![[N#^b]] [[N#Stay]] [[N]]",
  },
  {
    "N.md":
      "# Top\n[[Part#Deep]] a[^both][^in]\n\n## Go\n\n[[Part]]\n\n[^in]: inside\n\n## Stay\n[^both]: shared\n",
    "sub/Part.md":
      "## Go\nb[^both][^own] [[N#Stay]] [[#Deep]] ![](../p.png) ^b\n\n### Deep\n[^in]: inside\n\n[^both]: shared\n\n[^own]: only [[N#Top]]\n",
    "l.md": "[[Part#Go]] ![[Part#^b]] [[N#Stay]] [[N]]",
  },
);

gives(
  "a note that embedded the merged one does not embed itself",
  "merge_notes",
  { from: "b/N.md", into: "a/N.md" },
  { "a/N.md": "![[b/N]] ![[b/N#H]]\n", "b/N.md": "## H\n" },
  { "a/N.md": "[[a/N]] ![[a/N#H]]\n\n## H\n", "b/N.md": null },
);

test("what would lose or damage something is refused, and nothing changes", async (t) => {
  const files = {
    "in/a.md": "## H\nx\n## Empty\n",
    "in/b.md": "b",
    "in/secret.md": "## H\n==hush==\n",
    "in/open.md": "```\ncode",
    "in/bad.md": "---\na: [\n---\n",
    "in/board.md": "---\nkanban-plugin: board\n---\n## H\n- [ ] x\n",
    "out.md": "[[b]]",
  };
  const v = await openVault(t, files, { hideSecrets: true, writePaths: ["in"] });
  for (const [from, into, code] of [
    ["a", "a", "INVALID_ARGUMENT"],
    ["secret", "a", "SECRET_CHANGED"],
    ["a", "open", "UNSUPPORTED"],
    ["bad", "a", "INVALID_YAML"],
    ["a", "board", "UNSUPPORTED"],
    ["b", "a", "FORBIDDEN"],
    ["a", "out", "FORBIDDEN"],
  ])
    assert.equal((await v.fail("merge_notes", { from, into })).code, code, `${from} ${into}`);
  for (const [note, heading, to, code] of [
    ["secret", "H", "in/new", "SECRET_CHANGED"],
    ["a", "H", "in/b", "ALREADY_EXISTS"],
    ["a", "H", "new", "FORBIDDEN"],
    ["a", "H", "in/a#b", "INVALID_PATH"],
    ["a", "Empty", "in/new", "INVALID_ARGUMENT"],
  ])
    assert.equal((await v.fail("extract_note", { note, heading, to })).code, code, `${note} ${to}`);
  assert.deepEqual(v.files(), files);
});

test("links in secrets and hidden files follow, unnamed", async (t) => {
  const files = { "a.md": "## H\nx\n", "b.md": "==[[a#H]]==\n", "Private/p.md": "[[a#H]]" };
  const v = await openVault(t, files, { hideSecrets: true, hiddenPaths: ["Private"] });
  const replies = [
    await v.text("extract_note", { note: "a", heading: "H", to: "c", dryRun: true }),
    await v.text("extract_note", { note: "a", heading: "H", to: "c" }),
    await v.text("merge_notes", { from: "c", into: "b" }),
  ];
  assert.doesNotMatch(replies.join(), /Private|#H/);
  assert.equal(v.files()["Private/p.md"], "[[b#H]]");
  assert.match(String(v.files()["b.md"]), /\n==\[\[b#H\]\]==\n\n## H\nx\n$/);
});

const HEADINGS = ["Top", "Log", "予定"];

/** Sections with few names and ids. Each has a word of its own, by which it is known wherever it goes. */
function randomSections(random: Random, path: string, paths: string[]) {
  const link = () => {
    const target = random.chance(0.2) ? "" : randomTarget(random, path, paths);
    const part = random.pick([...HEADINGS, "Top#Log", "^a", "^b"]);
    return random.chance(0.7) ? `[[${target}#${part}]]` : `[t](${encodeDestination(target)}#${part})`;
  };
  const ids = ["a", "b"];
  const section = () => {
    const id = random.chance(0.5) ? ids.pop() : undefined;
    const heading = `${"#".repeat(random.int(1, 3))} ${random.pick(HEADINGS)}`;
    return `\n\n${heading}\nw${random.int(0, 1e9)} ${link()} ${link()}${id ? ` ^${id}` : ""}`;
  };
  return random.some(1, 4, section).join("");
}

/** Where the links of each section lead: to a section's word, or else to a file. */
function meanings(files: Files) {
  const paths = Object.keys(files).filter((path) => !path.startsWith("."));
  const resolver = new LinkResolver(paths);
  const result = new Map<string, (string | undefined)[]>();
  for (const path of paths) {
    const kind = kindOf(path);
    if (kind === "attachment") continue;
    const parts = kind === "note" ? String(files[path]).split(/^(?=#+ |start\d)/m) : [String(files[path])];
    for (const [index, part] of parts.entries()) {
      const leads = linksIn(kind, part).map(({ target, subpath }) => {
        const to = resolver.pathOf(target, path);
        const place =
          to && subpath && kindOf(to) === "note" && resolveSubpath(parseNote(String(files[to])), subpath);
        if (place) return /w\d+/.exec(String(files[to]).slice(place.start))?.[0];
        return subpath && to?.endsWith(".md") ? undefined : to;
      });
      result.set(/^start\d+|^w\d+/m.exec(part)?.[0] ?? (index === 0 ? path : "the link left behind"), leads);
    }
  }
  return result;
}

test("in random vaults, every link means the same after a merge or an extraction, and undo restores all", async (t) => {
  const rewritten = { merge_notes: 0, extract_note: 0 };
  for (let seed = 1; seed <= 60; seed++) {
    const random = seeded(seed);
    const paths = randomPaths(random, 9);
    const notes = paths.filter((path) => path.endsWith(".md"));
    const files: Files = Object.fromEntries(
      paths.map((path, at) => {
        const text = randomText(random, path, paths);
        if (!notes.includes(path)) return [path, text];
        const { bodyStart } = parseNote(text);
        const body = `start${at}\n\n${text.slice(bodyStart)}${randomSections(random, path, notes)}`;
        return [path, text.slice(0, bodyStart) + body];
      }),
    );
    const newLinkFormat = random.pick(["shortest", "relative", "absolute"]);
    files[".obsidian/app.json"] = JSON.stringify({ newLinkFormat });
    const v = await openVault(t, files);
    const [from, into] = [random.pick(notes), random.pick(notes)];
    const tool = seed % 2 ? "merge_notes" : "extract_note";
    const to = `${joinPath(random.pick(FOLDERS), random.pick(TITLES))}.md`;
    const { level, text: name } = random.pick(parseNote(String(files[from])).headings);
    const args =
      seed % 2
        ? { from: `/${from}`, into: `/${into}` }
        : { note: `/${from}`, heading: `${"#".repeat(level)} ${name}`, to };
    const { text, isError } = await v.reply(tool, args);
    if (isError)
      assert.match(text, /already exists|into itself|fits \d headings|share its name/, `seed ${seed}`);
    else {
      const after = meanings(v.files());
      const moved = (lead?: string) => (seed % 2 && lead === from ? into : lead);
      for (const [holder, leads] of meanings(files)) {
        // The merged note's properties are joined with the other's.
        if (seed % 2 && [from, into].includes(holder)) continue;
        const now = after.get(holder)!.slice(0, leads.length);
        assert.deepEqual(
          now.map((lead, index) => leads[index] && lead),
          leads.map(moved),
          `seed ${seed}, ${holder}`,
        );
      }
      rewritten[tool] += JSON.parse(text).linksRewritten;
      await v.call("undo", {});
    }
    assert.deepEqual(v.files(), files, `seed ${seed}`);
    await v.runtime.close();
  }
  assert.ok(rewritten.merge_notes > 100 && rewritten.extract_note > 30, JSON.stringify(rewritten));
});

test("numbers keep their spelling when properties go to another note", async (t) => {
  const head = "zip: 00123\nversion: 1.10\nid: 12345678901234567890\nshelf:\n  row: 0x1F\n";
  const text = `---\n${head}rooms: [007, 1.50]\n---\n`;
  const v = await openVault(t, {
    "a.md": text,
    "b.md": "---\nrooms: 010\n---\n",
    "t.md": "---\nRooms: [1.5]\n---\n",
  });
  await v.call("write_note", { path: "c", template: "t", content: text });
  assert.equal(v.files()["c.md"], `---\nRooms: [1.5, 007]\n${head}---\n`);
  await v.call("merge_notes", { from: "a", into: "b" });
  assert.equal(v.files()["b.md"], `---\nrooms:\n  - 010\n  - 007\n  - 1.50\n${head}aliases:\n  - a\n---\n`);
});

test("dates, numbers and odd tags survive a merge as written", async (t) => {
  const dates = `day: 2027-01-04\ntext: "2027-01-05"\nat: '10:30'\nid: 12345678901234567890\n`;
  const v = await openVault(t, {
    "a.md": `---\ntags: [2024, "2025", two words, c++, ok]\nseen: [2027-01-02, 1.10]\nv: 1.10\n${dates}---\n`,
    "b.md": '---\ntags: x, y\nseen: [1.1, "2027-01-01"]\nv: 1.1\naliases: [a]\n---\n',
  });
  const { conflicts } = await v.call("merge_notes", { from: "a", into: "b" });
  assert.deepEqual(conflicts.items, [{ property: "v", kept: 1.1, dropped: "1.10" }]);
  const tags = ["x", "y", "2024", '"2025"', "two words", "c++", "ok"].map((tag) => `  - ${tag}\n`).join("");
  assert.equal(
    v.files()["b.md"],
    `---\ntags:\n${tags}seen: [1.1, "2027-01-01", 2027-01-02, 1.10]\nv: 1.1\naliases: [a]\n${dates}---\n`,
  );
});

test("undoing a merge around a later edit gives back a missing final newline too", async (t) => {
  const v = await openVault(t, { "a.md": "a", "b.md": "one\ntwo\nthree" });
  await v.call("merge_notes", { from: "a", into: "b" });
  v.write({ "b.md": v.files()["b.md"].replace("two", "2") });
  await v.call("undo");
  assert.equal(v.files()["b.md"], "one\n2\nthree");
});
