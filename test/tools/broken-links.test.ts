import assert from "node:assert/strict";
import { test } from "node:test";
import { openVault } from "../support/vault.ts";

const FILES = {
  "A.md": "## Plan\n\nBe brief. ^q1\n\n## Costs\n\n[[#Plan]] [[Long dead]]\n",
  "Reader.md": "![[A#^q1]]\n[x](A.md#Costs) [[A#Never there]] [[A]]\n",
  "Budget 2027.md": "",
};

test("a write names the links to a heading or block that it removed", async (t) => {
  const v = await openVault(t, FILES);
  const replace = async (oldText, newText) =>
    (await v.call("replace_in_note", { note: "A", oldText, newText })).brokenLinks;
  assert.equal(await replace("brief", "short"), undefined);
  assert.deepEqual(await replace("## Costs", "## Cost"), {
    total: 1,
    items: [{ path: "Reader.md", line: 2, link: "A.md#Costs", nearest: "#Cost" }],
  });
  const fenced = await replace("## Plan", "```\n## Plan");
  assert.deepEqual(fenced.items, [{ path: "Reader.md", line: 1, link: "A#^q1" }]);
  assert.equal((await v.call("undo")).brokenLinks, undefined);
  assert.match(
    await v.text("Edit", { file_path: "A.md", old_string: "## Plan", new_string: "" }),
    /lead nowhere.*#Plan/,
  );
});

test("a write names its new links that lead nowhere, with the nearest name", async (t) => {
  const v = await openVault(t, FILES);
  const content = "[[Budgte 2027]] [[Budget 2028]] [[A#plan]] [[A#Plans]] [[reader]] `[[code]]` [[{{date}}]]";
  const { brokenLinks } = await v.call("append_to_note", { note: "A", content });
  assert.deepEqual(
    brokenLinks.items.map(({ link, nearest }) => [link, nearest]),
    [
      ["Budgte 2027", "Budget 2027.md"],
      ["Budget 2028", undefined],
      ["A#Plans", "#Plan"],
    ],
  );
  const slips = await v.call("append_to_note", { note: "Reader", content: "[[d/A]] [[Budget 2027#Costs]]" });
  assert.equal(slips.brokenLinks.total, 2);
  const semantic = await v.call("vault", { action: "create", path: "n", content: "[[Nowhere]]" });
  assert.equal(semantic.result.brokenLinks.total, 1);
});

test("a move or a renamed heading breaks nothing, and old dead links are no news", async (t) => {
  const v = await openVault(t, FILES);
  assert.equal(
    (await v.call("rename_heading", { note: "A", from: "Costs", to: "Fees" })).brokenLinks,
    undefined,
  );
  assert.equal((await v.call("move_note", { from: "A", to: "d/B" })).brokenLinks, undefined);
  assert.equal((await v.call("undo")).brokenLinks, undefined);
});

test("an append is checked without reading the vault", async (t) => {
  const v = await openVault(t, FILES);
  const { brokenLinks } = await v.call("append_to_note", { note: "A.md", content: "## New\n\n[[Raeder]]" });
  assert.equal(brokenLinks.items[0].nearest, "Reader.md");
  assert.equal(v.runtime.vault(undefined).scanner.isLoaded, false);
});

test("a dry run names the links that the real run then breaks", async (t) => {
  const v = await openVault(t, FILES);
  const calls = [
    { tool: "replace_in_note", arguments: { note: "A", oldText: "## Costs", newText: "## Cost" } },
    { tool: "write_note", arguments: { path: "New", content: "# Top\n[[New#Top]] [[Nowhere]]" } },
  ];
  const { brokenLinks } = await v.call("batch", { calls, dryRun: true });
  assert.deepEqual(v.files(), FILES);
  assert.deepEqual(
    brokenLinks.items.map(({ link }) => link),
    ["Nowhere", "A.md#Costs"],
  );
  assert.deepEqual((await v.call("batch", { calls })).brokenLinks, brokenLinks);
  for (const [tool, args] of [
    ["rename_heading", { note: "A", from: "Plan", to: "Aims" }],
    ["move_note", { from: "A", to: "d/B" }],
    ["extract_note", { note: "A", heading: "Plan", to: "Plan" }],
    ["merge_notes", { from: "A", into: "New" }],
  ] as const)
    assert.equal((await v.call(tool, { ...args, dryRun: true })).brokenLinks, undefined, tool);
});
