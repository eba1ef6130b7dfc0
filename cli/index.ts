import { MynoteError } from "../core/base/errors.ts";
import { counted } from "../core/base/text.ts";
import { isInFolder } from "../core/config/folders.ts";
import type { Vault } from "../core/runtime/handle.ts";
import { SearchIndex } from "../core/search/index/search-index.ts";
import { MeaningIndex } from "../core/search/meaning.ts";
import type { OpenVault } from "../core/vault/open.ts";
import type { Invocation } from "./_commands.ts";
import { loadWithVault } from "./_launch.ts";
import { callOptions } from "./_one-shot.ts";
import { withBar } from "./_progress.ts";
import { withSession } from "./_runtime.ts";
import { asText, firstOf, paint, plain } from "./_terminal.ts";

const MAX_PROBLEMS = 10;

export async function run({ flags, output }: Invocation): Promise<number> {
  const say = (...lines: string[]): void => void output.write(asText(lines));
  const signal = callOptions().signal!;
  return withSession(await loadWithVault(flags), async (session, runtime) => {
    const names = Object.keys(runtime.config.vaults);
    for (const name of names) {
      if (names.length > 1) say(paint("bold", name));
      const [vault, shared] = [session.vault(name), runtime.vault(name)];
      if (flags.remove) {
        await shared.extracts.forgetPictures();
        say("The text in pictures and scanned pages is deleted from the cache, and is no longer read.");
      } else if (
        !(await readAttachments(vault, shared, say, signal)) ||
        !(await embedNotes(vault, say, signal))
      ) {
        say("Stopped. What was read is kept. Run this again to go on, or leave the rest to the server.");
        return 1;
      }
    }
    return 0;
  });
}

/** False if it was stopped. */
async function readAttachments(
  vault: Vault,
  { config, store, extracts }: OpenVault,
  say: (...lines: string[]) => void,
  signal: AbortSignal,
): Promise<boolean> {
  if (isInFolder(config.cacheDir, store.root))
    throw new MynoteError(
      "INVALID_CONFIG",
      "The cache folder is inside the vault, so no text can be kept there.",
    );
  const { pictures } = extracts;
  await extracts.checkLanguages();
  pictures.turnOn();
  const { attachments } = await vault.index(SearchIndex, { wait: false });
  await attachments.catchUp(vault);
  const [waiting, pictureCount] = [() => attachments.waiting, () => attachments.picturesLeft];
  if (!(await withBar("Reading documents", attachments.readDocuments(vault), waiting, signal))) return false;
  if (!(await withBar("Reading pictures", attachments.readAll(vault), pictureCount, signal))) return false;

  const { searched, problems } = attachments;
  const added = pictures.languages.map((file) => file.split(".")[0]);
  say(
    `Done: ${counted(searched, "attachment")} read. From now on, the server reads new pictures by itself.`,
    `Languages: ${[...new Set(["eng", "jpn", ...added])].join(", ")}. To add one, put its .traineddata file in ${plain(pictures.languagesFolder)}`,
  );
  if (problems.length > 0) {
    const causes = problems.map(([path, cause]) => plain(`${path}: ${cause}`));
    say(
      paint("yellow", `${counted(causes.length, "file")} could not be read:`),
      ...firstOf(causes, MAX_PROBLEMS),
    );
  }
  return true;
}

/** False if it was stopped. */
async function embedNotes(vault: Vault, say: (line: string) => void, signal: AbortSignal): Promise<boolean> {
  if (!vault.embeddings) return true;
  const index = await vault.index(MeaningIndex);
  const left = (): number => index.progress.total - index.progress.done;
  await index.load(vault.embeddings);
  if (!(await withBar("Embedding notes", index.embedAll(vault.embeddings), left, signal))) return false;
  if (index.failure) {
    const { code, message } = index.failure;
    throw new MynoteError(
      code,
      `${message} Not embedded: ${counted(left(), "note")}. \`mynote-mcp doctor\` says more.`,
    );
  }
  say(`${counted(index.progress.done, "note")} can be searched by meaning.`);
  return true;
}
