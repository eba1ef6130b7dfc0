// The check for attachments that nothing uses.
import { folderOf, nameKey, tidyPath } from "../base/paths.ts";
import { awaitEachInSlices, forEachInSlices } from "../base/slices.ts";
import { mayHold, mayLinkTo } from "../links/may-link.ts";
import { stemKey } from "../links/resolver.ts";
import { decodePath } from "../markdown/loose-links.ts";
import type { VaultFile } from "../vault/types.ts";
import type { VaultFiles } from "../vault/vault.ts";
import { CHOOSES_PICTURES, IS_MEDIA, IS_PICTURE, mediaNamesIn, referencesOf } from "./facts.ts";
import { type Check, MAX_SOURCE_BYTES, type Scene, trash } from "./scene.ts";

/** Files other than notes that may still show an image. */
const IS_SOURCE = /\.(?:css|html?|[cm]?[jt]sx?|mdx|json|ya?ml|toml|tex|txt|svg|excalidraw|xml)$/i;

/** What notes, canvases and bases say of attachments, beyond the links of the graph. */
interface Uses {
  readonly paths: Set<string | undefined>;
  /** What `mediaNamesIn` found and no link accounts for. */
  readonly names: string[];
  /** The keys of what may be folders that a plugin's block shows. */
  readonly galleries: Set<string>;
  /** By the key of what may be a folder, a file whose query or base names it. */
  readonly queried: Map<string, string>;
  /** A file whose code may show any picture. */
  chooser?: string;
}

/**
 * Anything that may be a use counts as one, in any file. Only a picture is offered for the trash, since people keep
 * documents and recordings for their own sake, and only when no query, base or plugin may be showing it.
 */
export const unusedAttachments: Check = async (scene) => {
  const { vault, graph, all } = scene;
  const unlinked: VaultFile[] = [];
  await forEachInSlices(scene.files, (file) => {
    if (IS_MEDIA.test(file.path) && graph.backlinks(file.path).length === 0) unlinked.push(file);
  });
  if (unlinked.length === 0) return [];
  const uses = await usesOf(scene, unlinked);
  const left = unlinked.filter(
    ({ path }) => !uses.paths.has(path) && !uses.galleries.has(nameKey(folderOf(path))),
  );
  if (left.length === 0) return [];

  const bookmarks = await vault.setting("bookmarks.json").catch(() => {});
  for (const name of mediaNamesIn(JSON.stringify(bookmarks ?? ""))) uses.names.push(name);
  const sources = [...all.values()].filter(
    ({ path, size }) => IS_SOURCE.test(path) && size <= MAX_SOURCE_BYTES,
  );
  await awaitEachInSlices(sources, async ({ path }) => {
    const text = (await vault.readBytes(path).catch(() => "")).toString();
    for (const name of mediaNamesIn(text)) uses.names.push(name);
    if (path.endsWith(".js") && CHOOSES_PICTURES.test(text)) uses.chooser ??= path;
  });
  const unused = await notNamedBy(uses.names, left);
  const notInSettings = new Set(await notNamedBy(await namesInPluginSettings(vault), unused));
  return unused.map((file) => () => {
    const { path, size } = file;
    if (!IS_PICTURE.test(path)) return { path, size };
    const mayBeUsedBy = notInSettings.has(file)
      ? (queryOver(uses, path) ?? uses.chooser)
      : "a plugin's settings";
    return { path, size, mayBeUsedBy, mend: mayBeUsedBy ? undefined : trash(scene, path) };
  });
};

async function usesOf({ graph, facts, all }: Scene, unlinked: readonly VaultFile[]): Promise<Uses> {
  const uses: Uses = { paths: new Set(), names: [], galleries: new Set(), queried: new Map() };
  const mayUse = mayUseAny(unlinked);
  await forEachInSlices(all, ([path, file]) => {
    const each = facts.get(path);
    if (!each || file.kind === "attachment") return;
    if (each.choosesPictures) uses.chooser ??= path;
    if (each.names.length === 0 && !each.hasBlock) return;
    const { attached = [], mentions = [] } =
      each.references || mayUse(file.text) ? referencesOf(each, file) : {};
    for (const target of attached) {
      const found = graph.pathOf(target, path);
      // Other programs read an HTML path from the note's folder, and it may lead to a namesake there.
      if (!found) uses.names.push(...mediaNamesIn(target));
      const others = target.includes("/") ? graph.resolve(target, path)?.ambiguous : undefined;
      for (const leadsTo of [found, ...(others ?? [])]) uses.paths.add(leadsTo);
      uses.paths.add(graph.pathOf(`./${target}`, path));
    }
    // Where its links account for every name, those have been followed.
    if (each.names.length > attached.length) for (const name of each.names) uses.names.push(name);
    for (const key of mentions.map((mention) => nameKey(tidyPath(mention))).filter(Boolean)) {
      // A base names a folder as often to leave it out.
      if (file.kind !== "base") uses.galleries.add(key);
      if (!uses.queried.has(key)) uses.queried.set(key, path);
    }
  });
  return uses;
}

/** A quick test that spares parsing. It is false only for a text that links to none of the files or their folders. */
function mayUseAny(files: readonly VaultFile[]): (text: string) => boolean {
  const mayLink = mayLinkTo(new Set(files.map(({ path }) => stemKey(path))));
  const tops = new Set(files.map(({ path }) => nameKey(folderOf(path)).split("/")[0]!).filter(Boolean));
  const mayShow = Array.from(tops, mayHold);
  return (text) => {
    if (mayLink(text)) return true;
    const decoded = decodePath(text);
    return mayShow.some((holds) => holds(decoded));
  };
}

function queryOver({ queried }: Uses, path: string): string | undefined {
  let folder = nameKey(folderOf(path));
  while (folder !== "" && !queried.has(folder)) folder = folderOf(folder);
  return queried.get(folder);
}

/** `names` are what `mediaNamesIn` gives, and so may have other words before them. */
async function notNamedBy(names: readonly string[], files: readonly VaultFile[]): Promise<VaultFile[]> {
  const unnamed = new Set(files.map(({ name }) => nameKey(name)));
  await forEachInSlices(new Set(names), (lead) => {
    for (let start = 0; start < lead.length; start++)
      if (!/[a-z\d]/.test(lead[start - 1] ?? "")) unnamed.delete(lead.slice(start));
  });
  return files.filter(({ name }) => unnamed.has(nameKey(name)));
}

async function namesInPluginSettings(vault: VaultFiles): Promise<string[]> {
  const enabled = await vault.setting("community-plugins.json").catch(() => {});
  const names: string[][] = [];
  await awaitEachInSlices(Array.isArray(enabled) ? enabled : [], async (id) => {
    names.push(mediaNamesIn(JSON.stringify((await vault.pluginSettings(String(id)).catch(() => {})) ?? "")));
  });
  return names.flat();
}
