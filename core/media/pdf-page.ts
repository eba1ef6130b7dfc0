// Reads one page through PDFium's own interface, since its wrapper gives only the plain text.
import type { PDFiumDocument } from "@hyzyla/pdfium";
import { type Geometry, textOfGlyphs } from "./pdf-glyphs.ts";

/** The WebAssembly module. Handles and pointers are numbers. */
type Engine = Record<`_F${string}`, (...args: number[]) => number> & {
  readonly HEAPU8: Uint8Array;
  readonly wasmExports: { malloc(bytes: number): number; free(pointer: number): void };
};

const OBJECT = { text: 1, form: 5 };
/** PDFium's sign for a hyphen at the end of a line, which also stands for the line break. */
const LINE_END_HYPHEN = 2;
const STROKED = 2;
const MAX_FORM_DEPTH = 16;
const ANNOTATION = { link: 2, popup: 16, widget: 20 };
const HIDDEN = 2;
const FIELD = { checkBox: 2, radioButton: 3, comboBox: 4, listBox: 5, text: 6 };
const PASSWORD = 1 << 13;
const XFA_ONLY = 2;
/** A page is reported when this share of its characters has no known meaning. A formula has a few. */
const UNKNOWN_SHARE = 0.1;

export interface PageText {
  readonly text: string;
  /** Its fonts do not say what many of its characters mean. */
  readonly isGarbled: boolean;
}

/** Such a form is drawn by Adobe's reader alone. Its pages only say so. */
export function isXfaForm(document: PDFiumDocument): boolean {
  const { module, documentIdx } = document as unknown as { module: Engine; documentIdx: number };
  return module._FPDF_GetFormType!(documentIdx) === XFA_ONLY;
}

export class PdfPage {
  readonly #document: PDFiumDocument;
  readonly #engine: Engine;
  readonly #page: number;

  constructor(document: PDFiumDocument, index: number) {
    const { module, pageIdx } = document.getPage(index) as unknown as { module: Engine; pageIdx: number };
    if (!pageIdx) throw new Error(`page ${index + 1} is damaged`);
    [this.#document, this.#engine, this.#page] = [document, module, pageIdx];
  }

  read(): PageText {
    const engine = this.#engine;
    this.#keepLoneGlyphs(engine._FPDFPage_CountObjects!(this.#page), (at) =>
      engine._FPDFPage_GetObject!(this.#page, at),
    );
    const text = engine._FPDFText_LoadPage!(this.#page);
    const glyphs: string[] = [];
    let unknown = 0;
    for (let at = 0, count = engine._FPDFText_CountChars!(text); at < count; at++) {
      const code = engine._FPDFText_GetUnicode!(text, at);
      const isHyphen = code === LINE_END_HYPHEN && engine._FPDFText_IsHyphen!(text, at) === 1;
      glyphs.push(isHyphen ? "-\n" : code > 0 && code <= 0x10ffff ? String.fromCodePoint(code) : "");
      if (engine._FPDFText_HasUnicodeMapError!(text, at) === 1) unknown++;
    }
    const printed = textOfGlyphs(glyphs, this.#geometry(text));
    engine._FPDFText_ClosePage!(text);
    return {
      text: [printed, ...this.#annotations()].filter(Boolean).join("\n"),
      isGarbled: unknown > glyphs.length * UNKNOWN_SHARE,
    };
  }

  /**
   * PDFium drops text that has no width, as a lone glyph has when its font is missing. Vertical Japanese is
   * often placed glyph by glyph. An outline gives each a width.
   */
  #keepLoneGlyphs(count: number, objectAt: (index: number) => number, depth = 0): void {
    const engine = this.#engine;
    for (let at = 0; at < count; at++) {
      const object = objectAt(at);
      const type = engine._FPDFPageObj_GetType!(object);
      if (type === OBJECT.form && depth < MAX_FORM_DEPTH) {
        const inner = (index: number): number => engine._FPDFFormObj_GetObject!(object, index);
        this.#keepLoneGlyphs(engine._FPDFFormObj_CountObjects!(object), inner, depth + 1);
      }
      if (type !== OBJECT.text || engine._FPDFFont_GetIsEmbedded!(engine._FPDFTextObj_GetFont!(object)))
        continue;
      const [left, , right] = this.#floats((to) =>
        engine._FPDFPageObj_GetBounds!(object, to, to + 4, to + 8, to + 12),
      );
      if (right! - left! > 0.01) continue;
      engine._FPDFTextObj_SetTextRenderMode!(object, STROKED);
      engine._FPDFPageObj_SetStrokeWidth!(object, 1);
      // Makes it measure the object again.
      engine._FPDFPageObj_Transform!(object, 1, 0, 0, 1, 0, 0);
    }
  }

  #geometry(text: number): Geometry {
    const engine = this.#engine;
    return {
      box: (at) => {
        const [left = 0, top = 0, right = 0, bottom = 0] = this.#floats((to) =>
          engine._FPDFText_GetLooseCharBox!(text, at, to),
        );
        return { left, top, right, bottom };
      },
      place: (at) => {
        const [, , c = 0, d = 0] = this.#floats((to) => engine._FPDFText_GetMatrix!(text, at, to));
        const [x = 0, y = 0] = new Float64Array(
          this.#floats((to) => engine._FPDFText_GetCharOrigin!(text, at, to, to + 8)).buffer,
        );
        return { x, y, size: Math.abs(engine._FPDFText_GetFontSize!(text, at)) * Math.hypot(c, d) };
      },
    };
  }

