import { extensionOf, folderOf, nameOf } from "../base/paths.ts";
import { firstThatResolves, type LinkFormat, linkTarget, relativePath } from "./generate.ts";
import { mayLinkTo } from "./may-link.ts";
import { changedNames, isRelative, keyOf, LinkResolver, type Namesakes, stemKey } from "./resolver.ts";
import type { Reference } from "./rewrite.ts";

/** Spells the way to `path` from the file `from`, with its extension. Later spellings are fallbacks. */
type Style = (path: string, from: string) => string[];

export interface Retargeted {
  /** What the link must now say. */
  readonly target: string;
  /** The file that it led to before the move. */
  readonly leadsTo: string;
  /** The old link gave less of that file's path than the new one may. */
  readonly wasPartial: boolean;
}

/** A new note that takes part of another. */
export interface Split {
  readonly from: string;
  readonly to: string;
}

/** The vault's links before and after some files move. */
export class Relocation {
  /** Only a link with one of these stems, or one in a file that moves, can be affected. */
  readonly stems = new Set<string>();
  readonly after: LinkResolver;
  readonly #kept: ReadonlySet<string> | undefined;
  #mayLink: ((text: string) => boolean) | undefined;
  readonly #moves: ReadonlyMap<string, string>;
  readonly #before: LinkResolver;
  readonly #format: LinkFormat;

  /**
   * `named` gives the files before they move. `format` is the vault's setting, which tells styles apart where they are
   * spelled alike. `kept` are the folders in which a file stays, where some may be left empty.
   */
  constructor(
    named: Namesakes,
    moves: ReadonlyMap<string, string>,
    { format, split, kept }: { format: LinkFormat; split?: Split; kept?: ReadonlySet<string> },
  ) {
    const arrivals = [...moves.values(), ...(split ? [split.to] : [])];
    const touched = new Map(
      [...moves.keys(), ...arrivals].map((path) => keyOf(nameOf(path))).map((name) => [name, named(name)]),
    );
    // Later stages of a change must not alter what was there before.
    const before: Namesakes = (name) => touched.get(name) ?? named(name);
    this.#moves = moves;
    this.#format = format;
    this.#kept = kept;
    this.#before = new LinkResolver([], before);
    this.after = new LinkResolver([], changedNames(before, moves.keys(), arrivals));
    for (const path of [...moves.keys(), ...arrivals, ...(split ? [split.from] : [])])
      this.stems.add(stemKey(path));
  }

  newPath(path: string): string {
    return this.#moves.get(path) ?? path;
  }

  /** A quick test that spares parsing. It is false only for a text in which no link changes, unless its file moves. */
  mayAffect(text: string): boolean {
    return (this.#mayLink ??= this.#linkTest())(text);
  }

  /** A bare link from outside still finds a file that keeps its name, has no namesake and takes its folder along. */
  #linkTest(): (text: string) => boolean {
    const byName = new Set(this.stems);
    for (const from of this.#moves.keys()) byName.delete(stemKey(from));
    for (const [from, to] of this.#moves) {
      const name = nameOf(from);
      if (
        name !== nameOf(to) ||
        this.#kept?.has(folderOf(from)) !== false ||
        this.#before.isAmbiguous(name, "")
      )
        byName.add(stemKey(from)).add(stemKey(to));
    }
    return mayLinkTo(
      byName,
      [...this.stems].filter((stem) => !byName.has(stem)),
    );
  }

  /** Undefined when a link in the file `source` is still right as it stands, or never led anywhere. */
  retarget(target: string, source: string, isUrl = false): Retargeted | undefined {
    if (target === "" || !(this.#moves.has(source) || this.stems.has(stemKey(target)))) return undefined;
    const leadsTo = this.leadsTo(target, source);
    if (leadsTo === undefined) return undefined;
    return this.redirect({ target, isUrl }, source, {
      from: this.newPath(source),
      to: this.newPath(leadsTo),
    });
  }

  /** Where a link in the file `source` led before. */
  leadsTo(target: string, source: string): string | undefined {
    return this.#before.pathOf(target, source);
  }

  /** Like `retarget`, for a link that led somewhere and must now lead from one given file to another. */
  redirect(
    { target, isUrl }: Reference,
    source: string,
    { from, to: path }: { from: string; to: string },
  ): Retargeted | undefined {
    const leadsTo = this.leadsTo(target, source)!;
    if (target === "") {
      if (from === path) return undefined;
      const style = isUrl ? ({ format: "relative", syntax: "markdown" } as const) : { format: this.#format };
      return {
        target: linkTarget(this.after, path, from, { syntax: "wiki", ...style }),
        leadsTo,
        wasPartial: false,
      };
    }
    const hasExtension = keyOf(nameOf(target)) === keyOf(nameOf(leadsTo));
    const whole = hasExtension ? target : `${target}.md`;
    const { style, wasPartial } = styleOf(whole, leadsTo, source, isUrl ? "relative" : this.#format);
    const spellings = style(path, from);
    const isSpelledAlike = spellings[0] === style(leadsTo, source)[0];
    if (isSpelledAlike && this.after.pathOf(target, from) === path) return undefined;
    const keepsExtension = hasExtension && extensionOf(leadsTo) === "md";
    const next = firstThatResolves(this.after, path, from, spellings, keepsExtension) ?? path;
    return next === target ? undefined : { target: next, leadsTo, wasPartial };
  }
}

function styleOf(
  target: string,
  path: string,
  from: string,
  format: LinkFormat,
): { style: Style; wasPartial: boolean } {
  if (target.startsWith("/")) return { style: rooted, wasPartial: false };
  if (target.startsWith("./")) return { style: dotted, wasPartial: false };
  const segments = target.split("/").length;
  const fitsRelative = keyOf(target) === keyOf(relativePath(path, from));
  const fitsAbsolute = keyOf(target) === keyOf(path);
  if (isRelative(target) || (fitsRelative && format === "relative")) {
    return { style: relative, wasPartial: false };
  }
  if (fitsAbsolute && (segments > 1 || format === "absolute")) return { style: absolute, wasPartial: false };
  if (fitsRelative && segments > 1) return { style: relative, wasPartial: false };
  return { style: (to) => [to.split("/").slice(-segments).join("/")], wasPartial: !fitsAbsolute };
}

const rooted: Style = (path) => [`/${path}`];

const absolute: Style = (path) => [path];

const dotted: Style = (path, from) => {
  const way = relativePath(path, from);
  return [isRelative(way) ? way : `./${way}`];
};

const relative: Style = (path, from) => [relativePath(path, from), ...dotted(path, from)];
