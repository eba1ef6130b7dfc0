import { extensionOf, folderOf, nameOf, titleOf } from "../base/paths.ts";
import type { LinkResolver } from "./resolver.ts";

export type LinkFormat = "shortest" | "relative" | "absolute";

export interface LinkStyle {
  readonly format: LinkFormat;
  readonly syntax: "wiki" | "markdown";
}

/** The style that the vault's `app.json` asks of new links. */
export function linkStyleOf(appSettings: unknown): LinkStyle {
  const { newLinkFormat, useMarkdownLinks } = (appSettings ?? {}) as Record<string, unknown>;
  return {
    format: newLinkFormat === "relative" || newLinkFormat === "absolute" ? newLinkFormat : "shortest",
    syntax: useMarkdownLinks === true ? "markdown" : "wiki",
  };
}

/** The way to `path` from the folder of the file `from`, with `../` as needed and never `./`. */
export function relativePath(path: string, from: string): string {
  const source = folderOf(from) ? folderOf(from).split("/") : [];
  const segments = path.split("/");
  let shared = 0;
  while (shared < segments.length - 1 && source[shared] === segments[shared]) shared++;
  return "../".repeat(source.length - shared) + segments.slice(shared).join("/");
}

/**
 * The first of `spellings` that leads from `from` to `path` and fits no other file, or else the full path.
 * Each spelling has its extension, and a note's is dropped where it can be, unless `keepExtension` is set.
 */
export function firstThatResolves(
  resolver: LinkResolver,
  path: string,
  from: string,
  spellings: readonly string[],
  keepExtension: boolean,
): string | undefined {
  const dropsExtension = !keepExtension && extensionOf(path) === "md";
  return [...spellings, path]
    .flatMap((spelling) => (dropsExtension ? [spelling.slice(0, -3), spelling] : [spelling]))
    .find(
      (target) =>
        resolver.pathOf(target, from) === path &&
        (target === path || `${target}.md` === path || !resolver.isAmbiguous(target, from)),
    );
}

/** What to write, before any encoding, so that a link in `from` leads to `path`, which `resolver` must know. */
export function linkTarget(resolver: LinkResolver, path: string, from: string, style: LinkStyle): string {
  const relative = relativePath(path, from);
  const spellings = { shortest: [nameOf(path)], relative: [relative], absolute: [] }[style.format];
  return firstThatResolves(resolver, path, from, spellings, style.syntax === "markdown") ?? path;
}

/** Encodes only what would end or change a Markdown destination, and only in ways that Obsidian decodes. */
export function encodeDestination(target: string, isAngled = false): string {
  const unsafe = isAngled ? /[%<>\\"|`]/g : /[%<>\\"|`()\s]/g;
  return target.replace(unsafe, (character) =>
    character === "(" ? "%28" : character === ")" ? "%29" : encodeURIComponent(character),
  );
}

/** A whole link or embed, such as `![[a.png]]` or `[Plan](My%20Plan.md)`. `label` is Markdown. */
export function formatLink(
  resolver: LinkResolver,
  path: string,
  from: string,
  style: LinkStyle,
  options: { embed?: boolean; label?: string } = {},
): string {
  const target = linkTarget(resolver, path, from, style);
  const bang = options.embed ? "!" : "";
  const isLabelled = options.label !== undefined && options.label.normalize() !== target;
  if (style.syntax === "wiki") return `${bang}[[${target}${isLabelled ? `|${options.label}` : ""}]]`;
  const label = options.label ?? (options.embed ? "" : titleOf(path).replace(/[\\[\]*_`<$]/g, "\\$&"));
  return `${bang}[${label}](${encodeDestination(target)})`;
}
