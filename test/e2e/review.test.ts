import assert from "node:assert/strict";
import { after, test } from "node:test";
import { CHROMIUM, launch, showCard } from "../support/browser.ts";
import { connect, type Sdk, site, start } from "../support/process.ts";
import { eventually, type Files, readFiles, writeFiles } from "../support/scratch.ts";

const withBrowser = { skip: !CHROMIUM && "Chromium is not on the PATH" };
let browser: ReturnType<typeof launch> | undefined;
after(async () => (await browser)?.close());

async function newPage(t, options = {}) {
  const page = await (await (browser ??= launch())).newPage(options);
  const errors: string[] = [];
  page.on("pageerror", ({ message }) => errors.push(message));
  t.after(() => page.close().then(() => assert.deepEqual(errors, [])));
  return page;
}

async function scene(t, files: Files, { config = "{}", sdk = "1.x" as Sdk, options = {} } = {}) {
  const place = site(files, { config });
  const server = start(t, place, ["review"]);
  const agent = await connect(t, sdk, { place });
  const link = await eventually(() => /http\S+/.exec(server.output.stdout)![0]);
  const page = await newPage(t, options);
  await page.goto(link);
  const holds = (expected: Files) => eventually(() => assert.deepEqual(place.files(), expected));
  return { ...agent, place, server, link, page, holds };
}

const button = (within, name: string | RegExp) => within.getByRole("button", { name, exact: true });

test("the page shows a change as it happens, as text, and undoes it by keyboard", withBrowser, async (t) => {
  const files = { "a.md": "Bake for 20 minutes.\n" };
  const { call, page, holds, server, link } = await scene(t, files);
  await page.getByText("No changes yet").waitFor();
  await call("replace_in_note", { note: "a", oldText: "20", newText: "<img src=x>" });
  assert.equal(await page.locator("ins").textContent(), "<img src=x>");
  assert.equal(await page.locator("img").count(), 0);
  assert.match(await page.getByRole("link").getAttribute("href"), /^obsidian:\/\/open\?vault=.*&file=a\.md$/);
  await page.reload();
  await page.locator("ins").waitFor();
  while ((await page.evaluate("document.activeElement.textContent")) !== "Undo")
    await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await holds(files);

  const stranger = await newPage(t);
  await stranger.goto(link.split("#")[0]);
  await stranger.getByText("Open the link that").waitFor();
  await server.stop();
  await page.getByText("lost its server").waitFor();
});

test("a sitting is undone as one, apart from a file in conflict", withBrowser, async (t) => {
  const files = { "a.md": "#x\n", "b.md": "#x\n", "i.md": "[[a]]\n" };
  const { call, page, place, holds } = await scene(t, files);
  await call("rename_tag", { from: "x", to: "y" });
  await call("move_note", { from: "a", to: "c" });
  writeFiles(place.vault, { "b.md": "#mine\n" });
  await page.getByText("2 changes").waitFor();
  await page.reload();
  await page.getByText("Links repaired in 1 file").click();
  assert.equal(await page.locator(".repairs ins").textContent(), "c");
  await button(page, "Undo all…").click();
  await button(page, "Undo 2 changes").click();
  assert.match(await page.getByRole("alert").textContent(), /b was edited outside/);
  await button(page, "Undo the other 2 files").click();
  await holds({ ...files, "b.md": "#mine\n" });
  await page.getByText("Partly undone").waitFor();
});

for (const sdk of ["1.x", "2.x modern"] as const) {
  const config = '{ approvePaths: ["/"] }';

  test(`${sdk}: the page approves what it showed, and rejects with a reason`, withBrowser, async (t) => {
    const { call, page, place, holds } = await scene(t, { "a.md": "#x\n", "b.md": "#x\n" }, { config, sdk });
    await call("update_notes", { notes: ["a", "b"], oldText: "#x", newText: "#y" });
    await page.getByLabel("Select a.md").check();
    await call("append_to_note", { note: "a", content: "joined later" });
    await page.getByText("has added to this change").waitFor();
    await button(page, "Approve 1 file").click();
    await holds({ "a.md": "#y\n", "b.md": "#x\n" });
    await page.getByText("joined later").waitFor();
    await button(page, "Reject…").click();
    await page.getByLabel("Reason for the agent").fill("Not this one");
    await button(page, "Reject").click();
    await page.getByText("Waiting for you").waitFor({ state: "detached" });
    assert.match(Object.values(readFiles(place.home)).join(), /Not this one/);
    await holds({ "a.md": "#y\n", "b.md": "#x\n" });
  });

  test(`${sdk}: the card decides with the owner's key, and undoes`, withBrowser, async (t) => {
    const files = { "a.md": "a\n", "b.md": "b\n" };
    const { call, client, page, holds } = await scene(t, files, { config, sdk });
    for (const note of ["a", "b"]) await call("replace_in_note", { note, oldText: note, newText: "new" });
    await page.getByText("Approve from a chat").click();
    const key = await page.getByLabel("Approval key").inputValue();
    const chat = await newPage(t);
    const { card, sent } = await showCard(chat, client);
    const first = card.locator(".pending").first();
    await first.getByRole("link").click();
    await eventually(async () => assert.match(await chat.evaluate("window.opened"), /^obsidian:/));
    await button(first, "Approve").click();
    await card.getByLabel("Approval key").fill("wrong");
    await button(first, "Approve").click();
    await card.getByText("not the approval key").waitFor();
    await holds(files);
    await card.getByLabel("Approval key").fill(key);
    await button(first, "Approve").click();
    await holds({ ...files, "a.md": "new\n" });
    await card.getByText("Approved and saved").waitFor();
    await button(card, "Reject…").click();
    await button(card, "Reject").click();
    await card.getByText("Waiting for you").waitFor({ state: "detached" });
    assert.ok(!JSON.stringify(sent).includes(key));

    // The card's undo is the client's own, so it waits for approval too.
    await card.locator(".change summary").click();
    await button(card, "Undo").click();
    await card.getByRole("status").getByText("waits for your approval").waitFor();
    await button(card, "Approve").click();
    await holds(files);
  });
}

test("in Japanese, at a phone's width, a long change is paged and searched", withBrowser, async (t) => {
  const files = Object.fromEntries(
    Array.from({ length: 60 }, (_, at) => [`ノート${at}.md`, "会議は東京で開きます。\n"]),
  );
  const options = { locale: "ja", colorScheme: "dark", viewport: { width: 360, height: 700 } };
  const { call, page, place } = await scene(t, files, { options });
  await call("update_notes", { folder: "/", oldText: "東京", newText: "京都" });
  await button(page, "さらに表示（残り 40 件）").click();
  await button(page, "さらに表示（残り 20 件）").waitFor();
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 360);
  await page.getByLabel("ファイルを探す").fill("ノート59");
  await eventually(async () => assert.equal(await page.locator(".file").count(), 1));
  await page.getByLabel("ノート59.md を選択").check();
  await button(page, "1 ファイルを元に戻す").click();
  await page.getByText("一部取り消し済み").waitFor();
  assert.deepEqual(
    Object.keys(files).filter((path) => place.files()[path] === files[path]),
    ["ノート59.md"],
  );
});
