import assert from "node:assert/strict";
import { test } from "node:test";
import { mergeTexts } from "../../../core/edit/three-way.ts";
import { seeded } from "../../support/random.ts";

const yaml = (text: string) => `---\n${text}\n---\nBody\n`;

const NOTES = [
  // Before, after a change, after a later edit, and without the change; undefined where that is not certain.
  ["1.50 EUR\n", "2.50 EUR\n", "2.75 EUR\n", undefined],
  ["Am 3. Februar\n", "Am 3. Januar\n", "Am 31. Januar\n", undefined],
  ["期限は2月3日。\n", "期限は1月3日。\n", "期限は1月31日。\n", undefined],
  ["- a\n", "- a\n- b\n", "- a\n- b\n\t- under b\n", undefined],
  ["We will\nnot go.\n", "We won't\nnot go.\n", "We won't\ngo.\n", undefined],
  ["One\nends.\nTwo.\n", "1\nends.\nTwo.\n", "1\nends.\n2.\n", "One\nends.\n2.\n"],
  ["```\na = 1\nf()\n```\n", "```\nb = 1\nf()\n```\n", "```\nb = 1\nf(b)\n```\n", undefined],
  ["- a\n", "- a\n- b\n", "- a\n- b\n- c\n", "- a\n- c\n"],
  ["- Fruit\n", "- Cars\n", "- Cars\n  - Fiat\n", undefined],
  ["- a\n- b\n\nx\n", "- a\n\nx\n", "- a\n\ny\n", "- a\n- b\n\ny\n"],
  ["- [ ] a\n", "- [x] a\n", "- [x] a\n  - [ ] sub\n", "- [ ] a\n  - [ ] sub\n"],
  ["a\n\nb\n\nc\n", "a\n\nb\n\nc[^1]\n\n[^1]: n\n", "a[^1]\n\nb\n\nc[^1]\n\n[^1]: n\n", undefined],
  ["a\n\nb\n\nc\n", "a\n\nb\n\nc[^1]\n\n[^1]: n\n", "A\n\nb\n\nc[^1]\n\n[^1]: n\n", "A\n\nb\n\nc\n"],
  ["# A\n", "# A\n# B\n", "# A\n# B\nunder B\n", undefined],
  ["# Old\nx\n", "# New\nx\n", "# New\nx\ny\n", "# Old\nx\ny\n"],
  ["x\n\n", "x\n\n|h|\n|-|\n", "x\n\n|h|\n|-|\n|mine|\n", undefined],
  ["```\na\nb\nc\n```\n", "a\nb\nc\n", "a\nb\nmine\nc\n", undefined],
  ["x\na\nb\nc\nd\n", "a\nb\nx\nc\nd\n", "a\nb\nc\nd\nx\n", undefined],
  [yaml("a:\n  - 1"), yaml("a:\n  - 1\nb:\n  - 2"), yaml("a:\n  - 1\nb:\n  - 2\n  - 3"), undefined],
  [yaml("a:\n  - 1"), yaml("a:\n  - 1\n  - 2"), yaml("a:\n  - 1\n  - 2\n  - 3"), yaml("a:\n  - 1\n  - 3")],
  [yaml("a: 1\nb: 1"), yaml("a: 2\nb: 1"), yaml("a: 2\nb: 2"), yaml("a: 1\nb: 2")],
  [yaml("a: |\n  x\n  y"), yaml("a: |\n  X\n  y"), yaml("a: |\n  X\n  Y"), undefined],
  ["Body\n", yaml("a: 1"), yaml("a: 1\nb: 2"), undefined],
  ["Body\n", yaml("a: 1"), `${yaml("a: 1")}more\n`, "Body\nmore\n"],
];

test("only edits that are plainly apart merge", () => {
  for (const [before, after, current, merged] of NOTES)
    assert.equal(mergeTexts(current!, after!, before!), merged, current);
});

test("a base's view is not put together from two versions", () => {
  const view = (name: string, limit: number) => `views:\n  - name: ${name}\n    limit: ${limit}\n`;
  assert.equal(mergeTexts(view("b", 2), view("b", 1), view("a", 1), "base"), undefined);
  assert.equal(
    mergeTexts(`${view("b", 1)}x: 1\n`, view("b", 1), view("a", 1), "base"),
    `${view("a", 1)}x: 1\n`,
  );
});

