import { MynoteError } from "../base/errors.ts";
import { renameHeadingIn } from "../links/rename-heading.ts";
import { parseNote } from "../markdown/parse.ts";
import { holdsPlaceholder } from "../markdown/placeholder.ts";
import { kindOf, notUtf8 } from "../vault/files.ts";
import { find } from "../vault/find.ts";
import type { Gate } from "../vault/gate.ts";
import { changeAcrossFiles } from "./plan.ts";
import { rewriteFiles } from "./rewrite-files.ts";
import type { DryRun } from "../vault/types.ts";
import type { RenamedHeading } from "./types.ts";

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
    const own = gate.catalogue.open(path);
    if (!own.isUtf8) throw notUtf8(path);
    const { text, ...rename } = renameHeadingIn(parseNote(own.file.text), path, from, to);
    if (
      own.masked &&
      [rename.from, rename.to].some((name) => holdsPlaceholder(name) || name.includes("=="))
    ) {
      const message = "Links repeat a heading's words, so a heading with a secret in it cannot be renamed.";
      throw new MynoteError("SECRET_CHANGED", message, { path });
    }

    await rewriteFiles(gate, whole.files(), edits, {
      concerns: (file) => file.path === path,
      edit(file) {
        if (file.path !== path) return undefined;
        if (file.text === own.file.text) return { text, count: 0 };
        throw new MynoteError("CONFLICT", `${path} was saved by another program just now. Try again.`, {
          path,
        });
      },
    });
    return { path, ...rename, ...edits.tally };
  });
}
