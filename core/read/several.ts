import { MynoteError } from "../base/errors.ts";
import { withImages } from "../base/images.ts";
import { jsonBytes } from "../base/json.ts";
import type { Shown } from "../edit/truncation.ts";
import { MAX_IMAGE_BYTES } from "../media/image.ts";
import type { Found, Note } from "../vault/types.ts";
import type { VaultFiles } from "../vault/vault.ts";
import { isPicture, openFile, readingBytes } from "./file.ts";
import type { Budget, Opened, Reading, ReadOptions } from "./types.ts";

/** A smaller share of the reply would be of no use, so the files after that wait for the next call. */
const MIN_SHARE_BYTES = 3000;
const MAX_PICTURES = 4;

export interface Readings {
  readonly total: number;
  readonly notes: readonly (Reading | FailedReading)[];
  readonly truncated?: true;
  readonly next?: { readonly notes: readonly string[] };
}

export interface FailedReading {
  readonly note: string;
  readonly error: Pick<MynoteError, "code" | "message">;
}

type Outcome =
  | Opened
  | { readonly reading: FailedReading; readonly image?: undefined; readonly shown?: undefined };

/** Reads files in order into one reply. Short ones come whole, long ones share the rest, and one failure is its own. */
export async function readSeveral(
  vault: VaultFiles,
  names: readonly string[],
  options: ReadOptions,
  seen?: { add(note: Note, shown: Shown): void },
): Promise<Readings> {
  const maxNamesBytes = Math.floor(readingBytes() / 3);
  if (jsonBytes(names) > maxNamesBytes) {
    throw new MynoteError("TOO_LARGE", `notes may hold ${maxNamesBytes} bytes of names. Ask for fewer.`);
  }
  const textBytes = readingBytes() - jsonBytes(names) - names.length;
  const targets = await findLeading(vault, names);
  const pictures = targets.filter((target) => "path" in target && isPicture(target.path)).length;
  const imageBytes = MAX_IMAGE_BYTES / Math.max(pictures, 1);
  const open = async (index: number, budget: Budget): Promise<Outcome> => {
    const target = targets[index]!;
    if ("error" in target) return { reading: target };
    return openFile(vault, target, options, budget).catch((error) => ({
      reading: failure(names[index]!, error),
    }));
  };

  const outcomes: Outcome[] = [];
  const sizes: number[] = [];
  for (let index = 0, needed = 0; index < targets.length; index++) {
    const outcome = await open(index, { textBytes, imageBytes });
    const size = jsonBytes(outcome.reading);
    needed += Math.min(size, MIN_SHARE_BYTES);
    if (needed > textBytes) break;
    outcomes.push(outcome);
    sizes.push(size);
  }
  const share = fairShare(sizes, textBytes);
  for (const [index, size] of sizes.entries()) {
    if (size > share) outcomes[index] = await open(index, { textBytes: share, imageBytes });
  }

  for (const { shown } of outcomes) if (shown) seen?.add(shown.note, shown);

  const rest = names.slice(outcomes.length);
  const more = rest.length > 0 ? { truncated: true as const, next: { notes: rest } } : {};
  const images = outcomes.flatMap(({ image }) => image ?? []);
  return withImages({ total: names.length, notes: outcomes.map(({ reading }) => reading), ...more }, images);
}

/** Stops before the picture that would be one too many for a reply. */
async function findLeading(vault: VaultFiles, names: readonly string[]): Promise<(Found | FailedReading)[]> {
  const targets: (Found | FailedReading)[] = [];
  let pictures = 0;
  for (const name of names) {
    const target = await vault.find(name, { anyKind: true }).catch((error) => failure(name, error));
    if ("path" in target && isPicture(target.path) && ++pictures > MAX_PICTURES) break;
    targets.push(target);
  }
  return targets;
}

function failure(note: string, error: unknown): FailedReading {
  if (!(error instanceof MynoteError)) throw error;
  return { note, error: { code: error.code, message: error.message.slice(0, 400).toWellFormed() } };
}

/** The largest size to which the big ones can be cut so that all fit in `total`. */
function fairShare(sizes: readonly number[], total: number): number {
  let spare = total;
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(spare / (sizes.length - index));
    if (size > share) return share;
    spare -= size;
  }
  return total;
}
