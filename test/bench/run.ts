import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { scratch } from "../support/scratch.ts";
import { timeJobs } from "./jobs.ts";
import { OURS, peerFrom } from "./peers/adapters.ts";
import { compare } from "./peers/compare.ts";
import { comparisonTable } from "./peers/table.ts";
import { machine, progress } from "./report.ts";
import { addFixtures } from "./tools/fixtures.ts";
import { choose, Survey } from "./tools/survey.ts";
import { copyVault, generateVault } from "./vaults.ts";
import { drawWorkload } from "./workload.ts";

const USAGE = `npm run bench -- [--vault DIR | --generate N] [--peer NAME=COMMAND ... | --tools | --jobs]

  --vault DIR          measure on a scratch copy of this vault
  --generate N         or on a generated vault of N notes (default 5000)
  --out DIR            only write the generated vault to this new folder
  --peer NAME=COMMAND  compare with seekstone or mcpvault; leave the vault out of the command
  --tools              time every tool over every route instead
  --jobs               or time the jobs that grow with the vault, once each
  --tool NAME          with --tools: only this tool; may be repeated
  --route NAME         with --tools: only stdio, bridge, http, websocket or embedded; may be repeated
  --rounds N           repeats of each start-up figure (default 3)
  --queries N          searches to time (default 200)
  --seed N             for the vault and the queries (default 1)

Every server runs on the Node that runs this. The report is Markdown, on stdout.`;

const { values } = parseArgs({
  options: {
    vault: { type: "string" },
    generate: { type: "string" },
    out: { type: "string" },
    peer: { type: "string", multiple: true, default: [] },
    tools: { type: "boolean" },
    jobs: { type: "boolean" },
    tool: { type: "string", multiple: true, default: [] },
    route: { type: "string", multiple: true, default: [] },
    rounds: { type: "string" },
    queries: { type: "string" },
    seed: { type: "string" },
    help: { type: "boolean" },
  },
});

function count(name: "generate" | "rounds" | "queries" | "seed", fallback: number): number {
  const value = Number(values[name] ?? fallback);
  if (!Number.isInteger(value) || value < 1) throw new Error(`--${name} takes a whole number above 0.`);
  return value;
}

/** npm runs a script in the package's folder, not where the command was typed. */
const typedPath = (folder: string) => path.resolve(process.env.INIT_CWD ?? "", folder);

async function main() {
  if (values.help) return console.log(USAGE);
  if (values.vault && (values.generate || values.out))
    throw new Error("--vault goes with neither --generate nor --out.");
  if ([values.tools, values.jobs, values.peer[0]].filter(Boolean).length > 1)
    throw new Error("Give only one of --peer, --tools and --jobs.");
  if (!values.tools && values.tool.length + values.route.length > 0)
    throw new Error("--tool and --route go with --tools.");
  const choice = choose(values.tool, values.route);
  const adapters = [OURS, ...values.peer.map(peerFrom)];
  const [notes, rounds, queries, seed] = [
    count("generate", 5000),
    count("rounds", 3),
    count("queries", 200),
    count("seed", 1),
  ];
  if (values.out) {
    const out = typedPath(values.out);
    if (fs.existsSync(out)) throw new Error(`${out} already exists.`);
    return void generateVault(out, notes, seed);
  }

  progress("preparing the vault");
  const vault = values.vault ? copyVault(typedPath(values.vault)) : generateVault(scratch(), notes, seed);
  const workload = drawWorkload(vault, queries, seed);
  let report;
  if (values.tools) {
    addFixtures(vault);
    const survey = new Survey(vault, workload, rounds, choice);
    report = await survey.run();
    if (survey.failures.length > 0) process.exitCode = 1;
  } else if (values.jobs) {
    report = await timeJobs(vault, workload);
  } else {
    report = comparisonTable(await compare(adapters, vault, workload, rounds), workload.queries.length);
  }
  console.log(
    `${workload.summary}; seed ${seed}${values.jobs ? "" : `; start-up rounds: ${rounds}`}. ${machine()}.\n\n${report}`,
  );
}

// Leaving by `exit` removes the scratch folders, which can be large.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
await main();
