import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import type { TestContext } from "node:test";
import { fileURLToPath } from "node:url";
import { native } from "../../../core/store/disk/native.ts";
import { Store } from "../../../core/store/store.ts";
import type { Step } from "../../../core/store/types.ts";
import { type Files, readFiles, scratch } from "../../support/scratch.ts";

export const isLinux = process.platform === "linux";
export const isWindows = process.platform === "win32";
export const obeysPermissions = !isWindows && process.getuid?.() !== 0;
export const nfd = (text: string) => text.normalize("NFD");

/** True where the scratch folder tells letter cases and Unicode forms apart. */
export const keepsTwins = fs.readdirSync(scratch({ a: "", A: "", é: "", [nfd("é")]: "" })).length === 4;

export const canExchange = ((folder) => native.exchange(`${folder}/a`, `${folder}/b`))(
  scratch({ a: "", b: "" }),
);

export function setUp(t: TestContext, files: Files = {}) {
  return attach(t, scratch(files), scratch());
}

export function attach(t: TestContext, root: string, stateDir: string) {
  const warnings: string[] = [];
  const store = new Store({ root, stateDir, hideSecrets: true, warn: (message) => warnings.push(message) });
  t.after(() => store.close());
  const origin = (id: string = randomUUID()) => ({ id, tool: "test" });
  return {
    root,
    stateDir,
    store,
    warnings,
    at: (name: string) => path.join(root, name),
    files: () => readFiles(root),
    tree: () => treeOf(root),
    journalFiles: () =>
      Object.keys(readFiles(stateDir))
        .filter((name) => !name.includes(".texts"))
        .sort()
        .map((name) => path.join(stateDir, name)),
    commit: async (steps: Step[], id?: string) => {
      const made = origin(id);
      await store.exclusive((writer) => writer.commit(steps, made));
      return made.id;
    },
    undo: async (id: string, dryRun = false) => {
      const made = origin();
      await store.exclusive((writer) => writer.undo(id, made, { dryRun }));
      return made.id;
    },
  };
}

/** Every file with its content and every folder, hidden ones included. */
export function treeOf(root: string) {
  const folders = fs
    .readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => [
      `${path.relative(root, path.join(entry.parentPath, entry.name)).replaceAll(path.sep, "/")}/`,
      "",
    ]);
  return { ...readFiles(root), ...Object.fromEntries(folders) };
}

/** Runs _child.ts as a process of its own, with nothing in its environment but `env`. */
export function startChild(t: TestContext, job: object, env: Record<string, string> = {}) {
  const { BUNDLED_TESTS } = process.env;
  const script = BUNDLED_TESTS
    ? [path.join(BUNDLED_TESTS, "test/core/store/_child.mjs")]
    : ["--import", "tsx", fileURLToPath(new URL("_child.ts", import.meta.url))];
  const child = spawn(process.execPath, [...script, JSON.stringify(job)], {
    env,
    stdio: ["pipe", "pipe", "inherit"],
  });
  t.after(() => child.kill("SIGKILL"));
  return { child, ready: once(child.stdout, "data"), ended: once(child, "exit") };
}
