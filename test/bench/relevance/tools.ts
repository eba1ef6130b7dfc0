// Prints how often plain BM25 over the default tools' names, descriptions and arguments has the right one in its top three.
//   tsx test/bench/relevance/tools.ts
import { openVault } from "../../support/vault.ts";
import { baseline } from "./baseline.ts";
import judged from "./tool-requests.json" with { type: "json" };

let close!: () => unknown;
const { session } = await openVault({ after: (fn) => (close = fn) }, {}, { toolsets: undefined });
const tools = session.listTools();
await close();

// Numbers for keys, so that the name is one more word of the text and gets no weight of its own.
const texts = tools.map(({ name, description, inputSchema }) => {
  const fields = Object.entries((inputSchema.properties ?? {}) as Record<string, { description?: string }>);
  return [name, description, ...fields.flatMap(([key, field]) => [key, field.description ?? ""])].join(" ");
});
const search = baseline(Object.fromEntries(texts.entries()));
for (const half of ["tune", "held-out"]) {
  const requests = judged.requests.filter((each) => each.half === half);
  const missed = requests.filter(
    ({ request, tool }) =>
      !search(request)
        .slice(0, 3)
        .some((at) => tools[+at].name === tool),
  );
  console.log(`${half}: ${requests.length - missed.length} of ${requests.length}`);
  if (half === "tune") for (const { request, tool } of missed) console.log(`  missed ${tool}: ${request}`);
}
