import assert from "node:assert/strict";
import { test } from "node:test";
import { MultiMap } from "../../../core/base/collections.ts";

test("values keep their order as a key gains and loses many", () => {
  const map = new MultiMap<string, number>();
  for (const length of [100, 3]) {
    const values = Array.from({ length }, (_, index) => index);
    for (const value of values) map.add("a", value);
    map.delete("b", 0);
    while (values.length > 0) {
      assert.deepEqual([...map.get("a")], values);
      map.delete("a", values.splice(values.length >> 1, 1)[0]);
    }
    assert.deepEqual([...map.get("a")], []);
  }
});
