import assert from "node:assert/strict";
import test from "node:test";
import { occurrences } from "../../../core/store/journal/delta.ts";
import { seeded } from "../../support/random.ts";

test("finds what a search for each needle finds, nested and overlapping ones too", () => {
  const random = seeded(1);
  const text = (most: number) => random.some(0, most, () => random.pick(["a", "b", "=", "三"])).join("");
  for (let round = 0; round < 2000; round++) {
    const bytes = Buffer.from(text(30));
    const needles = random.some(0, 8, () => Buffer.from(text(4)));
    const expected = needles.flatMap((needle) =>
      [...bytes.keys()]
        .filter((at) => needle.length > 0 && bytes.indexOf(needle, at) === at)
        .map((at) => `${at} ${needle.toString()}`),
    );
    const actual = [...occurrences(bytes, needles)].map(([at, needle]) => `${at} ${needle.toString()}`);
    assert.deepEqual(actual.sort(), expected.sort());
  }
});
