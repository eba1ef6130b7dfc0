import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";
import { folderMeantBy } from "../../cli/_setup/ask.ts";
import { aligned, fitted } from "../../cli/_terminal.ts";
import { pdf } from "../core/media/fixtures.ts";
import { plugin, rawStdio, run, serve, site, type Site, start } from "../support/process.ts";
import { scratch, writeFiles } from "../support/scratch.ts";

const NO_VAULT = { MYNOTE_VAULT_PATH: undefined };
const COMMANDS = "\x1b]0;title\x07 \u009b2J \u202e";
const RAW = /(?![\n\t])[\p{Cc}\u202e]/u;
const withScript = { skip: process.platform !== "linux" || !fs.existsSync("/usr/bin/script") };

async function json(t, place: Site, ...args: string[]) {
  return JSON.parse((await run(t, place, [...args, "--json"])).stdout);
}

function inTerminal(place: Site, args: string[], { env = {}, input = "" } = {}) {
  const command = [...place.program, ...args].map((word) => `'${word}'`).join(" ");
  const options = { env: { ...place.env, TERM: "xterm", ...env }, input, encoding: "utf8" } as const;
  return spawnSync("script", ["-qec", command, "/dev/null"], options).stdout.replaceAll("\r\n", "\n");
}

function knownToObsidian(place: Site, ...paths: string[]) {
  const vaults = Object.fromEntries(paths.map((path, id) => [id, { path }]));
  writeFiles(place.home, { "config/obsidian/obsidian.json": JSON.stringify({ vaults }) });
}

test("columns and cuts count a wide character as two", () => {
  assert.deepEqual(
    aligned([
      ["京都", "a"],
      ["Kyoto", "b"],
    ]),
    ["京都   a", "Kyoto  b"],
  );
  assert.equal(fitted("京都の旅行", 2, 10), "京都の…");
  assert.equal(fitted("京都の旅行", 0, 10), "京都の旅行");
});

test("a change is listed, shown, previewed and taken back, whatever toolsets agents have", async (t) => {
  const before = "\uFEFF一\r\n-- two\r\n";
  const place = site({ "日記.md": before }, { config: '{ toolsets: ["notes", "edit"] }' });
  const edit = JSON.stringify({ note: "日記", oldText: "-- two", newText: `三 ${COMMANDS}` });
  const { change } = await json(t, place, "call", "replace_in_note", edit);
  const log = await run(t, place, ["log", "日記"]);
  assert.match(log.stdout, RegExp(`^${change} .* command line +replace_in_note\n  edited 日記.md\n`));
  const { stdout } = await run(t, place, ["show", change]);
  assert.match(stdout, /^--- a\/日記.md\n\+\+\+ b\/日記.md\n@@.*\n .*一\n--- two\n\+三 \\u001b]0;title/m);
  assert.doesNotMatch(stdout, RAW);
  assert.match(
    (await run(t, place, ["undo", change, "--dry-run"])).stdout,
    /^Nothing was changed[^]*^\+-- two$/m,
  );
  assert.equal((await run(t, place, ["undo", change, "--read-only"])).status, 1);
  assert.notEqual(place.files()["日記.md"], before);
  assert.match((await run(t, place, ["undo", change])).stdout, /^Took back/);
  assert.equal(place.files()["日記.md"], before);
  const { total, changes, next } = await json(t, place, "log", "--limit", "1");
  assert.deepEqual([total, changes.map(({ undoes }) => undoes), next], [2, [change], { offset: 1 }]);
  assert.match((await run(t, place, ["show", "nope"])).stderr, /`mynote-mcp log` lists them/);
  const missing = await run(t, place, ["show", "nope", "--json"]);
  assert.deepEqual([missing.status, JSON.parse(missing.stderr).error.code], [1, "INVALID_ARGUMENT"]);
});

