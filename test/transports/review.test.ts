import assert from "node:assert/strict";
import fs from "node:fs";
import { createHmac } from "node:crypto";
import { test } from "node:test";
import { answerCard } from "../../transports/review/card.ts";
import { approvalKey } from "../../transports/review/key.ts";
import { serveReviewPage } from "../../transports/review/page.ts";
import { signedText } from "../../transports/review/protocol.ts";
import { rowsOf } from "../../transports/review/view/word-diff.ts";
import { connect, exchange, site, valueOf } from "../support/process.ts";
import { seeded } from "../support/random.ts";
import { openVault } from "../support/vault.ts";

const card = async (session, question) =>
  valueOf(await answerCard(session, JSON.stringify(question), undefined));
const sign = (key: string, decision) => createHmac("sha256", key).update(signedText(decision)).digest("hex");

test("the page answers only to its link, at its own address, from no other web page", async (t) => {
  const v = await openVault(t, { "a.md": "a\n" });
  const page = await serveReviewPage(v.connect({ isOwner: true }).session, 0);
  t.after(() => page.close());
  const [url, token] = page.link.split("#");
  const authorization = `Bearer ${token}`;
  const status = async (headers, body = '{"ask":"status"}') =>
    (await exchange(url, { headers, body })).status;
  assert.equal(await status({ authorization }), 200);
  assert.equal(await status({}), 401);
  assert.equal(await status({ authorization: "Bearer guess" }), 401);
  assert.equal(await status({ authorization, origin: "http://localhost:1" }), 403);
  assert.equal(await status({ authorization, host: "rebound.example" }), 403);
  assert.equal(await status({ authorization }, "{"), 400);
  const { text, headers } = await exchange(url);
  assert.match(String(headers["content-security-policy"]), /default-src 'none'.*frame-ancestors 'none'/);
  assert.ok(!text.includes(token) && !text.includes(approvalKey(v.runtime.config.stateDir)));
});

test("a card's decision counts only with the owner's signature on that very decision", async (t) => {
  const v = await openVault(t, { "a.md": "a\n" }, { approvePaths: ["/"] });
  await v.call("write_note", { path: "new", content: "x" });
  const [{ id, revision }] = (await card(v.session, { ask: "list", offset: 0 })).waiting;
  const decision = { ask: "decide", verdict: "approve", id, revision };
  const refused = async (proof) =>
    assert.equal((await card(v.session, { ...decision, proof })).error.code, "FORBIDDEN");
  await refused(sign("", decision));
  const key = approvalKey(v.runtime.config.stateDir);
  for (const other of [{ verdict: "reject" }, { revision: "0" }, { paths: ["new.md"] }])
    await refused(sign(key, { ...decision, ...other }));
  for (const proof of [undefined, "", key]) await refused(proof);
  assert.deepEqual(v.files(), { "a.md": "a\n" });
  assert.equal((await card(v.session, { ...decision, proof: sign(key, decision) })).verdict, "approved");
  assert.ok("new.md" in v.files());
});

for (const sdk of ["1.x", "2.x modern"] as const) {
  test(`${sdk}: nothing that a client can read or ask of the card lets it approve`, async (t) => {
    const place = site(
      { "a.md": "a\n" },
      { config: '{ approvePaths: ["/"], stateDir: process.env.HOME + "/state" }' },
    );
    const key = approvalKey(`${place.home}/state`);
    const { client, call, callTool } = await connect(t, sdk, { place });
    await call("append_to_note", { note: "a", content: "more" });
    assert.ok(client.getServerCapabilities().extensions["io.modelcontextprotocol/ui"]);
    const { tools } = await client.listTools();
    const uri = tools.find(({ name }) => name === "history")._meta.ui.resourceUri;
    const { contents } = await client.readResource({ uri });
    assert.equal(contents[0].mimeType, "text/html;profile=mcp-app");
    const ask = (question) => callTool("history", { card: JSON.stringify(question) });
    const list = await ask({ ask: "list", offset: 0 });
    const [{ id, revision }] = valueOf(list).waiting;
    const seen = [tools, contents, list, await ask({ ask: "status" }), await call("history", { card: "" })];
    seen.push(await ask({ ask: "files", id, revision, offset: 0, search: "", ofRepairs: false }));
    const decision = { ask: "decide", verdict: "approve", id, revision };
    for (const word of new Set(JSON.stringify(seen).match(/\b[\da-f]{8,}\b/g)))
      for (const proof of [word, sign(word, decision)])
        assert.ok((await ask({ ...decision, proof })).isError);
    assert.ok(!JSON.stringify(seen).includes(key));
    assert.deepEqual(place.files(), { "a.md": "a\n" });
    assert.ok(!(await ask({ ...decision, proof: sign(key, decision) })).isError);
  });
}

