import type { RequestOptions } from "node:https";
import { z } from "zod";
import { messageOf, MynoteError } from "../../base/errors.ts";
import { MAX_MESSAGE_BYTES } from "../../base/limits.ts";
import { hostOf, readBody, send } from "../http.ts";
import type { AppDriver, FileOnDisk } from "./app.ts";

const DEFAULT_URL = "https://127.0.0.1:27124";
const NOTE_JSON = "application/vnd.olrapi.note+json";
const TIMEOUT_MS = 10_000;
/** Some file systems keep times only to two seconds. */
const CLOCK_TOLERANCE_MS = 2000;

// The note's text is in the answer too, and is dropped here: text comes only from the vault.
const noteSchema = z.object({ path: z.string(), stat: z.object({ size: z.number(), mtime: z.number() }) });
const commandsSchema = z.object({
  commands: z.array(z.object({ id: z.string(), name: z.string().optional() })),
});

interface Answer {
  readonly status: number;
  readonly body: string;
}

/** The API never names its vault, so a file's size and time of change have to tell. */
function isSameFile({ stat }: z.output<typeof noteSchema>, file: FileOnDisk): boolean {
  return stat.size === file.size && Math.abs(stat.mtime - file.mtimeMs) <= CLOCK_TOLERANCE_MS;
}

function encodePath(path: string): string {
  return path.split("/").map(encodeURIComponent).join("/");
}

function succeeded({ status, body }: Answer): string {
  if (status >= 200 && status < 300) return body;
  if (status !== 401 && status !== 403) {
    throw new MynoteError("APP_FAILED", `Obsidian's Local REST API answered with status ${status}.`);
  }
  const remedy = "Copy the key from Obsidian's Settings → Local REST API into OBSIDIAN_API_KEY.";
  throw new MynoteError("APP_UNAVAILABLE", `Obsidian's Local REST API refused the key. ${remedy}`);
}

function parse<Output>(schema: z.ZodType<Output>, answer: Answer): Output {
  const body = succeeded(answer);
  try {
    return schema.parse(JSON.parse(body));
  } catch {
    // A parser's message would quote the answer, which may be a hidden note.
    throw new MynoteError("APP_FAILED", "What answers at OBSIDIAN_API_URL is not Obsidian's Local REST API.");
  }
}

export function restDriver(apiKey: string, apiUrl = DEFAULT_URL): AppDriver {
  const url = new URL(apiUrl);
  // The plugin listens on 127.0.0.1 alone, and its certificate names only that.
  const host = url.hostname === "localhost" ? "127.0.0.1" : hostOf(url);
  const isLoopback = /^127(?:\.\d+){3}$/.test(host) || host === "::1";
  if (url.protocol !== "https:" && !(url.protocol === "http:" && isLoopback)) {
    const message =
      "OBSIDIAN_API_URL must be https, or http on this machine: the key would travel unencrypted.";
    throw new MynoteError("INVALID_CONFIG", message);
  }
  let certificate: string | undefined;

  async function exchange(route: string, options: RequestOptions, signal: AbortSignal): Promise<Answer> {
    const timeout = AbortSignal.timeout(TIMEOUT_MS);
    try {
      const target = {
        protocol: url.protocol,
        host,
        port: url.port,
        path: url.pathname.replace(/\/$/, "") + route,
      };
      const response = await send({ ...target, ...options, signal: AbortSignal.any([signal, timeout]) });
      return {
        status: response.statusCode ?? 0,
        body: (await readBody(response, MAX_MESSAGE_BYTES)).toString(),
      };
    } catch (error) {
      signal.throwIfAborted();
      const cause = timeout.aborted ? "no answer" : messageOf(error);
      const remedy = /cert/i.test(cause)
        ? "Generate the certificate again in the plugin's settings; on another machine, trust it with NODE_EXTRA_CA_CERTS."
        : "Start Obsidian, install and turn on the Local REST API plugin, and check OBSIDIAN_API_URL.";
      throw new MynoteError(
        "APP_UNAVAILABLE",
        `Cannot reach Obsidian at ${url.origin} (${cause}). ${remedy}`,
      );
    }
  }

  async function call(method: string, route: string, accept: string, signal: AbortSignal): Promise<Answer> {
    // Trusting the certificate that a server presents is safe only where the connection cannot be intercepted.
    if (url.protocol === "https:" && isLoopback) {
      certificate ??= succeeded(
        await exchange("/obsidian-local-rest-api.crt", { rejectUnauthorized: false }, signal),
      );
    }
    const headers = { accept, authorization: `Bearer ${apiKey}` };
    return exchange(route, { method, headers, ca: certificate }, signal);
  }

  return {
    async open(file, newTab, signal) {
      // Opening a file that the app does not have would create it.
      const answer = await call("GET", `/vault/${encodePath(file.path)}`, NOTE_JSON, signal);
      if (answer.status === 404 || !isSameFile(parse(noteSchema, answer), file)) {
        const message =
          `Obsidian does not have ${file.path} as it is on disk. If it was just written, try again; ` +
          "otherwise the Local REST API belongs to another vault.";
        throw new MynoteError("WRONG_VAULT", message, { path: file.path });
      }
      succeeded(
        await call("POST", `/open/${encodePath(file.path)}${newTab ? "?newLeaf=true" : ""}`, "*/*", signal),
      );
    },
    async active(signal) {
      const answer = await call("GET", "/active/", NOTE_JSON, signal);
      if (answer.status === 404) return undefined;
      const note = parse(noteSchema, answer);
      return { path: note.path, is: (file) => isSameFile(note, file) };
    },
    async commands(signal) {
      return parse(commandsSchema, await call("GET", "/commands/", "application/json", signal)).commands;
    },
  };
}
