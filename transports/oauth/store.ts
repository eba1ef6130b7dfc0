import fs from "node:fs";
import { dirname, join } from "node:path";
import { hasCode, messageOf, MynoteError } from "../../core/base/errors.ts";
import { VaultLock } from "../../core/store/commit/lock.ts";
import { replaceFile } from "../../core/store/disk/replace-file.ts";
import { flushFolders } from "../../core/store/disk/write.ts";
import { FORMAT_VERSION, type State, stateSchema } from "./format.ts";

/** Connectors give up on a request after ten seconds. */
const LOCK_TIMEOUT_MS = 8000;

/** The file that holds the passphrase, the clients and the grants. The server and the command line share it. */
export class OAuthStore {
  readonly file: string;
  readonly #report: ((message: string) => void) | undefined;
  #cached: { stamp: string; state: State } | undefined;
  #lastFault: string | undefined;

  /** Each new fault is passed to `report`, and also thrown. */
  constructor(stateDir: string, report?: (message: string) => void) {
    this.file = join(stateDir, "oauth.json");
    this.#report = report;
  }

  /** What the file holds at this moment, for the price of a `stat` while it is unchanged. Do not alter it. */
  read(): State {
    try {
      const stats = fs.statSync(this.file, { throwIfNoEntry: false });
      const stamp = [stats?.ino, stats?.size, stats?.ctimeMs].join();
      if (this.#cached?.stamp !== stamp) {
        this.#cached = { stamp, state: this.#load() };
        this.#lastFault = undefined;
      }
      return this.#cached.state;
    } catch (error) {
      throw this.#fault("read", error);
    }
  }

  /** Lets `change` alter the latest state, with other processes locked out. It is on disk when this resolves. */
  async update<Result>(change: (state: State) => Result): Promise<Result> {
    const folder = dirname(this.file);
    try {
      fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
      const release = await new VaultLock(fs.realpathSync.native(folder))
        .acquire(LOCK_TIMEOUT_MS)
        .catch((cause: unknown) => {
          throw new Error("its folder could not be locked", { cause });
        });
      try {
        const state = this.#load();
        const before = JSON.stringify(state);
        const result = change(state);
        if (JSON.stringify(state) !== before) await this.#save(state);
        return result;
      } finally {
        this.#cached = undefined;
        release();
      }
    } catch (error) {
      throw this.#fault("change", error);
    }
  }

  #load(): State {
    let data: { version?: unknown } | null;
    try {
      data = JSON.parse(fs.readFileSync(this.file, "utf8"));
    } catch (error) {
      if (hasCode(error, "ENOENT")) return { version: FORMAT_VERSION, clients: [], grants: [] };
      // The parser's message quotes the file.
      throw error instanceof SyntaxError ? this.#damaged("it is not JSON") : error;
    }
    if (typeof data?.version === "number" && data.version > FORMAT_VERSION) {
      const message = `${this.file} was written by a later mynote-mcp (format ${data.version}). Upgrade to use it.`;
      throw new MynoteError("UNSUPPORTED", message);
    }
    const parsed = stateSchema.safeParse(data);
    if (parsed.success) return parsed.data;
    throw this.#damaged(`${parsed.error.issues[0]!.path.join(".") || "its content"} is not valid`);
  }

  async #save(state: State): Promise<void> {
    const folder = dirname(this.file);
    replaceFile(this.file, `${JSON.stringify(state, null, 2)}\n`, {
      owner: fs.statSync(folder),
      temporary: `${this.file}.tmp`,
    });
    await flushFolders([folder]);
  }

  #damaged(reason: string): MynoteError {
    const remedy = "Restore it, or delete it, set the passphrase again and reconnect each client.";
    return new MynoteError("IO_ERROR", `${this.file} is damaged (${reason}), so no grant works. ${remedy}`);
  }

  #fault(verb: string, error: unknown): MynoteError {
    const fault =
      error instanceof MynoteError
        ? error
        : new MynoteError("IO_ERROR", `Cannot ${verb} ${this.file}: ${messageOf(error)}.`);
    if (fault.message !== this.#lastFault) this.#report?.(fault.message);
    this.#lastFault = fault.message;
    return fault;
  }
}