test("a refused undo names the file and the later change, and says how to undo the rest", async (t) => {
  const place = site({ "a.md": "#x\n", "b.md": "#x\n" });
  const { change } = await json(t, place, "call", "rename_tag", '{"from":"x","to":"y"}');
  const later = await json(t, place, "call", "rename_tag", '{"from":"y","to":"z"}');
  await run(t, place, ["undo", later.change, "b"]);
  const { stderr } = await run(t, place, ["undo", change]);
  assert.match(stderr, RegExp(`a.md: was edited by the later change ${later.change}[^]*--skip-conflicts`));
  assert.match((await run(t, place, ["undo", change, "--skip-conflicts"])).stdout, /as they are:\n  a.md/);
  assert.match((await run(t, place, ["undo", "--since", "yesterday"])).stdout, /^Took back 2 changes/);
  assert.deepEqual(place.files(), { "a.md": "#x\n", "b.md": "#x\n" });
});

test("search, check and show go on past one page of a reply", async (t) => {
  const text = (at) => `apple ${"pear ".repeat(60)}[[Gone ${at}]]\n`;
  const place = site(Object.fromEntries(Array.from({ length: 230 }, (_, at) => [`n${at}.md`, text(at)])));
  const paths = (items) => new Set(items.map(({ path }) => path)).size;
  assert.match(
    (await run(t, place, ["search", "apple", "pear"])).stdout,
    /230 results\. These are the first 10;/,
  );
  assert.equal(paths((await json(t, place, "search", "apple", "--limit", "all")).results), 230);
  assert.match((await run(t, place, ["check"])).stdout, /n0.md:1 {2}\[\[Gone 0]][^]*and 225 more/);
  assert.equal(paths((await json(t, place, "check", "missingFiles")).missingFiles.items), 230);
  const edit = JSON.stringify({ query: "apple", oldText: "apple", newText: "plum" });
  const { change } = await json(t, place, "call", "update_notes", edit);
  assert.equal(paths((await json(t, place, "show", change)).files), 230);
});

test("a terminal gets colour, indents and progress, and none of a note's commands", withScript, () => {
  const tools = {
    "slow.js": plugin("slow", "read", "await new Promise((done) => setTimeout(done, 900)); return { a: 1 };"),
  };
  const place = site({ "a.md": `apple ${COMMANDS}\n` }, { tools });
  assert.ok(inTerminal(place, ["search", "apple"]).includes("\x1b[1ma.md"));
  const withoutProgress = (text) => text.split("\x1b[K").at(-1);
  for (const args of [
    ["search", "apple"],
    ["call", "read_note", '{"note":"a"}'],
    ["call", "Read", '{"path":"a.md"}'],
  ]) {
    const shown = withoutProgress(
      inTerminal(place, [...args, "--toolsets", "all"], { env: { NO_COLOR: "1" } }),
    );
    assert.match(shown, /apple \\u001b/);
    assert.doesNotMatch(shown, RAW);
  }
  assert.match(inTerminal(place, ["call", "slow"]), /Working \(\d+ s\)[^]*\{\n {2}"a": 1\n\}/);
});

test("a one-shot search waits for PDFs that were never read", async (t) => {
  const files = Object.fromEntries(
    Array.from({ length: 6 }, (_, at) => [`${at}.pdf`, pdf(["The walrus sleeps on the ice."])]),
  );
  for (const args of [
    ["search", "walrus"],
    ["call", "search_notes", '{"query":"walrus"}'],
  ]) {
    const { total, notSearched } = await json(t, site(files), ...args);
    assert.deepEqual([total, notSearched], [6, undefined]);
  }
});

