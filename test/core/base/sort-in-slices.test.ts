import assert from "node:assert/strict";
import { test } from "node:test";
import { sortInSlices } from "../../../core/base/slices.ts";
import { seeded } from "../../support/random.ts";

test("it sorts as toSorted does, keeping the order of equals", async () => {
  const random = seeded(1);
  const byKey = (a: { key: number }, b: { key: number }) => a.key - b.key;
  for (const length of [0, 1, 1024, 1025, 30_001]) {
    const items = Array.from({ length }, (_, id) => ({ id, key: random.int(0, 99) }));
    assert.deepEqual(await sortInSlices(items, byKey), items.toSorted(byKey));
  }
});
