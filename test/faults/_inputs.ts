const MB = 1024 * 1024;
const DEEP = 10_000;

const filled = (piece: string, bytes: number) => piece.repeat(Math.floor(bytes / Buffer.byteLength(piece)));
const nested = (open: string, inner: string, close: string) => open.repeat(DEEP) + inner + close.repeat(DEEP);
const prose = (index: number) =>
  `## 見出し ${index}\n\nThe budget 予算 of item${index} is in [[plain]] and \`code\`. #big\n${"今日は会議で来年の計画を話した。 Some more words follow here. ".repeat(6)}\n\n- [ ] task ${index}\n\n`;
const aliases = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]\n`);
const aliasBomb = `a0: &a0 [x]\n${aliases.join("")}`;

/** Files that no parser should choke on, by name. */
export const AWKWARD: Record<string, () => string> = {
  "line.md": () => filled("word 予算 [[plain]] #tag `c` ", MB),
  "word.md": () => filled("a", MB),
  "brackets.md": () => `${nested("[", "plain", "]")}\n\n- [ ] ${nested("(", "x", ")")} #tag\n`,
  "quotes.md": () => `${"> ".repeat(DEEP)}- [ ] [[plain]] \`c\` #tag\n\n${nested('"', "x", '"')}\n`,
  "lists.md": () => `${"- ".repeat(DEEP)}[ ] [[plain]] \`c\` #tag\n`,
  "bomb.md": () => `---\n${aliasBomb}tags: *a30\n---\ntext\n`,
  "deep yaml.md": () => `---\ntags: ${nested("[", "x", "]")}\n---\ntext\n`,
  "deep.canvas": () => `{"nodes":[{"id":"1","type":"text","text":"[[plain]]","x":${nested("[", "1", "]")}}]}`,
  "bomb.base": () => `${aliasBomb}filters: { and: *a30 }\n`,
  "deep.base": () => `filters: '${nested("(", "1", ")")}'\n`,
};

/** Too slow for every run. */
export const HUGE: Record<string, () => string> = {
  "50 MB.md": () => filled(prose(0), 50 * MB),
  "15 MB.md": () => Array.from({ length: 26_000 }, (_, index) => prose(index)).join(""),
  "15 MB of links.md": () => filled("[[plain]] #a\n", 5 * MB) + filled("x ", 10 * MB),
  "secrets.md": () =>
    `[[plain]] #tag\n\n${Array.from({ length: 40_000 }, (_, index) => `A ==secret ${index}== here.\n\n`).join("")}[[plain]]\n`,
  "15 MB of tasks.md": () => filled("- [ ] task due 2027-01-01 #a\n", 14 * MB),
};

/** Calls that meet a file in the vault. */
export const callsOn = (note: string): [string, object][] => [
  ["read_note", { note }],
  ["get_note_info", { note }],
  ["search_notes", { query: "予算" }],
  ["search_notes", { query: "what is the budget?" }],
  ["search_notes", { query: "line:(予算 word) OR task:x OR [tags:x]" }],
  ["search_fragments", { query: "予算 plain" }],
  ["list_tags", {}],
  ["get_backlinks", { note: "plain", unlinkedMentions: true }],
  ["get_outgoing_links", { note }],
  ["list_tasks", {}],
  ["query_base", { source: "views: [{ type: table, order: [file.name, tags, file.links] }]" }],
  ["query_base", { base: note }],
  ["query_dataview", { query: "TABLE this, length(file.lists), file.inlinks", this: note }],
  ["append_to_note", { note, content: "added" }],
  ["replace_in_note", { note, oldText: "adder", newText: "changed", fuzzy: true }],
  ["update_frontmatter", { note, set: { done: true } }],
  ["update_tags", { note, addTags: ["new"] }],
  ["rename_tag", { from: "tag", to: "other", dryRun: true }],
  ["move_note", { from: "plain", to: "moved.md", dryRun: true }],
];

/** Calls that carry a text as an argument. */
export const callsWith = (text: string): [string, object][] => [
  ["write_note", { path: "sent.md", content: text, overwrite: true, raw: true, force: true }],
  ["create_note", { prefix: text, content: "x" }],
  ["read_note", { note: text }],
  ["read_note", { note: "plain", section: text }],
  ["resolve_link", { link: text }],
  ["search_notes", { query: text }],
  ["search_notes", { query: text, match: "regex" }],
  ["search_fragments", { query: text }],
  ["list_notes", { glob: text }],
  ["list_tasks", { tags: [text] }],
  ["query_base", { source: text }],
  ["query_dataview", { query: `LIST ${text}` }],
  ["replace_in_note", { note: "plain", oldText: text, newText: "x" }],
  ["update_tags", { note: "spare", addTags: [text] }],
  ["update_frontmatter", { note: "spare", set: { value: text } }],
  ["update_frontmatter", { note: "spare", set: text }],
];

export const DEEP_JSON = [nested("[", "1", "]"), nested('{"a":', "1", "}")];
