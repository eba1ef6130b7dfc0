// What every packaged form must do. Each check reaches a part that is loaded late, and so could be left out.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pdf, png } from "../core/media/fixtures.ts";
import {
  connect,
  connectOver,
  exchange,
  homeAt,
  INITIALIZE,
  plugin,
  rawStdio,
  ROUTES,
  run,
  serve,
  type Site,
  site,
  start,
} from "../support/process.ts";
import { eventually, isWindows, writeFiles } from "../support/scratch.ts";

const WORD_COUNT = /```ts\n(.*?)```/s.exec(fs.readFileSync("docs/plugins.md", "utf8"))![1];

export function smokeSite(program: string[]): Site {
  const place = site(
    {
      "会議.md": "---\nstatus: open\nnested: { a: 1 }\n---\n予算 is three words\n",
      "Tasks.md": "- [ ] Water 🔁 every week 📅 2026-01-05\n\n[[会議]]\n",
      "Inbox/keep.md": "",
      "Private/secret.md": "hidden\n",
      "wide.png": png(3000, 20),
      "paper.pdf": pdf(["日本語の本文"]),
      "open.base": "filters: 'status == \"open\"'\nviews:\n  - type: table\n    name: Open\n",
      ".obsidian/daily-notes.json": '{"folder":"Daily","format":"YYYY-MM-DD dddd","template":"Day"}',
      ".obsidian/community-plugins.json": '["templater-obsidian"]',
      "Day.md": '<% tp.date.tomorrow("MMMDo") %> <% tp.file.find_tfile("keep").path %>\n',
    },
    {
      config: '{ hiddenPaths: ["Private"] as string[], toolsets: "all", daily: { locale: "ja" } }',
      tools: { "word_count.ts": WORD_COUNT },
    },
  );
  // The working directory is the client's, and must set nothing.
  writeFiles(place.home, {
    ".env": "MYNOTE_HIDE_SECRET=maybe\n",
    "bunfig.toml": 'preload = ["./preload.js"]\n',
    "preload.js": "process.exit(9);\n",
  });
  return { ...place, program };
}

/** `launch` gives a site and the arguments that serve it over stdio with writing on. */
export function checkStdio(launch: () => Promise<{ place: Site; args: string[] }>) {
  test("loads a TypeScript config and a plugin, for a 2026-07-28 client", async (t) => {
    const { call, callTool } = await connect(t, "2.x modern", await launch());
    assert.deepEqual(await call("word_count", { note: "会議" }), { path: "会議.md", words: 4 });
    assert.ok((await callTool("read_note", { note: "secret" })).isError);
  });

  test("reads an image, a PDF and a base, and searches", async (t) => {
    const { call, callTool } = await connect(t, "1.x", await launch());
    const { content } = await callTool("read_note", { note: "wide.png" });
    const image = Buffer.from(content.find(({ type }) => type === "image").data, "base64");
    assert.ok(image.length > 0 && !image.equals(png(3000, 20)), "the image is scaled down");
    assert.match(JSON.stringify(await call("read_note", { note: "paper.pdf" })), /日本語の本文/);
    assert.equal((await call("query_base", { base: "open.base" })).total, 1);
    assert.equal((await call("search_notes", { query: "予算" })).results[0].path, "会議.md");
    assert.equal((await call("search_notes", { query: "(th|r)+ee", match: "regex" })).total, 1);
  });

  test("writes a daily note, repeats a task, moves a note and undoes that", async (t) => {
    const target = await launch();
    const { call } = await connect(t, "1.x", target);
    await call("append_to_daily", { content: "晴れ", date: "2026-01-05" });
    await call("update_task", { note: "Tasks", line: 1, status: "done" });
    const before = target.place.files();
    assert.match(String(before["Daily/2026-01-05 月曜日.md"]), /^1月6日 Inbox\/keep.md\s+晴れ/);
    assert.match(String(before["Tasks.md"]), /2026-01-12/);
    await call("move_note", { from: "会議", to: "Inbox/議事録.md" });
    assert.match(String(target.place.files()["Tasks.md"]), /\[\[議事録\]\]/);
    await call("undo");
    assert.deepEqual(target.place.files(), before);
  });

  test("holds the review card", async (t) => {
    const { client, call } = await connect(t, "1.x", await launch());
    assert.match(
      (await client.readResource({ uri: "ui://mynote/review" })).contents[0].text,
      /Waiting for you/,
    );
    assert.deepEqual((await call("history", { card: '{"ask":"list","offset":0}' })).waiting, []);
  });

  test("finishes its writes and exits when its input closes", async (t) => {
    const { place, args } = await launch();
    const { request, send, child, exited } = rawStdio(t, place, args);
    await request("initialize", INITIALIZE);
    const params = { name: "append_to_note", arguments: { note: "会議", content: "last words" } };
    send({ id: "last", method: "tools/call", params });
    child.stdin.end();
    assert.equal(await exited, 0);
    assert.match(String(place.files()["会議.md"]), /last words/);
  });
}

