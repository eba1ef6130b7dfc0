// What the cases need and a vault may lack: plugins' settings, a dashboard, task notes and attachments with text.
import { zipSync } from "fflate";
import { pdf } from "../../core/media/fixtures.ts";
import { writeFiles } from "../../support/scratch.ts";

export const FIXTURES = "Bench fixtures";
/** Writes here wait for the owner. */
export const HELD = `${FIXTURES}/Held`;

const LINES = Array.from({ length: 500 }, (_, n) => `Item ${n} of the quarterly ledger was checked.`);
const SCHEMAS = "http://schemas.openxmlformats.org";

const wordFile = () =>
  zipSync({
    "_rels/.rels": Buffer.from(
      `<Relationships xmlns="${SCHEMAS}/package/2006/relationships"><Relationship Id="a" Type="${SCHEMAS}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/></Relationships>`,
    ),
    "word/document.xml": Buffer.from(
      `<w:document xmlns:w="${SCHEMAS}/wordprocessingml/2006/main"><w:body>${LINES.map((line) => `<w:p><w:r><w:t>${line}</w:t></w:r></w:p>`).join("")}</w:body></w:document>`,
    ),
  });

const DASHBOARD = `\`\`\`dataviewjs
const latest = dv.pages().sort((page) => page.file.mtime, "desc").limit(20);
dv.table(["Note", "Tags"], latest.map((page) => [page.file.link, page.file.tags]));
\`\`\`
`;

export const taskNote = (status: string) => `---\nstatus: ${status}\ndue: 2026-01-15\ntags: [task]\n---\n`;

export function addFixtures(vault: string): void {
  writeFiles(vault, {
    ".obsidian/community-plugins.json": '["dataview", "tasknotes"]',
    ".obsidian/plugins/dataview/data.json": '{ "enableDataviewJs": true }',
    ".obsidian/plugins/tasknotes/data.json": "{}",
    [`${FIXTURES}/Dashboard.md`]: DASHBOARD,
    [`${FIXTURES}/Ledger.docx`]: Buffer.from(wordFile()),
    [`${FIXTURES}/Ledger.pdf`]: pdf(LINES.slice(0, 20)),
    [`${FIXTURES}/Ledger.txt`]: LINES.join("\n"),
    [`${FIXTURES}/Ledger.csv`]: ["Number,Entry", ...LINES.map((line, n) => `${n},${line}`)].join("\n"),
    [`${HELD}/About.md`]: "Changes to this folder wait for approval.\n",
    ...Object.fromEntries(
      Array.from({ length: 100 }, (_, n) => [
        `${FIXTURES}/Tasks/Task ${n}.md`,
        taskNote(n % 2 ? "done" : "open"),
      ]),
    ),
  });
}
