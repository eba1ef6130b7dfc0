import { defineTool, MynoteError, page, z } from "mynote-mcp";
import {
  compareText,
  forEachInSlices,
  isWithin,
  LinkGraph,
  pageBytes,
  sortInSlices,
  templateTest,
} from "mynote-mcp/unstable";
import { folder, offset } from "./_arguments.ts";
import { conflictCopies, duplicateNotes, emptyNotes, unreadable, unusedAttachments } from "./_check-files.ts";
import { ambiguousLinks, missingFiles, missingParts } from "./_check-links.ts";
import { invalidYaml, mixedTypes, similarTags } from "./_check-properties.ts";
import type { Finding, Scene } from "./_checks.ts";
import { Health } from "./_health.ts";

export const CHECKS = {
  missingFiles,
  missingHeadings: missingParts(false),
  missingBlocks: missingParts(true),
  ambiguousLinks,
  unusedAttachments,
  emptyNotes,
  duplicateNotes,
  conflictCopies,
  invalidYaml,
  mixedTypes,
  similarTags,
  unreadable,
};

type Name = keyof typeof CHECKS;

const NAMES = Object.keys(CHECKS) as Name[];
/** How many findings each check shows, unless it is the only one asked for, and then. */
const SHOWN = { amongOthers: 5, alone: 100 };
const CAUTION =
  "Hidden or unreadable notes, or secrets, may hold links that were not seen. Ask the user before you delete a file.";

function isName(name: string): name is Name {
  return Object.hasOwn(CHECKS, name);
}

export default defineTool({
  name: "check_vault",
  description:
    "Find broken links, unused attachments, duplicates, conflict copies, bad YAML and more, with calls that fix them.",
  toolset: "explore",
  effect: "read",
  input: { folder, checks: z.array(z.string()).optional().describe("Names from a full reply"), offset },
  async run({ checks = [], offset, ...args }, { vault, accepts }) {
    if (!checks.every(isName)) {
      const unknown = checks.find((name) => !isName(name));
      throw new MynoteError("INVALID_ARGUMENT", `There is no check "${unknown}". Use: ${NAMES.join(", ")}.`);
    }
    const names = checks.length > 0 ? [...new Set(checks)] : NAMES;
    const folder = await vault.folder(args.folder);
    const isTemplate = await templateTest(vault);
    const [graph, { facts }] = [await vault.index(LinkGraph), await vault.index(Health)];
    const all = await sortInSlices(await vault.list({ withExcluded: true }), (a, b) =>
      compareText(a.path, b.path),
    );
    const inside = all.filter(({ path }) => isWithin(path, folder));
    const ordinary = inside.filter(({ path, excluded }) => !excluded && !isTemplate(path));
    // A folder that holds nothing else was named in order to have these checked.
    const files = ordinary.length > 0 ? ordinary : inside;
    const { hidesFiles, hideSecrets } = vault.options;
    const isPartial =
      hidesFiles ||
      (await vault.skipped()) !== undefined ||
      graph.warning() !== undefined ||
      (hideSecrets && all.some((file) => file.kind !== "attachment" && file.text.includes("[SECRET:")));
    const byPath = new Map(all.map((file) => [file.path, file]));
    const scene: Scene = { vault, graph, facts, all: byPath, files, folder, isPartial };

    const present = (finding: Finding) => {
      const { fix, ...rest } = finding();
      return fix && vault.canWrite(rest.path) && accepts(fix.tool, fix.args) ? { ...rest, fix } : rest;
    };
    const request = {
      offset,
      limit: names.length > 1 ? SHOWN.amongOthers : SHOWN.alone,
      maxBytes: pageBytes() / names.length,
    };
    const results: Partial<Record<Name, object>> = {};
    for (const name of names) {
      const findings = await CHECKS[name](scene);
      // In slices, since each search for a mend goes through every name in the vault.
      const shown = new Map<Finding, ReturnType<typeof present>>();
      const start = offset ?? 0;
      await forEachInSlices(findings.slice(start, start + request.limit), (each) =>
        shown.set(each, present(each)),
      );
      const { total, items, truncated, next } = page(
        findings,
        request,
        (each) => shown.get(each) ?? present(each),
      );
      const caution = name === "unusedAttachments" && isPartial ? CAUTION : undefined;
      const rest = next && { folder: args.folder, checks: [name], ...next };
      results[name] = total === 0 ? { total } : { total, items, truncated, next: rest, caution };
    }
    const left = inside.length - files.length;
    const notice =
      left > 0
        ? `${left} templates or excluded files were not checked. Give their folder to check them.`
        : undefined;
    return { checked: files.length, ...results, notice, warning: graph.warning() };
  },
});
