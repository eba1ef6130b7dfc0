import assert from "node:assert/strict";
import { test } from "node:test";
import { builtins } from "../../tools/_index.ts";
import { getPrompt, listPrompts } from "../../transports/mcp/prompts.ts";
import { openVault } from "../support/vault.ts";

const namesFor = (session) => (listPrompts(session) as any).prompts.map(({ name }) => name);

test("a client is offered the prompts that it can follow, and they name only its own tools", async (t) => {
  const v = await openVault(t);
  const all = ["weekly_review", "tidy_vault", "file_source"];
  for (const [policy, expected] of [
    [{}, all],
    [{ readOnly: true }, all.slice(0, 2)],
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