export function checkProgram(program: () => Promise<string[]> | string[]) {
  checkStdio(async () => ({ place: smokeSite(await program()), args: ["stdio"] }));

  test("serves HTTP, WebSocket and the bridge, sharing one lock with another process", async (t) => {
    const place = smokeSite(await program());
    const resident = await serve(t, place);
    const peers = await Promise.all([
      ...ROUTES.map((route) => connectOver(t, "1.x", route, place, resident)),
      connectOver(t, "2.x modern", "http", place, resident),
      connect(t, "1.x", { place: { ...place, program: site().program } }),
    ]);
    const appends = peers.flatMap(({ call }, peer) =>
      Array.from({ length: 10 }, (_, n) =>
        call("append_to_note", { note: "keep", content: `line ${peer}-${n}` }),
      ),
    );
    await Promise.all(appends);
    assert.equal(String(place.files()["Inbox/keep.md"]).match(/line \d-\d/g)!.length, appends.length);
    assert.match((await run(t, place, ["doctor", "--port", resident.port])).stdout, /Bridged[^]*0 faults/);
    // Windows has no signal that one process can send to ask another to stop.
    assert.equal(await resident.stop(), isWindows ? null : 0);
  });

  test("serves OAuth, and loads a plugin that imports a package", async (t) => {
    const uses = 'import { word } from "words";\n' + plugin("word", "read", "return { word };");
    const config = '{ oauth: { url: "https://notes.example/mcp" } }';
    const place = { ...site({}, { config, tools: { "word.ts": uses } }), program: await program() };
    writeFiles(path.join(place.toolsFolder, "../node_modules/words"), {
      "package.json": '{"type":"module","exports":"./main.js"}',
      "main.js": 'export const word = "hello";',
    });
    assert.match((await run(t, place, ["call", "word"])).stdout, /hello/);
    const input = "a long and private passphrase\n";
    assert.equal((await run(t, place, ["grants", "passphrase"], { input })).status, 0);
    const { url } = await serve(t, place);
    const { json } = await exchange(new URL("/.well-known/oauth-authorization-server", url).href);
    assert.equal(json.token_endpoint, "https://notes.example/token");
  });

  test("serves the review page", async (t) => {
    const { output, logged } = start(t, smokeSite(await program()), ["review"]);
    await logged(/Open this link/);
    const [url, token] = await eventually(() => /(\S+)#(\S+)/.exec(output.stdout)!.slice(1));
    assert.match((await exchange(url)).text, /Waiting for you/);
    const headers = { authorization: `Bearer ${token}` };
    assert.deepEqual((await exchange(url, { headers, body: { ask: "list", offset: 0 } })).json.past, []);
  });

  test("serves the sample vault", async (t) => {
    const args = ["call", "read_note", '{"note":"京都旅行"}', "--demo"];
    const { status, stdout, stderr } = await run(t, smokeSite(await program()), args);
    assert.equal(status, 0, stderr);
    assert.equal(JSON.parse(stdout).path, "Projects/京都旅行.md");
  });

  test("registers an entry that works with nothing of this shell's", async (t) => {
    const place = smokeSite(await program());
    assert.equal((await run(t, place, ["setup", "codex", "--write"])).status, 0);
    assert.equal((await run(t, place, ["setup", "claude-code", "--write"])).status, 0);
    const settings = JSON.parse(fs.readFileSync(path.join(place.home, ".claude.json"), "utf8"));
    const { command, args, env } = settings.mcpServers.mynote;
    const bare = { ...place, program: [command], env: { ...env, ...homeAt(place.home), PATH: "" } };
    const { call } = await connect(t, "1.x", { place: bare, args });
    assert.equal((await call("word_count", { note: "会議" })).words, 4);
  });
}
