// Prints nDCG@5 of search_notes, with default arguments, beside `ranked`, `also` and an untuned BM25F.
//   tsx test/bench/relevance/run.ts [--help-vault FOLDER] [--sample N] [--embeddings URL --model NAME] [SET.json.gz ...]
// A set is gzipped JSON: { notes: { path: text }, queries: [{ query, relevant: [path], partial?, also?, style?, half? }] }.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { gunzipSync } from "node:zlib";
import { readFiles } from "../../support/scratch.ts";
import { openVault } from "../../support/vault.ts";
import { baseline } from "./baseline.ts";
import help from "./help-questions.json" with { type: "json" };
import { type Question, meanNdcg } from "./ndcg.ts";

const { values, positionals } = parseArgs({
  options: {
    "help-vault": { type: "string" },
    embeddings: { type: "string" },
    model: { type: "string" },
    sample: { type: "string", default: "500" },
  },
  allowPositionals: true,
});
const embeddings = values.embeddings ? { url: values.embeddings, model: values.model } : undefined;
const rows: Record<string, Record<string, number>> = {};

async function measure(name: string, notes: Record<string, string>, all: Question[]) {
  let close!: () => unknown;
  const v = await openVault({ after: (fn) => (close = fn) }, notes, { embeddings });
  // The notice goes once every note is embedded.
  for (let notice = ""; embeddings && (notice = (await v.call("search_notes", { query: "a" })).meaning);) {
    if (notice.includes("embedding server")) throw new Error(notice);
    await sleep(1000);
  }
  const search = (args: (question: Question) => object) => async (question: Question) =>
    (await v.call("search_notes", args(question))).results.map((hit: any) => hit.path);
  const bm25f = baseline(notes);
  const searches = {
    default: search(({ query }) => ({ query })),
    ranked: search(({ query }) => ({ query, match: "ranked" })),
    also: search(({ query, also }) => ({ query, also })),
    BM25F: ({ query }: Question) => bm25f(query),
  };
  const rowOf = ({ style, half }: Question) => [name, style, half].filter(Boolean).join(" ");
  for (const label of [...new Set(all.map(rowOf))].sort()) {
    const questions = all.filter((question) => rowOf(question) === label);
    rows[label] = { questions: questions.length };
    for (const [column, each] of Object.entries(searches))
      if (column !== "also" || questions.some(({ also }) => also))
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