test("a canvas merges by cards, and keeps no arrow to a card that goes", () => {
  const card = (id: string, text = id, x = 0) => ({ id, type: "text", text, x, y: 0, width: 9, height: 9 });
  const canvas = (nodes: object[], edges: object[] = []) => JSON.stringify({ nodes, edges }, null, "\t");
  const [a, b, c] = [card("a"), card("b"), card("c")];
  const without = (current: string, after = canvas([a, b])) =>
    mergeTexts(current, after, canvas([a]), "canvas");
  assert.equal(without(canvas([a, b, c])), canvas([a, c]));
  assert.equal(without(canvas([a, b], [{ id: "e", fromNode: "a", toNode: "b" }])), undefined);
  assert.equal(without(canvas([a, card("b", "mine")])), undefined);
  assert.equal(
    without(canvas([card("a", "new", 5)]), canvas([card("a", "new")])),
    canvas([card("a", "a", 5)]),
  );
  assert.equal(without(canvas([c]), canvas([])), canvas([a, c]));
  assert.equal(without(`\uFEFF${canvas([a, b, c])}`), `\uFEFF${canvas([a, c])}`);
  assert.equal(without("{"), undefined);
});

test("when a second edit touches the first, a merge invents no line and gives none another parent", () => {
  const random = seeded(23);
  const parents = (lines: string[]) =>
    new Map(
      lines.map((line, at) => [
        line,
        lines.slice(0, at).findLast((above) => above.indexOf("-") < line.indexOf("-")),
      ]),
    );
  let [count, merges] = [0, 0];
  const item = (depth: number) => `${" ".repeat(depth)}- item ${++count} costs 1.${count}`;
  const edit = (lines: string[], at: number): string[] => {
    const depth = lines[at].indexOf("-");
    const added = [
      [],
      [lines[at].replace(random.pick([/\d+$/, /\d+(?=\.)/]), String(++count))],
      [lines[at], item(depth)],
      [lines[at], item(depth + 2)],
      [item(depth), lines[at]],
    ];
    return lines.toSpliced(at, 1, ...random.pick(added));
  };
  const isOutline = (lines: string[]) =>
    lines.length > 0 &&
    lines.every((line, at) => line.indexOf("-") <= (lines[at - 1]?.indexOf("-") ?? -2) + 2);
  for (let round = 0; round < 3000; round++) {
    const before = [item(0), ...random.some(1, 5, () => item(random.pick([0, 2])))];
    const at = random.int(0, before.length - 1);
    const after = edit(before, at);
    const current = edit(after, Math.max(0, Math.min(at + random.int(-1, 1), after.length - 1)));
    if (![after, current].every(isOutline)) continue;
    const merged = mergeTexts(current.join("\n"), after.join("\n"), before.join("\n"));
    if (merged === undefined) continue;
    merges++;
    const [old, mine, now] = [before, current, merged.split("\n").filter(Boolean)].map(parents);
    const story = JSON.stringify({ before, after, current, merged });
    for (const line of current) if (!after.includes(line)) assert.ok(now.has(line), story);
    for (const line of after) if (!before.includes(line)) assert.ok(!now.has(line), story);
    for (const [line, parent] of now)
      assert.ok(
        [old, mine].some((side) => side.has(line) && side.get(line) === parent),
        story,
      );
  }
  assert.ok(merges > 500, `${merges} merges`);
});

test("edits of different lines always merge, and a merge loses no line that was typed", () => {
  const random = seeded(7);
  let kept = 0;
  for (let round = 0; round < 1000; round++) {
    const base = Array.from({ length: random.int(2, 14) }, (_, at) => `line${at}`);
    const owners = base.map(() => random.int(0, 3));
    const text = (...sides: number[]) =>
      base.map((line, at) => `${sides.includes(owners[at]) ? `side${owners[at]}x${at}` : line}\n`).join("");
    assert.equal(mergeTexts(text(0), text(), text(1)), text(0, 1));

    const edit = (mark: string) =>
      base.flatMap(
        (line, at) => [[line], [line], [line], [], ["", line], [line, mark + at]][random.int(0, 5)],
      );
    const ours = edit("mine");
    const merged = mergeTexts(ours.join("\n"), base.join("\n"), edit("old").join("\n"))?.split("\n");
    const typed = merged ? ours.filter((line) => line.startsWith("mine")) : [];
    for (const line of typed) assert.ok(merged.includes(line));
    kept += typed.length;
  }
  assert.ok(kept > 50, `${kept} typed lines were merged`);
});
