import { MynoteError } from "../../errors.ts";
import { checkedTag, renameTagIn } from "../../links/rename-tag.ts";
import { parseNote } from "../../markdown/parse.ts";
import { nameKey } from "../../paths.ts";
import { forEachInSlices } from "../../slices.ts";
import type { Gate } from "../gate.ts";
import { Plan, withWholeView } from "./plan.ts";
import type { DryRun, Rewritten } from "./types.ts";

export function renameTag(
  gate: Gate,
  oldName: string,
  newName: string,
  options: DryRun,
): Promise<Rewritten & { from: string; to: string }> {
  const from = oldName.trim().replace(/^#|\/$/g, "");
  const to = checkedTag(newName);
  return withWholeView(gate, async (_whole, commit) => {
    const plan = new Plan(gate);
    const key = nameKey(from);
    await forEachInSlices((await gate.view()).files(), (file) => {
      // A backslash may spell the tag with YAML's escapes.
      if (file.kind !== "note" || !(nameKey(file.text).includes(key) || /\\[xuU]/.test(file.text))) return;
      const { path } = file;
      const opened = gate.catalogue.open(path);
      const { text, count } = renameTagIn(parseNote(opened.file.text), from, to);
      if (count === 0) return;
      if (text === undefined) {
        const message = `The tag cannot be renamed in ${path} without changing its other tags. Edit that note first.`;
        throw new MynoteError("INVALID_ARGUMENT", message, { path });
      }
      plan.edit(opened, opened.masked?.restore(text) ?? text, { count });
    });
    const { tally } = plan;
    if (tally.count === 0 && tally.notUpdated.length === 0) {
      const message =
        from === to ? `#${to} has that name already.` : `No note has the tag #${from}. See list_tags.`;
      throw new MynoteError(from === to ? "INVALID_ARGUMENT" : "TEXT_NOT_FOUND", message);
    }
    return { from, to, ...tally, ...(await plan.commit(commit, options)) };
  });
}
