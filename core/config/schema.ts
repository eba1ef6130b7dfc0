import { z } from "zod";
import { DEFAULT_PORT } from "../base/limits.ts";

export const DEFAULT_TOOLSETS = ["notes", "edit", "graph", "organize", "explore"];
export const DEFAULT_DAILY_PREFIX = "日記";

const text = z.string().min(1);
const transport = z.enum(["stdio", "http", "websocket"]);

export const policySchema = z.strictObject({
  /** Toolset names, or `"all"`. */
  toolsets: z.union([z.literal("all"), z.array(text)]).optional(),
  readOnly: z.boolean().optional(),
  /** The only folders or files that may be written. */
  writePaths: z.array(text).optional(),
  /** Folders, files or globs that do not exist as far as the client can tell. */
  hiddenPaths: z.array(text).optional(),
  /** A write in these places waits for the owner's approval. `/` is the whole vault. */
  approvePaths: z.array(text).optional(),
  /** So does a change of more files than this. */
  approveOver: z.int().min(0).optional(),
  /** Saves code that Obsidian's plugins would run without asking. A client's own can only turn it off. */
  trustScripts: z.boolean().optional(),
});

const clientSchema = policySchema.extend({ transport: transport.optional(), token: text.optional() });

/** Tokens cross the network in the clear unless it is https, and the server's own paths are fixed. */
function isPublicUrl(value: string): boolean {
  const url = URL.parse(value);
  if (!url || !["/", "/mcp", "/mcp/"].some((path) => url.href === url.origin + path)) return false;
  return url.protocol === "https:" || /^http:\/\/(localhost|127\.0\.0\.1)(:\d+)?$/.test(url.origin);
}

const embeddingsSchema = z.strictObject({
  url: z.url({ protocol: /^https?$/ }),
  model: text,
  key: text.optional(),
});

export const configSchema = policySchema.extend({
  /** The vault's folder, or its name in Obsidian's own vault list. */
  vault: text.optional(),
  vaults: z.record(text, text).optional(),
  defaultVault: text.optional(),
  scan: z.enum(["recursive", "root"]).default("recursive"),
  tagStyle: z.enum(["line", "frontmatter"]).optional(),
  notesDir: text.optional(),
  attachmentsDir: text.optional(),
  /** The daily note of a vault that has no Daily Notes settings, and the language of dates ("ja"). */
  daily: z
    .strictObject({
      prefix: text.default(DEFAULT_DAILY_PREFIX),
      tags: z.array(text).default(["Diary"]),
      locale: text.optional(),
    })
    .prefault({}),
  hideSecrets: z.boolean().default(false),
  /** Folders outside the vault that any file may be copied from, as an attachment. */
  importDirs: z.array(text).default([]),
  /** Tools, or the files, folders and npm packages that export them. */
  plugins: z.array(z.union([text, z.custom<object>((value) => typeof value === "object")])).default([]),
  /** Folders of tool files that need not exist yet. The command line sets this to the user's own. */
  toolFolders: z.array(text).default([]),
  /** Hint rules by name. A built-in rule's name replaces it, and `false` turns it off. */
  hints: z
    .record(
      text,
      z.custom<((event: never) => unknown) | false>(
        (rule) => rule === false || typeof rule === "function",
        "must be a function or false",
      ),
    )
    .default({}),
  transports: z.array(transport).min(1).default(["http", "websocket"]),
  host: text.default("127.0.0.1"),
  port: z.int().min(0).max(65535).default(DEFAULT_PORT),
  /** Where `stdio` looks for the resident process. */
  url: z.url({ protocol: /^(https?|wss?)$/ }).optional(),
  token: text.optional(),
  allowedHosts: z.array(text).default([]),
  clients: z.record(text, clientSchema).default({}),
  /** Turns OAuth on. `url` is the address that connectors are given. */
  oauth: z
    .strictObject({
      url: z.string().refine(isPublicUrl, "must be like https://notes.example.com/mcp, with no other path"),
    })
    .optional(),
  /** Where the undo journal and tokens are kept. */
  stateDir: text.optional(),
  /** Where compiled plugins are kept. It may be deleted at any time. */
  cacheDir: text.optional(),
  /** An OpenAI-compatible server, for search by meaning. It is sent the text of the notes. */
  embeddings: embeddingsSchema.optional(),
  /** Obsidian's Local REST API plugin, for the `app` toolset. */
  obsidian: z.strictObject({ apiKey: text.optional(), apiUrl: z.url().optional() }).default({}),
});

export type Policy = z.output<typeof policySchema>;
export type EmbeddingSettings = z.output<typeof embeddingsSchema>;
export type TransportName = z.output<typeof transport>;
export type ConfigInput = z.input<typeof configSchema>;

/** A checked config: defaults filled in, and every path absolute. */
export interface Config extends Omit<z.output<typeof configSchema>, "vault"> {
  /** Real paths by name. */
  vaults: Record<string, string>;
  defaultVault: string;
  stateDir: string;
  cacheDir: string;
}
