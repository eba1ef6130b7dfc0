import { MynoteError } from "../../errors.ts";
import { mayLinkTo } from "../../links/may-link.ts";
import { HeadingRename } from "../../links/rename-heading.ts";
import { LinkResolver, stemKey } from "../../links/resolver.ts";
import type { Rewriter } from "../../links/rewrite-types.ts";
import { parseNote } from "../../markdown/parse.ts";
import { forEachInSlices } from "../../slices.ts";
import { kindOf, notUtf8 } from "../files.ts";
import { find } from "../find.ts";
import type { Gate } from "../gate.ts";
import { Plan, withWholeView } from "./plan.ts";
import { openIf, repairLinks } from "./repair.ts";
import type { DryRun, RenamedHeading } from "./types.ts";

export function renameHeading(
  gate: Gate,
  note: string,
  from: string,
  to: string,
  options: DryRun,
): Promise<RenamedHeading> {
  return withWholeView(gate, async (whole, commit) => {
    const { path } = gate.locateForWrite((await find(gate, note, { forWrite: true })).path);
    if (kindOf(path) !== "note") throw new MynoteError("INVALID_PATH", `${path} is not a note.`, { path });
    const own = gate.catalogue.open(path);
    if (!own.isUtf8) throw notUtf8(path);
    const rename = new HeadingRename(parseNote(own.file.text), path, from, to);
    if (own.masked && /\[SECRET:\d+\]|==/.test(`${rename.from} ${rename.to}`)) {
      const message = "Links repeat a heading's words, so a heading with a secret in it cannot be renamed.";
      throw new MynoteError("SECRET_CHANGED", message, { path });
    }

    const plan = new Plan(gate);
    const files = whole.files();
    const resolver = new LinkResolver(files.map((file) => file.path));
    const mayLink = mayLinkTo(new Set([stemKey(path)]));
    await forEachInSlices(files, (file) => {
      const isOwn = file.path === path;
      const opened = isOwn ? own : openIf(gate, file, mayLink);
      if (!opened) return;
      const rewriter: Rewriter = ({ target, subpath }) => {
        const next = subpath && resolver.pathOf(target, file.path) === path && rename.subpathFor(subpath);
        return next ? { subpath: next } : undefined;
      };
      const shownRewriter =
        (count: () => void): Rewriter =>
        (link) => {
          const next = rewriter(link);
          if (next) count();
          return next;
        };
      const edited = isOwn ? rename.text : undefined;
      const { text, count } = repairLinks(gate, opened, { rewriter, shownRewriter, edited });
      plan.edit(opened, text, { count, silent: count === 0 && !isOwn });
    });
    const outcome = await plan.commit(commit, options);
    return { path, line: rename.line, from: rename.from, to: rename.to, ...plan.tally, ...outcome };
  });
}
