import { folderOf, isWithin, nameKey, trimSlashes } from "../../../base/paths.ts";
import { isTagWithin } from "../../../markdown/tag-names.ts";
import type { VaultFile } from "../../../vault/types.ts";
import { fileValue, linkTo } from "../files.ts";
import { type LinkValue, toText, type Value } from "../values.ts";
import { asLink, asText } from "./arguments.ts";
import type { Call, Methods } from "./types.ts";

function hasLink(source: VaultFile, [other = null]: Value[], call: Call): boolean {
  if (other === null) return false;
  const { files, thisFile, budget } = call.query;
  const link = asLink(other, call);
  // Asking who links to the target answers for every row at once, but leaves out the target itself.
  if (link.path && link.path !== source.path && source !== thisFile) {
    return files.sources(link.path).has(source.path);
  }
  const all = files.links(source);
  budget.spend(all.length);
  if (link.path) return all.some((own) => own.path === link.path);
  return all.some((own) => !own.path && nameKey(own.target.split("#", 1)[0]!) === nameKey(link.target));
}

function hasTag(file: VaultFile, wanted: Value[], { query }: Call): boolean {
  const tags = file.kind === "note" ? file.tags : [];
  const parents = wanted.flat().filter((tag) => tag !== null);
  query.budget.spend(tags.length * parents.length);
  return parents.some((parent) => tags.some((tag) => isTagWithin(tag, asText(parent))));
}

function inFolder(file: VaultFile, [folder = null]: Value[]): boolean {
  if (folder === null) return false;
  const wanted = trimSlashes(asText(folder));
  return isWithin(nameKey(folderOf(file.path)), nameKey(wanted));
}

export const FILE_METHODS: Methods<VaultFile> = {
  asLink: [0, 1, (file, [label = null]) => ({ ...linkTo(file.path), label: toText(label) || undefined })],
  hasLink: [1, 1, hasLink],
  hasProperty: [
    1,
    1,
    (file, [name], { query }) => query.files.propertyName(file, asText(name)) !== undefined,
  ],
  hasTag: [1, Infinity, hasTag],
  inFolder: [1, 1, inFolder],
};

function asFile(link: LinkValue, _: Value[], { query }: Call): Value {
  const file = query.files.follow(link);
  return file ? fileValue(file) : null;
}

function linksTo(link: LinkValue, args: Value[], call: Call): boolean {
  const file = call.query.files.follow(link);
  return file !== undefined && hasLink(file, args, call);
}

export const LINK_METHODS: Methods<LinkValue> = { asFile: [0, 0, asFile], linksTo: [1, 1, linksTo] };
