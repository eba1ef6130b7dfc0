import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import glob from "fast-glob";
import { micromark } from "micromark";

const pages = glob.sync(["README*.md", "CHANGELOG.md", "docs/**/*.md"]);
const htmlOf = (page) => micromark(readFileSync(page, "utf8"));

/** The anchors that GitHub gives a page's headings. */
const anchorsOf = (page) =>
  [...htmlOf(page).matchAll(/<h\d>(.*?)<\/h\d>/g)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/<.*?>|&\w+;|[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );

test("every relative link in the docs leads to a file and a heading, and every page is linked", () => {
  const anchors = new Map(pages.map((page) => [join(page), anchorsOf(page)]));
  const unlinked = new Set(anchors.keys());
  const broken = [];
  for (const page of pages)
    for (const [, link] of htmlOf(page).matchAll(/<a href="(?!\w+:)(.*?)"/g)) {
      const [path, anchor] = decodeURI(link).split("#");
      const target = path ? join(dirname(page), path) : join(page);
      if (path) unlinked.delete(target);
      if (!existsSync(target) || (anchor && !anchors.get(target)?.includes(anchor)))
        broken.push(`${page}: ${link}`);
    }
  assert.deepEqual(broken, []);
  assert.deepEqual([...unlinked], []);
});

test("every page that the code or a config file names exists", () => {
  const files = glob.sync([
    "{cli,core,tools,transports,scripts}/**/*.ts",
    "*.ts",
    "deploy/*",
    ".env.example",
  ]);
  const named = files.flatMap((file) => readFileSync(file, "utf8").match(/\bdocs\/[\w/.-]+\.md/g) ?? []);
  assert.ok(named.length > 0);
  assert.deepEqual(
    named.filter((page) => !existsSync(page)),
    [],
  );
});
