// The checks for properties and tags.
import { getOrAdd, unlessEmpty } from "../base/collections.ts";
import { nameKey } from "../base/paths.ts";
import { forEachInSlices } from "../base/slices.ts";
import { NONE } from "../markdown/spans.ts";
import type { VaultFile } from "../vault/types.ts";
import type { Facts } from "./facts.ts";
import { type Check, groupBy, groupByFile, type LazyFinding, MAX_NAMED, type Mend, noteAt } from "./scene.ts";

export const invalidYaml: Check = ({ files, facts }) =>
  files.flatMap(({ path }) => {
    const problem = facts.get(path)?.yamlProblem;
    return problem ? [() => ({ path, ...problem })] : [];
  });

export const mixedTypes: Check = async (scene) => {
  const typesOf = ({ path }: VaultFile): Facts["types"] => scene.facts.get(path)?.types ?? NONE;
  // Notes share their lists of types, so these are few.
  const declared = groupBy([...new Set(scene.files.map(typesOf))].flat(), ([property]) => nameKey(property));
  const mixed = new Set(
    [...declared.values()].filter((all) => all.some(([, type]) => type !== all[0]![1])).flat(),
  );
  const uses = await groupByFile(
    scene.files,
    (file) =>
      typesOf(file)
        .filter((each) => mixed.has(each))
        .map(([property, type]) => ({ path: file.path, property, type })),
    ({ property }) => nameKey(property),
  );
  return uses.map((all) => {
    const byType = [...groupBy(all, ({ type }) => type)].sort(([, a], [, b]) => b.length - a.length);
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
        mend: isLoneItem ? { action: "setProperties", note: path, set: { [property]: [value] } } : undefined,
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

export const similarTags: Check = async ({ files, facts }) => {
  const byKey = new Map<string, { path: string; tag: string; count: number }>();
  await forEachInSlices(files, ({ path }) => {
    for (const tag of facts.get(path)?.tags ?? []) {
      getOrAdd(byKey, nameKey(tag), () => ({ path, tag, count: 0 })).count++;
    }
  });
  const tags = [...byKey.values()].sort((a, b) => b.count - a.count);
  const commonest = new Map<string, (typeof tags)[number]>();
  const findings: LazyFinding[] = [];
  await forEachInSlices(tags, (own) => {
    const { path, tag, count } = own;
    const forms = tagForms(tag);
    const like = forms.map((form) => commonest.get(form)).find(Boolean);
    for (const form of like ? [] : forms) commonest.set(form, own);
    if (!like) return;
    const to = like.tag;
    const mend: Mend | undefined =
      tagForms(to)[0] === forms[0] ? { action: "renameTag", from: tag, to } : undefined;
    findings.push(() => ({ tag, count, path, like: to, likeCount: like.count, mend }));
  });
  return findings;
};
