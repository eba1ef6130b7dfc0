import { isRealDate, localDate, localTime } from "./dates.ts";
import { extensionOf, titleOf } from "./paths.ts";
import { fitBytes } from "./text.ts";

/** File systems allow 255 bytes; the rest is for the date, a number on collision and the extension. */
const MAX_STEM_BYTES = 220;
const MAX_EXTENSION_BYTES = 20;
const UNUSABLE = /[/\\:*?"<>|#^[\]\u0000-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(?=\.)/i;
const STAMPED = /^(?:(.*) )?(\d{4})-(\d\d)-(\d\d) ([01]\d|2[0-3])([0-5]\d)(?:-(\d+))?$/;
const DATED = /(?<!\d)(\d{4})-(\d\d)-(\d\d)(?!\d)/g;

/** What a note's name says about it. */
export interface NoteName {
  /** The text before the date, if any. */
  readonly prefix?: string;
  /** `YYYY-MM-DD` */
  readonly date: string;
  /** `HH:mm` */
  readonly time?: string;
  /** `YYYY-MM-DDTHH:mm` in local time, or the date alone. */
  readonly datetime: string;
  /** 2 for a name that ends in `-2`; otherwise 1. */
  readonly sequence: number;
}

/** Drops what a file system refuses, what breaks a link and what would hide the file. */
export function cleanPrefix(prefix: string): string {
  return fitBytes(clean(prefix), MAX_STEM_BYTES).trimEnd() || "Note";
}

/** `<prefix> YYYY-MM-DD HHmm.md`, in local time. */
export function noteFilename(prefix: string, date: Date): string {
  return `${cleanPrefix(prefix)} ${localDate(date)} ${localTime(date).replace(":", "")}.md`;
}

/** The last segment of `filename`, made safe. Its extension is kept. */
export function attachmentFilename(filename: string): string {
  const segment = filename.slice(Math.max(filename.lastIndexOf("/"), filename.lastIndexOf("\\")) + 1);
  const name = `_${segment}`.replace(UNUSABLE, "").replace(/(?<![. ])[. ]+$/, "");
  const ending = extensionOf(name) ? clean(name.slice(titleOf(name).length + 1)) : "";
  const extension = Buffer.byteLength(ending) <= MAX_EXTENSION_BYTES ? ending : "";
  const stem = fitBytes(clean((extension ? titleOf(name) : name).slice(1)), MAX_STEM_BYTES).trimEnd();
  return `${stem || "attachment"}.${extension}`.replace(WINDOWS_DEVICE, "$1_").replace(/\.$/, "");
}

/** Reads a title (a name without `.md`) made by the naming rule, or any other that holds a date. */
export function parseNoteName(title: string): NoteName | undefined {
  const [, prefix, year, month, day, hour, minute, sequence = 1] = STAMPED.exec(title) ?? [];
  if (year && isRealDate(Number(year), Number(month), Number(day))) {
    const date = `${year}-${month}-${day}`;
    const time = `${hour}:${minute}`;
    return {
      prefix: prefix || undefined,
      date,
      time,
      datetime: `${date}T${time}`,
      sequence: Number(sequence),
    };
  }
  for (const match of title.matchAll(DATED)) {
    if (!isRealDate(Number(match[1]), Number(match[2]), Number(match[3]))) continue;
    const before = title.slice(0, match.index).replace(/[\s(_-]+$/, "");
    return { prefix: before || undefined, date: match[0], datetime: match[0], sequence: 1 };
  }
  return undefined;
}

function clean(text: string): string {
  return text
    .toWellFormed()
    .replace(UNUSABLE, "")
    .replaceAll("%%", "")
    .replace(/\s+/g, " ")
    .replace(/^[. ]+/, "")
    .trimEnd()
    .normalize("NFC")
    .replace(WINDOWS_DEVICE, "$1_");
}
