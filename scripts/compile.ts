// Makes dist/mynote-mcp, one file that holds the program, every package and the Bun runtime.
import { execSync } from "node:child_process";
import { copyFileSync, cpSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { OCR_FILES } from "../core/media/ocr/files.ts";
import { LICENCES_FILE } from "./bundle.ts";
import { stage } from "./stage.ts";

/** Fetched when needed, because it is larger than all the other packages together. */
const BUN = "bun@1.5.0";
const OPTIONS = [
  "--compile --splitting --bytecode --format=esm --asset=sample-vault",
  ...Object.keys(OCR_FILES).map((file) => `--asset=${file}`),
  // The working directory is the client's, and may be anyone's.
  "--no-compile-autoload-dotenv --no-compile-autoload-bunfig",
  // Plugins may be npm packages, or import them.
  "--compile-autoload-package-json",
].join(" ");
const BUN_NOTICE = `The binary holds the Bun runtime (${BUN}, MIT), which links JavaScriptCore (LGPL-2) and other libraries.
Their licences, and how to relink: https://github.com/oven-sh/bun/blob/main/LICENSE.md\n\n`;

const name = process.platform === "win32" ? "mynote-mcp.exe" : "mynote-mcp";
const system = `${process.platform}-${process.arch}`;
const folder = await stage("cli/main.ts", [system]);
// Bun embeds a native module only where it sees a plain `require` of its file. koffi's own loader would search
// the disk instead. core/store/disk/native.ts calls this.
const addon = `../node_modules/@koromix/koffi-${system}/${system.replace("-", "_")}/koffi.node`;
const main = join(folder, "dist/cli.js");
writeFileSync(join(folder, "dist/koffi.cjs"), `globalThis.embeddedKoffi = () => require("${addon}");`);
writeFileSync(main, `${readFileSync(main, "utf8")}\nimport "./koffi.cjs";`);
// Opening the sample in Obsidian leaves .obsidian there, with the keys of any plugins.
const filter = (path: string): boolean => !basename(path).startsWith(".");
cpSync("sample-vault", join(folder, "sample-vault"), { recursive: true, filter });
for (const file of Object.keys(OCR_FILES)) renameSync(join(folder, "dist", file), join(folder, file));
execSync(
  `npx --yes ${BUN} build ${OPTIONS} dist/cli.js dist/media-worker.js dist/sandbox-worker.js --outfile ${name}`,
  {
    cwd: folder,
    stdio: "inherit",
  },
);

// A running binary cannot be written to, but it can be replaced.
copyFileSync(join(folder, name), `dist/${name}.new`);
renameSync(`dist/${name}.new`, `dist/${name}`);
const koffiLicence = readFileSync(join(folder, "node_modules/koffi/LICENSE.txt"), "utf8");
const licences = readFileSync(join(folder, "dist", LICENCES_FILE), "utf8");
writeFileSync(`dist/mynote-mcp-${LICENCES_FILE}`, `${BUN_NOTICE}${licences}\nkoffi\n\n${koffiLicence}`);
console.log(`Wrote dist/${name}`);
