import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { Grants } from "../../../transports/oauth/grants.ts";
import { hashOf, isPassphrase } from "../../../transports/oauth/secrets.ts";
import { OAuthStore } from "../../../transports/oauth/store.ts";
import { scratch } from "../../support/scratch.ts";

const WHEN = "2027-01-01T00:00:00.000Z";
const RESOURCE = "https://notes.example/mcp";
const client = (id: string) => ({
  id,
  name: "App",
  redirectUris: ["https://app.example/"],
  registeredAt: WHEN,
});

/** As the first release wrote it. Every later one must open it. */
const VERSION_1 = {
  version: 1,
  // The second test vector of RFC 7914, cut to 32 bytes.
  passphrase: {
    algorithm: "scrypt",
    N: 1024,
    r: 8,
    p: 16,
    salt: "4e61436c",
    hash: "fdbabe1c9d3472007856e7190d01e9fe7c6ad7cbc8237830e77376634b373162",
  },
  clients: [{ ...client("c"), approvedAt: WHEN }],
  grants: [
    {
      id: "g",
      clientId: "c",
      redirectUri: "https://app.example/",
      policy: null,
      resource: RESOURCE,
      createdAt: WHEN,
      familyHash: hashOf("family"),
      current: [{ accessHash: hashOf("access"), refreshHash: hashOf("family.one"), issuedAt: WHEN }],
      addedLater: "kept",
    },
  ],
};

test("a file of format 1 opens, and fields that are not known survive a change", async (t) => {
  t.mock.timers.enable({ apis: ["Date"], now: Date.parse(WHEN) });
  const store = new OAuthStore(scratch({ "oauth.json": JSON.stringify(VERSION_1) }));
  const grants = new Grants(store, { resource: RESOURCE, clients: {} }, assert.fail);
  assert.equal(await isPassphrase("password", store.read().passphrase), true);
  assert.equal(await isPassphrase("Password", store.read().passphrase), false);
  assert.equal(grants.find("access").id, "g");
  assert.ok(await grants.refresh("c", "family.one"));
  assert.equal(JSON.parse(fs.readFileSync(store.file, "utf8")).grants[0].addedLater, "kept");
});

test("writers that share a file lose none of each other's changes", async () => {
  const folder = scratch({ "oauth.json.tmp": "left by a crash" });
  const writes = Array.from({ length: 20 }, (_, n) =>
    new OAuthStore(folder).update((state) => state.clients.push(client(`${n}`))),
  );
  await Promise.all(writes);
  assert.equal(new OAuthStore(folder).read().clients.length, 20);
  assert.deepEqual(fs.readdirSync(folder), ["oauth.json"]);
});

test("a damaged or later file is named, reported once and left as it is", async () => {
  for (const [text, reason] of [
    ["", /oauth\.json is damaged \(it is not JSON\)/],
    [JSON.stringify(VERSION_1).slice(0, -9), /damaged/],
    ["null", /damaged/],
    [JSON.stringify(VERSION_1).replace('"policy":null,', ""), /grants\.0\.policy is not valid/],
    ['{"version":2}', /later mynote-mcp/],
  ]) {
    const reports = [];
    const store = new OAuthStore(scratch({ "oauth.json": text }), (message) => reports.push(message));
    assert.throws(() => store.read(), reason);
    await assert.rejects(
      store.update((state) => state.clients.push(client("c"))),
      reason,
    );
    assert.equal(fs.readFileSync(store.file, "utf8"), text);
    assert.equal(reports.length, 1);
  }
});
