import type { PDFiumDocument } from "@hyzyla/pdfium";
import { messageOf, MynoteError } from "../base/errors.ts";
import type { PageRange } from "./extractors.ts";
import { isXfaForm, PdfPage } from "./pdf-page.ts";

/** A slow PDF gives fewer pages in one reply. */
const TIME_SHARE_MS = 3000;

export interface PdfText {
  readonly totalPages: number;
  /** From page `first` on. A scanned page has no text. */
  readonly texts: string[];
  /** The pages whose fonts do not say what their characters mean. */
  readonly garbled: number[];
  readonly isXfa: boolean;
}

/**
 * Opens a PDF with PDFium, which has the character maps of Japanese fonts built in. Each file gets an engine
 * of its own, so that a damaged one cannot affect the next.
 */
export async function openPdf(bytes: Uint8Array): Promise<PDFiumDocument> {
  const [{ PDFiumLibrary }, { PDFIUM_WASM_BASE64 }] = await Promise.all([
    import("@hyzyla/pdfium"),
    // The engine as a module, which a bundle or a single binary can carry. Its name changes with the version.
    import("@hyzyla/pdfium/dist/pdfium.wasm.base64-B4io7kt4.js"),
  ]);
  const wasmBinary = new Uint8Array(Buffer.from(PDFIUM_WASM_BASE64, "base64")).buffer;
  return (await PDFiumLibrary.init({ wasmBinary })).loadDocument(bytes);
}

export async function pdfText(bytes: Uint8Array, { first, count, enough }: PageRange): Promise<PdfText> {
  try {
    const document = await openPdf(bytes);
    const totalPages = document.getPageCount();
    if (totalPages === 0) throw new Error("it has no pages, and may be damaged");
    const last = Math.min(first + count - 1, totalPages);
    const deadline = performance.now() + TIME_SHARE_MS;
    const texts: string[] = [];
    const garbled: number[] = [];
    for (let page = first, length = 0; page <= last; page++) {
      const { text, isGarbled } = new PdfPage(document, page - 1).read();
      texts.push(tidy(text));
      if (isGarbled) garbled.push(page);
      length += text.length;
      if (length >= enough || performance.now() > deadline) break;
    }
    return { totalPages, texts, garbled, isXfa: isXfaForm(document) };
  } catch (error) {
    const cause =
      (error as Error).name === "RuntimeError" ? "it is damaged or too complex" : messageOf(error);
    throw new MynoteError("UNSUPPORTED", `The PDF could not be read: ${cause}.`);
  }
}

const RADICAL = /[\u2f00-\u2fdf]/g;
/** The ideographs that Unicode has a second, compatibility form of. */
const WITH_TWO_FORMS = String.fromCharCode(
  ...Array.from({ length: 0x200 }, (_, at) => 0xf900 + at),
).normalize();

/** A glyph that several characters share comes out as a radical or, from macOS, as all of them in a row. */
function oneCharacterPerGlyph(text: string): string {
  let isDoubled = false;
  const plain = text.replace(RADICAL, (radical, at: number) => {
    const ideograph = radical.normalize("NFKC");
    if (text[at + 1] !== ideograph) return ideograph;
    isDoubled = true;
    return "";
  });
  if (!isDoubled) return plain;
  return plain.replace(/([\u3400-\u9fff])\1/g, (pair, one: string) =>
    WITH_TWO_FORMS.includes(one) ? one : pair,
  );
}

/** PDFium may give vertical writing a line per character. */
export function tidy(text: string): string {
  return oneCharacterPerGlyph(text)
    .replace(/\r\n?/g, "\n")
    .replace(/\u00ad\n/g, "-\n")
    .replace(/[^\t\n\P{Cc}]|[\p{Cs}\u00ad\uFFFE]/gu, "")
    .replace(/(?:^[\u3001-\u9fff\ufe10-\uff60]\n){4,}(?=[\u3001-\u9fff\ufe10-\uff60]$)/gm, (column) =>
      column.replaceAll("\n", ""),
    );
}
