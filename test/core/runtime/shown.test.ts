import assert from "node:assert/strict";
import { test } from "node:test";
import { linesShown } from "../../../core/edit/truncation.ts";
import { ShownLog } from "../../../core/runtime/memory.ts";
import { seeded } from "../../support/random.ts";

test("after any outside edit, the lines that count as shown are those that were", () => {
  for (let seed = 0; seed < 300; seed++) {
    const random = seeded(seed);
    const eol = random.pick(["\n", "\r\n"]);
    const lines = Array.from({ length: 8 }, (_, n) => `line ${n}`);
    const seen = lines.filter(() => random.chance(0.5));
    const text = lines.join(eol) + random.pick(["", eol]);
    const spans = seen.map((line) => ({ start: text.indexOf(line), end: text.indexOf(line) + line.length }));
    const shown = new ShownLog().for("reader", false);
    shown.add({ path: "a.md", text, parsed: { bodyStart: 0 } } as any, { spans, wasCut: true });

    const places = Array.from({ length: text.length + 1 }, (_, at) => at);
    const [from, to] = [random.pick(places), random.pick(places)].sort((a, b) => a - b);
    const edited = text.slice(0, from) + random.pick(["x", `${eol}new${eol}`, eol]) + text.slice(to);
    const now = shown.of({ path: "a.md", text: edited } as any);
    for (const line of linesShown(edited, now.spans, { start: 0, end: edited.length }))
      assert.equal(line.isShown, seen.includes(line.text), `seed ${seed}: ${line.text}`);
  }
});
