// Plays an OAuth client and the owner's browser, a step at a time.
import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { parseHTML } from "linkedom";
import { exchange, INITIALIZE } from "./process.ts";

export const PASSPHRASE = "月が綺麗ですね、と彼は言った";
export const CALLBACK = "https://app.example/callback";

export function postForm(url: string, fields: object, headers = {}) {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return exchange(url, {
    headers: { "content-type": "application/x-www-form-urlencoded", ...headers },
    body: new URLSearchParams(given).toString(),
  });
}

/** Opens a consent page. `submit` posts its form as a browser would, with `fields` changed. */
export async function openPage(url: string, headers = {}) {
  const reply = await exchange(url, { headers });
  const { document } = parseHTML(reply.text);
  const cookie = reply.headers["set-cookie"]?.[0].split(";")[0];
  const submit = (fields = {}, more = {}) => {
    const inputs = [...document.querySelectorAll("input[type=hidden], input[checked]")];
    const preset = Object.fromEntries(
      inputs.map((one) => [one.getAttribute("name"), one.getAttribute("value")]),
    );
    const action = new URL(document.querySelector("form").getAttribute("action"), url).href;
    const form = { ...preset, passphrase: PASSPHRASE, decision: "allow", ...fields };
    return postForm(action, form, { cookie, ...headers, ...more });
  };
  return { ...reply, document, cookie, submit };
}

export function answerIn(reply: { status: number; text: string; headers: any }) {
  assert.equal(reply.status, 303, reply.text);
  return Object.fromEntries(new URL(reply.headers.location).searchParams);
}

export function register(url: string, metadata = {}, headers = {}) {
  const usual = { client_name: "Test app", redirect_uris: [CALLBACK], token_endpoint_auth_method: "none" };
  return exchange(new URL("/register", url).href, {
    headers,
    body: JSON.stringify({ ...usual, ...metadata }),
  });
}

/** A registered client of the server whose MCP endpoint is `url`. */
export async function app(url: string, metadata = {}) {
  const registration = await register(url, metadata);
  assert.equal(registration.status, 201, registration.text);
  return appWith(url, registration.json);
}

/** A client that already has its id. */
export function appWith(url: string, identity: any) {
  const { client_id, client_secret, redirect_uris } = identity;
  const verifier = randomBytes(32).toString("base64url");
  const post = (path: string, fields: object, headers = {}) =>
    postForm(new URL(path, url).href, { client_id, client_secret, ...fields }, headers);
  const page = (query = {}, headers = {}) => {
    const parameters = new URLSearchParams({
      client_id,
      response_type: "code",
      redirect_uri: redirect_uris[0],
      code_challenge: createHash("sha256").update(verifier).digest("base64url"),
      code_challenge_method: "S256",
      ...query,
    });
    return openPage(new URL(`/authorize?${parameters.toString()}`, url).href, headers);
  };
  const code = async (fields = {}) => answerIn(await (await page()).submit(fields)).code;
  const redeem = (code: string, fields = {}) =>
    post("/token", { grant_type: "authorization_code", code, code_verifier: verifier, ...fields });
  return {
    ...identity,
    post,
    page,
    code,
    redeem,
    refresh: (refresh_token: string, fields = {}, headers = {}) =>
      post("/token", { grant_type: "refresh_token", refresh_token, ...fields }, headers),
    async grant(fields = {}) {
      const reply = await redeem(await code(fields));
      assert.equal(reply.status, 200, reply.text);
      return reply.json;
    },
  };
}

export function bearer(token: string) {
  return { authorization: `Bearer ${token}` };
}

/** The HTTP status of an MCP handshake with this token. */
export async function statusWith(url: string, token: string) {
  const body = { id: 0, method: "initialize", params: INITIALIZE };
  return (await exchange(url, { headers: bearer(token), body })).status;
}
