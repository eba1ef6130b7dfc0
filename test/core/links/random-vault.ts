import { joinPath, nameOf } from "../../../core/base/paths.ts";
import { encodeDestination, relativePath } from "../../../core/links/generate.ts";
import { linksIn } from "../../../core/links/references.ts";
import { LinkResolver } from "../../../core/links/resolver.ts";
import { kindOf } from "../../../core/vault/files.ts";
import type { Random } from "../../support/random.ts";

/** Few names, so that namesakes are common. */
export const FOLDERS = ["", "a", "b", "ab", "a/b", "b/a", "a/b/c", "資料", "Tom's, old"];
export const TITLES = ["N", "Cat", "Big Cat", "v1.2", "ガイド", "It's (50%) a, b", "p.png"];

export function randomPath(random: Random) {
  const name = random.chance(0.8)
    ? `${random.pick(TITLES)}.md`
    : random.pick(["p.png", "Board.canvas", "List.base"]);
  return joinPath(random.pick(FOLDERS), name);
}

export function randomPaths(random: Random, count: number) {
  return [...new Set(random.some(count, count, () => randomPath(random)))];
}

export function randomTarget(random: Random, from: string, paths: string[]) {
  const path = random.chance(0.9) ? random.pick(paths) : randomPath(random);
  const relative = relativePath(path, from);
  const tail = path.split("/").slice(-2).join("/");
  let target = random.pick([nameOf(path), nameOf(path), path, `/${path}`, relative, `./${relative}`, tail]);
  if (random.chance(0.6)) target = target.replace(/\.md$/, "");
  return random.chance(0.15) ? random.pick([target.toLowerCase(), target.normalize("NFD")]) : target;
}

function randomMarkdown(random: Random, target: () => string) {
  const paragraphs = [
    () => `See [[${target()}]] and ![[${target()}#Top|label]].`,
    () => `[text](${encodeDestination(target())}#Top "title")`,
    () => `![](<${encodeDestination(target(), true)}>)`,
    () => `%% [[${target()}]] %%`,
    () => `| h |\n|---|\n| [[${target()}\\|c]] |`,
    () => `> [!note]\n> - [[ ${target()} ]]`,
    () => `\`[[${target()}]]\``,
    () => `Inline <img width="9" src="${encodeURI(target())}"> image.`,
    () => `<p align=center>\n  <A HREF="${target().replaceAll("%", "%25")}#top">x</A> ![[${target()}]]\n</p>`,
    () => `<!-- ![](${encodeDestination(target())}) -->`,
    () =>
      `![x][r]\n\n[r]: ${encodeDestination(target())} "title"\n[R]: <${encodeDestination(target(), true)}>`,
    () => `\`\`\`ad-note\ntitle: [[${target()}]]\n![](${encodeDestination(target())})\n\`\`\``,
    () =>
      `> ~~~ad-tip\n> \`\`\`ad-note\n> ![[${target()}|9]] <img src="${encodeURI(target())}">\n> \`\`\`\n> ~~~`,
    () => `\`\`\`base\n${randomBase(random, target)}\`\`\``,
  ];
  return random.some(0, 5, () => random.pick(paragraphs)()).join("\n\n");
}

function randomBase(random: Random, target: () => string) {
  const expression = `up == link("${target()}")`;
  const scalar = random.pick([
    expression,
    JSON.stringify(expression),
    `'${expression.replaceAll("'", "''")}'`,
  ]);
  return `filters:\n  and:\n    - ${scalar}\n`;
}

export function randomText(random: Random, path: string, paths: string[]) {
  const target = () => randomTarget(random, path, paths);
  const kind = kindOf(path);
  if (kind === "attachment") return `bytes of ${path}`;
  if (kind === "base") return randomBase(random, target);
  if (kind === "canvas") {
    const nodes = [
      { id: "1", type: "file", file: random.pick(paths) },
      { id: "2", type: "text", text: randomMarkdown(random, target) },
      { id: "3", type: "group", background: random.pick(paths) },
    ];
    return JSON.stringify({ nodes }, undefined, "\t");
  }
  const properties = `---\nup: "[[${target()}]]"\nsee:\n  - '[[${target().replaceAll("'", "''")}]]'\n---\n`;
  const text = (random.chance(0.4) ? properties : "") + randomMarkdown(random, target);
  return (random.chance(0.1) ? "\uFEFF" : "") + (random.chance(0.2) ? text.replaceAll("\n", "\r\n") : text);
}

/** For each file, where each of its links leads, in order. */
export function destinations(files: Record<string, unknown>) {
  const paths = Object.keys(files).filter((path) => !/(^|\/)\./.test(path));
  const resolver = new LinkResolver(paths);
  const result = new Map<string, (string | undefined)[]>();
  for (const path of paths) {
    const kind = kindOf(path);
    const links = kind === "attachment" ? [] : linksIn(kind, String(files[path]));
    result.set(
      path,
      links.map(({ target }) => resolver.pathOf(target, path)),
    );
  }
  return result;
}
