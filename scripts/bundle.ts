import { readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { build, type BuildOptions, type Plugin } from "esbuild";
import manifest from "../package.json" with { type: "json" };
import { licencesOf } from "./licences.ts";

export const LICENCES_FILE = "THIRD-PARTY-LICENSES.txt";

/** Loading these from node_modules, file by file, would double the time to the handshake. */
const ALWAYS_BUNDLED =
  /^(?:@modelcontextprotocol\/.*|zod|ws|yaml|micromark.*|fast-glob|picomatch|dotenv|fastest-levenshtein|porter2|jsonc-parser)$/;
/** The modules that the bridge loads on demand. */
const BRIDGE = ["start", "stdio", "dial"];

/** The small modules of core/base/ that nearly every chunk uses some of. */
const SHARED = ["collections", "errors", "json", "limits", "paths", "slices", "text"];

/** Each SDK builds an Ajv validator for every server, though only elicitation, which we never use, calls it. */
const withoutAjv: Plugin = {
  name: "without-ajv",
  setup(build) {
    build.onLoad({ filter: /sdk[\\/]dist[\\/]esm[\\/]validation[\\/]ajv-provider\.js$/ }, () => ({
      contents: "export class AjvJsonSchemaValidator {}",
    }));
    build.onLoad({ filter: /server[\\/]dist[\\/]shimsNode\.mjs$/ }, () => ({
      contents:
        'export class DefaultJsonSchemaValidator {}; export { default as process } from "node:process";',
    }));
  },
};

/** Half of zod's code is its messages in other languages. They load from the package if a plugin asks for one. */
const lazyZodLocales: Plugin = {
  name: "lazy-zod-locales",
  setup(build) {
    build.onLoad({ filter: /zod[\\/]v4[\\/](?:classic[\\/]external|core[\\/]index)\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace(
        'export * as locales from "../locales/index.js";',
        'export const locales = new Proxy({}, { get: (_, name) => __createRequire(import.meta.url)("zod/locales")[name] });',
      ),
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

/** Modules that import one another land in one chunk. Apart, each would be one more file to load at start-up. */
const sharedTogether: Plugin = {
  name: "shared-together",
  setup(build) {
    const files = SHARED.map((name) => resolve("core/base", `${name}.ts`));
    const imports = SHARED.map((name) => `import "./${name}.ts";`).join("");
    build.onLoad({ filter: /core[\\/]base[\\/][^\\/]+\.ts$/ }, ({ path }) =>
      files.includes(path) ? { contents: readFileSync(path, "utf8") + imports, loader: "ts" } : undefined,
    );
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
export async function bundle(main: string, { isStandalone = false } = {}): Promise<Map<string, string>> {
  const installed = Object.keys(manifest.dependencies).filter((name) => !ALWAYS_BUNDLED.test(name));
  const options = {
    ...common,
    ...(isStandalone ? { alias: { jiti: "jiti/static" } } : { external: installed }),
    metafile: true,
    write: false,
  } as const;

  // Clients start the bridge for every session and each file costs time, so all that it runs is one file.
  // What else the command line loads on demand becomes an entry point of the main bundle.
  const entryPoints: Record<string, string> = {
    ...(isStandalone ? {} : { mod: "mod.ts", unstable: "core/unstable.ts" }),
    "media-worker": "core/media/worker.ts",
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
  const plugins = isStandalone ? [withoutAjv] : [withoutAjv, lazyZodLocales, requiredJiti];
  const results = [
    await build({ ...options, entryPoints: { cli: main }, splitting: false, plugins: [bridgeAlone] }),
    await build({ ...options, entryPoints, plugins: [sharedTogether, ...plugins] }),
  ];

  const files = results.flatMap(({ outputFiles }) => outputFiles);
  const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  return new Map(files.map(({ path, text }) => [basename(path), text])).set(
    LICENCES_FILE,
    licencesOf(inputs),
  );
}
