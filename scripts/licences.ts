import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import glob from "fast-glob";

/** For code that a package holds, such as a WebAssembly build, and gives no notice of. */
const NOTICES = "scripts/notices";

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
    const texts = read(folder, ["{,third?party?}licen[cs]e*", "licen[cs]es/*", "copying*", "notice*"]).map(
      ([, text]) => text,
    );
    if (texts.length === 0 && !license)
      throw new Error(`${name} states no licence, so it cannot be bundled.`);
    const text = texts.join("\n\n") || "The package names its licence and ships no text of it.";
    const embedded = read(join(NOTICES, name), ["*.txt"]).map(
      ([file, notice]) => `\n${file.startsWith("_") ? "" : `== ${basename(file, ".txt")} ==\n\n`}${notice}\n`,
    );
    return `${name} ${version}${license ? ` (${license})` : ""}\n\n${text}\n${embedded.join("")}`;
  });
  return ["mynote-mcp bundles the following packages.\n", ...sections.sort()].join(`\n${"-".repeat(80)}\n`);
}

function read(cwd: string, patterns: string[]): [file: string, text: string][] {
  const files = glob.sync(patterns, { cwd, caseSensitiveMatch: false }).sort();
  return files.map((file) => [file, readFileSync(join(cwd, file), "utf8").trim()]);
}
