import assert from "node:assert/strict";
import { test } from "node:test";
import { ENVELOPE, INITIALIZE, rawStdio, site } from "../support/process.ts";

const VS_CODE = { name: "Visual Studio Code - Insiders", version: "1.110" };
const LINES = Array.from({ length: 300 }, (_, n) => `- [ ] ${n} 番目の "仕事" [[hub]] #t${n}`);
const FILES = {
  "long.md": `${LINES.join("\n")}\n`,
  "hub.md": "",
  ...Object.fromEntries(LINES.map((_, n) => [`箱 ${n}/${"長い名前".repeat(5)} ${n}.md`, `予算 [[hub]]\n`])),
};

test("VS Code gets whole pages of at most 8,192 bytes, which lead on to the end", async (t) => {
  const { request } = rawStdio(t, site(FILES));
  await request("initialize", { ...INITIALIZE, clientInfo: VS_CODE });
  const call = async (name, args) => {
    const { text } = (await request("tools/call", { name, arguments: args })).result.content[0];
    assert.ok(Buffer.byteLength(text) <= 8192, name);
    assert.doesNotMatch(text, /was cut to fit|^\{"error"/, name);
    return JSON.parse(text);
  };
  for (const [name, args] of [
    ["search_notes", { query: "予算", limit: 100 }],
    ["list_notes", { glob: "**", limit: 200 }],
    ["list_tasks", { limit: 200 }],
    ["get_backlinks", { note: "hub" }],
    ["query_dataview", { query: "TABLE file.path" }],
  ] as const) {
    assert.ok((await call(name, args)).next.offset > 0, name);
  }
  await call("update_notes", { query: "予算", addTags: ["x"], dryRun: true });

  const read: string[] = [];
  for (let next = {}; next;) {
    const page = await call("read_note", { note: "long", raw: true, ...next });
    read.push(...page.content.trimEnd().split("\n"));
    next = page.next;
  }
  assert.deepEqual(read, LINES);
});

test("the limit is each caller's own, and a page is not written back as the whole note", async (t) => {
  const { call } = rawStdio(t, site(FILES));
  const asVsCode = { ...ENVELOPE, "io.modelcontextprotocol/clientInfo": VS_CODE };
  const part = await call("read_note", { note: "long", raw: true }, asVsCode);
  const write = { path: "long.md", content: part.content, overwrite: true };
  assert.equal((await call("write_note", write, asVsCode)).error.code, "WOULD_TRUNCATE");
  const both = await Promise.all(
    [asVsCode, ENVELOPE].map((meta) => call("read_note", { note: "long" }, meta)),
  );
  assert.deepEqual(
    both.map(({ truncated }) => truncated),
    [true, undefined],
  );
});
