import { MynoteError } from "../base/errors.ts";
import { forEachInSlices, sortInSlices } from "../base/slices.ts";
import { byPlace, type Place } from "../links/file-links.ts";
import { graphAround } from "../links/graph.ts";
import { mayLinkTo } from "../links/may-link.ts";
import { unindexedIn } from "../links/references.ts";
import { LinkResolver, stemKey } from "../links/resolver.ts";
import { kindOf } from "../vault/files.ts";
import type { Gate } from "../vault/gate.ts";
import type { DryRun } from "../vault/types.ts";
import { changeAcrossFiles } from "./file-edits.ts";
import { endsWithSlash, findFile, findFolder, folderAt } from "./subject.ts";
import type { DanglingLink, Removed } from "./types.ts";

export function remove(
  gate: Gate,
  name: string,
  options: DryRun & { permanent?: boolean },
): Promise<Removed> {
  return changeAcrossFiles(gate, options, async (whole, edits) => {
    const subject = endsWithSlash(name)
      ? await findFolder(gate, whole, name)
      : await findSingleFile(gate, name);
    const { path, files, leftInPlace } = subject;
    await forEachInSlices(files, (file) => {
      gate.policy.assertWritable(file);
      assertHoldsNoSecret(gate, file);
    });
    const partOf = { kind: "trash", path } as const;
    if (options.permanent) for (const file of files) edits.add({ kind: "remove", path: file });
    else for (const part of subject.parts) edits.add({ kind: "trash", path: part, partOf });
    // The journal cannot hold dot-files, so they are never removed for good, and their folder stays.
    for (const folder of options.permanent ? subject.folders.toReversed() : []) {
      edits.add({ kind: "rmdir", path: folder, ifEmpty: true });
    }
    const dangling = await danglingLinks(gate, new Set(files));
    const count = subject.isFolder ? files.length : undefined;
    return { path, trashed: !options.permanent, files: count, dangling, leftInPlace };
  });
}

/** A name that was meant for a note must never take a whole folder with it. */
function findSingleFile(gate: Gate, name: string): ReturnType<typeof findFile> {
  const folder = folderAt(gate, name);
  if (folder === undefined || gate.locate(`${folder}.md`).kind !== "missing") return findFile(gate, name);
  gate.refuseLink(name, folder);
  const message = `${folder} is a folder. To delete it with all that it holds, give "${folder}/".`;
  throw new MynoteError("INVALID_PATH", message, { folder });
}

function assertHoldsNoSecret(gate: Gate, path: string): void {
  if (!gate.shared.config.hideSecrets || kindOf(path) === "attachment") return;
  if (gate.catalogue.open(path).masked?.secrets.length) {
    throw new MynoteError("FORBIDDEN", `${path} holds secrets, so only a person can delete it.`, { path });
  }
}

async function danglingLinks(gate: Gate, gone: ReadonlySet<string>): Promise<DanglingLink[]> {
  const view = await gate.view();
  const graph = await graphAround(view, gone);
  const others = view.files().filter(({ path }) => !gone.has(path));
  const found: { place: Place; target: string }[] = [];
  await forEachInSlices(gone, (path) => {
    for (const link of graph.backlinks(path))
      if (!gone.has(link.path)) found.push({ place: link, target: link.wanted });
  });
  const stems = new Set([...gone].map(stemKey));
  const mayLink = mayLinkTo(stems);
  await forEachInSlices(others, (file) => {
    if (file.kind === "attachment" || !mayLink(file.text)) return;
    for (const { place, targets } of unindexedIn(file.kind, file.path, file.text, mayLink)) {
      const target = targets.find((each) => gone.has(graph.pathOf(each, file.path) ?? ""));
      if (target) found.push({ place, target });
    }
  });
  const after = new LinkResolver();
  await forEachInSlices(found.length > 0 ? others : [], ({ path }) => {
    if (stems.has(stemKey(path))) after.add(path);
  });
  const dangling: DanglingLink[] = [];
  await forEachInSlices(
    await sortInSlices(found, (a, b) => byPlace(a.place, b.place)),
    ({ place, target }) => {
      dangling.push({ ...place.toJSON(), nowLeadsTo: after.pathOf(target, place.path) });
    },
  );
  return dangling;
}
