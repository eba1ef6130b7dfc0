import { readFileSync } from "node:fs";
import type { BuildOptions, Plugin } from "esbuild";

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

/** Each `await import()` becomes a chunk of its own, loaded on first use. */
export const bundleOptions: BuildOptions = {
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
  plugins: [withoutAjv, lazyZodLocales],
  // Bundled CommonJS packages call `require` for Node's own modules.
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
};
