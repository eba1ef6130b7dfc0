import { MynoteError } from "../base/errors.ts";
import { nameKey } from "../base/paths.ts";
import { mayHold } from "../links/may-link.ts";
import { oldTagPattern } from "../links/queries.ts";
import { checkedTag, renameTagIn } from "../links/rename-tag.ts";
import type { Gate } from "../vault/gate.ts";
import { changeAcrossFiles } from "./plan.ts";
import { rewriteFiles } from "./rewrite-files.ts";
import { staleFiles } from "./stale.ts";
import type { DryRun } from "../vault/types.ts";
import type { Renamed } from "./types.ts";

export function renameTag(gate: Gate, oldName: string, newName: string, options: DryRun): Promise<Renamed> {
  const from = oldName.trim().replace(/^#|\/$/g, "");
  const to = checkedTag(newName);
  return changeAcrossFiles(gate, options, async (whole, edits) => {
    const key = nameKey(from);
    const mayHoldTag = mayHold(key);
    let count = 0;
    const drafts = await rewriteFiles(gate, whole.files(), edits, {
      // A backslash may spell the tag with the escapes of YAML or JSON.
      concerns: ({ text }) => mayHoldTag(text.normalize("NFC")) || /\\[xuU/]/.test(text),
      edit(file) {
        const edited = renameTagIn(file, from, to);
        if (edited.count > 0 && !edits.instructions.includes(file.path)) count += edited.count;
        return edited;
      },
    });
    const { tally } = edits;
    if (count === 0 && tally.notUpdated.length === 0) {
      const message = from === to ? `#${to} has that name already.` : `No note has the tag #${from}.`;
      throw new MynoteError(from === to ? "INVALID_ARGUMENT" : "TEXT_NOT_FOUND", message);
    }
    const oldTag = oldTagPattern(from);
    const queriesToCheck = await staleFiles(key === nameKey(to) ? [] : (await gate.view()).files(), drafts, {
      concerns: (_path, text) => oldTag.test(text.normalize("NFC")),
      isStale: ({ text, isQuery }) => isQuery && oldTag.test(text),
    });
    return { from, to, ...tally, count, queriesToCheck };
  });
}
