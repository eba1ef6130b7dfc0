// Prints nDCG@5 of search_notes, with default arguments, beside that of an untuned BM25F.
//   tsx test/bench/relevance/run.ts [--help-vault FOLDER] [--sample N] [SET.json.gz ...]
// A set is gzipped JSON: { notes: { path: text }, queries: [{ query, relevant: [path] }] }.
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { gunzipSync } from "node:zlib";
import { readFiles } from "../../support/scratch.ts";
import { openVault } from "../../support/vault.ts";
import { baseline } from "./baseline.ts";
import help from "./help-questions.json" with { type: "json" };
import { type Question, meanNdcg } from "./ndcg.ts";

const { values, positionals } = parseArgs({
  options: { "help-vault": { type: "string" }, sample: { type: "string", default: "500" } },
  allowPositionals: true,
});
const rows: Record<string, object> = {};

async function measure(notes: Record<string, string>, sets: Record<string, Question[]>) {
  let close!: () => unknown;
  const v = await openVault({ after: (fn) => (close = fn) }, notes);
  const search = async (query: string) =>
    (await v.call("search_notes", { query })).results.map((hit: any) => hit.path);
  const plain = baseline(notes);
  for (const [name, questions] of Object.entries(sets)) {
    rows[name] = {
      questions: questions.length,
      search_notes: Number((await meanNdcg(questions, search)).toFixed(3)),
      BM25F: Number((await meanNdcg(questions, plain)).toFixed(3)),
    };
  }
  await close();
}

for (const file of positionals) {
  const { notes, queries } = JSON.parse(gunzipSync(fs.readFileSync(file)).toString());
  const size = Math.min(Number(values.sample), queries.length);
  const evenlySpaced = Array.from(
    { length: size },
    (_, at) => queries[Math.floor((at * queries.length) / size)],
  );
  await measure(notes, { [path.basename(file)]: evenlySpaced });
}

for (const language of values["help-vault"] ? ["en", "ja"] : []) {
  const files = Object.entries(readFiles(path.join(values["help-vault"]!, language)));
  const notes = Object.fromEntries(files.filter(([name]) => name.endsWith(".md"))) as Record<string, string>;
  const sets = ["tune", "held-out"].map((half) => [
    `help/${language} ${half}`,
    help.questions.filter((question) => question.language === language && question.half === half),
  ]);
  await measure(notes, Object.fromEntries(sets));
}

if (Object.keys(rows).length === 0)
  throw new Error("Name a judged set, or the help vault with --help-vault.");
console.table(rows);
