// The jobs that grow with the vault, each run once and from cold.
import { readFileSync } from "node:fs";
import path from "node:path";
import { parseNote } from "../../core/markdown/parse.ts";
import { type Call, closing, mynote, newHome, type Server, spawnServer } from "./client.ts";
import { memoryOf, settle, timed } from "./measure.ts";
import { figure, progress, table } from "./report.ts";
import type { Workload } from "./workload.ts";

const QUESTIONS = {
  English: "How do I keep my notes the same on two computers?",
  Japanese: "二台のパソコンでノートを同じにするにはどうすればいいですか",
};
const DATAVIEW = 'TABLE file.mtime, tags WHERE aliases OR contains(file.tags, "#seedling") SORT file.name';

export async function timeJobs(vault: string, { queries, notes }: Workload): Promise<string> {
  const rows: string[][] = [];
  const record = (job: string, ms: number, { pid }: Server) => {
    rows.push([job, figure(ms, "ms"), figure(memoryOf(pid).steady, "MB")]);
    progress(rows.at(-1)!.join(", "));
  };
  const launched = (job: string, query: string, next?: (server: Server) => Promise<void>) =>
    closing(spawnServer(mynote("stdio", vault), newHome()), async (server) => {
      await server.call("search_notes", { query, limit: 10 });
      record(`launch to ${job}`, server.sinceSpawn(), server);
      await next?.(server);
    });

  await launched("the first search", queries.find((query) => /^[a-z]{5,}$/.test(query)) ?? queries[0]);
  await launched("the answer to a question in Japanese", QUESTIONS.Japanese);
  await launched("the answer to a question in English", QUESTIONS.English, async (server) => {
    const time = (job: string, ...call: Call) =>
      timed(() => server.call(...call)).then(
        ({ ms }) => record(job, ms, server),
        (error) => {
          rows.push([job, "**failed**", String(error)]);
          process.exitCode = 1;
        },
      );
    await time("a second question, at once", "search_notes", {
      query: QUESTIONS.English.replace("two", "three"),
    });
    await settle(server.pid);
    await time("first `find_orphans`, which builds the link graph", "find_orphans", {});
    await time("`find_orphans` again", "find_orphans", {});
    await time("first `check_vault`", "check_vault", {});
    await time("first Dataview query, on a property and the tags of every note", "query_dataview", {
      query: DATAVIEW,
    });
    await time("`move_note`", "move_note", { from: notes[0], to: movedPath(notes[0]) });

    const moves = notes
      .slice(1, 101)
      .map((from) => ({ tool: "move_note", arguments: { from, to: movedPath(from) } }));
    await time(`a \`batch\` of ${moves.length} moves`, "batch", { calls: moves });
    await time("its `undo`", "undo", {});
    const merges = notes
      // A merge refuses frontmatter that is not valid.
      .filter(
        (note, index) => index === 0 || !parseNote(readFileSync(path.join(vault, note), "utf8")).yamlProblem,
      )
      .map((from, index) => (index === 0 ? movedPath(from) : from))
      .map((from, index) => ({ tool: "merge_notes", arguments: { from, into: `Bench/Into ${index}.md` } }));
    const targets = merges.map(({ arguments: { into } }) => ({
      tool: "write_note",
      arguments: { path: into, content: "" },
    }));
    await server.call("batch", { calls: targets });
    await time(`a \`batch\` of ${merges.length} merges`, "batch", { calls: merges });
    rows.push(["most memory at any time", "", figure(memoryOf(server.pid).peak, "MB")]);
  });
  return table(["Job", "Time", "Memory afterwards"], rows);
}

const movedPath = (note: string) =>
  path.posix.join(path.posix.dirname(note), `Moved ${path.posix.basename(note)}`);
