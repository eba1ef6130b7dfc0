// Changes to packages as they are bundled. Most save time before the handshake.
// One that no longer applies, as after an upgrade, fails the build.
import { readFileSync } from "node:fs";
import { builtinModules } from "node:module";
import { build, type Metafile, type Plugin, type PluginBuild } from "esbuild";

/** A plugin that fails the build unless it calls `applied`. */
function required(name: string, setup: (build: PluginBuild, applied: () => void) => void): Plugin {
  return {
    name,
    setup(build) {
      let isApplied = false;
      setup(build, () => (isApplied = true));
      build.onEnd(() =>
        isApplied ? undefined : { errors: [{ text: `The patch ${name} no longer applies.` }] },
      );
    },
  };
}

/** Replaces `old` in the file whose path ends in `file`. */
export function patch(file: string, old: string | RegExp, replacement: string): Plugin {
  const filter = new RegExp(`${file.replaceAll(".", "\\.").replaceAll("/", "[\\\\/]")}$`);
  return required(`of ${file}`, (build, applied) => {
    build.onLoad({ filter }, ({ path }) => {
      const text = readFileSync(path, "utf8");
      const contents = text.replace(old, () => replacement);
      if (contents !== text) applied();
      return { contents };
    });
  });
}

/** Each SDK builds an Ajv validator for every server, though only elicitation, which we never use, calls it. */
export const withoutAjv: Plugin[] = [
  patch(
    "sdk/dist/esm/validation/ajv-provider.js",
    /^.*export class AjvJsonSchemaValidator\b.*/s,
    "export class AjvJsonSchemaValidator {}",
  ),
  patch(
    "server/dist/shimsNode.mjs",
    /^.*\bDefaultJsonSchemaValidator\b.*/s,
    'export class DefaultJsonSchemaValidator {}; export { default as process } from "node:process";',
  ),
];

/** Half of zod's code is its messages in other languages. They load from the package if a plugin asks for one. */
export const lazyZodLocales: Plugin[] = ["classic/external.js", "core/index.js"].map((file) =>
  patch(
    `zod/v4/${file}`,
    'export * as locales from "../locales/index.js";',
    'export const locales = new Proxy({}, { get: (_, name) => __createRequire(import.meta.url)("zod/locales")[name] });',
  ),
);

/** To import CommonJS, Node first scans it for its exports, which for jiti takes longer than running it. */
export const requiredJiti: Plugin = required("that requires jiti", (build, applied) => {
  build.onResolve({ filter: /^jiti$/ }, ({ kind, path }) =>
    kind === "dynamic-import" ? { path, namespace: "required" } : undefined,
  );
  build.onLoad({ filter: /./, namespace: "required" }, () => {
    applied();
    return { contents: 'export const { createJiti } = require("jiti");' };
  });
});

/** Deno knows Node's own modules only by their `node:` names, unless a package.json is in force. */
export const prefixedBuiltins: Plugin = {
  name: "prefixed-builtins",
  setup(build) {
    build.onResolve({ filter: new RegExp(`^(?:${builtinModules.join("|")})$`) }, ({ path }) => ({
      path: path.replace(/^(?:node:)?/, "node:"),
      external: true,
    }));
  },
};

/** To import one of its own modules, Node reads every export, and so loads all that the module keeps for later. */
export const requiredBuiltins: Plugin = required("that requires Node's modules", (build, applied) => {
  build.onResolve({ filter: /^node:(?:crypto|fs|util)$/ }, ({ kind, path }) =>
    kind === "import-statement" ? { path, namespace: "builtin" } : undefined,
  );
  build.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => {
    applied();
    const exports = Object.keys(process.getBuiltinModule(path)!).map(
      (name) => `export const ${name} = /* @__PURE__ */ (() => builtin.${name})();`,
    );
    return {
      contents: `const builtin = process.getBuiltinModule("${path}"); export default builtin; ${exports.join("")}`,
    };
  });
});

/**
 * Holds a package as text, which is compiled when one of its functions is first used. Unlike a file of its own,
 * the text cannot be taken away by an upgrade. It offers only the package's functions and classes.
 */
export async function deferPackage(name: string): Promise<{ plugin: Plugin; metafile: Metafile }> {
  const { outputFiles, metafile } = await build({
    stdin: { contents: `module.exports = require("${name}");`, resolveDir: "." },
    bundle: true,
    platform: "node",
    mainFields: ["module", "main"],
    minifyWhitespace: true,
    minifySyntax: true,
    metafile: true,
    write: false,
  });
  const script = `(function (module, require) {${outputFiles[0]!.text}return module.exports})`;
  // Newer Nodes also export a CommonJS module whole, under a name that is no identifier.
  const exported = Object.entries((await import(name)) as object).filter(
    ([key, value]) => typeof value === "function" && key !== "module.exports",
  );
  const contents = `
    import { runInThisContext } from "node:vm";
    let loaded;
    const real = (key) => {
      loaded ??= runInThisContext(${JSON.stringify(script)}, { filename: "${name}" })({}, require);
      return key === "default" ? loaded : loaded[key];
    };
    const standIn = (key) => new Proxy(function () {}, {
      apply: (_, self, args) => real(key).apply(self, args),
      construct: (_, args) => new (real(key))(...args),
      get: (_, property) => real(key)[property],
    });
    ${exported.map(([key]) => `const _${key} = /* @__PURE__ */ standIn("${key}"); export { _${key} as ${key} };`).join("")}`;
  const plugin = required(`that defers ${name}`, (build, applied) => {
    const filter = new RegExp(`^${name}$`);
    build.onResolve({ filter }, ({ kind }) =>
      kind === "require-call" ? undefined : { path: name, namespace: "deferred" },
    );
    build.onLoad({ filter, namespace: "deferred" }, () => {
      applied();
      return { contents };
    });
  });
  return { plugin, metafile };
}
