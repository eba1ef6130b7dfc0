import { MynoteError } from "../base/errors.ts";
import { nameKey } from "../base/paths.ts";
import { mayHold, mayLinkTo } from "../links/may-link.ts";
import { oldTagPattern } from "../links/queries.ts";
import { renameHeadingIn } from "../links/rename-heading.ts";
import { checkedTag, renameTagIn } from "../links/rename-tag.ts";
import { stemKey } from "../links/resolver.ts";
import { parseNote } from "../markdown/parse.ts";
import { holdsPlaceholder } from "../markdown/placeholder.ts";
import { kindOf, notUtf8 } from "../vault/files.ts";
import { find } from "../vault/find.ts";
import type { Gate } from "../vault/gate.ts";
import type { DryRun } from "../vault/types.ts";
import { assertUnchanged, changeAcrossFiles } from "./file-edits.ts";
import { rewriteFiles } from "./rewrite-files.ts";
import { staleFiles } from "./stale.ts";
import type { Renamed, RenamedHeading } from "./types.ts";
import { refuseUnread } from "./unread.ts";

export function renameTag(gate: Gate, oldName: string, newName: string, options: DryRun): Promise<Renamed> {
  const from = oldName.trim().replace(/^#|\/$/g, "");
  const to = checkedTag(newName);
  return changeAcrossFiles(gate, options, async (whole, edits) => {
    const key = nameKey(from);
    const mayHoldTag = mayHold(key);
    await refuseUnread(gate, whole, (text) => mayHoldTag(text.normalize("NFC")));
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

export function renameHeading(
  gate: Gate,
  note: string,
  from: string,
  to: string,
  options: DryRun,
): Promise<RenamedHeading> {
  return changeAcrossFiles(gate, options, async (whole, edits) => {
    const { path } = gate.locateForWrite((await find(gate, note, { forWrite: true })).path);
    if (kindOf(path) !== "note") throw new MynoteError("INVALID_PATH", `${path} is not a note.`, { path });
    edits.instructions.assertNotLinked(path);
    const own = gate.policy.opened(gate.catalogue.open(path));
    if (!own.isUtf8) throw notUtf8(path);
    const { text, ...rename } = renameHeadingIn(parseNote(own.file.text), path, from, to);
    if (
      gate.shared.config.hideSecrets &&
      [rename.from, rename.to].some((name) => holdsPlaceholder(name) || name.includes("=="))
    ) {
      const message = "Links repeat a heading's words, so a heading with a secret in it cannot be renamed.";
      throw new MynoteError("SECRET_CHANGED", message, { path });
    }

    await refuseUnread(gate, whole, mayLinkTo(new Set([stemKey(path)])));
    await rewriteFiles(gate, whole.files(), edits, {
      concerns: (file) => file.path === path,
      edit(file) {
        if (file.path !== path) return undefined;
        assertUnchanged(own.file, file.text);
        return { text, count: 0 };
      },
    });
    return { path, ...rename, ...edits.tally };
  });
}
