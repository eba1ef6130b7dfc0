import assert from "node:assert/strict";
import { resolveConfig } from "../../core/config/resolve.ts";
import type { ConfigInput } from "../../core/config/schema.ts";
import { createRuntime } from "../../core/runtime/runtime.ts";
import type { Caller } from "../../core/runtime/client.ts";
import type { Session } from "../../core/runtime/runtime.ts";
import { HiddenRecords } from "../../core/store/disk/hidden-records.ts";
import { builtins } from "../../tools/_index.ts";
import { type Files, readFiles, scratch, writeFiles } from "./scratch.ts";

function client(session: Session) {
  const reply = async (tool: string, args?: unknown) => {
    const { content, isError } = await session.callTool(tool, args);
    return { text: content[0].text as string, isError: isError === true, content };
  };
  const text = async (tool: string, args?: unknown) => {
    const result = await reply(tool, args);
    assert.ok(!result.isError, `${tool} failed: ${result.text}`);
    return result.text;
  };
  return {
    session,
    vault: session.vault(),
    reply,
    /** The reply's text, for a call that must succeed. */
    text,
    call: async (tool: string, args?: unknown): Promise<any> => JSON.parse(await text(tool, args)),
    /** The `error` of a call that must fail. */
    fail: async (tool: string, args?: unknown): Promise<any> => {
      const result = await reply(tool, args);
      assert.ok(result.isError, `${tool} should have failed: ${result.text}`);
      return JSON.parse(result.text).error;
    },
  };
}

/** Settings for a new vault that has had these hidden places before, so that it starts with or without them. */
export function onceHidden(entries: string[], config: ConfigInput = { hiddenPaths: entries }): ConfigInput {
  const { vault = scratch(), stateDir = scratch() } = config;
  for (const entry of entries) new HiddenRecords(vault, stateDir).save({ entry, places: [], sinceMs: 0 });
  return { ...config, vault, stateDir };
}

/** A running instance on a scratch vault, with every toolset on, closed when the test ends. */
export async function openVault(
  t: { after(fn: () => unknown): void },
  files: Files = {},
  config: ConfigInput = {},
) {
  const root = config.vault ?? scratch();
  writeFiles(root, files);
  const logged: string[] = [];
  const record = (message: string) => void logged.push(message);
  const defaults = { vault: config.vaults ? undefined : root, toolsets: "all" as const };
  const resolved = resolveConfig({ ...defaults, stateDir: scratch(), cacheDir: scratch(), ...config });
  const runtime = await createRuntime(resolved, builtins, { info: record, warn: record, error: record });
  t.after(() => runtime.close());
  return {
    ...client(runtime.connect({ local: true })),
    root,
    runtime,
    logged,
    files: () => readFiles(root),
    /** Writes as another program would. */
    write: (more: Files) => writeFiles(root, more),
    /** Another client of the same instance. */
    connect: (caller: Partial<Caller> = {}) => client(runtime.connect({ local: true, ...caller })),
  };
}
