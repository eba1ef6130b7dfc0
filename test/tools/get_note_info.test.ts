import assert from "node:assert/strict";
import { test } from "node:test";
import { openVault } from "../support/vault.ts";

test("properties, tags, aliases, outline and link counts, without the text", async (t) => {
  const v = await openVault(t, {
    "Cat.md":
      '---\naliases: [猫]\nup: "[[Pet]]"\n---\n# Cat\nwhiskers #fur [[Dog]] [[Pet]] `[[Code]]`\n\nDiet\n----\n',
    "Pet.md": "[[Cat]] [[Cat#Diet]]",
  });
  const info = await v.call("get_note_info", { note: "猫" });
  assert.deepEqual(
    [info.path, info.frontmatter, info.tags, info.aliases, info.totalLines],
    ["Cat.md", { aliases: ["猫"], up: "[[Pet]]" }, ["fur"], ["猫"], 9],
  );
  assert.deepEqual(info.outline, [
    { level: 1, text: "Cat", line: 5 },
    { level: 2, text: "Diet", line: 8 },
  ]);
  assert.deepEqual(info.links, { outgoing: 3, unresolved: 1, backlinks: 1 });
  assert.equal(info.hash, (await v.call("read_note", { note: "Cat" })).hash);
  assert.doesNotMatch(JSON.stringify(info), /whiskers/);
});

test("a long outline is paged", async (t) => {
  const v = await openVault(t, {
    "n.md": Array.from({ length: 2000 }, (_, index) => `## 見出し ${index}\n`).join(""),
  });
  const lines = [];
  for (let next = {}; next;) {
    const info = await v.call("get_note_info", { note: "n", ...next });
    lines.push(...info.outline.map(({ line }: any) => line));
    next = info.next;
  }
  assert.deepEqual(
    lines,
    Array.from({ length: 2000 }, (_, index) => index + 1),
  );
});

test("the first page of a long journal is short, with both its ends and each kind of field", async (t) => {
  const days = Array.from({ length: 900 }, (_, day) => `## Day ${day}\nmood:: fine\n`);
  const v = await openVault(t, { "n.md": `${days.join("")}weight:: 60\n` });
  const text = await v.text("get_note_info", { note: "n" });
  const { outline, lastHeadings, totalHeadings, inlineFields, totalInlineFields } = JSON.parse(text);
  assert.ok(text.length < 2500);
  assert.deepEqual([outline[0].text, lastHeadings.at(-1).text, totalHeadings], ["Day 0", "Day 899", 900]);
  assert.deepEqual([inlineFields.map(({ key }) => key), totalInlineFields], [["mood", "weight"], 901]);
});
