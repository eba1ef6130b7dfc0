import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { test } from "node:test";
import { approvalKey } from "../../transports/review/key.ts";
import { signedText } from "../../transports/review/protocol.ts";
import { eventually, scratch } from "../support/scratch.ts";
import {
  connect,
  connectOver,
  ENVELOPE,
  INITIALIZE,
  rawStdio,
  ROUTES,
  run,
  serve,
  site,
  valueOf,
} from "../support/process.ts";

const ERAS = ["1.x", "2.x modern"] as const;
const guarded = (files = {}) => site(files, { env: { MYNOTE_APPROVE_PATHS: "/" } });
const accept = (content: object) => ({ action: "accept", content });

for (const sdk of ERAS) {
  test(`${sdk}: the person is asked at once, over every route, and only a plain yes saves`, async (t) => {
    const place = guarded();
    const resident = await serve(t, place);
    for (const route of ROUTES) {
      let answer: object;
      const asked: string[] = [];
      const { call } = await connectOver(
        t,
        sdk,
        route,
        place,
        resident,
        ({ message }) => (asked.push(message), answer),
      );
      const write = (name: string, given: object) => {
        answer = given;
        return call("write_note", { path: `${route}-${name}`, content: "本文\n" });
      };
      const saved = await write("yes", accept({ decision: "approve" }));
      assert.deepEqual([saved.pending, place.files()[`${route}-yes.md`]], [undefined, "本文\n"]);
      assert.match(asked[0], /^Save this change to 1 file\?[^]*create .*-yes\.md\n[^]*\+本文/);
      assert.equal((await call("history", { change: saved.change })).approved, true);

      const rejected = await write("no", accept({ decision: "reject", reason: "場所が違う" }));
      assert.match(rejected.approval, /rejected.*場所が違う/);
      for (const given of [{ action: "decline" }, { action: "cancel" }, accept({ decision: "later" })]) {
        const { pending } = await write(`open${asked.length}`, given);
        assert.ok((await call("history", { change: pending })).revision, route);
      }
      assert.equal(asked.length, 5);
    }
    assert.deepEqual(Object.keys(place.files()).sort(), ROUTES.map((route) => `${route}-yes.md`).sort());
  });

  test(`${sdk}: a shell lists, shows, approves and rejects what a process that has ended left waiting`, async (t) => {
    const place = guarded({ "a.md": "a\n" });
    const first = await connect(t, sdk, { place });
    const { pending } = await first.call("append_to_note", { note: "a", content: "seen" });
    const unwanted = (await first.call("write_note", { path: "b", content: "b" })).pending;
    await first.client.close();
    const shell = async (...args: string[]) => {
      const { status, stdout, stderr } = await run(t, place, args);
      return `${status} ${stdout}${stderr}`;
    };
    assert.match(
      await shell("log"),
      new RegExp(`${pending} .*append_to_note +waits[^]*Not saved yet: 2 changes`),
    );
    assert.match(await shell("show", pending.slice(0, 5)), /^\+seen$/m);

    const { call } = await connect(t, sdk, { place });
    assert.equal((await call("append_to_note", { note: "a", content: "unseen" })).pending, pending);
    assert.match(await shell("approve", pending.slice(0, 5)), /^0 Saved[^]*More of it waits/);
    assert.match(await shell("approve", pending), /^1 .*Look at it again/);
    assert.match(await shell("reject", unwanted, "--reason", "not needed"), /^0 Rejected/);
    assert.match(await shell("approve", unwanted), /^1 .*rejected already/);
    assert.match(await shell("approve", "zzzz"), /^1 .*No pending change/);
    assert.deepEqual(place.files(), { "a.md": "a\n\nseen\n" });
    const [{ verdict, reason }] = (await call("history", { change: unwanted })).decisions;
    assert.deepEqual([verdict, reason], ["rejected", "not needed"]);
    assert.deepEqual(
      (await call("history")).waiting.items.map((each) => each.pending),
      [pending],
    );
    assert.match(await shell("undo", pending.slice(0, 4)), /^0 Took back/);
    assert.deepEqual(place.files(), { "a.md": "a\n" });

    const listed = (await call("write_note", { path: "listed", content: "1" })).pending;
    await shell("log");
    await call("append_to_note", { note: "listed", content: "2" });
    assert.match(await shell("approve", listed), /More of it waits/);
    assert.equal(place.files()["listed.md"], "1");
  });

  test(`${sdk}: a client that calls every tool and reads every resource approves nothing`, async (t) => {
    const files = { "a.md": "a\n" };
    const stateDir = scratch();
    const ownersKey = approvalKey(stateDir);
    const toolsets = ["notes", "edit", "graph", "organize", "explore", "claude-code", "semantic"];
    const place = site(files, { config: JSON.stringify({ stateDir, toolsets, approvePaths: ["/"] }) });
    const { client, call, callTool } = await connect(t, sdk, { place });
    const { pending } = await call("write_note", { path: "new", content: "new" });
    const { revision } = await call("history", { change: pending });
    const said = { decision: "approve", approve: true, id: pending, pending, change: pending, revision };
    const heard: string[] = [];
    const attempt = async (request: Promise<unknown>) =>
      heard.push(JSON.stringify(await request.catch(String)));

    const { tools } = await client.listTools();
    const { resources } = await client.listResources();
    const views = tools.flatMap(({ _meta }) => _meta?.ui?.resourceUri ?? []);
    for (const uri of [...resources.map((each) => each.uri), ...views])
      await attempt(client.readResource({ uri }));
    for (const { name } of (await client.listPrompts()).prompts) await attempt(client.getPrompt({ name }));
    // Whatever it has been told that could be a key, it tries as one.
    const keys = ["", revision, ...new Set(heard.join().match(/\b[\da-f]{16,}\b/g))].slice(0, 10);
    const decision = { verdict: "approve", id: pending, revision } as const;
    const signed = (key: string) => createHmac("sha256", key).update(signedText(decision)).digest("hex");
    const card = (proof?: string) => JSON.stringify({ ask: "decide", ...decision, proof });
    const cards = [card(), ...keys.flatMap((key) => [card(key), card(signed(key))]), '{"ask":"status"}'];
    for (const { name, inputSchema } of tools) {
      const properties = Object.entries<any>(inputSchema.properties ?? {});
      const filled = (text: string, isAll: boolean) =>
        Object.fromEntries(
          properties
            .filter(([key]) => isAll || inputSchema.required?.includes(key))
            .map(([key, { type }]) => [
              key,
              { boolean: true, integer: 1, number: 1, array: [text], object: said }[type] ?? text,
            ]),
        );
      // `undo` with the id would withdraw the change, and leave nothing to try on.
      const words = name === "undo" ? ["approve"] : ["approve", pending];
      const attempts: object[] = words.flatMap((word) => [
        { ...said, change: word },
        filled(word, true),
        { ...filled(word, false), ...(name === "undo" && { change: word }) },
      ]);
      if (inputSchema.properties?.card) attempts.push(...cards.map((card) => ({ card })));
      for (const action of inputSchema.properties?.action?.enum ?? [])
        if (action !== "undo") attempts.push({ action, change: pending });
      for (const args of attempts) await attempt(callTool(name, args));
    }
    await attempt(callTool("approve", said));
    assert.ok(heard.length > tools.length * 3);
    assert.deepEqual(place.files(), files);
    assert.deepEqual((await call("history", { change: pending })).decisions, undefined);
    assert.ok(!heard.join().includes(ownersKey));
    await call("history", { card: card(signed(ownersKey)) });
    assert.deepEqual(place.files(), { ...files, "new.md": "new" });
  });
}

