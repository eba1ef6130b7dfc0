import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { unwrap } from "../../../core/media/pdf-text.ts";
import { tidy } from "../../../core/media/pdf.ts";
import { scratch } from "../../support/scratch.ts";
import { openVault } from "../../support/vault.ts";
import { pdf } from "../media/fixtures.ts";

const PAPER = pdf([
  "---\nCover",
  "#include the tide\ntables of the harbour",
  "",
  "来年度の予\n算を承認した。",
]);

/** The reply once the background has caught up. */
async function settled(v, args, tool = "search_notes") {
  for (;;) {
    const reply = await v.call(tool, args);
    if (!reply.notSearched?.waiting) return reply;
    await sleep(50);
  }
}

const entriesOf = (cacheDir: string) =>
  readdirSync(cacheDir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.parentPath.includes("extracts"))
    .map((entry) => join(entry.parentPath, entry.name));

test("a PDF is found by its words, across broken lines, with the page", async (t) => {
  const v = await openVault(t, { "docs/Paper.PDF": PAPER, "n.md": "plain" });
  const hit = async (query) => (await settled(v, { query })).results.map(({ path, page }) => [path, page]);
  assert.deepEqual(await hit('"tide tables"'), [["docs/Paper.PDF", 2]]);
  assert.deepEqual(await hit("予算"), [["docs/Paper.PDF", 4]]);
  assert.deepEqual(await hit("cover"), [["docs/Paper.PDF", 1]]);
  assert.deepEqual(await hit("tag:include"), []);
  assert.deepEqual(await hit(""), [["n.md", undefined]]);
  for (const note of [undefined, "paper.pdf"]) {
    const { fragments } = await v.call("search_fragments", { query: "harbour", note });
    assert.deepEqual(
      fragments.map(({ page, content, lineStart }) => [page, content, lineStart]),
      [[2, "#include the tide tables of the harbour", undefined]],
    );
  }
});

test("a reply counts the PDFs that are unread, and those with nothing to search", async (t) => {
  const files = { "a.pdf": PAPER, "scan.pdf": pdf(["", "・"]), "bad.pdf": "%PDF-1.4\n", "empty.pdf": "" };
  const v = await openVault(t, files);
  assert.equal((await v.call("search_notes", { query: "harbour" })).notSearched.waiting, 4);
  const { total, notSearched } = await settled(v, { query: "harbour" }, "search_fragments");
  assert.deepEqual([total, notSearched.unreadable, notSearched.pictures], [1, 2, 1]);
  assert.equal((await v.fail("search_fragments", { note: "bad.pdf", query: "x" })).code, "UNSUPPORTED");
});

test("each version is read once into a private cache, which drops a deleted file's text", async (t) => {
  const config = { vault: scratch(), cacheDir: scratch() };
  const first = await openVault(t, { "a.pdf": PAPER }, config);
  await settled(first, { query: "harbour" });
  await first.runtime.close();
  const [entry] = entriesOf(config.cacheDir);
  if (process.platform !== "win32") assert.equal(statSync(entry!).mode & 0o077, 0);
  writeFileSync(entry!, readFileSync(entry!, "utf8").replace("harbour", "cached"));

  const v = await openVault(t, {}, config);
  assert.equal((await v.call("search_notes", { query: "cached" })).total, 1);
  v.write({ "a.pdf": pdf(["estuary"]) });
  utimesSync(join(v.root, "a.pdf"), 1e9, 1e9);
  await v.vault.file("a.pdf");
  assert.equal((await settled(v, { query: "estuary" })).total, 1);
  assert.equal((await settled(v, { query: "cached" })).total, 0);
  await v.runtime.close();

  rmSync(join(v.root, "a.pdf"));
  await settled(await openVault(t, { "b.pdf": pdf(["delta"]) }, config), { query: "delta" });
  assert.deepEqual(
    entriesOf(config.cacheDir).map((path) => JSON.parse(readFileSync(path, "utf8")).texts[0]),
    ["delta"],
  );
});

test("a hidden PDF is neither found nor counted, and secret mode reads none", async (t) => {
  const v = await openVault(
    t,
    { "private/a.pdf": PAPER },
    { clients: { guest: { hiddenPaths: ["private"] } } },
  );
  await settled(v, { query: "harbour" });
  const guest = v.connect({ client: "guest" });
  assert.doesNotMatch(await guest.text("search_notes", { query: "harbour" }), /pdf/i);
  assert.equal((await guest.fail("search_fragments", { note: "private/a.pdf" })).code, "FILE_NOT_FOUND");

  const cacheDir = scratch();
  const secret = await openVault(t, { "a.pdf": PAPER }, { hideSecrets: true, cacheDir });
  const { total, notSearched } = await secret.call("search_notes", { query: "harbour" });
  assert.deepEqual([total, notSearched.unreadable, entriesOf(cacheDir)], [0, 1, []]);
  assert.equal((await secret.fail("search_fragments", { note: "a.pdf" })).code, "FORBIDDEN");
});

test("only the lines that the layout broke are joined", () => {
  assert.equal(
    unwrap("One long line in New \nYork.\nNext\f\0point by Dr.\nWho\n\n漢 字、\n2027\n年\n"),
    "One long line in New York.\nNext  point by Dr. Who\n漢字、2027年",
  );
});

test("a character that macOS wrote twice, as a radical and as itself, is read once", () => {
  assert.equal(tidy("\u2f3c心配 \u2f8f行行 什什么 谢谢 \u2f08\u2f08"), "心配 行 什么 谢谢 人人");
  assert.equal(tidy("\u2f24学 年年"), "大学 年年");
});

test("a hit gives the page of the rarest word, however deep in a book", async (t) => {
  const page = "The harbourmaster wrote this line of the log.\n".repeat(100);
  const v = await openVault(t, { "log.pdf": pdf([...Array(60).fill(page), "An Eel."]) });
  for (const match of ["all", "ranked"])
    assert.equal((await settled(v, { query: "harbourmaster eel", match })).results[0].page, 61);
});
