import assert from "node:assert/strict";
import { test } from "node:test";
import { instructionsFor } from "../../transports/mcp/instructions.ts";
import { completePath, listResources, readResource, uriOf } from "../../transports/mcp/resources.ts";
import { openVault } from "../support/vault.ts";

test("pages hold every note once, even when one is made between them", async (t) => {
  const names = Array.from({ length: 1100 }, (_, index) => `n${index}.md`);
  const v = await openVault(t, Object.fromEntries(names.map((name) => [name, ""])));
  const first: any = await listResources(v.session, undefined);
  await v.vault.create("a.md", "");
  const second: any = await listResources(v.session, first.nextCursor);
  assert.deepEqual(
    [...first.resources, ...second.resources].map(({ name }) => name),
    names.sort(),
  );
  assert.equal(second.nextCursor, undefined);
  await assert.rejects(listResources(v.session, "junk"), { code: -32602 });
  const { completion }: any = await completePath(v.session, "mynote://note/{+path}", "N");
  assert.deepEqual([completion.values.length, completion.total, completion.hasMore], [100, 1100, true]);
});

test("a URI names exactly one visible note", async (t) => {
  const odd = "A b/100% #1, が.md";
  const v = await openVault(t, { [odd.normalize("NFD")]: "odd", ".obsidian/app.md": "", "p.png": "" });
  for (const uri of [uriOf(odd), `mynote://note/${encodeURIComponent(odd)}`]) {
    assert.equal(((await readResource(v.session, uri)) as any).contents[0].text, "odd");
  }
  for (const path of ["", "../x.md", "%2e%2e/x.md", ".obsidian/app.md", "p.png", "%zz", "A%20b", "none.md"]) {
    await assert.rejects(readResource(v.session, `mynote://note/${path}`), { code: -32002 }, path);
  }
  await assert.rejects(readResource(v.session, "file:///a.md"), { code: -32002 });
});

test("a client with no tool that reads notes gets no resources", async (t) => {
  const { session } = await openVault(t, { "a.md": "" }, { toolsets: ["organize"] });
  assert.deepEqual(await listResources(session, undefined), { resources: [] });
  await assert.rejects(readResource(session, uriOf("a.md")), { code: -32002 });
});

test("instructions are short, follow the settings and name only the client's tools", async (t) => {
  const v = await openVault(t, {}, { hideSecrets: true, tagStyle: "frontmatter" });
  const policies = [
    {},
    { readOnly: true },
    { toolsets: ["edit"] },
    { toolsets: ["graph"] },
    { writePaths: ["Inbox"] },
  ];
  const texts = policies.map((policy) => {
    const { session } = v.connect({ policy });
    const text = instructionsFor(v.runtime, session);
    assert.ok(Buffer.byteLength(text) < 2048);
    for (const name of text.match(/\b[a-z]+(_[a-z]+)+\b/g) ?? [])
      assert.ok(session.toolNames().includes(name), name);
    return text;
  });
  assert.match(texts[0], /search_notes[^]*its frontmatter[^]*masked/);
  assert.match(texts[1], /read-only/);
  assert.match(texts[4], /only in: "Inbox"/);
});
