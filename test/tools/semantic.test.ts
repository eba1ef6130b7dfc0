import assert from "node:assert/strict";
import { test } from "node:test";
import { openVault } from "../support/vault.ts";

const semanticOnly = { toolsets: ["semantic"] };
const longNote = Array.from(
  { length: 400 },
  (_, n) =>
    `## Part ${n}\n\n${n === 250 ? "The roadmap timeline slips." : "Filler text goes on and on. ".repeat(4)}\n`,
).join("\n");

test("arguments come flat or under params, and each action checks its own", async (t) => {
  const v = await openVault(t, { "n.md": "text\n" }, semanticOnly);
  const flat = await v.call("vault", { action: "read", path: "n" });
  assert.equal(flat.result.content, "text\n");
  assert.equal(flat.workflow.message, "Read file: n.md");
  assert.deepEqual(
    await v.call("vault", { operation: "vault", action: "read", params: { path: "n" } }),
    flat,
  );
  assert.deepEqual(
    await v.call("vault", { action: "read", params: '{"path":"n"}', content: "", query: null }),
    flat,
  );
  assert.match((await v.fail("vault", { action: "update", path: "n" })).message, /content is required/);
  assert.match(
    (await v.fail("vault", { action: "delete", path: "n", query: "x" })).message,
    /query does not apply/,
  );
  assert.equal((await v.fail("vault", { action: "read", params: "{" })).code, "INVALID_ARGUMENT");
});

test("a long note is read as fragments, which cannot then replace it", async (t) => {
  const v = await openVault(t, { "long.md": longNote }, semanticOnly);
  const { result } = await v.call("vault", { action: "read", path: "long", query: "roadmap" });
  assert.match(result.content[0].content, /roadmap timeline/);
  assert.match(result.notice, /fragments/);
  assert.equal(result.fragmentMetadata.originalContentLength, longNote.length);
  const refused = await v.fail("vault", {
    action: "update",
    path: "long",
    content: result.content[0].content,
  });
  assert.equal(refused.code, "WOULD_TRUNCATE");

  let text = "";
  for (let next = {}; next;) {
    const page = await v.call("vault", { action: "read", path: "long", returnFullFile: true, ...next });
    text += page.result.content;
    next = page.result.next;
  }
  assert.equal(text, longNote);
});

test("update refuses a note that only its frontmatter made too long to read whole", async (t) => {
  const text = `---\nlong: ${"x".repeat(5000)}\n---\n${"line of text\n\n".repeat(1150)}`;
  const v = await openVault(t, { "n.md": text }, semanticOnly);
  assert.match((await v.call("vault", { action: "read", path: "n" })).result.notice, /fragments/);
  assert.equal((await v.fail("vault", { action: "update", path: "n", content: "x" })).code, "WOULD_TRUNCATE");
});

