import assert from "node:assert/strict";
import { test } from "node:test";
import { builtins } from "../../tools/_index.ts";
import { getPrompt, listPrompts } from "../../transports/mcp/prompts.ts";
import { connect, site, valueOf } from "../support/process.ts";
import { openVault } from "../support/vault.ts";

const namesFor = (session) => (listPrompts(session) as any).prompts.map(({ name }) => name);

test("a client is offered the prompts that it can follow, and they name only its own tools", async (t) => {
  const v = await openVault(t);
  const all = ["weekly_review", "tidy_vault", "file_source"];
  for (const [policy, expected] of [
    [{}, ["morning_briefing", ...all]],
    [{ readOnly: true }, ["morning_briefing", ...all.slice(0, 2)]],
    [{ toolsets: ["semantic"] }, [all[0], all[2]]],
    [{ toolsets: ["semantic"], readOnly: true }, [all[0]]],
    [{ toolsets: ["claude-code"] }, [all[0], all[2]]],
    [{ toolsets: ["notes"] }, [all[0], all[2]]],
    [{ toolsets: ["graph"] }, []],
  ] as any) {
    const { session } = v.connect({ policy });
    assert.deepEqual(namesFor(session), expected, JSON.stringify(policy));
    const others = Object.values(builtins)
      .map(({ tool }) => tool.name)
      .filter((name) => !session.toolNames().includes(name));
    for (const name of expected) {
      const { text } = (getPrompt(session, name, { source: "x" }) as any).messages[0].content;
      const named = text.match(/\w+_\w+|\w+(?=\()|(?<=(?:with|[Uu]se) )\w+/g);
      assert.deepEqual(
        named.filter((word) => others.includes(word)),
        [],
        text,
      );
      assert.doesNotMatch(text, /undefined/);
    }
  }
  assert.throws(() => getPrompt(v.session, "file_source", {}), { code: -32602, message: /source/ });
  assert.throws(() => getPrompt(v.session, "other", {}), { code: -32602 });
});

for (const sdk of ["1.x", "2.x modern"] as const) {
  test(`a ${sdk} client gets the prompts, and the history gives the name from its handshake`, async (t) => {
    const { client } = await connect(t, sdk, { place: site({ "a.md": "" }), args: ["stdio", "--port", "0"] });
    assert.equal((await client.listPrompts()).prompts.length, 4);
    const { messages } = await client.getPrompt({ name: "tidy_vault", arguments: { folder: "日記" } });
    assert.match(messages[0].content.text, /"日記".*\n1\. Run check_vault/);
    await client.callTool({ name: "append_to_note", arguments: { note: "a", content: "x" } });
    const { changes } = valueOf(await client.callTool({ name: "history", arguments: {} }));
    assert.equal(changes[0].client, "test");
  });
}
