import type { Random } from "../../support/random.ts";

const BLOCKS = [
  "plain words",
  "予算を決める。\n二行目",
  "- one\n- two\n  - nested",
  "1. first\n2. second",
  "> quoted\n> more",
  "| a | b |\n|---|---|\n| 1 | 2 |",
  "```js\n# not a heading\n\n```",
  "<div>\nhtml\n</div>",
  "%%\nhidden\n%%",
  "***",
  "ends in spaces  ",
  "    indented code",
];

/** The same text as people save it: with a BOM, CRLF or mixed line ends, or no final newline. */
export function asSaved(random: Random, text: string) {
  const crlf = random.pick([0, 0, 1, 0.5]);
  const ended = random.chance(0.3) ? text.replace(/\n$/, "") : text;
  return (
    (random.chance(0.2) ? "\uFEFF" : "") + ended.replace(/\n/g, () => (random.chance(crlf) ? "\r\n" : "\n"))
  );
}

export function randomBlock(random: Random) {
  return random.pick(BLOCKS);
}

/** A note with distinct headings, and blocks of every kind between them. */
export function randomNote(random: Random) {
  const head = random.pick(["", "", "---\nid: 7\n---\n", "#tag #other\n\n", "---\ntags: [a]\n---\n\n"]);
  const blocks = () =>
    random.some(0, 3, () => randomBlock(random) + random.pick(["\n\n", "\n\n", "\n\n\n", "\n \n"]));
  const sections = random.some(1, 4, (index) => {
    const heading = random.chance(0.2) ? `H${index}\n===` : `${"#".repeat(random.int(1, 3))} H${index}`;
    return heading + random.pick(["\n", "\n\n"]) + blocks().join("");
  });
  const text = head + blocks().join("") + sections.join("");
  return asSaved(random, random.chance(0.7) ? `${text.trimEnd()}\n` : text);
}

/** True when `after` is `before` with one stretch put in. */
export function isInsertion(before: string, after: string) {
  let head = 0;
  while (head < before.length && before[head] === after[head]) head++;
  return after.length >= before.length && after.endsWith(before.slice(head));
}
