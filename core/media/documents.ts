// Turns documents into text on the decoder's thread. Each converter loads when it is first needed.
import { isUtf8 } from "node:buffer";
import { legacyHookDecode } from "@exodus/bytes/encoding.js";
import { MynoteError } from "../base/errors.ts";
import { plainTable } from "../markdown/tables.ts";
import { type Extract, MAX_EXTRACT_CHARS, tooMuchText } from "./extractors.ts";
import type { OfficePackage } from "./office/package.ts";

const CONVERTERS = {
  word: office(async (file) => (await import("./office/word.ts")).wordMarkdown(file)),
  excel: office(async (file) => (await import("./office/excel.ts")).excelMarkdown(file)),
  slides: office(async (file) => (await import("./office/slides.ts")).slidesMarkdown(file)),
  html: async (bytes) => markdown((await import("./html.ts")).savedPage(bytes)),
  csv: async (bytes) => markdown(await csvMarkdown(decoded(bytes))),
  text: async (bytes) => ({ format: "plain", texts: [decoded(bytes)] }),
} satisfies Record<string, (bytes: Uint8Array) => Promise<Extract>>;

export type DocumentKind = keyof typeof CONVERTERS;

export async function documentText(bytes: Uint8Array, kind: DocumentKind): Promise<Extract> {
  const extract: Extract = await CONVERTERS[kind](bytes);
  // Sending it to the main thread would hold that up.
  if (extract.texts[0]!.length > MAX_EXTRACT_CHARS) throw tooMuchText();
  return extract;
}

function markdown(text: string): Extract {
  return { format: "markdown", texts: [text.trim()] };
}

function office(convert: (file: OfficePackage) => Promise<string>): (bytes: Uint8Array) => Promise<Extract> {
  return async (bytes) => {
    const { damaged, OfficePackage } = await import("./office/package.ts");
    try {
      const file = new OfficePackage(bytes);
      const text = await convert(file);
      const notRead = [...file.notRead].join(", ");
      return { ...markdown(text), warning: notRead ? `Not shown: ${notRead}.` : undefined };
    } catch (error) {
      throw error instanceof MynoteError ? error : damaged();
    }
  };
}

/** A byte order mark says that it is UTF-16, as Windows saves "Unicode" text. */
function decoded(bytes: Uint8Array): string {
  const text = legacyHookDecode(bytes);
  if (text.includes("\0") || (text.includes("\ufffd") && !isUtf8(bytes)))
    throw new MynoteError("UNSUPPORTED", "This file is not UTF-8 or UTF-16 text, so it is not shown.");
  return text;
}

async function csvMarkdown(text: string): Promise<string> {
  if (text.length > MAX_EXTRACT_CHARS) throw tooMuchText();
  const { default: papa } = await import("papaparse");
  const { data, errors } = papa.parse<string[]>(text.replaceAll("\r\n", "\n"), { skipEmptyLines: "greedy" });
  // After a stray quote, the cells would be cut in the wrong places.
  return errors.some(({ type }) => type === "Quotes") ? text : plainTable(data);
}
