import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { type connect, plugin, valueOf } from "../support/process.ts";
import type { Files } from "../support/scratch.ts";

/** Multiplies the rounds and sizes of these tests, for a longer run. */
export const SCALE = Number(process.env.FAULTS_SCALE ?? 1);

/** A tool that reports on the server's own process, which must run with `--expose-gc`. */
export const VITALS = plugin(
  "vitals",
  "read",
  `const fs = await import("node:fs");
  for (let round = 0; round < 3; round++) { gc(); await new Promise((resolve) => setTimeout(resolve, 20)); }
  const { heapUsed, external, rss } = process.memoryUsage();
  return { heapUsed, external, rss, descriptors: fs.readdirSync("/dev/fd").length, handles: process.getActiveResourcesInfo().length };`,
);

type Peer = Pick<Awaited<ReturnType<typeof connect>>, "call" | "callTool">;

/** The error of a call that must fail. */
export async function refusal(peer: Peer, tool: string, args?: object) {
  const result = await peer.callTool(tool, args);
  assert.ok(result.isError, `${tool} should have failed: ${result.content[0].text}`);
  return valueOf(result).error;
}

export const found = async (peer: Peer, query: string): Promise<number> =>
  (await peer.call("search_notes", { query, match: "all" })).total;

export const tagsOf = async (peer: Peer) =>
  Object.fromEntries((await peer.call("list_tags")).tags.map(({ tag, count }) => [tag, count]));

export const notes = (count: number, make: (index: number) => [string, string]): Files =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => make(index)));

/** Saves as careful editors do: to a temporary file, which then takes the note's name. */
export function saveByRename(file: string, text: string) {
  const temporary = path.join(path.dirname(file), `.${path.basename(file)}.swap`);
  fs.writeFileSync(temporary, text);
  fs.renameSync(temporary, file);
}