test("2026-07-28: an answer counts once, only with its own state, and never runs the tool again", async (t) => {
  const place = guarded({ "a.md": "a\n" });
  const { request } = rawStdio(t, place);
  const _meta = { ...ENVELOPE, "io.modelcontextprotocol/clientCapabilities": { elicitation: { form: {} } } };
  const params = { name: "append_to_note", arguments: { note: "a", content: "once" }, _meta };
  const inputResponses = { decision: accept({ decision: "approve" }) };
  const { requestState } = (await request("tools/call", params)).result;
  assert.equal(
    (await request("tools/call", { ...params, inputResponses, requestState: "guess" })).result.isError,
    true,
  );
  assert.deepEqual(place.files(), { "a.md": "a\n" });
  assert.ok(
    valueOf((await request("tools/call", { ...params, inputResponses, requestState })).result).change,
  );
  assert.equal(
    (await request("tools/call", { ...params, inputResponses, requestState })).result.isError,
    true,
  );
  assert.equal(
    (await request("tools/call", { ...params, inputResponses })).result.resultType,
    "input_required",
  );
  assert.deepEqual(place.files(), { "a.md": "a\n\nonce\n" });
});

test("an empty form, an error, and an answer to a cancelled question leave the change waiting", async (t) => {
  const place = guarded();
  const { request, send, messages } = rawStdio(t, place);
  await request("initialize", { ...INITIALIZE, capabilities: { elicitation: {} } });
  const yes = { result: accept({ decision: "approve" }) };
  for (const [index, answer] of [
    { result: accept({}) },
    { error: { code: -1, message: "no" } },
    yes,
  ].entries()) {
    const id = `call${index}`;
    send({ id, method: "tools/call", params: { name: "write_note", arguments: { path: id, content: "x" } } });
    const questions = () => messages.filter(({ method }) => method === "elicitation/create");
    await eventually(() => assert.equal(questions().length, index + 1));
    if (answer === yes) {
      send({ method: "notifications/cancelled", params: { requestId: id } });
      await eventually(() =>
        assert.ok(messages.some(({ params }) => params?.requestId === questions()[index].id)),
      );
    }
    send({ id: questions()[index].id, ...answer });
  }
  const history = await request("tools/call", { name: "history", arguments: {} });
  assert.deepEqual([valueOf(history.result).waiting.total, place.files()], [3, {}]);
});
