import assert from "node:assert/strict";
import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Decoder } from "../../../core/media/decoder.ts";
import { SearchIndex } from "../../../core/search/index/search-index.ts";
import { seeded } from "../../support/random.ts";
import { eventually, scratch } from "../../support/scratch.ts";
import { openVault } from "../../support/vault.ts";
import { png, scan, screenshot } from "../media/fixtures.ts";

const places = () => ({ vault: scratch(), cacheDir: scratch(), stateDir: scratch() });
const picturesOf = (v) => v.runtime.vault().extracts.pictures;
const readAll = async ({ vault }) => (await vault.index(SearchIndex)).attachments.readAll(vault);
const found = async (v, query) => (await v.call("search_notes", { query })).results.map(({ path }) => path);
const kept = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .flatMap((entry) => (entry.isFile() ? readFileSync(join(entry.parentPath, entry.name), "utf8") : []))
    .join();

test("until the owner asks, no picture is read, and a search that finds little says so", async (t) => {
  const jobs = t.mock.method(Decoder.prototype, "run");
  const notes = { "a.md": "tide", "b.md": "tide", "c.md": "tide" };
  const v = await openVault(t, { ...notes, "shot.png": await screenshot("harbour"), "talk.mp3": "" });
  await readAll(v);
  const { advice, ...counts } = (await v.call("search_notes", { query: "harbour" })).notSearched;
  assert.deepEqual(counts, { pictures: 1, otherKinds: 1 });
  assert.match(advice, /mynote-mcp index/);
  assert.equal((await v.call("search_notes", { query: "tide" })).notSearched, undefined);
  assert.equal(jobs.mock.callCount(), 0);
});

test("pictures and scans are found below the notes, with the notes that show them or the page", async (t) => {
  const { int } = seeded(3);
  const v = await openVault(t, {
    "Trip.md": `![[shot.png]]\n${"We walked a long way. ".repeat(9)}The harbour was calm.`,
    "files/shot.png": await screenshot("harbour timetable"),
    "gravel.png": png(200, 150, () => [int(0, 255), int(0, 255), int(0, 255), 255]),
    "scan.pdf": await scan(["cover letter", "invoice for lanterns"]),
    "bad.png": "not a picture",
  });
  assert.deepEqual(await found(v, "harbour"), ["Trip.md"]);
  picturesOf(v).turnOn();
  await readAll(v);
  const { results, notSearched } = await v.call("search_notes", { query: "harbour" });
  assert.deepEqual(
    results.map(({ path, embeddedIn, line }) => [path, embeddedIn, line]),
    [
      ["Trip.md", undefined, 2],
      ["files/shot.png", ["Trip.md"], undefined],
    ],
  );
  assert.deepEqual(notSearched, { unreadable: 1 });
  assert.deepEqual((await v.call("search_fragments", { query: "timetable" })).fragments[0].embeddedIn, [
    "Trip.md",
  ]);
  assert.deepEqual((await v.vault.attachments.text("gravel.png")).texts, [""]);
  assert.equal((await v.call("search_notes", { query: "lanterns" })).results[0].page, 2);
  assert.equal(
    (await v.call("read_note", { note: "scan.pdf#page=2" })).pages[0].text,
    "invoice for lanterns",
  );

  v.write({ "files/shot.png": await screenshot("estuary map") });
  await v.vault.file("files/shot.png");
  await readAll(v);
  assert.deepEqual([await found(v, "estuary"), await found(v, "timetable")], [["files/shot.png"], []]);
  await v.runtime.vault().extracts.forgetPictures();
  await readAll(v);
  assert.deepEqual(await found(v, "estuary OR lanterns"), []);
  assert.doesNotMatch(kept(v.runtime.config.cacheDir), /estuary|lanterns/);
});

test("two servers share the work, and go on from the page where a third stopped", async (t) => {
  const jobs = t.mock.method(Decoder.prototype, "run");
  const place = places();
  const first = await openVault(
    t,
    { "a.png": await screenshot("harbour"), "b.pdf": await scan(["cover", "lanterns"]) },
    place,
  );
  picturesOf(first).turnOn();
  const { background } = first.vault.attachments;
  await background.recognise("b.pdf", await background.text("b.pdf"));
  await first.runtime.close();

  const servers = [await openVault(t, {}, place), await openVault(t, {}, place)];
  await Promise.all(servers.map(readAll));
  for (const v of servers)
    assert.deepEqual((await found(v, "harbour OR lanterns")).sort(), ["a.png", "b.pdf"]);
  assert.equal(jobs.mock.calls.filter((call) => call.arguments[0] === "recognise").length, 3);
});

test("a picture that is hidden, or shown only inside a secret, is neither read nor found", async (t) => {
  const config = { ...places(), hideSecrets: true, hiddenPaths: ["private"] };
  const files = {
    "n.md": "![[open.png]] ![[private/c.png]]\n\n==![[key.png]]==\n",
    "open.png": await screenshot("harbour"),
    "key.png": await screenshot("password"),
    "private/c.png": await screenshot("diagnosis"),
  };
  const v = await openVault(t, files, config);
  picturesOf(v).turnOn();
  await readAll(v);
  assert.deepEqual(await found(v, "harbour OR password OR diagnosis"), ["open.png"]);
  assert.match(kept(config.cacheDir), /harbour/);
  assert.doesNotMatch(kept(config.cacheDir), /password|diagnosis/);

  v.write({ "n.md": "==![[open.png]]==\n" });
  await v.vault.file("n.md");
  assert.deepEqual(await found(v, "harbour"), []);
  assert.equal((await v.fail("search_fragments", { note: "open.png", query: "harbour" })).code, "FORBIDDEN");
});

test("a change of languages has the pictures read again, and a broken language is named", async (t) => {
  const v = await openVault(t, { "a.png": await screenshot("harbour") });
  picturesOf(v).turnOn();
  await readAll(v);
  const file = join(picturesOf(v).languagesFolder, "deu.traineddata");
  writeFileSync(file, "<html>Not found</html>");
  await assert.rejects(v.runtime.vault().extracts.checkLanguages(), /deu.traineddata is not language data/);
  assert.deepEqual(await found(v, "harbour"), []);
});

test("a picture that is moved, while a server runs or before, is not read again", async (t) => {
  const jobs = t.mock.method(Decoder.prototype, "run");
  const place = places();
  const pruned = () => eventually(() => assert.doesNotMatch(kept(place.cacheDir), /harbour/));
  const first = await openVault(t, { "a.png": await screenshot("harbour") }, place);
  picturesOf(first).turnOn();
  await readAll(first);
  await first.call("move_note", { from: "a.png", to: "files/b.png" });
  await pruned();
  await readAll(first);
  assert.deepEqual(await found(first, "harbour"), ["files/b.png"]);
  await first.runtime.close();

  renameSync(join(place.vault, "files/b.png"), join(place.vault, "c.png"));
  const second = await openVault(t, {}, place);
  await found(second, "harbour");
  await pruned();
  await readAll(second);
  assert.deepEqual(await found(second, "harbour"), ["c.png"]);
  assert.equal(jobs.mock.calls.filter((call) => call.arguments[0] === "recognise").length, 1);
});
