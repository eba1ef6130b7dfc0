import { builtinModules } from "node:module";
import { readFileSync } from "node:fs";
import { basename, join, relative, resolve, sep } from "node:path";
import { build, type BuildOptions, type Plugin } from "esbuild";
import { contentHash } from "../core/base/hash.ts";
import { OCR_FILES } from "../core/media/ocr/files.ts";
import { BUILD_FILE } from "../core/package.ts";
import manifest from "../package.json" with { type: "json" };
import { licencesOf } from "./licences.ts";
import { reviewView } from "./review-view.ts";

export const LICENCES_FILE = "THIRD-PARTY-LICENSES.txt";

const SANDBOX_SCRIPTS = {
  dataview: "core/query/dataview/js/guest/main.ts",
  moment: "core/obsidian/sandbox/guest/moment.ts",
  templater: "core/obsidian/templater/guest/main.ts",
};

/** The modules that the bridge loads on demand. */
const BRIDGE = ["start", "stdio", "dial"];

/** What every server runs. */
const SERVER = ["core/runtime/runtime.ts", "tools/_index.ts"];
/** The entry points that must load without it: the threads, and what a bridge may need. */
const APART = ["worker", "modules", "_find-vault", "_help"];

/**
 * esbuild makes a chunk for each set of entry points that share code, which would cut the server into sixty files,
 * and Node is slow to resolve each import between them. When every entry point imports all of it, it stays one.
 */
const serverInOneChunk: Plugin = {
  name: "server-in-one-chunk",
  setup(build) {
    build.onResolve({ filter: /\.ts$/ }, ({ kind, path, resolveDir }) => {
      const isEntry = kind === "dynamic-import" || kind === "entry-point";
      if (!isEntry || APART.includes(basename(path, ".ts"))) return undefined;
      // Relative, since the name of the chunk is a hash of it too.
      return { path: relative(".", resolve(resolveDir, path)).replaceAll(sep, "/"), namespace: "entry" };
    });
    build.onLoad({ filter: /./, namespace: "entry" }, ({ path }) => ({
      contents: `${SERVER.map((file) => `import "./${file}";`).join("")} export * from "./${path}";`,
      resolveDir: ".",
    }));
  },
};

/** To import CommonJS, Node first scans it for its exports, which for jiti takes longer than running it. */
const requiredJiti: Plugin = {
  name: "required-jiti",
  setup(build) {
    build.onResolve({ filter: /^jiti$/ }, ({ kind, path }) =>
      kind === "dynamic-import" ? { path, namespace: "required" } : undefined,
    );
    build.onLoad({ filter: /./, namespace: "required" }, () => ({
      contents: 'export const { createJiti } = require("jiti");',
    }));
  },
};

/** Deno knows Node's own modules only by their `node:` names, unless a package.json is in force. */
const prefixedBuiltins: Plugin = {
  name: "prefixed-builtins",
  setup(build) {
    build.onResolve({ filter: new RegExp(`^(?:${builtinModules.join("|")})$`) }, ({ path }) => ({
      path: path.replace(/^(?:node:)?/, "node:"),
      external: true,
    }));
  },
};

/** Each `await import()` becomes a chunk of its own, loaded on first use. */
const common: BuildOptions = {
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  mainFields: ["module", "main"],
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  logLevel: "warning",
  outdir: "dist",
  // Bundled CommonJS packages call `require` for Node's own modules.
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
};

/**
 * The files of a dist/ folder, by name, in which `main` is cli.js. A standalone bundle holds every package;
 * the other kind holds the library too, and leaves the heavy packages in node_modules.
 */
export async function bundle(
  main: string,
  { isStandalone = false } = {},
): Promise<Map<string, string | Buffer>> {
  // zod is bundled too. It is installed only because the published types import it.
  const installed = Object.keys(manifest.dependencies).filter((name) => name !== "zod");
  // Each program that runs inside the sandbox is one script, which the sandbox's thread holds as text.
  const guest = await build({
    entryPoints: SANDBOX_SCRIPTS,
    outdir: "dist",
    bundle: true,
    minify: true,
    target: "es2023",
    metafile: true,
    write: false,
  });
  const scripts = guest.outputFiles.map(({ path, text }) => [basename(path, ".js"), text]);
  const view = await reviewView();
  const options = {
    ...common,
    define: { ...view.define, SANDBOX_SCRIPTS: JSON.stringify(JSON.stringify(Object.fromEntries(scripts))) },
    ...(isStandalone ? { alias: { jiti: "jiti/static" } } : { external: installed }),
    metafile: true,
    write: false,
  } as const;

  // Clients start the bridge for every session and each file costs time, so all that it runs is one file.
  // What else the command line loads on demand becomes an entry point of the main bundle.
  const entryPoints: Record<string, string> = {
    ...(isStandalone ? {} : { mod: "mod.ts", unstable: "core/unstable.ts" }),
    "sandbox-worker": "core/obsidian/sandbox/worker.ts",
  };
  const bridgeAlone: Plugin = {
    name: "bridge-alone",
    setup(build) {
      build.onResolve({ filter: /\.ts$/ }, ({ kind, path, resolveDir }) => {
        const name = basename(path, ".ts");
        if (kind !== "dynamic-import" || BRIDGE.includes(name)) return undefined;
        entryPoints[name] = join(resolveDir, path);
        return { path: `./${name}.js`, external: true };
      });
    },
  };
  const plugins = [serverInOneChunk, ...(isStandalone ? [] : [requiredJiti, prefixedBuiltins])];
  const results = [
    await build({
      ...options,
      entryPoints: { cli: main },
      splitting: false,
      plugins: [bridgeAlone],
    }),
    await build({ ...options, entryPoints, plugins }),
    // Apart, so that what its converters share with the server does not cut the server's chunk.
    // Tesseract's loader names `__dirname`, though it is handed all its files.
    await build({
      ...options,
      entryPoints: { "media-worker": "core/media/worker.ts" },
      define: { __dirname: '""' },
    }),
  ];

  const files = results.flatMap(({ outputFiles }) => outputFiles);
  const inputs = [guest, ...results].flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const copied = Object.entries(OCR_FILES).map(([name, path]) => [name, `node_modules/${path}`] as const);
  inputs.push(...copied.map(([, path]) => path));
  return new Map<string, string | Buffer>([
    ...files.map(({ path, text }) => [basename(path), text] as const),
    ...copied.map(([name, path]) => [name, readFileSync(path)] as const),
  ])
    .set(LICENCES_FILE, licencesOf([...inputs, ...view.inputs]))
    .set(BUILD_FILE, contentHash(files.map(({ hash }) => hash).join()));
}