  /** What people have added: the values in a form, and typed notes and comments. */
  #annotations(): Set<string> {
    const engine = this.#engine;
    const lines = new Set<string>();
    for (let at = 0, count = engine._FPDFPage_GetAnnotCount!(this.#page); at < count; at++) {
      const annotation = engine._FPDFPage_GetAnnot!(this.#page, at);
      const type = engine._FPDFAnnot_GetSubtype!(annotation);
      const isShown =
        type !== ANNOTATION.link &&
        type !== ANNOTATION.popup &&
        !(engine._FPDFAnnot_GetFlags!(annotation) & HIDDEN);
      if (isShown) lines.add(type === ANNOTATION.widget ? this.#field(annotation) : this.#note(annotation));
      engine._FPDFPage_CloseAnnot!(annotation);
    }
    return lines;
  }

  #note(annotation: number): string {
    const text = this.#withMemory(16, (key) => {
      this.#engine.HEAPU8.set(Buffer.from("Contents\0"), key);
      return this.#string("_FPDFAnnot_GetStringValue", annotation, key);
    });
    return text && `[Note] ${text}`;
  }

  #field(annotation: number): string {
    const engine = this.#engine;
    const form = this.#document.initializeFormFields();
    // Finds the fields that the form's own list lacks.
    engine._FORM_OnAfterLoadPage!(this.#page, form);
    const get = (part: string): string => this.#string(`_FPDFAnnot_GetFormField${part}`, form, annotation);
    const type = engine._FPDFAnnot_GetFormFieldType!(form, annotation);
    const isPassword =
      type === FIELD.text && engine._FPDFAnnot_GetFormFieldFlags!(form, annotation) & PASSWORD;
    if (type < FIELD.checkBox || type > FIELD.text || isPassword) return "";
    const isBox = type <= FIELD.radioButton;
    if (isBox && !engine._FPDFAnnot_IsChecked!(form, annotation)) return "";
    const chosen = isBox || type === FIELD.text ? "" : this.#chosen(form, annotation);
    const value = isBox ? `☑ ${get("ExportValue")}` : chosen || get("Value");
    return value && `[Field] ${get("AlternateName") || get("Name")}: ${value}`;
  }

  /** A list shows its options' labels, where its value is only the first one's code. */
  #chosen(form: number, annotation: number): string {
    const engine = this.#engine;
    const options = Array.from(
      { length: engine._FPDFAnnot_GetOptionCount!(form, annotation) },
      (_, at) => at,
    );
    return options
      .filter((at) => engine._FPDFAnnot_IsOptionSelected!(form, annotation, at))
      .map((at) => this.#string("_FPDFAnnot_GetOptionLabel", form, annotation, at))
      .join(", ");
  }

  /** Calls a function that fills a buffer with UTF-16, and gives the length that it needs. */
  #string(name: `_F${string}`, ...args: number[]): string {
    const bytes = this.#engine[name]!(...args, 0, 0);
    if (bytes <= 2) return "";
    return this.#withMemory(bytes, (to) => {
      this.#engine[name]!(...args, to, bytes);
      return Buffer.from(this.#engine.HEAPU8.buffer, to, bytes - 2)
        .toString("utf16le")
        .trim();
    });
  }

  #floats(fill: (pointer: number) => unknown): Float32Array {
    return this.#withMemory(24, (to) => {
      fill(to);
      return new Float32Array(this.#engine.HEAPU8.buffer.slice(to, to + 24));
    });
  }

  #withMemory<Result>(bytes: number, use: (pointer: number) => Result): Result {
    const pointer = this.#engine.wasmExports.malloc(bytes);
    const result = use(pointer);
    this.#engine.wasmExports.free(pointer);
    return result;
  }
}
