import type { BuildOptions, Plugin } from "esbuild";

/** The SDK builds an Ajv validator for every server, though only elicitation, which we never use, calls it. */
const withoutAjv: Plugin = {
  name: "without-ajv",
  setup(build) {
    build.onLoad({ filter: /sdk[\\/]dist[\\/]esm[\\/]validation[\\/]ajv-provider\.js$/ }, () => ({
      contents: "export class AjvJsonSchemaValidator {}",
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
  plugins: [withoutAjv],
  // Bundled CommonJS packages call `require` for Node's own modules.
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
};
