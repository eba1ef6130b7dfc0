import fs from "node:fs";
import { join } from "node:path";
import { hasCode } from "../base/errors.ts";
import { contentHash } from "../base/hash.ts";
import { VaultLock } from "../store/commit/lock.ts";

/** Between tries, the waiter sees whether its vault was closed. */
const LOCK_TRY_MS = 1000;

/** Whether the text in a vault's pictures is read, and in which languages. All the user's processes share it. */
export class PictureReading {
  /** Where the owner puts the data of more languages. */
  readonly languagesFolder: string;
  /** Reading is on while this empty folder exists. It is also what is locked. */
  readonly #mark: string;
  readonly #lock: VaultLock;

  constructor(stateDir: string, root: string) {
    this.languagesFolder = join(stateDir, "languages");
    this.#mark = join(stateDir, "pictures", contentHash(root));
    this.#lock = new VaultLock(this.#mark);
  }

  get isOn(): boolean {
    return fs.existsSync(this.#mark);
  }

  /** The names of the files in `languagesFolder`. */
  get languages(): string[] {
    const names = fs.existsSync(this.languagesFolder) ? fs.readdirSync(this.languagesFolder) : [];
    return names.filter((name) => /^[\w-]+\.traineddata(?:\.gz)?$/.test(name)).sort();
  }

  get languageFiles(): string[] {
    return this.languages.map((name) => join(this.languagesFolder, name));
  }

  turnOn(): void {
    for (const folder of [this.#mark, this.languagesFolder])
      fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  }

  turnOff(): void {
    if (this.isOn) fs.rmdirSync(this.#mark);
  }

  /** Runs `work` while no other process reads a picture of this vault. */
  async inTurn<Result>(signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    for (;;) {
      signal.throwIfAborted();
      const release = await this.#lock.acquire(LOCK_TRY_MS).catch((error: unknown) => {
        if (!hasCode(error, "TIMEOUT")) throw error;
      });
      if (release) return work().finally(release);
    }
  }
}
