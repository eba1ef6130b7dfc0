import assert from "node:assert/strict";
import { test } from "node:test";
import { defineTool, MynoteError, z } from "mynote-mcp";
import { SHUTDOWN_GRACE_MS } from "../../../core/base/deadline.ts";
import { MAX_REPLY_BYTES } from "../../../core/base/limits.ts";
import { seeded } from "../../support/random.ts";
import { eventually, readFiles, scratch } from "../../support/scratch.ts";
import { openVault } from "../../support/vault.ts";

const tool = (name, run, more = {}) =>
  defineTool({ name, description: name, effect: "write", input: {}, run, ...more });

test("no reply passes the cap, whatever its shape, and each stays valid JSON", async (t) => {
  let value;
  const v = await openVault(t, {}, { plugins: [tool("give", () => value)] });
  const random = seeded(1);
  const make = (depth) => {
    if (depth === 0) return random.pick(["𠮷", '"', "\u0001", "a"]).repeat(random.pick([1, 300, 30_000]));
    const children = random.some(1, random.pick([2, depth === 1 ? 40 : 4]), () =>
      make(random.int(0, depth - 1)),
    );
    return random.chance(0.5) ? children : Object.fromEntries(children.map((child, i) => [`k${i}`, child]));
  };
  for (let round = 0; round < 60; round++) {
    value = { path: "a.md", data: make(3) };
    const text = await v.text("give");
    assert.ok(Buffer.byteLength(text) <= MAX_REPLY_BYTES);
    assert.doesNotMatch(text, /\\ud8|\uFFFD/);
    const reply = JSON.parse(text);
    assert.equal(reply.path, "a.md");
    if (Buffer.byteLength(JSON.stringify(value)) > MAX_REPLY_BYTES) assert.equal(reply.truncated, true);
    else assert.deepEqual(reply, value);
  }
  value = "あ".repeat(20_000);
  assert.match(await v.text("give"), /^あ{8000,8333}\n\[truncated/);
});

test("a tool that throws, hangs or returns a cycle fails only its own call", async (t) => {
  const cycle: any = {};
  cycle.self = cycle;
  const plugins = [
    tool("throws", () => assert.fail("boom")),
    tool("coded", () => Promise.reject(new MynoteError("MINE", "no", { extra: 1 }))),
    tool("hangs", () => new Promise(() => {}), { timeoutMs: 20 }),
    tool(
      "spins",
      () => {
        for (;;);
      },
      { timeoutMs: 50 },
    ),
    tool("cycle", () => cycle),
    tool("recurses", (_, { call }) => call("recurses")),
    tool("fine", () => ({ ok: true })),
  ];
  const v = await openVault(t, {}, { plugins });
  assert.deepEqual(await v.fail("throws"), { code: "TOOL_FAILED", message: "throws failed: boom" });
  assert.deepEqual(await v.fail("coded"), { code: "MINE", message: "no", extra: 1 });
  assert.equal((await v.fail("hangs")).code, "TIMEOUT");
  assert.equal((await v.fail("spins")).code, "TIMEOUT");
  assert.equal((await v.fail("cycle")).code, "TOOL_FAILED");
  assert.equal((await v.fail("recurses")).code, "TOO_LARGE");
  assert.deepEqual(await v.call("fine"), { ok: true });
});

test("a cancelled call is signalled, and cannot write afterwards", async (t) => {
  const controller = new AbortController();
  let outcome;
  const late = tool("late", async (_, { vault, signal }) => {
    const aborted = new Promise((resolve) => signal.addEventListener("abort", resolve));
    controller.abort();
    await aborted;
    outcome = await vault.create("late.md", "x").catch((error) => error.code);
  });
  const v = await openVault(t, {}, { plugins: [late] });
  await assert.rejects(v.session.call("late", {}, { signal: controller.signal }), { code: "CANCELLED" });
  await eventually(() => assert.equal(outcome, "CANCELLED"));
  assert.deepEqual(v.files(), {});
});

test("a tool calls others under its caller's policy, and a read tool cannot write", async (t) => {
  const plugins = [
    tool("writer", (_, { vault }) => vault.create("a.md", "x").then(() => ({})), { toolset: "extra" }),
    tool("relay", (_, { call }) => call("writer")),
    tool("reader", (_, { call }) => call("writer"), { effect: "read" }),
  ];
  const v = await openVault(t, {}, { plugins });
  assert.match((await v.connect({ policy: { toolsets: ["notes"] } }).fail("relay")).message, /extra, is off/);
  assert.equal((await v.connect({ policy: { writePaths: ["Inbox"] } }).fail("relay")).code, "FORBIDDEN");
  assert.equal((await v.fail("reader")).code, "FORBIDDEN");
  assert.deepEqual(v.files(), {});
  await v.call("relay");
  assert.deepEqual(v.files(), { "a.md": "x" });
});

test("a failed call keeps its text as a draft that only its client can use, once", async (t) => {
  const picky = tool(
    "picky",
    ({ text, accept }) => (accept ? { text } : Promise.reject(new MynoteError("NO", "no"))),
    {
      input: { text: z.string(), accept: z.boolean().optional() },
      draft: "text",
    },
  );
  const v = await openVault(t, {}, { plugins: [picky] });
  const { draft } = await v.fail("picky", { text: "long text" });
  assert.equal((await v.connect().fail("picky", { draft, accept: true })).code, "DRAFT_NOT_FOUND");
  assert.equal((await v.fail("picky", { draft })).draft, draft);
  assert.deepEqual(await v.call("picky", { draft, accept: true }), { text: "long text" });
  assert.equal((await v.fail("picky", { draft, accept: true })).code, "DRAFT_NOT_FOUND");

  const kept = await v.connect({ stateless: true }).fail("picky", { text: "kept" });
  const again = await v.connect({ stateless: true }).call("picky", { draft: kept.draft, accept: true });
  assert.deepEqual(again, { text: "kept" });
});

test("tools gain `vault` only when there are several", async (t) => {
  const put = tool("put", (_, { vault }) => vault.create("a.md", vault.options.name).then(() => ({})));
  const vaults = { work: scratch(), home: scratch() };
  const several = await openVault(t, {}, { vaults, defaultVault: "work", plugins: [put] });
  await several.call("put");
  await several.call("put", { vault: "home" });
  assert.deepEqual(
    [readFiles(vaults.work), readFiles(vaults.home)],
    [{ "a.md": "work" }, { "a.md": "home" }],
  );
  assert.match((await several.fail("put", { vault: "other" })).message, /work.*home/);
  const one = await openVault(t, {}, { plugins: [put] });
  assert.match((await one.fail("put", { vault: "home" })).message, /Only the vault/);
});

test("a plugin that changes what it is given changes nothing for others", async (t) => {
  const ruin = (value) => {
    if (typeof value !== "object" || value === null) return;
    for (const key of ["tags", "properties", "parsed", "headings", "links"]) ruin(value[key]);
    for (const key of Object.keys(value)) {
      ruin(value[key]);
      if (typeof value[key] === "string") value[key] = "ruined";
    }
    if (Array.isArray(value)) value.length = 0;
  };
  const run = async (_, { vault, call }) => {
    ruin([await vault.read("a"), await vault.file("a.md"), await vault.notes(), await vault.list()]);
    ruin([await vault.search({ query: "Head" }), await call("read_note", { note: "a" }), vault.options]);
    ruin(await vault.update("a", (note) => (ruin(note), text)));
  };
  const text = "---\ntags: [b, a]\nnested: { list: [x] }\n---\n# Head\n[[a]]\n";
  const v = await openVault(t, { "a.md": text }, { plugins: [tool("ruin", run)], writePaths: ["a.md"] });
  const seen = async () => [
    await v.call("read_note", { note: "a" }),
    await v.call("get_note_info", { note: "a" }),
    await v.call("list_tags"),
    JSON.stringify(v.session.vault().options),
  ];
  const before = await seen();
  await v.call("ruin");
  ruin(await v.session.call("read_note", { note: "a" }));
  assert.deepEqual(await seen(), before);
});

test("a call that is cancelled while it waits for the lock writes nothing", async (t) => {
  const v = await openVault(t, { "a.md": "a\n" });
  let release;
  const holding = v.vault.write(
    () => new Promise((resolve) => (release = resolve)),
    () => "b",
  );
  await eventually(() => assert.ok(release));
  const signal = AbortSignal.timeout(50);
  await assert.rejects(v.session.call("append_to_note", { note: "a", content: "x" }, { signal }), {
    code: "CANCELLED",
  });
  release("b.md");
  await holding;
  await v.runtime.close();
  assert.deepEqual(v.files(), { "a.md": "a\n", "b.md": "b" });
});

test("closing cancels a call that outlasts the grace period", async (t) => {
  const v = await openVault(t, {}, { plugins: [tool("hang", () => new Promise(() => {}))] });
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const failure = v.fail("hang");
  const closing = v.runtime.close();
  t.mock.timers.tick(SHUTDOWN_GRACE_MS);
  await closing;
  assert.equal((await failure).code, "CANCELLED");
});

test("after changes in several vaults, undo asks which is meant", async (t) => {
  const vaults = { home: scratch(), work: scratch() };
  const v = await openVault(t, {}, { vaults, defaultVault: "home" });
  await v.call("write_note", { path: "keep.md", content: "x" });
  await v.call("write_note", { path: "slip.md", content: "x", vault: "work" });
  assert.match((await v.fail("undo")).message, /home, work.*vault/);
  assert.deepEqual((await v.call("undo", { vault: "work" })).paths.items, ["slip.md"]);
  assert.deepEqual(Object.keys(readFiles(vaults.home)), ["keep.md"]);
});
