import { localDate, localDateTime, parseDateArgument } from "../../base/dates.ts";
import { MynoteError } from "../../base/errors.ts";
import { isWithin } from "../../base/paths.ts";
import { dayReader } from "../../obsidian/daily.ts";
import type { VaultFiles } from "../../vault/vault.ts";
import type { Document } from "../document.ts";
import { fold } from "../fold.ts";
import { type Query, textQuery } from "./parse.ts";

const MAX_TAGS = 200;

export interface SearchFilters {
  /** Nested tags count as their parents. */
  readonly tags?: readonly string[];
  readonly tagMode?: "and" | "or";
  /** Bounds, both included, on the date in the file's name. */
  readonly from?: string;
  readonly to?: string;
  /** What the file's name starts with. */
  readonly prefix?: string;
  readonly folder?: string;
  readonly modifiedSince?: string;
  /** Also searches the vault's "Excluded files". */
  readonly includeExcluded?: boolean;
}

type Test = (document: Document) => boolean;

/** The filters that need no text, as one test; undefined when there are none. */
export async function fileTest(vault: VaultFiles, filters: SearchFilters): Promise<Test | undefined> {
  const tests: Test[] = [];
  const folder = filters.folder && (await vault.folder(filters.folder));
  if (folder) tests.push(({ file }) => isWithin(file.path, folder));
  if (filters.modifiedSince) {
    const since = parseDateArgument(filters.modifiedSince, "modifiedSince").date.getTime();
    tests.push(({ file }) => file.mtimeMs >= since);
  }
  if (filters.from || filters.to) {
    const isInRange = dateTest(bound(filters.from, "from"), bound(filters.to, "to"));
    const dayOf = await dayReader(vault);
    tests.push(({ file, name }) => isInRange(dayOf(file.path) ?? name?.datetime));
  }
  const prefix = fold(filters.prefix?.trim() ?? "");
  if (prefix) tests.push(({ foldedName }) => foldedName.startsWith(prefix));
  return tests.length > 0 ? (document) => tests.every((test) => test(document)) : undefined;
}

export function tagQuery({ tags = [], tagMode = "and" }: SearchFilters): Query | undefined {
  if (tags.length > MAX_TAGS) throw new MynoteError("TOO_LARGE", `A search takes at most ${MAX_TAGS} tags.`);
  // No tag holds a space or a comma, so "#a #b" can only mean two.
  const names = tags.flatMap((tag) => tag.split(/[\s,]+/)).filter(Boolean);
  if (names.length === 0) return undefined;
  return {
    type: "field",
    field: "tag",
    part: { type: tagMode, parts: names.map((name) => textQuery(name)) },
  };
}

function bound(text: string | undefined, name: string): string | undefined {
  if (!text) return undefined;
  const { date, hasTime } = parseDateArgument(text, name);
  return hasTime ? localDateTime(date) : localDate(date);
}

function dateTest(from: string | undefined, to: string | undefined): (time?: string) => boolean {
  if (from && to && isBefore(to, from)) {
    throw new MynoteError("INVALID_ARGUMENT", `from (${from}) is later than to (${to}). Swap them.`);
  }
  return (time) => time !== undefined && !(from && isBefore(time, from)) && !(to && isBefore(to, time));
}

/** A date with no time stands for its whole day, and so is neither before nor after a time on that day. */
function isBefore(a: string, b: string): boolean {
  return a.slice(0, b.length) < b.slice(0, a.length);
}