test("create, update, list, search and delete", async (t) => {
  const v = await openVault(t, {}, semanticOnly);
  await v.call("vault", { action: "create", path: "a/計画.md", content: "---\nid: 1\n---\n古い\n" });
  assert.equal((await v.fail("vault", { action: "create", path: "a/計画.md" })).code, "ALREADY_EXISTS");
  assert.equal(
    (await v.fail("vault", { action: "update", path: "none", content: "x" })).code,
    "FILE_NOT_FOUND",
  );
  await v.call("vault", { action: "update", path: "計画", content: "予算\n" });
  assert.equal((await v.call("vault", { action: "list", directory: "a" })).result.notes[0].path, "a/計画.md");
  assert.equal((await v.call("vault", { action: "search", query: "予算" })).result.total, 1);
  assert.equal(
    (await v.call("vault", { action: "fragments", query: "予算", strategy: "proximity" })).result.content[0]
      .path,
    "a/計画.md",
  );
  await v.call("vault", { action: "delete", path: "計画" });
  assert.deepEqual(Object.values(v.files()), ["---\nid: 1\n---\n予算\n"]);
  assert.match(Object.keys(v.files())[0], /^\.trash\//);
});

test("a fuzzy edit changes the span, not the line", async (t) => {
  const v = await openVault(t, { "n.md": "See the meeting notes, costing $$5.\n" }, semanticOnly);
  const args = {
    action: "window",
    path: "n.md",
    oldText: "meting notes",
    newText: "minutes",
    fuzzyThreshold: 0.8,
  };
  assert.equal((await v.call("edit", args)).result.matched.text, "meeting notes");
  assert.deepEqual(v.files(), { "n.md": "See the minutes, costing $$5.\n" });
});

test("patch, append and at_line reach headings, blocks, properties and lines", async (t) => {
  const v = await openVault(
    t,
    { "n.md": "---\nn: 1\n---\n# Daily Notes\n## Today\n- a\n## Later\nold ^b1\n" },
    semanticOnly,
  );
  const patch = (operation, targetType, target, content) =>
    v.call("edit", {
      operation: "edit",
      action: "patch",
      params: { path: "n", operation, targetType, target, content },
    });
  await patch("append", "heading", "Daily Notes::Today", "- b");
  await patch("replace", "block", "b1", "new");
  await patch("replace", "frontmatter", "n", "2");
  await v.call("edit", { action: "at_line", path: "n", lineNumber: 6, mode: "before", content: "- first" });
  await v.call("edit", { action: "append", path: "n", content: "end" });
  assert.match(
    v.files()["n.md"],
    /^---\nn: 2\n---\n# Daily Notes\n## Today\n- first\n- a\n- b\n+## Later\nnew \^b1\n+end\n$/,
  );
});

test("a failed edit waits in the buffer, for that client and that note", async (t) => {
  const v = await openVault(t, { "n.md": "alpha beta\n", "m.md": "alpha\n" }, semanticOnly);
  await v.fail("edit", { action: "window", path: "n", oldText: "gamma ray", newText: "NEW" });
  const retry = { action: "from_buffer", path: "n", oldText: "alpha" };
  assert.equal((await v.connect().fail("edit", retry)).code, "DRAFT_NOT_FOUND");
  assert.equal((await v.fail("edit", { ...retry, path: "m" })).code, "DRAFT_NOT_FOUND");
  await v.call("edit", retry);

  await v.fail("edit", {
    action: "patch",
    path: "m",
    operation: "append",
    targetType: "heading",
    target: "Log",
    content: "kept",
  });
  await v.call("edit", { action: "append", path: "m", content: "## Log" });
  await v.call("edit", { action: "from_buffer", path: "m" });
  assert.equal(v.files()["n.md"], "NEW beta\n");
  assert.match(v.files()["m.md"], /## Log\n+kept\n$/);
});

test("a draft goes to another heading, and one from another tool needs oldText", async (t) => {
  const v = await openVault(t, { "n.md": "## Log\nalpha\n" });
  const patch = { action: "patch", path: "n", operation: "append", targetType: "heading" };
  const { draft } = await v.fail("edit", { ...patch, target: "Diary", content: "kept" });
  await v.call("edit", { ...patch, target: "Log", draft });
  await v.fail("Edit", { file_path: "n.md", old_string: "gamma", new_string: "beta" });
  assert.match((await v.fail("edit", { action: "from_buffer", path: "n" })).message, /Give oldText/);
  await v.call("edit", { action: "from_buffer", path: "n", oldText: "alpha" });
  assert.match(v.files()["n.md"], /^## Log\nbeta\n+kept\n$/);
});

test("view shows a window around a line or a text", async (t) => {
  const v = await openVault(t, { "long.md": longNote }, semanticOnly);
  const { result } = await v.call("view", {
    action: "window",
    path: "long",
    searchText: "ROADMAP",
    windowSize: 3,
  });
  assert.deepEqual([result.centerLine, result.content], [1003, "\nThe roadmap timeline slips.\n\n"]);
  assert.equal(
    (await v.call("view", { action: "window", path: "long", lineNumber: 1, windowSize: 1 })).result.content,
    "## Part 0\n",
  );
  assert.match(
    (await v.fail("view", { action: "window", path: "long", lineNumber: 9999 })).message,
    /lineNumber/,
  );
});

test("a read-only client is offered only the actions that read, and the web only when enabled", async (t) => {
  const v = await openVault(t, { "n.md": "" });
  const actions = (policy) =>
    Object.fromEntries(
      v
        .connect({ policy })
        .session.listTools()
        .map(({ name, inputSchema }) => [name, inputSchema.properties.action?.enum]),
    );
  assert.deepEqual(actions({ ...semanticOnly, readOnly: true }), {
    vault: ["list", "read", "history", "search", "fragments"],
    view: ["file", "window", "active", "open_in_obsidian"],
    workflow: ["suggest"],
    system: ["info", "commands"],
  });
  assert.deepEqual(actions({ toolsets: ["semantic", "web"] }).system, ["info", "commands", "fetch_web"]);
  const refused = await v
    .connect({ policy: { readOnly: true } })
    .fail("vault", { action: "delete", path: "n" });
  assert.match(refused.message, /read-only/);
  const offline = await v.connect({ policy: semanticOnly }).fail("system", { action: "fetch_web", url: "x" });
  assert.match(offline.message, /needs the web toolset/);
  assert.equal((await v.call("system", { action: "info" })).result.server, "mynote-mcp");
});
