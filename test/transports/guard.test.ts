import assert from "node:assert/strict";
import { test } from "node:test";
import { resolveConfig } from "../../core/config/resolve.ts";
import { createAuthenticator } from "../../transports/http/auth.ts";
import { checkExposure, createGuard } from "../../transports/http/guard.ts";
import { scratch } from "../support/scratch.ts";

const vault = scratch();
const config = (settings = {}) => resolveConfig({ vault, ...settings });

function passes(settings: object, headers: object, remoteAddress = "127.0.0.1") {
  try {
    createGuard(config(settings))({
      headers: { host: "127.0.0.1:7391", ...headers },
      socket: { remoteAddress },
    });
    return true;
  } catch (error) {
    assert.equal(error.status, 403);
    return false;
  }
}

test("with no token, only this machine's own names, pages and sockets pass", () => {
  for (const host of ["localhost:7391", "LOCALHOST", "[::1]:7391"]) assert.ok(passes({}, { host }), host);
  assert.ok(passes({}, { origin: "http://localhost:7391" }, "::ffff:127.0.0.1"));
  const refused = [
    ...["evil.example", "127.0.0.1.evil.example", "evil@localhost", "192.0.2.1", "", undefined].map(
      (host) => ({ host }),
    ),
    ...["https://evil.example:7391", "http://localhost:3000", "null", ""].map((origin) => ({ origin })),
    ...["forwarded", "x-forwarded-for", "x-forwarded-proto", "x-real-ip"].map((name) => ({ [name]: "x" })),
  ];
  for (const headers of refused) assert.ok(!passes({}, headers), JSON.stringify(headers));
  assert.ok(!passes({}, {}, "192.0.2.1"));
});

test("a token admits proxies, bare addresses and the allowed names, but no other site", () => {
  const settings = { token: "t", allowedHosts: ["Notes.example:8443", "https://app.example"] };
  assert.ok(
    passes(settings, { host: "notes.example", origin: "https://app.example", forwarded: "x" }, "192.0.2.1"),
  );
  assert.ok(passes(settings, { host: "192.0.2.7:7391" }, "192.0.2.1"));
  assert.ok(!passes(settings, { host: "other.example" }));
  assert.ok(!passes(settings, { host: "notes.example", origin: "https://other.example" }));
});

test("settings that would expose the vault with no token stop start-up", () => {
  for (const settings of [{ host: "0.0.0.0" }, { host: "::" }, { allowedHosts: ["notes.example"] }]) {
    assert.throws(() => checkExposure(config(settings)), /needs a token/);
    checkExposure(config({ ...settings, clients: { phone: { token: "t" } } }));
  }
  checkExposure(config({ host: "::1", allowedHosts: ["localhost"] }));
  assert.throws(() => checkExposure(config({ token: "t", allowedHosts: ["*"] })), /not a host name/);
  assert.throws(() => checkExposure(config({ token: "合言葉" })), /printable ASCII/);
});

test("one client's token closes the door to callers with none, and no token caller is local", async () => {
  const authenticate = createAuthenticator(config({ clients: { phone: { token: "t" }, other: {} } }));
  await assert.rejects(authenticate({ headers: {} }, "http"), { status: 401 });
  assert.deepEqual((await authenticate({ headers: { authorization: "bearer t" } }, "http")).caller, {
    client: "phone",
    local: false,
  });
});
