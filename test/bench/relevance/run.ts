// Prints nDCG@5 of search_notes, with default arguments, beside `ranked` and an untuned BM25F.
//   tsx test/bench/relevance/run.ts [--help-vault FOLDER] [--sample N] [SET.json.gz ...]
// A set is gzipped JSON: { notes: { path: text }, queries: [{ query, relevant: [path], partial?, style?, half? }] }.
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
const rows: Record<string, Record<string, number>> = {};

async function measure(name: string, notes: Record<string, string>, all: Question[]) {
  let close!: () => unknown;
  const v = await openVault({ after: (fn) => (close = fn) }, notes);
  const search = (match?: string) => async (query: string) =>
    (await v.call("search_notes", { query, match })).results.map((hit: any) => hit.path);
  const searches = { default: search(), ranked: search("ranked"), BM25F: baseline(notes) };
  const rowOf = ({ style, half }: Question) => [name, style, half].filter(Boolean).join(" ");
  for (const label of [...new Set(all.map(rowOf))].sort()) {
    const questions = all.filter((question) => rowOf(question) === label);
    rows[label] = { questions: questions.length };
    for (const [column, each] of Object.entries(searches))
      rows[label][column] = Number((await meanNdcg(questions, each)).toFixed(3));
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
  await measure(path.basename(file), notes, evenlySpaced);
}

for (const language of values["help-vault"] ? ["en", "ja"] : []) {
  const files = Object.entries(readFiles(path.join(values["help-vault"]!, language)));
  const notes = Object.fromEntries(files.filter(([name]) => name.endsWith(".md"))) as Record<string, string>;
  const questions = help.questions.filter((question) => question.language === language);
  await measure(`help/${language}`, notes, questions);
}

if (Object.keys(rows).length === 0)
  throw new Error("Name a judged set, or the help vault with --help-vault.");
console.table(rows);
