import { unlessEmpty } from "../../collections.ts";
import { MynoteError } from "../../errors.ts";
import { linkStyleOf } from "../../links/generate.ts";
import { mayLinkTo } from "../../links/may-link.ts";
import { mayHoldQuery, movePathsInBases, oldPathPattern } from "../../links/queries.ts";
import { Relocation } from "../../links/retarget.ts";
import { DESCRIPTIONS_PATH, withFolderMoved } from "../../notes/descriptions.ts";
import { nameKey } from "../../paths.ts";
import type { Gate } from "../gate.ts";
import { parseSetting } from "../settings.ts";
import type { DataFile, Note, VaultFile } from "../types.ts";
import type { View } from "../view.ts";
import { destinationOf } from "./destination.ts";
import { Plan, withWholeView } from "./plan.ts";
import type { LinkRepair } from "./repair.ts";
import { rewriteFiles, staleQueries } from "./rewrite-files.ts";
import { staleSettings } from "./stale-settings.ts";
import { endsWithSlash, findFile, findFolder, folderAt, type Subject } from "./subject.ts";
import type { DryRun, Moved } from "./types.ts";

const MAX_TWINS = 20;

export function move(gate: Gate, request: string, destination: string, options: DryRun): Promise<Moved> {
  return withWholeView(gate, async (whole, commit) => {
    const subject = await findSubject(gate, whole, request);
    const { path: from, leftInPlace } = subject;
    const to = destinationOf(gate, subject, request, destination);
    const moved = (path: string): string => to + path.slice(from.length);
    const moves = new Map(subject.files.map((path) => [path, moved(path)]));
    for (const path of [...moves.keys(), ...subject.parts]) {
      gate.policy.assertWritable(path);
      gate.policy.assertWritable(moved(path));
    }

    const plan = new Plan(gate);
    const files = whole.files();
    const { format } = linkStyleOf(parseSetting("app.json", gate.store.readSetting("app.json")));
    const relocation = await Relocation.of(
      files.map((file) => file.path),
      moves,
      format,
    );
    const mayLink = mayLinkTo(relocation.stems);
    const newPath = (path: string): string => relocation.newPath(path);
    const isTable = (file: VaultFile): boolean => subject.isFolder && isWritableDescriptions(gate, file);
    const mayFilter = ({ kind, text }: Note | DataFile): boolean =>
      mayHoldQuery(kind, text) && /inFolder\(|file\.(?:folder|path)/.test(text);
    const drafts = await rewriteFiles(gate, files, plan, {
      concerns: (file) => isTable(file) || moves.has(file.path) || mayFilter(file) || mayLink(file.text),
      edit(file) {
        if (isTable(file))
          return { text: withFolderMoved(file.text, from, to, gate.policy.isHidden), count: 0 };
        return mayFilter(file) ? movePathsInBases(file.kind, file.text, from, to) : undefined;
      },
      links: (path) => repairFor(gate, relocation, path),
      newPath,
    });
    const queriesToCheck = await staleQueries(gate, drafts, oldPathPattern(from, to), newPath);
    for (const path of subject.parts) plan.add({ kind: "move", path, to: moved(path) });
    if (subject.parts.length === 0) plan.add({ kind: "mkdir", path: to });

    const settingsToCheck = unlessEmpty(staleSettings(gate, from));
    const outcome = await plan.commit(commit, options);
    return {
      from,
      to,
      files: subject.isFolder ? moves.size : undefined,
      ...plan.tally,
      queriesToCheck,
      settingsToCheck,
      leftInPlace,
      ...outcome,
    };
  });
}

async function findSubject(gate: Gate, whole: View, request: string): Promise<Subject> {
  if (endsWithSlash(request)) return findFolder(gate, whole, request);
  const path = folderAt(gate, request);
  if (path === undefined) return findFile(gate, request);
  const ending = nameKey(`/${path}.md`);
  const twins = (await gate.view())
    .files()
    .map((file) => file.path)
    .filter((file) => nameKey(`/${file}`).endsWith(ending));
  if (twins.length === 0) return findFolder(gate, whole, request);
  const message = `"${request}" is both a note and a folder. Give one of the candidates.`;
  throw new MynoteError("AMBIGUOUS", message, {
    candidates: [...twins.sort().slice(0, MAX_TWINS), `${path}/`],
  });
}

function isWritableDescriptions({ policy }: Gate, file: VaultFile): boolean {
  const { path } = file;
  const isTable = path === DESCRIPTIONS_PATH && file.kind === "note" && file.isUtf8;
  return isTable && policy.isInWritePaths(path) && !policy.isHidden(path);
}

function repairFor(gate: Gate, relocation: Relocation, path: string): LinkRepair {
  return ({ target }, isShown) => {
    const next = relocation.retarget(target, path);
    if (!next) return undefined;
    const leadsToHidden = gate.policy.isHidden(next.leadsTo);
    if (isShown && leadsToHidden && next.wasPartial) {
      // Keeping this link right would spell out a hidden path in a note that the caller can read.
      const message = `This move would change where the link to "${target}" in ${path} leads. Choose another name or folder.`;
      throw new MynoteError("FORBIDDEN", message, { path });
    }
    return { target: next.target, leadsToHidden };
  };
}
