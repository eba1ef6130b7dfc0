import type { Rest } from "../core/base/page.ts";
import { counted } from "../core/base/text.ts";
import type { CheckName as Name } from "../core/check/check.ts";
import { type Invocation, UsageError } from "./_commands.ts";
import { answer, type Ask, joined, limitIn } from "./_one-shot.ts";
import { paint, plain } from "./_terminal.ts";

interface Findings extends Rest {
  readonly total: number;
  readonly items: readonly { path: string; line?: number; [detail: string]: unknown }[];
  readonly caution?: string;
}

type Health = Partial<Record<Name, Findings>> & { checked: number; notice?: string; warning?: string };

const TITLES: Record<Name, string> = {
  missingFiles: "Links to missing files",
  missingHeadings: "Links to missing headings",
  missingBlocks: "Links to missing blocks",
  ambiguousLinks: "Links that fit several files",
  unusedAttachments: "Attachments that nothing uses",
  emptyNotes: "Empty notes",
  duplicateNotes: "Notes with the same text",
  conflictCopies: "Conflict copies",
  invalidYaml: "Frontmatter that cannot be read",
  mixedTypes: "Properties with mixed types",
  similarTags: "Similar tags",
  unreadable: "Files that cannot be read",
};
const UNSEEN_LINKS = "Hidden or unreadable notes, or secrets, may use these. Look before you delete one.";

export async function run(invocation: Invocation): Promise<number> {
  const { flags, operands } = invocation;
  const name = operands[0] as Name | undefined;
  const { folder } = flags;
  if (!name && flags.limit) throw new UsageError("--limit needs the name of one check.");
  const limit = limitIn(flags, Infinity);
  const one = async (ask: Ask, name: Name): Promise<Health> => {
    let health!: Health;
    const findings = await joined("items", limit, async (offset) => {
      health = await ask<Health>("check_vault", { folder, checks: [name], offset });
      return { ...health[name]!, items: health[name]!.items ?? [] };
    });
    return { ...health, [name]: findings };
  };
  return answer(
    invocation,
    (ask) => (name ? one(ask, name) : ask<Health>("check_vault", { folder })),
    (health) => describe(health, folder),
  );
}

function describe(health: Health, folder: string | undefined): string[] {
  const names = (Object.keys(TITLES) as Name[]).filter((name) => health[name]?.total);
  const total = names.reduce((sum, name) => sum + health[name]!.total, 0);
  return [
    ...names.flatMap((name) => section(name, health[name]!, folder)),
    `${counted(total, "finding")} in ${counted(health.checked, "file")}. Nothing was changed.`,
    ...[health.notice, health.warning].flatMap((note) => (note ? paint("yellow", note) : [])),
  ];
}

function section(name: Name, { total, items, caution }: Findings, folder: string | undefined): string[] {
  const rows = items.flatMap(({ path, line, link, ...details }) => {
    const facts = Object.entries(details).flatMap(([key, value]) =>
      value === undefined || key === "fix"
        ? []
        : `${key.replace(/[A-Z]/g, " $&").toLowerCase()}: ${inWords(value)}`,
    );
    const cells = [plain(line ? `${path}:${line}` : path), link && paint("cyan", `[[${inWords(link)}]]`)];
    return [`  ${cells.filter(Boolean).join("  ")}`, ...facts.map((fact) => `    ${paint("dim", fact)}`)];
  });
  const again = plain(`mynote-mcp check ${name}${folder ? ` --folder "${folder}"` : ""}`);
  const more = total - items.length;
  return [
    paint("bold", `${TITLES[name]}: ${total}`),
    ...rows,
    ...(more > 0 ? [`  and ${more} more: ${again}`] : []),
    ...(caution ? [paint("yellow", `  ${UNSEEN_LINKS}`)] : []),
    "",
  ];
}

function inWords(value: unknown): string {
  if (typeof value !== "object" || value === null) return String(value);
  const parts = Array.isArray(value) ? value : Object.entries(value).map((pair) => pair.join(" "));
  return parts.join(", ");
}