test("a card lists only the changes that its client's history would", async (t) => {
  const v = await openVault(t, { "a.md": "a\n" });
  const { change } = await v.call("append_to_note", { note: "a", content: "theirs" });
  const { session } = v.connect({ policy: { toolsets: ["notes"] } });
  assert.deepEqual((await card(session, { ask: "list", offset: 0 })).past, []);
  assert.equal(
    (await card(session, { ask: "diff", id: change, index: 0, offset: 0 })).error.code,
    "INVALID_ARGUMENT",
  );
});

test("while hidden files are missing, the card says so, and lists no empty history", async (t) => {
  const v = await openVault(t, { "Private/a.md": "a", "b.md": "b" }, { hiddenPaths: ["Private"] });
  await v.call("append_to_note", { note: "b", content: "x" });
  fs.rmSync(`${v.root}/Private/a.md`);
  assert.equal((await card(v.session, { ask: "list", offset: 0 })).error.code, "HIDDEN_FILES_MISSING");
});

test("changes are grouped by client, and a long pause starts another sitting", async (t) => {
  const v = await openVault(t, { "a.md": "a\n" });
  let now = Date.now() - 3 * 3_600_000;
  t.mock.method(Date, "now", () => now);
  for (const [agent, minutes] of [
    ["x", 0],
    ["y", 5],
    ["x", 20],
    ["x", 45],
  ] as const) {
    now += minutes * 60_000;
    await v.session.call("append_to_note", { note: "a", content: agent }, { agent });
  }
  const { past } = await card(v.session, { ask: "list", offset: 0 });
  assert.deepEqual(
    past.map(({ client, sitting }) => client + sitting.count),
    ["x1", "x2", "x2", "y1"],
  );
});

test("only an edit of links alone is folded away, and a long diff comes in whole", async (t) => {
  const v = await openVault(t, { "a.md": "", "i.md": "[[a]]\n", "j.md": "[[a]]\n", "k.md": "[[i]]\n" });
  const content = "長い行です。\n".repeat(2000);
  const calls = [
    { tool: "move_note", arguments: { from: "a", to: "b" } },
    { tool: "append_to_note", arguments: { note: "j", content } },
    { tool: "replace_in_note", arguments: { note: "k", oldText: "i", newText: "j" } },
  ];
  const { change: id } = await v.call("batch", { calls });
  const { files, repairs } = await card(v.session, {
    ask: "files",
    id,
    offset: 0,
    search: "",
    ofRepairs: false,
  });
  assert.deepEqual([files.map(({ path }) => path), repairs], [["a.md", "j.md", "k.md"], 1]);
  let [part, diff] = [files[1], files[1].diff];
  while (part.rest)
    diff += (part = await card(v.session, { ask: "diff", id, index: files[1].index, offset: part.rest }))
      .diff;
  assert.equal(diff.split("+長い行です。\n").length, 2001);
});

const marked = (before: string, after: string) =>
  rowsOf(`-${before}\n+${after}\n`).map(({ pieces }) =>
    pieces.map(({ kind, text }) => ({ same: text, removed: `[${text}]`, added: `{${text}}` })[kind]).join(""),
  );

test("a reworded line is marked by words, in Japanese too", () => {
  assert.deepEqual(marked("Add 1.50 g of salt", "Add 1.75 g of salt"), ["Add [1.50]{1.75} g of salt"]);
  assert.deepEqual(marked("会議は東京で開きます。", "会議は京都で開きます。"), [
    "会議は[東京]{京都}で開きます。",
  ]);
  assert.deepEqual(marked("one thing", "quite another"), ["[one thing]", "{quite another}"]);
});

test("the rows of a diff hold both texts in full", () => {
  const random = seeded(5);
  const line = () =>
    random.some(0, 6, () => random.pick(["a", " ", "bb ", "東京", "の", "-", "@@", "😀"])).join("");
  for (let round = 0; round < 1000; round++) {
    const [before, after] = [random.some(0, 4, line), random.some(0, 4, line)];
    const rows = rowsOf([...before.map((each) => `-${each}`), ...after.map((each) => `+${each}`)].join("\n"));
    const without = (other: string) =>
      rows
        .filter(({ kind }) => kind !== other)
        .map(({ pieces }) => pieces.flatMap(({ kind, text }) => (kind === other ? [] : text)).join(""));
    assert.deepEqual([without("added"), without("removed")], [before, after]);
  }
});
