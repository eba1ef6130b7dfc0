import assert from "node:assert/strict";
import { test } from "node:test";
import { parseCanvas } from "../../../core/markdown/canvas.ts";
import { sourceMapper } from "../../../core/markdown/escapes.ts";
import { parseNote } from "../../../core/markdown/parse.ts";
import { seeded } from "../../support/random.ts";

test("nodes and edges are read, and look-alikes elsewhere are not", () => {
  const canvas = parseCanvas(
    `\uFEFF${JSON.stringify({
      meta: { nodes: [{ id: "no" }] },
      nodes: [
        {
          id: "1",
          x: 0,
          type: "file",
          style: { file: "no" },
          list: ["file", "no"],
          file: "a.md",
          subpath: "#H",
        },
        7,
        { text: 1 },
      ],
      edges: [{ id: "e", fromNode: "1", toNode: "2", label: "to" }],
    })}`,
  );
  assert.deepEqual(
    canvas.nodes.map((node) => [node.id?.value, node.file?.value, node.subpath?.value, node.text]),
    [
      ["1", "a.md", "#H", undefined],
      [undefined, undefined, undefined, undefined],
    ],
  );
  assert.deepEqual([canvas.edges[0].toNode.value, canvas.edges[0].label.value], ["2", "to"]);
});

test("an empty or broken canvas has no nodes", () => {
  for (const text of ["", "{}", "null", "[]", '{"nodes": 1}'])
    assert.deepEqual(parseCanvas(text), { nodes: [], edges: [] });
  assert.match(parseCanvas('{"nodes": [').problem, /JSON/);
});

test("a link in a text node can be spliced in the file", () => {
  for (let seed = 1; seed <= 500; seed++) {
    const random = seeded(seed);
    const noise = () =>
      random
        .some(0, 6, () => random.pick(['"', "\\\\", "\n", "\t.", "語", "😀", "{", ":", "/", "n"]))
        .join("");
    const [before, after] = [noise(), noise()];
    let text = JSON.stringify(
      { nodes: [{ id: noise(), text: `x${before}x [[Old 語]]${after}` }] },
      null,
      "\t",
    );
    if (random.chance(0.5))
      text = text.replace(/[^\0-~]/g, (char) => `\\u${char.charCodeAt(0).toString(16)}`);
    const string = parseCanvas(text).nodes[0].text;
    const [link] = parseNote(string.value).links;
    if (!link) continue;
    const { start, end } = sourceMapper(text, string)(link.targetSpan);
    assert.equal(
      JSON.parse(`${text.slice(0, start)}New${text.slice(end)}`).nodes[0].text,
      `x${before}x [[New]]${after}`,
    );
  }
});
