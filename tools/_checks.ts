// The checks of check_vault. Each gives its findings as functions, so that only those shown cost a search for a mend.
import type { Note, OutgoingLink, Vault, VaultFile } from "mynote-mcp";
import {
  addItem,
  awaitEachInSlices,
  compareText,
  decodePath,
  folderOf,
  forEachInSlices,
  isUnfilled,
  isWithin,
  lacksPart,
  type LinkGraph,
  mayHold,
  mayLinkTo,
  nameKey,
  nameOf,
  type Near,
  nearestFile,
  nearestPart,
  originalsOf,
  rewriteLinks,
  stemKey,
  tidyPath,
  unlessEmpty,
  withoutNoteExtension,
} from "mynote-mcp/unstable";
import { type Facts, IS_MEDIA, mediaNamesIn, referencesOf } from "./_health.ts";

export interface Scene {
  readonly vault: Vault;
  readonly graph: LinkGraph;
  readonly facts: ReadonlyMap<string, Facts>;
  /** Every file, by path. */
  readonly all: ReadonlyMap<string, VaultFile>;
  /** The files to report on, in order. */
  readonly files: readonly VaultFile[];
  readonly folder: string;
  /** The client may not see every link, so "nothing links to it" is not sure. */
  readonly isPartial: boolean;
}

export interface Fix {
  readonly tool: string;
  readonly args: object;
}

export type Finding = () => { path: string; fix?: Fix | undefined; [detail: string]: unknown };
type Check = (scene: Scene) => Finding[] | Promise<Finding[]>;

const MAX_NAMED = 5;
const MAX_SOURCE_BYTES = 2_000_000;
/** Files that are no notes, and may still show an image. */
const IS_SOURCE = /\.(?:css|html?|[cm]?[jt]sx?|mdx|json|ya?ml|toml|tex|txt|svg|excalidraw|xml)$/i;

function groupBy<Item>(
  items: Iterable<Item>,
  keyOf: (item: Item) => string | undefined,
  groups = new Map<string, Item[]>(),
): Map<string, Item[]> {
  for (const item of items) {
    const key = keyOf(item);
    if (key !== undefined) addItem(groups, key, item);
  }
  return groups;
}

/** `groupBy` for what every file has, letting other calls in. */
async function groupByFile<Item>(
  files: readonly VaultFile[],
  itemsOf: (file: VaultFile) => readonly Item[],
  keyOf: (item: Item) => string | undefined,
): Promise<Item[][]> {
  const groups = new Map<string, Item[]>();
  await forEachInSlices(files, (file) => groupBy(itemsOf(file), keyOf, groups));
  return [...groups.values()];
}

function notesOf({ files }: Scene): Note[] {
  return files.filter((file) => file.kind === "note");
}

function noteAt({ all }: Scene, path: string | undefined): Note | undefined {
  const file = all.get(path ?? "");
  return file?.kind === "note" ? file : undefined;
}

/** Only what no visible or hidden link can lead to is offered for the trash. */
function trash({ graph, isPartial }: Scene, path: string): Fix | undefined {
  return isPartial || graph.backlinks(path).length > 0
    ? undefined
    : { tool: "delete_note", args: { note: path } };
}

