import { defineTool, type Found, MynoteError, type ToolContext, type Vault, withImages, z } from "mynote-mcp";
import {
  type Budget,
  dailyNote,
  type DayRequest,
  isPicture,
  jsonBytes,
  localDate,
  MAX_IMAGE_BYTES,
  type Opened,
  openFile,
  PERIODS,
  type Reading,
  readingBytes,
  readOne,
  type ReadOptions,
} from "mynote-mcp/unstable";
import { limit, offset } from "./_arguments.ts";
import { recoveryRules } from "./_recovery.ts";

const MAX_NOTES = 50;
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
async function readSeveral(
  vault: Vault,
  names: readonly string[],
  options: ReadOptions,
  seen: ToolContext["memory"]["shown"],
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

  for (const { shown } of outcomes) if (shown) seen.add(shown.note, shown);

  const rest = names.slice(outcomes.length);
  const more = rest.length > 0 ? { truncated: true as const, next: { notes: rest } } : {};
  const images = outcomes.flatMap(({ image }) => image ?? []);
  return withImages({ total: names.length, notes: outcomes.map(({ reading }) => reading), ...more }, images);
}

/** Stops before the picture that would be one too many for a reply. */
async function findLeading(vault: Vault, names: readonly string[]): Promise<(Found | FailedReading)[]> {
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

/** The path of a period's note, which must exist. */
async function findDailyNote(vault: Vault, request: DayRequest): Promise<string> {
  const daily = await dailyNote(vault, request);
  const path = await daily.path();
  const file = await vault.file(path);
  if (file) return file.path;
  const day = localDate(daily.date);
  const what = `the ${request.period ?? "day"} of ${day}`;
  const named = (await vault.notes()).filter(({ title }) => title.includes(day)).map((note) => note.path);
  throw new MynoteError("FILE_NOT_FOUND", `There is no note for ${what} yet; append_to_daily makes it.`, {
    path,
    notesWithThatDate: named.length > 0 ? named.sort().slice(0, MAX_NOTES) : undefined,
  });
}

export default defineTool({
  name: "read_note",
  description:
    "Read a note, image, PDF, canvas or text file; or a daily note by date. If truncated, repeat the call with the arguments in next.",
  toolset: "notes",
  effect: "read",
  instructions: "read_note takes a path, a name or an alias.",
  input: {
    note: z.string().optional().describe("Path, name, alias or [[link]]"),
    notes: z.array(z.string()).min(1).max(MAX_NOTES).optional(),
    date: z.string().optional().describe("YYYY-MM-DD or today"),
    period: z.enum(PERIODS).optional(),
    section: z.string().optional().describe("Heading"),
    block: z.string().optional(),
    offset: offset.describe("File line or PDF page, from 1"),
    column: offset,
    limit,
    raw: z.boolean().optional().describe("Whole text, with frontmatter"),
    expandEmbeds: z.boolean().optional(),
  },
  hints: recoveryRules,
  async run({ note, notes, date, period, ...options }, { vault, memory }) {
    if ([note, notes, date ?? period].filter((given) => given !== undefined).length !== 1) {
      throw new MynoteError("INVALID_ARGUMENT", "Give exactly one of note, notes and date.");
    }
    if (notes) return readSeveral(vault, notes, options, memory.shown);
    return readOne(vault, note ?? (await findDailyNote(vault, { date, period })), options, memory.shown);
  },
});
