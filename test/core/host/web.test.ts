import assert from "node:assert/strict";
import { test } from "node:test";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { isPublicAddress } from "../../../core/host/web/download.ts";
import { fetchPage } from "../../../core/host/web/fetch.ts";
import { articleOf } from "../../../core/media/html.ts";
import { selfSigned, serve } from "./_servers.ts";

const never = new AbortController().signal;
/** Every name leads to the test's own server, which counts as public. */
const LOOPBACK = {
  resolve: async () => ["127.0.0.1"],
  isAllowed: (address) => address === "127.0.0.1",
  timeoutMs: 20_000,
};

async function site(t, handle, tls?) {
  const server = await serve(t, handle, tls);
  const origin = `${tls ? "https" : "http"}://site.test:${server.port}`;
  const get = (path = "/", network = {}, paging = {}, signal = never) =>
    fetchPage({ url: origin + path, ...paging }, signal, { ...LOOPBACK, ...network });
  return { ...server, origin, get };
}
const sending =
  (body, type = "text/html", headers = {}) =>
  (_, response) =>
    response.writeHead(200, { "content-type": type, ...headers }).end(body);
const markdownOf = (html) => articleOf(html, new URL("https://site.test/a/b")).markdown;

test("only public addresses pass the guard", () => {
  const refused = `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 127.9.9.9 169.254.1.1 172.16.0.1 172.31.255.255 192.0.0.8
    192.0.2.1 192.168.1.1 198.18.0.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::7f00:1 ::ffff:127.0.0.1
    ::ffff:a00:1 ::ffff:0:a00:1 64:ff9b::7f00:1 64:ff9b::192.168.0.1 64:ff9b:1::1 2002:7f00:1:: 2001::1 2001:db8::1 100::1
    fc00::1 fd12::1 fe80::1 fe80::1%eth0 fec0::1 ff02::1 4000::1 010.0.0.1 2130706433 localhost`;
  for (const address of refused.split(/\s+/)) assert.equal(isPublicAddress(address), false, address);
  for (const address of ["8.8.8.8", "172.32.0.1", "100.128.0.1", "2606:4700::1111", "64:ff9b::808:808"]) {
    assert.equal(isPublicAddress(address), true, address);
  }
});

test("a private address is never connected to, however it is spelled or resolved", async (t) => {
  const { port, requests, get } = await site(t, sending("x"));
  const guarded = { ...LOOPBACK, isAllowed: isPublicAddress };
  for (const host of ["127.0.0.1", "2130706433", "0x7f.1", "0177.0.0.1", "[::ffff:127.0.0.1]", "site.test"]) {
    await assert.rejects(
      fetchPage({ url: `http://${host}:${port}/` }, never, guarded),
      { code: "FORBIDDEN" },
      host,
    );
  }
  await assert.rejects(get("/", { resolve: async () => ["127.0.0.1", "::ffff:127.0.0.1"] }), {
    code: "FORBIDDEN",
  });
  assert.equal(requests.length, 0);
});

test("a name is resolved once for each request, and every redirect is judged anew", async (t) => {
  const { get, requests, port, origin } = await site(t, (request, response) => {
    const location = { "/": "/end?q=1", "/loop": "/loop", "/ftp": `ftp://site.test/` }[request.url];
    response.writeHead(location ? 302 : 200, location ? { location } : {}).end("<p>arrived");
  });
  const asked = [];
  const page = await get("/", { resolve: async (name) => (asked.push(name), ["127.0.0.1"]) });
  assert.deepEqual(
    [page.url, page.content, asked],
    [`${origin}/end?q=1`, "arrived", ["site.test", "site.test"]],
  );
  assert.equal(requests[0].headers.host, `site.test:${port}`);

  let judged = 0;
  await assert.rejects(get("/", { isAllowed: (address) => judged++ === 0 || isPublicAddress(address) }), {
    code: "FORBIDDEN",
  });
  assert.equal(requests.length, 3);
  await assert.rejects(get("/loop"), /redirects more than 5/);
  await assert.rejects(get("/ftp"), /redirects to must be/);
});

test("other schemes, credentials and untrusted certificates are refused", async (t) => {
  const { get, requests, port } = await site(t, sending("x"), selfSigned("site.test"));
  for (const url of ["file:///nowhere", "data:text/html,x", "site.test", `https://a:b@site.test:${port}/`]) {
    await assert.rejects(fetchPage({ url }, never, LOOPBACK), { code: "INVALID_ARGUMENT" }, url);
  }
  await assert.rejects(get(), { code: "FETCH_FAILED", message: /self.signed/i });
  assert.equal(requests.length, 0);
});

test("gives the main content as Markdown", async (t) => {
  const prose =
    "<p>A sentence that is long enough, with a comma, to be taken for the article's own text.</p>".repeat(8);
  const { get, origin } = await site(
    t,
    sending(`<title>Tea</title><script>secret()</script>
    <nav><a href="/">Home page</a></nav><article><h2>Brewing</h2>${prose}
    <p><a href="../leaf">Leaf</a> <a href="javascript:x()">no link</a> <ruby>茶<rt>ちゃ</rt></ruby> <span hidden>unseen</span>
    <pre><code class="language-sh">boil\n\`\`\`\n  wait</code></pre>
    <table><tr><th>Kind<th>Heat<th>Time<tr><td>a|b<td><td>2<tr><td colspan=2>any<td>3</table>
    </article><footer>Small print</footer>`),
  );
  const { title, content } = await get("/x/y");
  assert.equal(title, "Tea");
  for (const part of [
    "## Brewing",
    `[Leaf](${origin}/leaf) no link 茶\n`,
    "````sh\nboil\n```\n  wait\n````",
    "| Kind | Heat | Time |\n| --- | --- | --- |\n| a\\|b |  | 2 |\n| any |  | 3 |",
  ])
    assert.ok(content.includes(part), `${part} in ${content}`);
  assert.doesNotMatch(content, /secret|Home page|Small print|unseen/);
});

