import assert from "node:assert/strict";
import test from "node:test";
import { connect, exchange, openSession, serve, site, valueOf } from "../support/process.ts";
import { AWKWARD, callsOn, callsWith, DEEP_JSON, HUGE } from "./_inputs.ts";
import { found, SCALE } from "./_support.ts";

const ORDINARY = { "plain.md": "ordinary #plain\n", "spare.md": "x\n" };
const MEMORY_CAP = "--max-old-space-size=512";

/** A call may be refused, but not by an error that nobody foresaw. */
function assertAnswered(result, label: string) {
  if (!result.isError) return;
  const { code, message } = valueOf(result).error;
  assert.ok(code !== "TOOL_FAILED" && !/call stack/i.test(message), `${label}: ${message}`);
}

const made = (inputs: object) => Object.entries(inputs).map(([name, make]) => [name, make()]);
const batches = [made(AWKWARD), ...(SCALE > 1 ? made(HUGE).map((input) => [input]) : [])];

for (const inputs of batches) {
  for (const hideSecrets of [false, true]) {
    const what = `${inputs.length > 1 ? "awkward text" : inputs[0][0]}, secret mode ${hideSecrets ? "on" : "off"}`;
    test(`${what}: every call is answered, and other notes are served`, async (t) => {
      const env = { NODE_OPTIONS: MEMORY_CAP, MYNOTE_HIDE_SECRET: String(hideSecrets) };
      const place = site({ ...ORDINARY, ...Object.fromEntries(inputs) }, { env });
      const peer = await connect(t, "1.x", { url: (await serve(t, place)).url });
      const asked = new Set<string>();
      for (const [name, text] of inputs) {
        const isSent = !hideSecrets || SCALE > 1;
        for (const [tool, args] of [...callsOn(name), ...(isSent ? callsWith(text) : [])]) {
          const key = tool + JSON.stringify(args);
          if (asked.has(key)) continue;
          asked.add(key);
          const result = await peer.callTool(tool, args);
          assertAnswered(result, `${tool} with ${name}`);
          if (!result.isError && valueOf(result).change) await peer.call("undo");
        }
        assert.equal((await peer.call("read_note", { note: "plain.md" })).body, ORDINARY["plain.md"]);
      }
      assert.equal(await found(peer, "ordinary"), 1);
    });
  }
}

test("deep JSON in an argument is refused, and changes nothing", async (t) => {
  const place = site(ORDINARY, { env: { NODE_OPTIONS: MEMORY_CAP } });
  const { url } = await serve(t, place);
  const headers = await openSession(url);
  const calls = {
    update_frontmatter: { note: "spare", set: { value: "DEEP" } },
    update_tags: { note: "spare", addTags: "DEEP" },
    search_notes: { query: "DEEP" },
    read_note: { note: "DEEP", path: "DEEP" },
  };
  for (const deep of DEEP_JSON) {
    for (const [name, args] of Object.entries(calls)) {
      const message = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } };
      const body = JSON.stringify(message).replaceAll('"DEEP"', deep);
      const { json, text } = await exchange(url, { headers, body });
      const { result } = json ?? JSON.parse(/^data: (.+)/m.exec(text)[1]);
      assert.ok(result?.isError, `${name}: ${text}`);
      assertAnswered(result, name);
    }
  }
  assert.deepEqual(place.files(), ORDINARY);
});
