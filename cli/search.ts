import { counted } from "../core/base/text.ts";
import { isDividerLine } from "../core/markdown/tables.ts";
import type { SearchResult } from "../core/search/search-notes.ts";
import type { Invocation } from "./_commands.ts";
import { answer, joined, limitIn } from "./_one-shot.ts";
import { fitted, paint, plain } from "./_terminal.ts";

const USUAL_LIMIT = 10;
const MAX_PAGE = 500;

export async function run(invocation: Invocation): Promise<number> {
  const { flags, operands } = invocation;
  const limit = limitIn(flags, USUAL_LIMIT);
  const args = { query: operands.join(" "), folder: flags.folder, limit: Math.min(limit, MAX_PAGE) };
  return answer(
    invocation,
    async (ask) => {
      const found = await joined("results", limit, (offset) =>
        ask<SearchResult>("search_notes", { ...args, offset }),
      );
      return { ...found, count: found.results.length };
    },
    (found) => [...found.results.flatMap(describeHit), ...summaryOf(found)],
  );
}

function describeHit(hit: SearchResult["results"][number]): string[] {
  const { path, line, page, heading, snippet, missing, embeddedIn } = hit;
  const place = page ? ` page ${page}` : line ? `:${line}` : "";
  const where = embeddedIn ? `in ${embeddedIn.join(", ")}` : heading;
  const under = where ? `  ${paint("cyan", where)}` : "";
  // The rule below a table's header says nothing.
  const lines = snippet?.split("\n").filter((line) => !isDividerLine(line)) ?? [];
  return [
    paint("bold", path) + place + under,
    ...lines.map((line) => `  ${fitted(plain(line.replace(/\s+/g, " ")), 2)}`),
    ...(missing ? [paint("dim", `  without: ${missing.join(", ")}`)] : []),
    "",
  ];
}

function summaryOf(found: SearchResult & { inlineFields?: string }): string[] {
  const { total, count, withAllWords, alsoSearched = {}, vaultLanguages, excluded, skipped } = found;
  const { unreadable, pictures, otherKinds } = found.notSearched ?? {};
  const whole = withAllWords === undefined ? "" : `, ${withAllWords} with every word`;
  const more = count < total ? ` These are the first ${count}; --limit gives more.` : "";
  const notes = [
    ...Object.entries(alsoSearched).map(
      ([word, other]) => `Also searched for "${other}", as few notes have "${word}".`,
    ),
    vaultLanguages && `Few notes use this script. The vault is written in: ${vaultLanguages.join(", ")}.`,
    excluded && `${excluded} more in Obsidian's "Excluded files".`,
    skipped && `${counted(skipped, "file")} could not be read. \`mynote-mcp check unreadable\` lists them.`,
    unreadable && `${counted(unreadable, "attachment")} had no text that could be searched.`,
    pictures &&
      `Not searched: ${counted(pictures, "file")} with pictures or scans. \`mynote-mcp index\` reads their text.`,
    otherKinds && `Not searched: ${counted(otherKinds, "file")} of other kinds.`,
    found.meaning,
    found.inlineFields,
  ];
  return [
    total === 0 ? "Nothing was found." : `${counted(total, "result")}${whole}.${more}`,
    ...notes.flatMap((note) => (note ? paint("yellow", note) : [])),
  ];
}
