import assert from "node:assert/strict";
import { test } from "node:test";
import { openVault } from "../../support/vault.ts";

const FILES = {
  "Home/家賃.md": "#home\n家賃は毎月25日に払う。\n",
  "Home/Lease.md": "#home\nThe rent and the lease end in May.\n",
  "Work/Office.md": "The lease of the office is a draft.\n",
  "Work/Flat.md": "Housing costs rose.\n",
  "Bread.md": "Flour and water.\n",
};
const pathsOf = ({ results }) => results.map((hit) => hit.path);

test("other wordings join one ranking, in which a note that several find comes first", async (t) => {
  const v = await openVault(t, FILES);
  const reply = await v.call("search_notes", { query: "housing", also: ["rent", "lease", "家賃", " "] });
  assert.equal(reply.total, 4);
  assert.equal(reply.results[0].path, "Home/Lease.md");
  const foundBy = Object.fromEntries(reply.results.map((hit) => [hit.title, hit.foundBy]));
  assert.deepEqual(foundBy, { Lease: "rent", Flat: undefined, 家賃: "家賃", Office: "lease" });
  const byName = await v.call("search_notes", { also: ["housing", "lease"], sort: "name" });
  assert.deepEqual(pathsOf(byName), ["Work/Flat.md", "Home/Lease.md", "Work/Office.md"]);
  assert.match(
    (await v.fail("search_notes", { query: "a", also: "bcdefghij".split("") })).message,
    /at most 8/,
  );
});

test("filters, operators and exclusions hold for each wording", async (t) => {
  const v = await openVault(t, FILES);
  const also = ["lease", "家賃"];
  const home = ["Home/Lease.md", "Home/家賃.md"];
  for (const args of [
    { query: "housing", folder: "Home" },
    { query: "housing", tags: ["home"] },
    { query: "housing tag:home" },
    { query: "housing path:Home" },
    { query: "housing -draft -rose" },
  ]) {
    const found = pathsOf(await v.call("search_notes", { ...args, also }));
    assert.deepEqual(found.sort(), home, args.query);
  }
  const tagged = await v.call("search_notes", { query: "zzz #home", also });
  assert.deepEqual(pathsOf(tagged).sort(), home);
  const { fragments } = await v.call("search_fragments", { query: "housing path:Home", also });
  assert.deepEqual(fragments.map(({ path }) => path).sort(), home);
  const inOne = await v.call("search_fragments", { query: "housing", also, note: "家賃" });
  assert.match(inOne.fragments[0].content, /25日/);
});

test("pages of a fused search hold each note once, whatever their size", async (t) => {
  const notes = Array.from({ length: 150 }, (_, at) => [
    `${at}.md`,
    `${at % 2 ? "oak" : "elm"} ${at % 3 ? "" : "ash"} ${"x ".repeat(at)}`,
  ]);
  const v = await openVault(t, Object.fromEntries(notes));
  const walk = async (limit) => {
    const paths: string[] = [];
    for (let next = { offset: 0 }; next;) {
      const reply = await v.call("search_notes", { query: "oak", also: ["elm", "ash"], limit, ...next });
      paths.push(...pathsOf(reply));
      ({ next } = reply);
    }
    return paths;
  };
  const paths = await walk(7);
  assert.equal(new Set(paths).size, 150);
  assert.deepEqual(paths, await walk(70));
});
