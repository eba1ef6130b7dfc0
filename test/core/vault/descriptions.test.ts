import assert from "node:assert/strict";
import { test } from "node:test";
import { parseNote } from "../../../core/markdown/parse.ts";
import { descriptionsIn, withDescription, withFolderMoved } from "../../../core/vault/descriptions.ts";
import { seeded } from "../../support/random.ts";

const read = (text: string, folder: string) => descriptionsIn(parseNote(text))(folder);

test("the first description makes the table", () => {
  assert.equal(withDescription("", "a/b", "会議"), "| パス | 説明 |\n| --- | --- |\n| a/b/ | 会議 |\n");
  assert.match(withDescription("intro", "a", "x"), /^intro\n\n\| パス/);
  assert.equal(withDescription("intro", "a", ""), "intro");
});

test("only the row concerned changes", () => {
  const head =
    "\uFEFF```\r\n| パス | 説明 |\r\n|-|-|\r\n| a/ | sample |\r\n```\r\n\r\n|パス|説明|\r\n|:--|--|\r\n";
  const text = `${head}| \`A/\`   | one |\r\nカ\u3099/ | two`;
  assert.deepEqual([read(text, "a"), read(text, "ガ/"), read(text, "b")], ["one", "two", undefined]);
  assert.equal(withDescription(text, "a/", "1"), text.replace("one", "1"));
  assert.equal(withDescription(text, "ガ", "two"), text);
  assert.equal(withDescription(text, "a", ""), `${head}カ\u3099/ | two`);
  assert.equal(withDescription(text, "b", "3"), `${text}\r\n| b/ | 3 |`);
});

test("any description reads back, and leaves the others as they were", () => {
  const random = seeded(11);
  const pieces = [..."a|\\\n`<-$".split(""), "<br>", "%%", "<!--", "説明", " "];
  const expected = new Map<string, string>();
  let text = "# Folders\n";
  for (let round = 0; round < 500; round++) {
    const folder = random.pick(["a", "a/b", "x|y", "日記", ""]);
    const description = random.some(0, 6, () => random.pick(pieces)).join("");
    text = withDescription(text, folder, description);
    expected.set(folder, description.trim());
    for (const [other, value] of expected) assert.equal(read(text, other), value || undefined, text);
  }
});

test("a moved folder takes its rows along, and replaces a stale one", () => {
  const table = (...rows: string[]) => `| パス | 説明 |\n|-|-|\n${rows.join("\n")}\n`;
  const text = table(
    "| `A/`  | one |",
    "| a/Sub/ | two |",
    "| a/kept/ | three |",
    "| ab/ | four |",
    "| x/y/ | stale |",
  );
  assert.equal(
    withFolderMoved(text, "a", "x/y", (folder) => folder === "a/kept"),
    table("| `x/y/`  | one |", "| x/y/Sub/ | two |", "| a/kept/ | three |", "| ab/ | four |"),
  );
  assert.equal(
    withFolderMoved(text, "ab", "AB", () => false),
    text.replace("ab/", "AB/"),
  );
});
