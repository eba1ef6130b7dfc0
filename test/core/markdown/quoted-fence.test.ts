import assert from "node:assert/strict";
import { test } from "node:test";
import { fencesOf } from "../../../core/markdown/block-text.ts";
import { parseNote } from "../../../core/markdown/parse.ts";
import { findSecrets } from "../../../core/markdown/secret-spans.ts";

for (const [name, text, code, tags] of [
  ["up to its closing fence", "> ```q\n> a\nFROM #in\n> ```\n> #out", "a\nFROM #in\n", ["out"]],
  ["and may close without the mark", "> ```q\n# a #in\n- b\n```\n#out", "# a #in\n- b\n", ["out"]],
  ["up to a blank line", "> ```q\n#in\n\n#out", "#in\n", ["out"]],
  ["up to a rule", "> ```q\n#in\n---\n#out", "#in\n", ["out"]],
  ["in a nested quote", "> > ```q\n> a\n#in\n> > ```\n> #out", "a\n#in\n", ["out"]],
  ["but not past its list item", "- > ```q\n  #in\n- #out", "  #in\n", ["out"]],
] as const) {
  test(`a fence in a quote goes on without the mark, ${name}`, () => {
    for (const eol of ["\n", "\r\n"]) {
      const parsed = parseNote(text.replaceAll("\n", eol));
      assert.deepEqual([fencesOf(parsed, "q")[0].text, parsed.tagNames], [code.replaceAll("\n", eol), tags]);
    }
  });
}

test("a secret callout keeps the unmarked lines of its fence, and no more", () => {
  const hidden = (text: string) => findSecrets(text, "note").map(({ start, end }) => text.slice(start, end));
  const callout = "> [!secret]\n> ```sh\n# root\n- hunter2\n> ```";
  assert.deepEqual(hidden(`${callout}\n# Shown`), [callout]);
  assert.deepEqual(hidden("> [!secret]\n> ```\n# a\n\n> [!secret]\n# Shown"), [
    "> [!secret]\n> ```\n# a",
    "> [!secret]",
  ]);
});
