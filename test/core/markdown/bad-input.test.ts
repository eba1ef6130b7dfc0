import assert from "node:assert/strict";
import { test } from "node:test";
import { parseCanvas } from "../../../core/markdown/canvas.ts";
import { isTooDense, MAX_MARKS, parseNote } from "../../../core/markdown/parse.ts";
import { maskSecrets } from "../../../core/markdown/secrets.ts";

// At this size a quadratic scan takes minutes, and so does not go unnoticed.
const SIZE = 200_000;
const UNITS = [
  "a",
  "[",
  "[[",
  "[a](",
  "![",
  "> ",
  "- ",
  "*",
  "` ",
  "$a ",
  "$$",
  "%% ",
  "<a ",
  "<?",
  "==a ",
  "|-",
  "\\",
];

test("a long run of any mark hides nothing that follows it", () => {
  for (const unit of UNITS) {
    const text = `${unit.repeat(SIZE / unit.length)}x) #t ?>\n\n%%\n%%\n\n# End\n- [ ] [[L]] #tag ==hush== ^id\n`;
    const note = parseNote(text);
    assert.deepEqual(
      [
        note.headings.at(-1)?.text,
        note.links.at(-1)?.target,
        note.tagNames.at(-1),
        note.tasks.length,
        note.blocks.length,
      ],
      ["End", "L", "tag", 1, 1],
      unit,
    );
    assert.equal(note.regions.at(-1).kind, "comment");
    assert.doesNotMatch(maskSecrets(text, "note").text, /hush/);
  }
});

test("10,000 nested brackets or quotes keep what is inside them", () => {
  for (const text of [`${"[".repeat(10_000)}[[L]]${"]".repeat(10_000)}`, `${">".repeat(10_000)} [[L]]`]) {
    assert.equal(parseNote(text).links[0].target, "L");
  }
  assert.deepEqual(parseCanvas(`{"nodes":${"[".repeat(10_000)}"x"${"]".repeat(10_000)}}`).nodes, []);
});

test("plain links are still found once micromark's budget is spent", () => {
  const { links } = parseNote(
    `${"[a](odd.md 'title')\n\n".repeat(5000)}[a](odd.md 'title') [b](<plain note.md> "t")`,
  );
  assert.equal(links[0].target, "odd.md");
  assert.equal(links.at(-1).target, "plain note.md");
  assert.ok(links.length > 1000 && links.length < 5000);
});

test("YAML past a limit is a problem that names it", () => {
  const levels = (item: (below: string) => string, count: number) =>
    `k0: &k0 x\n${Array.from({ length: count }, (_, n) => `k${n + 1}: &k${n + 1} [${item(`*k${n}`)}]`).join("\n")}`;
  for (const [yaml, reason] of [
    [levels((below) => Array(9).fill(below).join(), 12), /Aliases expand/],
    [levels((below) => below, 1000), /64 levels/],
    [`a: ${"[".repeat(10_000)}`, /64 levels/],
    [`a:\n${"- ".repeat(10_000)}x`, /64 levels/],
    [`a: ${"]".repeat(100_000)}`, /50000 tokens/],
    [`a: |\n  ${"x".repeat(2_000_000)}`, /1048576 characters/],
  ] as const) {
    const note = parseNote(`---\n${yaml}\n---\n[[L]]`);
    assert.match(note.yamlProblem?.message ?? "", reason);
    assert.equal(note.links.length, 1);
  }
});

test("a text is too dense by its marks, not its size", () => {
  assert.equal(isTooDense("[[a]]".repeat(MAX_MARKS)), false);
  assert.equal(isTooDense("- a\n".repeat(MAX_MARKS / 2 + 1)), true);
  assert.equal(isTooDense("word ".repeat(3_000_000)), false);
});