test("pages with little or odd markup", () => {
  assert.equal(markdownOf(""), "");
  assert.equal(markdownOf("just text"), "just text");
  assert.equal(markdownOf("<frameset><frame src=a></frameset>"), "");
  assert.equal(markdownOf('<base href="/c/"><img src="p.png" alt="P">'), "![P](https://site.test/c/p.png)");
  assert.equal(markdownOf("<table><tr><td><p>one<p>two</table>"), "one\n\ntwo");
});

test("the charset comes from a BOM, the header or the page", async (t) => {
  const bytes = (before, hex) => Buffer.concat([Buffer.from(before), Buffer.from(hex, "hex")]);
  for (const [body, type, expected = "日本語①"] of [
    [bytes("<p>", "93fa967b8cea8740"), 'text/html; charset="Shift_JIS"'],
    [
      bytes('<meta http-equiv="Content-Type" content="text/html; charset=x-sjis"><p>', "93fa967b8cea8740"),
      "text/html",
    ],
    [bytes("<meta charset=utf-8><p>", "c6fccbdcb8ecada1"), "text/html;charset=euc-jp"],
    [bytes("", "93fa967b8cea8740"), "text/plain; charset=windows-31j"],
    ["\uFEFF<p>日本語①", "text/html; charset=shift_jis"],
    ["<p>日本語①", "text/html; charset=nonsense"],
    [bytes("<p>", "8093"), "text/html; charset=iso-8859-1", "€“"],
  ])
    assert.equal((await (await site(t, sending(body, type))).get()).content, expected, type);
});

test("pages of the reply add up to the whole", async (t) => {
  const text = `${"行😀\n".repeat(6000)}${"😀".repeat(9000)}`;
  const { get } = await site(t, sending(gzipSync(text), "text/plain", { "content-encoding": "gzip" }));
  let whole = "";
  for (let next = { offset: 0 }; next;) {
    const page = await get("/", {}, next);
    assert.ok(page.content.isWellFormed() && Buffer.byteLength(JSON.stringify(page)) < 25_000);
    whole += page.content;
    next = page.next;
  }
  assert.equal(whole, text);
  assert.equal((await get("/", {}, { offset: 4, limit: 3 })).content, "行😀");
  await assert.rejects(get("/", {}, { offset: 1e6 }), { code: "INVALID_ARGUMENT" });
});

test("size, nesting and kind are limited", async (t) => {
  const huge = Buffer.alloc(6 * 1024 * 1024, "a");
  for (const [handle, expected] of [
    [sending(huge), { code: "TOO_LARGE" }],
    [sending(gzipSync(huge), "text/plain", { "content-encoding": "gzip" }), { code: "TOO_LARGE" }],
    [sending(brotliCompressSync(huge), "text/plain", { "content-encoding": "br" }), { code: "TOO_LARGE" }],
    [sending("broken", "text/plain", { "content-encoding": "gzip" }), { code: "FETCH_FAILED" }],
    [sending("<div>".repeat(100_000)), /nests over/],
    [sending("<br>".repeat(100_000)), /over 60000 elements/],
    [sending("%PDF", "application/pdf"), { code: "UNSUPPORTED" }],
    [(_, response) => response.writeHead(404).end(), /status 404/],
  ])
    await assert.rejects((await site(t, handle)).get(), expected);
});

test("time is limited at every stage, and a call can be cancelled", async (t) => {
  const silent = await site(t, () => {});
  const stalling = await site(t, (_, response) => response.write("<p>a start"));
  await assert.rejects(silent.get("/", { timeoutMs: 100 }), { code: "TIMEOUT" });
  await assert.rejects(stalling.get("/", { timeoutMs: 200 }), { code: "TIMEOUT" });
  await assert.rejects(silent.get("/", { timeoutMs: 50, resolve: () => new Promise(() => {}) }), {
    code: "TIMEOUT",
  });
  const cancel = new AbortController();
  const cancelling = await site(t, () => cancel.abort(new Error("stop")));
  await assert.rejects(cancelling.get("/", {}, {}, cancel.signal), /stop/);
});

test("a page that takes too long to convert is given up", async (t) => {
  const { get } = await site(t, sending("<p>text"));
  // The thread's clock runs out at once, which spares the test a page that takes ten seconds.
  const timeout = AbortSignal.timeout.bind(AbortSignal);
  const clock = t.mock.method(AbortSignal, "timeout", (ms) =>
    ms === 10_000 ? AbortSignal.abort() : timeout(ms),
  );
  await assert.rejects(get(), { code: "TIMEOUT", message: /too intricate/ });
  clock.mock.restore();
  assert.equal((await get()).content, "text");
});
