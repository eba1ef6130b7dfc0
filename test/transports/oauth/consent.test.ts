import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { WRONG_PASSPHRASES } from "../../../transports/oauth/consent.ts";
import { TICKET_MS } from "../../../transports/oauth/tickets.ts";
import { answerIn, app, CALLBACK, PASSPHRASE } from "../../support/oauth.ts";
import { oauthServer, PUBLIC } from "./_server.ts";

test("the page names the client and its host, and offers the policies with read-only chosen", async (t) => {
  const clients = {
    phone: { writePaths: ["Inbox"], hiddenPaths: ["Diary/**"] },
    codex: { transport: "stdio" },
  };
  const { url } = await oauthServer(t, { clients });
  const page = await (await app(url, { redirect_uris: ["https://cläude.example/cb"] })).page();
  const texts = (selector) => [...page.document.querySelectorAll(selector)].map((one) => one.textContent);
  assert.deepEqual(texts("dd"), ["Test app", "xn--clude-hra.example"]);
  const options = [...page.document.querySelectorAll("[name=policy]")];
  assert.deepEqual(
    options.map((one) => [one.getAttribute("value"), one.hasAttribute("checked")]),
    [
      ["", true],
      ["phone", false],
    ],
  );
  assert.doesNotMatch(page.text, /Inbox|Diary/);
  for (const policy of ["codex", "constructor"]) assert.equal((await page.submit({ policy })).status, 400);
});

test("a client's text stays text, and the page cannot be framed or run a script", async (t) => {
  const { url } = await oauthServer(t);
  const name = `"><script>alert(1)</script> & $& 日本語`;
  const client = await app(url, { client_name: `${name}\u202e\u001b\n` });
  const state = `"><img src=x> &=#`;
  const page = await client.page({ state });
  assert.equal(page.document.querySelector("bdi").textContent, name);
  assert.equal(page.document.querySelector("script, img"), null);
  assert.equal(page.headers["x-frame-options"], "DENY");
  const style = createHash("sha256")
    .update(page.document.querySelector("style").textContent)
    .digest("base64");
  assert.equal(
    page.headers["content-security-policy"],
    `default-src 'none'; style-src 'sha256-${style}'; base-uri 'none'; frame-ancestors 'none'`,
  );
  assert.equal(answerIn(await page.submit()).state, state);
});

test("allowing and denying both return with state and iss, and keep the client's own query", async (t) => {
  const { url } = await oauthServer(t);
  const page = await (await app(url, { redirect_uris: [`${CALLBACK}?tenant=7`] })).page({ state: "s" });
  const common = { tenant: "7", state: "s", iss: `${PUBLIC}/` };
  const denied = answerIn(await page.submit({ decision: "deny", passphrase: "" }));
  assert.deepEqual(denied, { ...common, error: "access_denied" });
  const { code, ...rest } = answerIn(await page.submit({ passphrase: `${PASSPHRASE.normalize("NFD")} ` }));
  assert.match(code, /^[\w-]{43}$/);
  assert.deepEqual(rest, common);
});

test("the form works only from the browser that opened it, on its own origin, unaltered and in time", async (t) => {
  const { url, wait } = await oauthServer(t);
  const client = await app(url);
  const [page, other] = [await client.page(), await client.page({ state: "other" })];
  assert.match(page.headers["set-cookie"][0], /^__Host-.*; Path=\/; HttpOnly; Secure; SameSite=Lax$/);
  const [mine, theirs] = [page, other].map((one) =>
    one.document.querySelector("[name=ticket]").value.split("."),
  );
  for (const [fields, headers] of [
    [{}, { cookie: "" }],
    [{}, { cookie: other.cookie }],
    [{}, { origin: "https://app.example" }],
    [{}, { origin: "null" }],
    [{ ticket: `${theirs[0]}.${mine[1]}` }, {}],
    [{ ticket: undefined }, {}],
  ]) {
    assert.equal((await page.submit(fields, headers)).status, 403, JSON.stringify([fields, headers]));
  }
  assert.equal((await client.page({}, { cookie: page.cookie })).cookie, page.cookie);
  assert.equal((await page.submit({}, { origin: PUBLIC, host: "notes.example" })).status, 303);
  wait(TICKET_MS);
  assert.match((await page.submit()).text, /expired/);
});

test("guesses are limited by address, and in total whatever X-Forwarded-For says", async (t) => {
  const { url, wait, logged } = await oauthServer(t);
  const client = await app(url);
  const page = await client.page();
  const from = (forwarded: string) => ({ "x-forwarded-for": forwarded });
  const refusedAmong = async (count: number, forwarded: (n: number) => string) => {
    const guesses = Array.from({ length: count }, (_, n) =>
      page.submit({ passphrase: "a guess" }, from(forwarded(n))),
    );
    const statuses = (await Promise.all(guesses)).map(({ status }) => status);
    assert.ok(statuses.every((status) => status === 403 || status === 429));
    return statuses.filter((status) => status === 429).length;
  };
  const { perAddress, total, windowMs } = WRONG_PASSPHRASES;
  assert.equal(await refusedAmong(perAddress + 3, (n) => `192.0.2.${n}, 203.0.113.1`), 3);
  assert.equal((await page.submit({}, from("203.0.113.1"))).status, 429);
  assert.equal((await page.submit({}, from("203.0.113.2"))).status, 303);

  assert.equal(await refusedAmong(total, (n) => `198.51.100.${n}`), perAddress);
  const locked = await page.submit({}, from("203.0.113.2"));
  assert.equal(locked.status, 429);
  assert.ok(Number(locked.headers["retry-after"]) > 0);
  wait(windowMs);
  assert.ok(await client.code());
  assert.ok(!logged.some((line) => line.includes("a guess") || line.includes(PASSPHRASE)));
});

test("a bad request gets a page that says why, and never a redirect", async (t) => {
  const { url } = await oauthServer(t);
  const client = await app(url, { redirect_uris: [CALLBACK, "http://localhost/cb"] });
  for (const [query, reason, error] of [
    [{ client_id: "nobody" }, /Invalid client_id/],
    [{ redirect_uri: "https://other.example/callback" }, /Unregistered redirect_uri/],
    [{ code_challenge_method: "plain" }, /unsupported: code_challenge_method/, "invalid_request"],
    [{ code_challenge: "" }, /not an S256 hash/, "invalid_request"],
    [{ response_type: "token" }, /unsupported: response_type/, "invalid_request"],
    [{ resource: "https://other.example/mcp" }, /only for https:\/\/notes.example\/mcp/, "invalid_target"],
    [{ redirect_uri: "http://user@localhost/cb" }, /no credentials/, "invalid_request"],
  ]) {
    const page = await client.page(query);
    assert.equal(page.status, 400);
    assert.match(page.document.querySelector("[role=alert]").textContent, reason);
    const link = URL.parse(page.document.querySelector("a")?.getAttribute("href") ?? "")?.searchParams;
    assert.deepEqual(link && [link.get("error"), link.get("iss")], error && [error, `${PUBLIC}/`]);
  }
  assert.equal((await client.page({ redirect_uri: "http://localhost:50123/cb" })).status, 200);
});

test("with no passphrase set, nothing can be allowed", async (t) => {
  const { url, store } = await oauthServer(t);
  const client = await app(url);
  const page = await client.page();
  await store.update((state) => delete state.passphrase);
  assert.equal((await page.submit({ passphrase: "" })).status, 503);
  assert.match((await client.page()).text, /mynote-mcp grants passphrase/);
});