/** The call that rewrites one link of a note. */
function respelled(
  scene: Scene,
  path: string,
  { line, target, subpath }: Pick<OutgoingLink, "line" | "target" | "subpath">,
  next: { target?: string; subpath?: string },
  keepsWords = false,
): Fix | undefined {
  const note = noteAt(scene, path);
  const link = note?.parsed.links.find(
    (each) => each.line === line && each.target === target && each.subpath === subpath,
  );
  // A new name in a property might need other quotes.
  if (!note || !link || (link.property && /['"\\]/.test(Object.values(next).join()))) return undefined;
  const oldText = note.text.slice(link.start, link.end);
  try {
    const rewritten = rewriteLinks("note", oldText, (each) => (each.target === target ? next : undefined));
    // The reader still sees the same words. A label's bar would split the cell of a table.
    const isLabelled = link.syntax !== "wiki" || link.embed || link.label !== undefined;
    const bar = /^[\s>]*\|/.test(note.text.slice(note.parsed.lineSpan(line).start, link.start)) ? "\\|" : "|";
    const newText = keepsWords && !isLabelled ? `${rewritten.slice(0, -2)}${bar}${target}]]` : rewritten;
    const count = note.text.split(oldText).length - 1;
    return {
      tool: "replace_in_note",
      args: { note: path, oldText, newText, count: count > 1 ? count : undefined },
    };
  } catch {
    return undefined;
  }
}

/** A path as a link gives it: by name alone where that is enough. */
function asTarget({ graph }: Scene, path: string, from: string): string {
  const full = withoutNoteExtension(path);
  const name = nameOf(full);
  return graph.pathOf(name, from) === path && !graph.isAmbiguous(name, from) ? name : full;
}

/** The links that pass a test. Only the files that have one are parsed again, for its line. */
async function linksWhere(
  { files, graph }: Scene,
  test: (target: string, subpath: string, leadsTo: string | undefined, from: string) => boolean,
  describe: (link: OutgoingLink, from: string) => object,
): Promise<Finding[]> {
  const findings: Finding[] = [];
  await forEachInSlices(files, ({ path }) => {
    let links: OutgoingLink[] | undefined;
    let count = 0;
    graph.forEachOutgoing(path, ({ target: written }, leadsTo) => {
      const index = count++;
      const [target = ""] = written.split("#", 1);
      if (isUnfilled(written) || !test(target, written.slice(target.length), leadsTo, path)) return;
      findings.push(() => {
        const link = (links ??= graph.outgoing(path))[index];
        return { path, line: link?.line, link: written, ...(link && describe(link, path)) };
      });
    });
  });
  return findings;
}

const missingFiles: Check = (scene) => {
  let nearest: ReturnType<typeof nearestFile> | undefined;
  let aliases: Map<string, { path: string }[]> | undefined;
  // Obsidian does not follow a link that gives an alias.
  const byAlias = (target: string): Near | undefined => {
    aliases ??= groupBy(
      [...scene.facts].flatMap(([path, facts]) => facts.aliases.map((alias) => ({ path, alias }))),
      ({ alias }) => nameKey(alias),
    );
    const [first, second] = aliases.get(nameKey(target)) ?? [];
    return first && { name: first.path, isSure: !second };
  };
  return linksWhere(
    scene,
    (_target, _subpath, leadsTo) => leadsTo === undefined,
    (link, from) => {
      const aliased = byAlias(link.target);
      const near = aliased ?? (nearest ??= nearestFile(scene.all.keys()))(link.target);
      const next = near?.isSure && !scene.isPartial && { target: asTarget(scene, near.name, from) };
      return {
        nearest: near?.name,
        fix: next ? respelled(scene, from, link, next, aliased !== undefined) : undefined,
      };
    },
  );
};

const missingParts =
  (isBlock: boolean): Check =>
  (scene) =>
    linksWhere(
      scene,
      (_target, subpath, leadsTo) => {
        const note = subpath && subpath.startsWith("#^") === isBlock && noteAt(scene, leadsTo);
        return note ? lacksPart(note.parsed, subpath) : false;
      },
      (link, from) => {
        const note = noteAt(scene, link.path);
        const near = note && nearestPart(note.parsed, link.subpath ?? "");
        const fix = near?.isSure ? respelled(scene, from, link, { subpath: near.name }) : undefined;
        return { nearest: near?.name, fix };
      },
    );

/** How many leading folders two paths share. */
function closeness(a: string, b: string): number {
  const [own, other] = [a.split("/"), b.split("/")];
  return own.findIndex((name, depth) => name !== other[depth]);
}

const ambiguousLinks: Check = (scene) =>
  linksWhere(
    scene,
    (target, _subpath, leadsTo, from) =>
      // A note at the top of the vault has no longer path to give, and a path from the note's folder is plain.
      !!leadsTo?.includes("/") &&
      scene.graph.isAmbiguous(target, from) &&
      !(target.includes("/") && scene.graph.pathOf(`./${target}`, from) === leadsTo),
    (link, from) => {
      const { path: leadsTo = from, ambiguous = [] } = link;
      // Where another is as near, the link may be meant for that one, and no call should settle it.
      const isLikely = ambiguous.every((other) => closeness(other, from) < closeness(leadsTo, from));
      const next = { target: asTarget(scene, leadsTo, from) };
      const fix = isLikely ? respelled(scene, from, link, next, true) : undefined;
      return { leadsTo, others: ambiguous.slice(0, MAX_NAMED), fix };
    },
  );

/** A quick test that spares parsing. It is false only for a text that links to none of the files or their folders. */
function mayUseAny(files: readonly VaultFile[]): (text: string) => boolean {
  const mayLink = mayLinkTo(new Set(files.map(({ path }) => stemKey(path))));
  const folders = new Set(files.map(({ path }) => nameKey(folderOf(path))).filter(Boolean));
  const mayShow = Array.from(folders, mayHold);
  return (text) => {
    if (mayLink(text)) return true;
    const decoded = decodePath(text);
    return mayShow.some((holds) => holds(decoded));
  };
}

/** A wrong finding leads to a deletion, so anything that may be a use counts as one, in any file. */
const unusedAttachments: Check = async (scene) => {
  const { vault, graph, facts, all } = scene;
  const unlinked: VaultFile[] = [];
  await forEachInSlices(scene.files, (file) => {
    if (IS_MEDIA.test(file.path) && graph.backlinks(file.path).length === 0) unlinked.push(file);
  });
  if (unlinked.length === 0) return [];

  const mayUse = mayUseAny(unlinked);
  const used = new Set<string | undefined>();
  const names: string[] = mediaNamesIn(
    JSON.stringify((await vault.setting("bookmarks.json").catch(() => {})) ?? ""),
  );
  const mentioned = new Set<string>();
  await forEachInSlices(facts, ([path, each]) => {
    const file = all.get(path);
    if (!file || file.kind === "attachment" || (each.names.length === 0 && !each.hasBlock)) return;
    const { attached = [], mentions = [] } =
      each.references || mayUse(file.text) ? referencesOf(each, file) : {};
    for (const target of attached) {
      const found = graph.pathOf(target, path);
      // Other programs read an HTML path from the note's folder, and it may lead to a namesake there.
      if (!found) names.push(...mediaNamesIn(target));
      const others = target.includes("/") ? graph.resolve(target, path)?.ambiguous : undefined;
      for (const leadsTo of [found, ...(others ?? [])]) used.add(leadsTo);
      used.add(graph.pathOf(`./${target}`, path));
    }
    // Where its links account for every name, those have been followed.
    if (each.names.length > attached.length) for (const name of each.names) names.push(name);
    for (const mention of mentions) mentioned.add(nameKey(tidyPath(mention)));
  });
  const isInGallery = (path: string): boolean =>
    folderOf(path) !== "" && mentioned.has(nameKey(folderOf(path)));
  const left = unlinked.filter(({ path }) => !used.has(path) && !isInGallery(path));
  if (left.length === 0) return [];

  await awaitEachInSlices([...all.values()], async ({ path, size }) => {
    if (!IS_SOURCE.test(path) || size > MAX_SOURCE_BYTES) return;
    const bytes = await vault.readBytes(path).catch(() => "");
    for (const name of mediaNamesIn(bytes.toString())) names.push(name);
  });
  const unnamed = new Set(left.map(({ name }) => nameKey(name)));
  await forEachInSlices(new Set(names), (lead) => {
    for (let start = 0; start < lead.length; start++)
      if (!/[a-z\d]/.test(lead[start - 1] ?? "")) unnamed.delete(lead.slice(start));
  });
  return left
    .filter(({ name }) => unnamed.has(nameKey(name)))
    .map(({ path, size }) => () => ({ path, size, fix: trash(scene, path) }));
};

const emptyNotes: Check = (scene) =>
  notesOf(scene)
    .filter(({ path }) => scene.facts.get(path)?.print === undefined)
    .map(({ path }) => () => ({ path, fix: trash(scene, path) }));

/** The text of a secret is unknown, so two notes that have one are never known to be alike. */
function printOf({ facts }: Scene, file: VaultFile): string | undefined {
  return file.kind === "note" && !file.text.includes("[SECRET:") ? facts.get(file.path)?.print : undefined;
}

const duplicateNotes: Check = async (scene) =>
  (
    await groupByFile(
      scene.files,
      (file) => [file],
      (file) => printOf(scene, file),
    )
  )
    .filter((group) => group.length > 1)
    .map((group) => () => {
      const paths = group.map(({ path }) => path).sort((a, b) => a.length - b.length || compareText(a, b));
      const [path = "", ...copies] = paths;
      // Notes such as days that still hold only their template are told apart by their names.
      const copy = copies.find((each) => nameOf(each) === nameOf(path) || originalsOf(each).includes(path));
      const more = copies.length - MAX_NAMED;
      const fix = copy === undefined ? undefined : trash(scene, copy);
      return { path, copies: copies.slice(0, MAX_NAMED), moreCopies: more > 0 ? more : undefined, fix };
    });

/** Only sync tools write these. `Plan 2` and `Plan (conflict resolution)` may be notes of their own. */
const SURE_MARK =
  /[-_]conflict-\d{8}|[(（[][^/]*(?:(?:[ck]onfli[ck]?t|競合|冲突|衝突|충돌|конфликт)[^/]*\d|\d[^/]*conflict|conflicted|競合コピー)/i;
const SHARED_LINES = 0.8;

async function isMostlyAlike(vault: Vault, a: VaultFile, b: VaultFile): Promise<boolean> {
  if (a.kind === "attachment" || b.kind === "attachment") {
    if (a.size !== b.size || a.size > MAX_SOURCE_BYTES) return a.size === b.size;
    const [own, other] = await Promise.all(
      [a, b].map(({ path }) => vault.readBytes(path).catch(() => undefined)),
    );
    return !!own && !!other && own.equals(other);
  }
  const linesOf = (text: string): string[] =>
    text
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
  const [own, others] = [linesOf(a.text), new Set(linesOf(b.text))];
  const length = (lines: string[]): number => lines.reduce((sum, line) => sum + line.length, 0);
  return own.length > 0 && length(own.filter((line) => others.has(line))) >= SHARED_LINES * length(own);
}

const conflictCopies: Check = async (scene) => {
  const findings: Finding[] = [];
  await awaitEachInSlices(scene.files, async (file) => {
    const { path } = file;
    const originals = originalsOf(path);
    const original = originals.map((each) => scene.all.get(each)).find(Boolean);
    const isMarked = originals.length > 0 && SURE_MARK.test(path);
    if (!isMarked && !(original && (await isMostlyAlike(scene.vault, file, original)))) return;
    const print = printOf(scene, file);
    const identical = original && print !== undefined ? print === printOf(scene, original) : undefined;
    findings.push(() => ({
      path,
      original: original?.path,
      identical,
      fix: identical ? trash(scene, path) : undefined,
    }));
  });
  return findings;
};

const invalidYaml: Check = ({ files, facts }) =>
  files.flatMap(({ path }) => {
    const problem = facts.get(path)?.yamlProblem;
    return problem ? [() => ({ path, ...problem })] : [];
  });

const mixedTypes: Check = async (scene) => {
  const uses = await groupByFile(
    scene.files,
    ({ path }) => (scene.facts.get(path)?.types ?? []).map(([property, type]) => ({ path, property, type })),
    ({ property }) => nameKey(property),
  );
  return uses.flatMap((all) => {
    const byType = [...groupBy(all, ({ type }) => type)].sort(([, a], [, b]) => b.length - a.length);
    if (byType.length < 2) return [];
    return () => {
      const odd = byType.slice(1).flatMap(([, each]) => each);
      const { path, property, type } = odd[0]!;
      const value = noteAt(scene, path)?.properties[property];
      const isLoneItem = byType[0]![0] === "list" && type !== "object" && !String(value).includes(",");
      return {
        property,
        types: Object.fromEntries(byType.map(([name, each]) => [name, each.length])),
        path,
        others: unlessEmpty(odd.slice(1, MAX_NAMED).map((each) => each.path)),
        fix: isLoneItem
          ? { tool: "update_frontmatter", args: { note: path, set: { [property]: [value] } } }
          : undefined,
      };
    };
  });
};

/** A word this long is rarely another word with one letter changed. */
const MIN_TYPO_LENGTH = 7;
const MAX_TYPO_LENGTH = 40;

/** Tags that share one of these differ in width, separators or plural, or, after the first, by one slip. */
function tagForms(tag: string): string[] {
  const form = nameKey(tag.normalize("NFKC"))
    .replace(/(?<!\d)[-_・]|[-_](?!\d)/g, "")
    .replace(/(?<=[a-z]{2}[a-rt-z])s(?=\/|$)|(?<=\p{Script=Katakana}{2}|ー.)ー(?=\/|$)/gu, "")
    .replace(/ie(?=\/|$)/g, "y");
  const start = form.lastIndexOf("/") + 1;
  const word = form.slice(start);
  if (word.length < MIN_TYPO_LENGTH || word.length > MAX_TYPO_LENGTH || /[^a-z]/.test(word)) return [form];
  // A letter at either end mostly tells two things apart, as in `clientA` and `clientB`.
  const inner = Array.from(word.slice(1, -1), (_, at) => start + at + 1);
  return [form, ...inner.map((at) => form.slice(0, at) + form.slice(at + 1))];
}

const similarTags: Check = async ({ files, facts }) => {
  const tags = await groupByFile(
    files,
    ({ path }) => (facts.get(path)?.tags ?? []).map((tag) => ({ path, tag })),
    ({ tag }) => nameKey(tag),
  );
  tags.sort((a, b) => b.length - a.length);
  const commonest = new Map<string, (typeof tags)[number]>();
  const findings: Finding[] = [];
  await forEachInSlices(tags, (own) => {
    const { path, tag } = own[0]!;
    const forms = tagForms(tag);
    const like = forms.map((form) => commonest.get(form)).find(Boolean);
    for (const form of like ? [] : forms) commonest.set(form, own);
    if (!like) return;
    const to = like[0]!.tag;
    const fix = tagForms(to)[0] === forms[0] ? { tool: "rename_tag", args: { from: tag, to } } : undefined;
    findings.push(() => ({ tag, count: own.length, path, like: to, likeCount: like.length, fix }));
  });
  return findings;
};

const unreadable: Check = async ({ vault, files, facts, folder }) =>
  [
    ...(await vault.unreadable()).filter(({ path }) => isWithin(path, folder)),
    ...files.flatMap(({ path }) => {
      const problem = facts.get(path)?.problem;
      return problem ? [{ path, reason: `it is not JSON: ${problem}` }] : [];
    }),
  ]
    .sort((a, b) => compareText(a.path, b.path))
    .map((finding) => () => finding);

export const CHECKS = {
  missingFiles,
  missingHeadings: missingParts(false),
  missingBlocks: missingParts(true),
  ambiguousLinks,
  unusedAttachments,
  emptyNotes,
  duplicateNotes,
  conflictCopies,
  invalidYaml,
  mixedTypes,
  similarTags,
  unreadable,
};
