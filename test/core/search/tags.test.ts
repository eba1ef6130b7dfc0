import assert from "node:assert/strict";
import { test } from "node:test";
import { openVault } from "../../support/vault.ts";

test("tags in any script count; numbers, anchors, code and comments do not", async (t) => {
  const v = await openVault(t, {
    "n.md":
      "text #読書/小説 #résumé #5min #🍣 #2027 [[#anchor]] `#code`\n\n    #indented\n\nx\u3000#wide %% #aside %%\n",
  });
  const { tags } = await v.call("list_tags");
  assert.deepEqual(
    tags.map(({ tag }: any) => tag),
    ["5min", "résumé", "wide", "読書/小説", "🍣"],
  );
});

test("notes are counted under a tag's commonest spelling, by folder and in pages", async (t) => {
  const v = await openVault(t, {
    ".obsidian/app.json": JSON.stringify({ userIgnoreFilters: ["old/"] }),
    "a.md": "#work #idea\n\n#work again",
    "sub/b.md": "---\ntags: [Work]\n---\n",
    "sub/c.md": "text #Work",
    "old/d.md": "#work #gone",
  });
  const [work, idea] = [
    { tag: "Work", count: 3 },
    { tag: "idea", count: 1 },
  ];
  const { total, tags, excluded, notice } = await v.call("list_tags");
  assert.deepEqual([total, tags, excluded], [2, [work, idea], 1]);
  assert.deepEqual(await v.call("list_tags", { limit: 1 }), {
    excluded,
    notice,
    total: 2,
    tags: [work],
    truncated: true,
    next: { offset: 1 },
  });
  assert.deepEqual((await v.call("list_tags", { offset: 1 })).tags, [idea]);
  assert.deepEqual((await v.call("list_tags", { folder: "sub" })).tags, [{ tag: "Work", count: 2 }]);

  await v.vault.update("a", () => "#fresh");
  assert.deepEqual((await v.call("list_tags")).tags, [
    { tag: "Work", count: 2 },
    { tag: "fresh", count: 1 },
  ]);
});
