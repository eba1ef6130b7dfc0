import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

interface Manifest {
  name: string;
  version: string;
  license?: string;
}

/** The licence texts of the packages that a bundle's input files belong to. */
export function licencesOf(inputs: readonly string[]): string {
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
  const sections = [...folders].map((folder) => {
    const { name, version, license } = JSON.parse(
      readFileSync(join(folder, "package.json"), "utf8"),
    ) as Manifest;
    const texts = readdirSync(folder, { withFileTypes: true })
      .filter(
        (entry) => entry.isFile() && /^(?:(?:third.party.)?licen[cs]e|copying|notice)/i.test(entry.name),
      )
      .map((entry) => readFileSync(join(folder, entry.name), "utf8").trim());
    if (texts.length === 0 && !license)
      throw new Error(`${name} states no licence, so it cannot be bundled.`);
    const text = texts.join("\n\n") || "The package names its licence and ships no text of it.";
    return `${name} ${version}${license ? ` (${license})` : ""}\n\n${text}\n`;
  });
  return ["mynote-mcp bundles the following packages.\n", ...sections.sort()].join(`\n${"-".repeat(80)}\n`);
}