test("commands find the one vault on the computer, and never pick among several", async (t) => {
  const place = site({ "a.md": "apple\n" }, { env: NO_VAULT });
  await run(t, place, ["setup", "codex", "--vault", place.vault, "--write"]);
  assert.match((await run(t, place, ["search", "apple"])).stderr, /Codex is set up with/);
  knownToObsidian(place, place.vault, `${place.vault}/gone`);
  assert.equal((await json(t, place, "call", "list_notes")).total, 1);
  assert.equal((await rawStdio(t, place).call("list_notes")).total, 1);
  knownToObsidian(place, scratch());
  for (const args of [["tools"], ["log"], ["serve"], ["stdio"]]) {
    const { status, stderr } = await run(t, place, args);
    assert.deepEqual([status, stderr.match(/--vault "/g).length], [1, 2]);
  }
});

test("with only MYNOTE_URL, stdio has the resident's vault and limits, and never serves by itself", async (t) => {
  const place = site({ "a.md": "x", "Private/b.md": "y" });
  knownToObsidian(place, place.vault);
  const resident = await serve(t, place, ["serve", "--read-only"], { MYNOTE_HIDDEN_PATHS: "Private" });
  const env = { ...NO_VAULT, MYNOTE_URL: resident.url };
  const peer = rawStdio(t, place, ["stdio"], env);
  assert.equal((await peer.call("list_notes")).total, 1);
  assert.ok(!(await peer.request("tools/list")).result.tools.some(({ name }) => name === "create_note"));
  const stricter = await run(t, place, ["stdio"], { env: { ...env, MYNOTE_HIDE_SECRET: "1" } });
  assert.match(stricter.stderr, /differs in hideSecrets/);
  assert.equal(stricter.status, 1);
  await resident.stop();
  assert.match((await peer.request("tools/list")).error.message, /no running server at MYNOTE_URL/);
});

test("with no command, a client that speaks is served over stdio, even a late one", async (t) => {
  const place = site({ "a.md": "x" });
  const [prompt, late] = [rawStdio(t, place, []), rawStdio(t, place, [])];
  assert.equal((await prompt.call("list_notes")).total, 1);
  await late.logged(/Serving .* at http/);
  assert.equal((await late.call("list_notes")).total, 1);
  for (const peer of [prompt, late]) peer.child.stdin.end();
  assert.deepEqual(await Promise.all([prompt.exited, late.exited]), [0, 0]);

  const lost = start(t, place, [], NO_VAULT);
  lost.child.stdin.write('{"jsonrpc":"2.0","id":1,"method":"ping"}\n');
  assert.deepEqual([await lost.exited, lost.output.stdout], [1, ""]);
});

test("setup with no client lists those installed, and asks only on a terminal", withScript, async (t) => {
  const place = site();
  writeFiles(place.home, { ".codex/config.toml": "", ".cursor/other": "" });
  assert.match(
    (await run(t, place, ["setup"])).stdout,
    /:\n {2}1 {2}codex +Codex\n {2}2 {2}cursor +Cursor\nTo set/,
  );
  assert.equal((await run(t, place, ["setup", "--write"])).status, 2);
  inTerminal(place, ["setup"], { input: "２\n" });
  assert.match((await run(t, place, ["setup"])).stdout, /Codex\n.*Cursor +already set up\n/);
  assert.match((await run(t, place, ["setup", "cursor", "--remove"])).stdout, /Removed the entry/);
  assert.match((await run(t, place, ["setup", "cursor", "--remove"])).stdout, /no entry to remove/);
});

test("setup takes a path as terminals paste it", { skip: process.platform === "win32" }, () => {
  const parent = site({ "Mio's Notes (1)/a.md": "" }).vault;
  const vault = `${parent}/Mio's Notes (1)`;
  for (const typed of [
    vault,
    `"${vault}"`,
    `& "${vault}"`,
    `${parent}/Mio\\'s\\ Notes\\ \\(1\\)`,
    `'${parent}/Mio'\\''s Notes (1)'`,
  ])
    assert.equal(folderMeantBy(typed), vault, typed);
  for (const typed of [`${vault}/a.md`, `${parent}/Mio`, '""']) assert.equal(folderMeantBy(typed), undefined);
});

test("search keeps the rows of a table apart", async (t) => {
  const place = site({ "a.md": "| Item | Note | Cost |\r\n| --- | --- | --: |\r\n| Train | | 28 |\r\n" });
  const { stdout } = await run(t, place, ["search", "item"]);
  assert.match(stdout, /^a\.md:1\n {2}\| Item \| Note \| Cost \|\n {2}\| Train \| \| 28 \|\n\n/);
});

test("each command has its own help, and refuses another's flag", async (t) => {
  const place = site({}, { env: NO_VAULT });
  const { stdout } = await run(t, place, ["undo", "--help"]);
  assert.match(stdout, /^Usage: mynote-mcp undo \[ID\][^]*--dry-run/);
  assert.doesNotMatch(stdout, /--write/);
  assert.match((await run(t, place, ["call", "delete_note", "--dry-run"])).stderr, /call takes no --dry-run/);
});
