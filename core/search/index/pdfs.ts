import { setTimeout as sleep } from "node:timers/promises";
import { hasCode } from "../../base/errors.ts";
import { extensionOf } from "../../base/paths.ts";
import type { Decoder } from "../../media/decoder.ts";
import type { Attachment, VaultFile } from "../../vault/types.ts";
import type { VaultFiles } from "../../vault/vault.ts";

/** Leaves the first moments to start-up, and lets a file that is being copied in arrive. */
const DELAY_MS = 3000;
/** A search waits a little for a few PDFs, such as one that was just saved, and never for a library. */
const WAIT = { files: 3, ms: 2000 };
const MAX_VAULT_CHARS = 100_000_000;

/** What a search could not look into. */
export interface PdfGaps {
  /** PDFs that are still being read in the background. */
  unreadPdfs?: number;
  /** Scanned, damaged, locked, too large, not downloaded, or withheld by secret mode. */
  unsearchablePdfs?: number;
}

export function isPdf(file: VaultFile): file is Attachment {
  return file.kind === "attachment" && extensionOf(file.path) === "pdf";
}

/** A PDF's text with a form feed between pages, from the cache or else the file. Empty if it has none. */
export async function textOfPdf(vault: VaultFiles, path: string, decoder: Decoder): Promise<string> {
  const { wholePdfText } = await import("../../media/pdf-text.ts");
  return (await vault.cachedText(path, (bytes) => wholePdfText(decoder, bytes))) ?? "";
}

/** Gets the text of an index's PDFs, one at a time, and hands each to `admit`. */
export class PdfBacklog {
  readonly #admit: (file: Attachment, text: string) => void;
  /** Yet to be looked for in the cache. */
  readonly #fresh = new Map<string, Attachment>();
  readonly #unread = new Map<string, Attachment>();
  readonly #unsearchable = new Set<string>();
  readonly #lengths = new Map<string, number>();
  #chars = 0;
  /** Any handle of this index's clients will do, as they all see the same files. */
  #vault: VaultFiles | undefined;
  #timer: NodeJS.Timeout | undefined;
  #loading: Promise<void> | undefined;
  #extracting: { done: Promise<void>; waitUntil: number } | undefined;

  constructor(admit: (file: Attachment, text: string) => void) {
    this.#admit = admit;
  }

  get gaps(): PdfGaps {
    return {
      unreadPdfs: this.#unread.size || undefined,
      unsearchablePdfs: this.#unsearchable.size || undefined,
    };
  }

  add(file: Attachment): void {
    this.#fresh.set(file.path, file);
    this.#unread.set(file.path, file);
    if (this.#vault) this.startSoon(this.#vault);
  }

  delete(path: string): void {
    this.#fresh.delete(path);
    this.#unread.delete(path);
    this.#unsearchable.delete(path);
    this.#chars -= this.#lengths.get(path) ?? 0;
    this.#lengths.delete(path);
  }

  startSoon(vault: VaultFiles): void {
    this.#vault = vault;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.catchUp(vault), DELAY_MS).unref();
  }

  /** Resolves once all that is cached has been admitted. The other files follow in the background. */
  async catchUp(vault: VaultFiles): Promise<void> {
    this.#vault ??= vault;
    if (this.#unread.size === 0) return;
    await (this.#loading ??= this.#loadCached(vault).finally(() => (this.#loading = undefined)));
    if (this.#unread.size === 0) return;
    const { done, waitUntil } = (this.#extracting ??= {
      done: this.#extractAll(vault).finally(() => (this.#extracting = undefined)),
      waitUntil: this.#unread.size <= WAIT.files ? performance.now() + WAIT.ms : 0,
    });
    const wait = waitUntil - performance.now();
    if (wait > 0) await Promise.race([done, sleep(wait, undefined, { ref: false })]);
  }

  async #loadCached(vault: VaultFiles): Promise<void> {
    for (const [path, file] of this.#fresh) {
      this.#fresh.delete(path);
      const text = await vault.cachedText(path).catch(() => "");
      if (text !== undefined) this.#settle(file, text);
    }
  }

  async #extractAll(vault: VaultFiles): Promise<void> {
    // A thread of its own, so that reading a picture or a PDF never waits in line behind these.
    const decoder = new (await import("../../media/decoder.ts")).Decoder();
    for (const [path, file] of this.#unread) {
      try {
        this.#settle(file, this.#chars < MAX_VAULT_CHARS ? await textOfPdf(vault, path, decoder) : "");
      } catch (error) {
        if (hasCode(error, "CANCELLED")) break;
        this.#settle(file, "");
      }
    }
    await decoder.stop();
  }

  #settle(file: Attachment, text: string): void {
    const { path } = file;
    if (this.#unread.get(path) !== file) return;
    if (text === "" || this.#chars + text.length > MAX_VAULT_CHARS) {
      this.delete(path);
      this.#unsearchable.add(path);
      return;
    }
    this.#admit(file, text);
    this.#unread.delete(path);
    this.#lengths.set(path, text.length);
    this.#chars += text.length;
  }
}
