import assert from "node:assert/strict";
import { test } from "node:test";
import { micromark } from "micromark";
import { parseNote } from "../../../core/markdown/parse.ts";
import { runnableCode } from "../../../core/markdown/runnable.ts";
import { seeded } from "../../support/random.ts";

const RUNS = Number(process.env.FUZZ_RUNS ?? 3000);
const MARKS = ["", "", "", "> ", "- ", "  ", "    ", "\t", "1. ", "> > "];
const LINES = [
  "```dataviewjs",
  "~~~dataviewjs",
  "```",
  "````",
  "~~~",
  "```text",
  "````md",
  "",
  "",
  "text",
  "`",
  "``",
  "<div>",
  "<!--",
  "-->",
  "%%",
  "$= RUN",
  "`$= RUN`",
  "RUN",
  "RUN",
  "\\`",
  "# h",
  "<code>$= RUN</code>",
];

test("whatever a renderer would give to Dataview is found", () => {
  let running = 0;
  for (let seed = 0; seed < RUNS; seed++) {
    const { some, pick } = seeded(seed);
    const text = some(1, 8, (index) => pick(MARKS) + pick(LINES).replace("RUN", `run${index}`)).join("\n");
    const found = runnableCode(parseNote(text), { fences: ["dataviewjs"], prefix: "$=" }).join();
    const html = micromark(text, { allowDangerousHtml: true });
    for (const [, attributes, code] of html.matchAll(/<code([^>]*)>([^]*?)<\/code>/g)) {
      if (!attributes.includes('"language-dataviewjs"') && !code.trim().startsWith("$=")) continue;
      for (const name of code.match(/run\d/g) ?? []) {
        running++;
        assert.ok(found.includes(name), `${name} in ${JSON.stringify(text)}`);
      }
    }
  }
  assert.ok(running > RUNS / 10);
});
